// The report's player, whose frames were worked out in Python.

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

/** Start the player, and return the function that lays it out for the page's width. */
function showUpdates({ view, frames }) {
  function draw(at) {
    const frame = frames[at];
    for (const [id, content] of Object.entries(TEXTS)) part(id).replaceChildren(...content(frame));
    document.querySelectorAll(".gram tbody tr").forEach((line, row) => line.classList.toggle("current", row === frame.row));
    part("frame").replaceChildren(picture(view, frame, part("frame").clientWidth).root);
    return frame.title;
  }

  const player = startPlayer({ draw });
  player.load(frames, 0);
  part("frame").after(legend(view, frames));
  return () => {
    fixHeights(frames);
    player.redraw();
  };
}
