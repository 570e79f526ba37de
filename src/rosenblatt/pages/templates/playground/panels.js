// What stands beside the picture: the arithmetic, the theorem, and the tables of updates and of points.

const HISTORY_ROWS = 9;

const paragraph = (text, name = "") => html("p", { class: name }, text);

function frameNote(run, moment, frame) {
  if (!run.points.length) return word("noPoints");
  const { w, b } = tidied(run, moment.weights);
  const count = moment.mistakes.filter(Boolean).length;
  const left = count ? word("mistakesLeft", { count, total: run.points.length }) : word("noMistakes");
  if (run.settings.kernel !== "linear" || frame.borders.length) return left;
  return sentences(left, w.some(Boolean) ? word("outOfView") : word("noLine", { b: number(b), y: signOf(b >= 0) }));
}

function showLegend(run, { view, frame }) {
  const entries = classKeys(view);
  const add = (name, d, key) => entries.push([legendKey(name, d), word(key)]);
  const hasLayer = (name) => frame.layers.some(([each]) => each === name);
  add("wrong", markerPath("o", [12, 10], 6), "misclassified");
  add("boundary", "M1 10H23", "boundary");
  add("before", "M3 10H23", "before");
  if (run.settings.keep !== "last") add("kept", "M1 10H23", `keep_${run.settings.keep}`);
  if (hasLayer("widest")) add("widest", "M1 10H23", "widest");
  if (hasLayer("meeting")) add("meeting", "M12 10h0", "overlap");
  part("legend").replaceChildren(...legendItems(entries));
}

function showArithmetic(run, moment) {
  const [x1, x2, y] = run.points[moment.update?.row] ?? [];
  part("moment").textContent = moment.update
    ? word("onPoint", { row: moment.update.row + 1, place: vector([x1, x2]), y: signOf(y) })
    : word(moment.isModel ? "afterTraining" : "beforeAny");
  part("primal").replaceChildren(...primalBlocks(run, moment).flatMap(blockElements));
  part("dual").replaceChildren(...dualBlocks(run, moment).flatMap(blockElements));
  // The panel only grows until the lesson changes, so that what is under it does not jump at each step.
  part("arithmetic").style.minHeight = `${part("arithmetic").offsetHeight}px`;

  const { rows, table } = gramOf(run, moment);
  const product = { linear: "xᵢ·xⱼ", poly: "(gamma·xᵢ·xⱼ + 1)^degree", rbf: "exp(−gamma·‖xᵢ − xⱼ‖²)" }[run.settings.kernel];
  part("gram-title").textContent = word("gram", { product: product.replace("degree", run.settings.degree) });
  part("gram").replaceChildren(tableOf(table, { class: "gram" }));
  part("gram").querySelector("tbody").children[rows.indexOf(moment.update?.row)]?.classList.add("current");
  part("gram-note").textContent = rows.length < run.points.length ? word("gramPart", { count: rows.length, total: run.points.length }) : "";
}

function theoremElements(run, verdict, count) {
  if (!verdict) return [paragraph(word("oneClass"))];
  const isLinear = run.settings.kernel === "linear";
  if (!verdict.separable) {
    const why = sentences(word("hullsMeet", { place: vector(verdict.meeting, 4) }), word(isLinear ? "tryOther" : "kernelCan"));
    return [paragraph(word("inseparable"), "answer"), paragraph(why)];
  }
  const answer = paragraph(word("separable"), "answer");
  if (!verdict.u) return [answer, paragraph(word("tinyMargin"))];
  const figures = { radius: number(verdict.radius), margin: number(verdict.margin), bound: number(verdict.bound), soFar: counted(count) };
  const tiles = Object.entries(figures).map(([key, text]) => html("div", {}, html("dt", {}, word(key)), html("dd", { id: key }, text)));
  const { w, b } = startOfRun(run.points, run.settings);
  const isBound = isLinear && run.settings.update === "online" && !w.some(Boolean) && !b;
  const u = verdict.u.map((value) => withoutResidue(value, 1e-3));
  const notes = sentences(
    word(isBound ? "boundHolds" : "boundIsOther"),
    isLinear && !run.converged && word("needsMore"),
    word("widestIs", { w: vector(u.slice(0, 2), 3), b: number(u[2], 3) }),
  );
  const meter = html("div", { class: "meter" }, html("div", { style: `width: ${Math.min(100, (100 * count) / verdict.bound)}%` }));
  return [answer, html("dl", { class: "figures" }, ...tiles), ...(isBound ? [meter] : []), paragraph(notes, "note")];
}

/** The book's table, around the update that is shown. Each of its rows leads to its update. */
function showHistory(run, count, goTo) {
  const first = Math.max(0, Math.min(count - (HISTORY_ROWS >> 1), run.updates.length + 1 - HISTORY_ROWS));
  const counts = Array.from({ length: Math.min(HISTORY_ROWS, run.updates.length + 1) }, (_, at) => first + at);
  const isLinear = run.settings.kernel === "linear";
  const line = (after) => {
    const [update, { w, b, signed }] = [run.updates[after - 1], tidied(run, weightsAfter(run, after))];
    const alpha = update ? `α${subscript(update.row)} = ${number(Math.abs(signed[update.row]))}` : "0";
    return [counted(after), update?.epoch ?? "", update ? `x${subscript(update.row)}` : "", isLinear ? vector(w) : alpha, number(b)];
  };
  const table = tableOf([[word("update"), word("epoch"), word("point"), isLinear ? "w" : "α", "b"], ...counts.map(line)]);
  [...table.tBodies[0].rows].forEach((row, at) => {
    row.classList.toggle("current", counts[at] === count);
    row.addEventListener("click", () => goTo(counts[at]));
  });
  part("history").replaceChildren(table);
}

/** Bring the table of points up to date. Its rows stay, so that the reader keeps their place in it. */
function showPoints(points, axisNames) {
  const body = part("points").tBodies[0];
  while (body.rows.length > points.length) body.lastChild.remove();
  while (body.rows.length < points.length) body.append(part("point-row").content.firstElementChild.cloneNode(true));
  const names = [...axisNames, "y"];
  axisNames.forEach((name, axis) => (part("points").tHead.rows[0].cells[axis + 1].textContent = name));
  points.forEach((point, row) => {
    body.rows[row].cells[0].textContent = row + 1;
    body.rows[row].querySelectorAll("input, select").forEach((field, column) => {
      field.value = point[column];
      field.removeAttribute("aria-invalid");
      field.setAttribute("aria-label", word("cellName", { name: names[column], row: row + 1 }));
    });
    body.rows[row].querySelector("button").setAttribute("aria-label", word("removePoint", { row: row + 1 }));
  });
}
