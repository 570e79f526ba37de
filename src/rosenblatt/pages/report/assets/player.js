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
    elements.push(html("table", {}, html("thead", {}, row(table[0], "th")), body));
  }
  return elements;
}

const SHORTEST_PAUSE = 50; // milliseconds; a faster player skips frames

/** The parts of the player that change with the frame, and what each holds. */
const TEXTS = {
  "frame-title": (frame) => [frame.title],
  "frame-note": (frame) => [frame.note],
  arithmetic: (frame) => frame.blocks.flatMap(blockElements),
};

/** Give each of those parts the height of its tallest text, so that the page does not move as the frames change. */
function fixHeights(frames) {
  const lines = (frame) => frame.blocks.reduce((sum, block) => sum + block.lines.length + (block.table?.length ?? 0), 0);
  const measures = [lines, ...["blocks", "title", "note"].map((key) => (frame) => JSON.stringify(frame[key]).length)];
  // Laying out thousands of frames would take seconds, so only the longest are tried. Any taller one scrolls.
  const longest = (measure) => frames.map((frame) => [measure(frame), frame]).sort(([a], [b]) => b - a).slice(0, 20);
  const tried = new Set([frames[0], frames.at(-1), ...measures.flatMap(longest).map(([, frame]) => frame)]);
  for (const [id, content] of Object.entries(TEXTS)) {
    part(id).style.height = "";
    const heights = [...tried].map((frame) => {
      part(id).replaceChildren(...content(frame));
      return part(id).offsetHeight;
    });
    part(id).style.height = `${Math.max(...heights) + 1}px`;
  }
}

/** Wire up the player, and return the function that lays it out for the page's width. */
function startPlayer({ view, frames }) {
  const last = frames.length - 1;
  const pause = frames.length <= 20 ? 1200 : frames.length <= 200 ? 400 : 100;
  let at = 0;
  let timer = null;

  function show(position) {
    at = Math.max(0, Math.min(last, position));
    const frame = frames[at];
    for (const [id, content] of Object.entries(TEXTS)) part(id).replaceChildren(...content(frame));
    if (timer === null || document.activeElement !== part("epoch")) part("epoch").value = frame.epoch ?? "";
    part("slider").value = at;
    part("slider").setAttribute("aria-valuetext", frame.title);
    for (const id of ["back", "epoch-back"]) part(id).setAttribute("aria-disabled", at === 0);
    for (const id of ["next", "epoch-next"]) part(id).setAttribute("aria-disabled", at === last);
    document.querySelectorAll(".gram tbody tr").forEach((line, row) => line.classList.toggle("current", row === frame.row));
    part("frame").replaceChildren(picture(view, frame, part("frame").clientWidth));
  }

  function setPlaying(playing) {
    clearInterval(timer);
    const wait = pause / part("speed").value;
    const stride = Math.ceil(SHORTEST_PAUSE / wait);
    timer = playing ? setInterval(() => advance(at + stride), stride * wait) : null;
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

  /** The first frame of this epoch, or of the next one that has a frame. */
  function startOf(epoch) {
    const found = frames.findIndex((frame) => frame.epoch >= epoch);
    return found < 0 ? last : found;
  }

  function jump(direction) {
    if (direction > 0) stopAt(at === last ? last : startOf((frames[at].epoch ?? 0) + 1));
    else stopAt(at > 1 ? startOf(frames[at - 1].epoch) : 0);
  }

  part("speed").addEventListener("change", () => setPlaying(timer !== null));
  part("epoch").addEventListener("change", (event) => stopAt(event.target.value ? startOf(+event.target.value) : at));
  part("epoch-back").addEventListener("click", () => jump(-1));
  part("epoch-next").addEventListener("click", () => jump(1));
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
    const taken = event.target.closest?.(".scroll, select, #epoch, #threshold"); // These have a use for the keys.
    if (!step || taken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault(); // A slider that has the focus would take a second step.
    event.shiftKey ? jump(step) : stopAt(at + step);
  });
  part("frame").after(legend(view, frames));
  return () => {
    fixHeights(frames);
    show(at);
  };
}
