// Steps through the recorded frames.

/** An equation breaks between its sides, and its result stands out. */
function equation(text) {
  const sides = text.split(/ (?== )/);
  if (sides.length < 3 || text.endsWith(".") || text.includes(", b")) return html("p", {}, text);
  const spans = sides.map((side, index) => html("span", index === sides.length - 1 ? { class: "result" } : {}, side));
  return html("p", {}, ...spans.flatMap((span) => [" ", span]).slice(1));
}

function blockElements({ head, lines, table }) {
  const elements = [html("h4", {}, head), ...lines.map(equation)];
  if (table) {
    const row = (cells, kind) => html("tr", {}, ...cells.map((cell, index) => html(index ? kind : "th", {}, cell)));
    const body = html("tbody", {}, ...table.slice(1).map((cells) => row(cells, "td")));
    elements.push(html("div", { class: "scroll" }, html("table", {}, html("thead", {}, row(table[0], "th")), body)));
  }
  return elements;
}

/** Wire up the player, and return the function that draws its picture again. */
function startPlayer({ view, frames }) {
  const part = (id) => document.getElementById(id);
  const last = frames.length - 1;
  const pause = frames.length <= 20 ? 1200 : frames.length <= 200 ? 400 : 100;
  let at = 0;
  let timer = null;

  function draw() {
    part("frame").replaceChildren(picture(view, frames[at], part("frame").clientWidth));
  }

  function show(position) {
    at = Math.max(0, Math.min(last, position));
    const frame = frames[at];
    part("frame-title").textContent = frame.title;
    part("frame-note").textContent = frame.note;
    part("arithmetic").replaceChildren(...frame.blocks.flatMap(blockElements));
    part("slider").value = at;
    part("slider").setAttribute("aria-valuetext", frame.title);
    part("back").setAttribute("aria-disabled", at === 0);
    part("next").setAttribute("aria-disabled", at === last);
    document.querySelectorAll(".gram tbody tr").forEach((line, row) => line.classList.toggle("current", row === frame.row));
    draw();
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(() => advance(at + 1), pause) : null;
    part("play").textContent = playing ? "Pause" : "Play";
    part("arithmetic").setAttribute("aria-live", playing ? "off" : "polite");
  }

  function advance(position) {
    show(position);
    if (at === last) setPlaying(false);
  }

  function stopAt(position) {
    setPlaying(false);
    show(position);
  }

  part("slider").max = last;
  part("slider").addEventListener("input", (event) => stopAt(event.target.valueAsNumber));
  part("back").addEventListener("click", () => stopAt(at - 1));
  part("next").addEventListener("click", () => stopAt(at + 1));
  part("play").addEventListener("click", () => {
    setPlaying(timer === null);
    if (timer !== null) advance(at === last ? 0 : at + 1);
  });
  document.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey || event.target.closest?.(".scroll")) return;
    event.preventDefault(); // A slider that has the focus would take a second step.
    stopAt(at + step);
  });
  part("frame").after(legend(view, frames));
  show(0);
  return draw;
}
