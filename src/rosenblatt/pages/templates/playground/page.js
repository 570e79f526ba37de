// Holds the lesson, trains on it whenever it changes, and joins the page's parts to it.

let lesson, run, verdict, moment;
const undoable = []; // the lessons before this one, each with its step
let beforeDrag = null;

const tool = () => document.querySelector('[name="tool"]:checked').value;
const tell = (text) => (part("help").textContent = text ?? word({ relabel: "relabelHelp", remove: "removeHelp" }[tool()] ?? "addHelp"));

function draw(at) {
  moment = momentOf(run, at);
  const score = scorer(run, moment.weights);
  moment.mistakes = run.points.map((point) => point[2] * score(point) <= 0);
  const drawn = board.draw(run, verdict, moment, examples[lesson.example]);
  part("frame-note").textContent = frameNote(run, moment, drawn.frame);
  showLegend(run, drawn);
  showArithmetic(run, moment);
  part("verdict").replaceChildren(...theoremElements(run, verdict, moment.count));
  showHistory(run, moment.count, player.stopAt);
  if (moment.isModel) return word("modelTitle", { kept: word(`keep_${run.settings.keep}`) });
  const counts = { count: counted(moment.count), total: counted(run.updates.length), epoch: moment.update?.epoch };
  return moment.update ? word("updateTitle", counts) : word("start");
}

function writeAddress() {
  history.replaceState(null, "", addressOf(lesson, player.position(), chosenLanguage));
}

const player = startPlayer({ draw, playName: (playing) => word(playing ? "pause" : "play"), onRest: writeAddress });

/** Train on the lesson, and show this step of it. */
function rerun(step) {
  run = train(lesson.points, lesson.settings, lesson.order);
  verdict = verdictOf(lesson.points);
  const work = word("work", { updates: counted(run.updates.length), epochs: counted(run.epochs) });
  const outcome = [html("strong", {}, word(run.converged ? "converges" : "stops")), " ", work];
  part("outcome").replaceChildren(...(lesson.points.length ? outcome : []));
  player.load([{}, ...run.updates, ...(lesson.settings.keep === "last" ? [] : [{}])], step);
}

/** Show the lesson in the controls that set it. */
function showLesson() {
  const { example, points, settings, order } = lesson;
  for (const button of part("examples").querySelectorAll("button")) button.setAttribute("aria-pressed", button.value === example);
  for (const [key, value] of Object.entries(settings)) {
    const field = part(`set-${key}`);
    field.value = value;
    field.removeAttribute("aria-invalid");
    field.parentElement.hidden = !(field.dataset.kernels ?? settings.kernel).includes(settings.kernel);
  }
  for (const id of ["settings-fault", "points-fault", "copied"]) part(id).textContent = "";
  showPoints(points, examples[example].axes);
  const rows = order.map((row) => row + 1);
  part("order").hidden = !order.length;
  part("order-rows").textContent = word("order", { rows: (rows.length > 24 ? ["…", ...rows.slice(-24)] : rows).join(", ") });
  part("command").replaceChildren(...unbroken(verdict ? commandOf(lesson, run) : word("commandNeeds"), /(--[a-z-]+)/));
  part("undo").setAttribute("aria-disabled", !undoable.length);
  tell();
}

/** A reader who is at the end of a run stays at the end, and so sees at once what a change does. */
const sameStep = () => (player.isAtEnd() ? Infinity : player.position());

function begin(next, step) {
  if (next.example !== lesson?.example) board.refit();
  lesson = next;
  part("arithmetic").style.minHeight = "";
  rerun(step);
  showLesson();
}

function change(fields, step = sameStep()) {
  undoable.push([lesson, player.position()]);
  begin({ ...lesson, ...fields }, step);
  writeAddress();
}

function undo() {
  if (!undoable.length) return;
  begin(...undoable.pop());
  writeAddress();
}

const withPoint = (row, point) => lesson.points.map((each, at) => (at === row ? point : each));

const actions = {
  add(place, y = { positive: 1, negative: -1 }[tool()]) {
    if (!y) return false;
    const hasRoom = lesson.points.length < maxPoints;
    hasRoom ? change({ points: [...lesson.points, [...place, y]], order: [] }) : tell(word("tooMany", { count: maxPoints }));
    return hasRoom;
  },
  move(row, place) {
    if (place.every((value, axis) => value === lesson.points[row][axis])) return;
    beforeDrag ??= { lesson, position: player.position(), step: sameStep() };
    lesson = { ...lesson, points: withPoint(row, [...place, lesson.points[row][2]]), order: [] };
    rerun(beforeDrag.step);
  },
  drop() {
    if (!beforeDrag) return;
    undoable.push([beforeDrag.lesson, beforeDrag.position]);
    beforeDrag = null;
    showLesson();
    writeAddress();
  },
  relabel(row) {
    const [x1, x2, y] = lesson.points[row];
    change({ points: withPoint(row, [x1, x2, -y]), order: [] });
  },
  remove: (row) => change({ points: lesson.points.filter((_, at) => at !== row), order: [] }),
  pick(row) {
    const { count } = moment;
    const last = scorer(run, weightsAfter(run, count));
    if (lesson.settings.update === "batch") return tell(word("noPickInBatch"));
    if (lesson.points[row][2] * last(lesson.points[row]) > 0) return tell(word("notMistake", { row: row + 1 }));
    if (count === MAX_UPDATES) return tell(word("noPickAtLimit"));
    change({ order: [...run.updates.slice(0, count).map((update) => update.row), row] }, count + 1);
  },
  press: (row) => (actions[tool()] ?? actions.pick)(row),
};
const board = startBoard(actions);

function refuse(field, faultId, key) {
  field.setAttribute("aria-invalid", true);
  part(faultId).textContent = word(key);
}

part("settings").addEventListener("change", ({ target }) => {
  const key = target.id.replace("set-", "");
  const [, read, needs] = SETTINGS[key];
  if (read(target.value) === undefined) return refuse(target, "settings-fault", needs);
  change({ settings: { ...lesson.settings, [key]: read(target.value) }, order: key === "update" ? [] : lesson.order });
});

part("points").addEventListener("change", ({ target }) => {
  const [row, column] = [target.closest("tr").sectionRowIndex, target.closest("td").cellIndex - 1];
  if (anyNumber(target.value) === undefined) return refuse(target, "points-fault", "needsNumber");
  change({ points: withPoint(row, lesson.points[row].map((old, at) => (at === column ? anyNumber(target.value) : old))), order: [] });
});
part("points").addEventListener("click", ({ target }) => target.matches("button") && actions.remove(target.closest("tr").sectionRowIndex));

part("examples").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  board.refit();
  change(lessonOf(target.value), 0);
});
part("tools").addEventListener("change", () => tell());

function copy(text) {
  const said = (key) => () => (part("copied").textContent = word(key));
  Promise.resolve().then(() => navigator.clipboard.writeText(text)).then(said("copied"), said("notCopied"));
}

const clicks = {
  undo,
  fit() {
    board.refit();
    player.redraw();
  },
  forget: () => change({ order: [] }),
  language() {
    chosenLanguage = language() === "zh" ? "en" : "zh";
    translate();
    begin(lesson, player.position());
    writeAddress();
  },
  "add-point"() {
    if (!actions.add(board.freePlace(), tool() === "negative" ? -1 : 1)) return;
    const field = part("points").querySelector("tbody tr:last-child input");
    field.focus();
    field.select();
  },
  save: () => html("a", { href: `data:text/csv,${encodeURIComponent(csvOf(lesson))}`, download: "points.csv" }).click(),
  "copy-command": () => copy(part("command").textContent),
  "copy-link"() {
    writeAddress();
    copy(location.href);
  },
};
for (const [id, action] of Object.entries(clicks)) part(id).addEventListener("click", action);

document.addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
  if (isUndo && !event.target.matches('input[type="text"]')) undo();
});

function openAddress() {
  const found = readAddress(location.hash);
  chosenLanguage = found.language ?? chosenLanguage;
  translate();
  part("link-fault").textContent = found.faults.length ? word("badLink", { fields: found.faults.join(", ") }) : "";
  board.refit();
  begin(found.lesson, found.step);
}

openAddress();
window.addEventListener("hashchange", openAddress);
window.addEventListener("resize", () => {
  part("arithmetic").style.minHeight = "";
  player.redraw();
});
