// Steps through the frames of a run: its start, each update, and perhaps the model that was kept.

/** The parts of a text, in which a vector or the like does not break across lines. */
function unbroken(text, pattern = /(\((?:[^\s(),]+, )[^\s(),]+\)|\+ \(−[\d.]+\)|\bb = −?[\d.]+$|\[[^\]]+: [−\d.e]+\])/) {
  return text.split(pattern).map((piece, index) => (index % 2 ? html("span", { class: "whole" }, piece) : piece));
}

/** An equation breaks between its sides, and its result stands out. */
function equation(text) {
  const sides = text.split(/ (?== )/);
  if (sides.length < 3 || /[.。]$/.test(text) || text.includes(", b")) return html("p", {}, ...unbroken(text));
  const kind = (index) => (index === sides.length - 1 ? "side result" : "side");
  const spans = sides.map((side, index) => html("span", { class: kind(index) }, ...unbroken(side)));
  return html("p", {}, ...spans.flatMap((span) => [" ", span]).slice(1));
}

/** The first row is the header, and the first cell of each other row names it. */
function tableOf([head, ...rows], attributes = {}) {
  const row = (cells, kind) => html("tr", {}, ...cells.map((cell, index) => html(index ? kind : "th", {}, cell)));
  const body = html("tbody", {}, ...rows.map((cells) => row(cells, "td")));
  return html("table", attributes, html("thead", {}, row(head, "th")), body);
}

function blockElements({ head, lines, table }) {
  return [html("h4", {}, head), ...lines.map(equation), ...(table ? [tableOf(table)] : [])];
}

const SHORTEST_PAUSE = 50; // milliseconds; a faster player skips frames

/**
 * Wire up the controls. `draw(at)` shows a frame and returns its title, `playName(playing)` names the main button, and
 * `onRest()` is called whenever the player has come to a stop. Each frame of an update has its `epoch`.
 */
function startPlayer({ draw, playName = (playing) => (playing ? "Pause" : "Play"), onRest = () => {} }) {
  let frames = [];
  let at = 0;
  let timer = null;
  const last = () => frames.length - 1;

  function show(position) {
    at = Math.max(0, Math.min(last(), position));
    const title = draw(at);
    part("frame-title").textContent = title;
    if (timer === null || document.activeElement !== part("epoch")) part("epoch").value = frames[at].epoch ?? "";
    part("slider").max = last();
    part("slider").value = at;
    part("slider").setAttribute("aria-valuetext", title);
    for (const id of ["first", "back", "epoch-back"]) part(id).setAttribute("aria-disabled", at === 0);
    for (const id of ["last", "next", "epoch-next"]) part(id).setAttribute("aria-disabled", at === last());
  }

  function setPlaying(playing) {
    clearInterval(timer);
    const wait = (frames.length <= 20 ? 1200 : frames.length <= 200 ? 400 : 100) / part("speed").value;
    const stride = Math.ceil(SHORTEST_PAUSE / wait);
    timer = playing ? setInterval(() => advance(at + stride), stride * wait) : null;
    part("play").textContent = playName(playing);
    part("arithmetic").setAttribute("aria-live", playing ? "off" : "polite");
  }

  function advance(position) {
    position < last() ? show(position) : stopAt(position);
  }

  function stopAt(position) {
    setPlaying(false);
    show(position);
    onRest();
  }

  /** The first frame of this epoch, or of the next one that has a frame. */
  function startOf(epoch) {
    const found = frames.findIndex((frame) => frame.epoch >= epoch);
    return found < 0 ? last() : found;
  }

  function jump(direction) {
    if (direction > 0) stopAt(at === last() ? at : startOf((frames[at].epoch ?? 0) + 1));
    else stopAt(at > 1 ? startOf(frames[at - 1].epoch) : 0);
  }

  function playOrPause() {
    if (timer !== null) return stopAt(at);
    setPlaying(true);
    advance(at === last() ? 0 : at + 1);
  }

  const clicks = {
    first: () => stopAt(0),
    back: () => stopAt(at - 1),
    play: playOrPause,
    next: () => stopAt(at + 1),
    last: () => stopAt(last()),
    "epoch-back": () => jump(-1),
    "epoch-next": () => jump(1),
  };
  for (const [id, action] of Object.entries(clicks)) part(id).addEventListener("click", action);
  part("speed").addEventListener("change", () => setPlaying(timer !== null));
  part("epoch").addEventListener("change", (event) => stopAt(event.target.value ? startOf(+event.target.value) : at));
  part("slider").addEventListener("input", (event) => stopAt(event.target.valueAsNumber));
  part("player").addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const taken = event.defaultPrevented || event.target.closest(".scroll, select, input:not(#slider)");
    if (!step || taken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault(); // A slider that has the focus would take a second step.
    event.shiftKey ? jump(step) : stopAt(at + step);
  });

  return {
    stopAt,
    position: () => at,
    isAtEnd: () => at > 0 && at === last(),
    redraw: () => show(at),
    load(newFrames, position) {
      frames = newFrames;
      setPlaying(false);
      show(position);
    },
  };
}
