// Draws a frame: regions, lines and rows. A place is x, y from 0 to `view.side`, and a line is x, y, x, y, ...

// The outlines of matplotlib's markers, as x, y, x, y, ... for a radius of 1.
const OUTLINES = {
  "^": [0, -1.2, 1.15, 0.9, -1.15, 0.9],
  v: [0, 1.2, 1.15, -0.9, -1.15, -0.9],
  "<": [-1.2, 0, 0.9, 1.15, 0.9, -1.15],
  ">": [1.2, 0, -0.9, 1.15, -0.9, -1.15],
  s: [-0.85, -0.85, 0.85, -0.85, 0.85, 0.85, -0.85, 0.85],
  D: [0, -1.2, 1.2, 0, 0, 1.2, -1.2, 0],
  p: [0, -1.1, 1.05, -0.35, 0.65, 0.9, -0.65, 0.9, -1.05, -0.35],
  P: [-0.4, -1.1, 0.4, -1.1, 0.4, -0.4, 1.1, -0.4, 1.1, 0.4, 0.4, 0.4, 0.4, 1.1, -0.4, 1.1, -0.4, 0.4, -1.1, 0.4, -1.1, -0.4, -0.4, -0.4],
  X: [-0.55, -1.1, 0, -0.55, 0.55, -1.1, 1.1, -0.55, 0.55, 0, 1.1, 0.55, 0.55, 1.1, 0, 0.55, -0.55, 1.1, -1.1, 0.55, -0.55, 0, -1.1, -0.55],
};

function pairs(flat) {
  return Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index], flat[2 * index + 1]]);
}

function markerPath(marker, [x, y], radius) {
  if (marker === "o") {
    const half = (sign) => `a${radius} ${radius} 0 1 0 ${sign * 2 * radius} 0`;
    return `M${x - radius} ${y}${half(1)}${half(-1)}Z`;
  }
  return `M${pairs(OUTLINES[marker]).map(([dx, dy]) => [x + dx * radius, y + dy * radius]).join("L")}Z`;
}

/** An arrow that stops `gap` short of its target, or nothing if there is no room for one. */
function arrowPath([x0, y0], [x1, y1], gap) {
  const length = Math.hypot(x1 - x0, y1 - y0);
  if (length < gap + 6) return "";
  const [dx, dy] = [(x1 - x0) / length, (y1 - y0) / length];
  const [x, y] = [x1 - gap * dx, y1 - gap * dy];
  return `M${x0} ${y0}L${x} ${y}M${x - 7 * dx - 4 * dy} ${y - 7 * dy + 4 * dx}L${x} ${y}L${x - 7 * dx + 4 * dy} ${y - 7 * dy - 4 * dx}`;
}

function classMarks(view, label, places, radius) {
  const [fill, marker] = view.looks[label];
  const d = places.map((place) => markerPath(marker, place, radius)).join("");
  return svg("path", { class: "marks rows", fill, d });
}

/** The drawing, and its axes' functions from shares to pixels. `frame.layers` are more lines, under the rows. */
function picture(view, frame, width, height = Math.round(Math.min(430, Math.max(270, 0.78 * width)))) {
  const { strips, rowsMove } = view;
  const { root, x, y } = axes({ width, height, limits: frame.limits, names: view.axes, strips, steady: rowsMove });
  const pixels = (flat) => pairs(flat).map(([across, up]) => [x(across / view.side), y(up / view.side)]);
  const path = (lines) => lines.map((line) => `M${pixels(line).join("L")}`).join("");
  const add = (name, d, more = {}) => root.append(svg("path", { class: name, d, ...more }));

  for (const [label, rings] of frame.regions) add("marks region", path(rings), { fill: view.looks[label][0] });
  for (const [name, lines] of frame.layers ?? []) add(name, path(lines));

  const points = pixels(frame.points ?? view.points);
  const radius = view.markerWidth * (width < 420 ? 0.55 : 0.68);
  const byClass = new Map();
  view.labels.forEach((label, row) => (byClass.get(label) ?? byClass.set(label, []).get(label)).push(points[row]));
  const rarestLast = [...byClass].sort(([, one], [, other]) => other.length - one.length);
  for (const [label, places] of rarestLast) root.append(classMarks(view, label, places, radius));
  const rings = points.filter((_, row) => frame.wrong[row] === "1").map((at) => markerPath("o", at, 1.8 * radius));
  add(rings.length > 60 ? "wrong crowded" : "wrong", rings.join(""));

  const oneOfSeveral = frame.point && !rowsMove && view.looks.length > 2;
  add(oneOfSeveral ? "boundary faint" : "boundary", path(frame.borders));
  if (frame.point) {
    const [point] = pixels(frame.point);
    add("before", path(frame.oldLine));
    if (oneOfSeveral) add("boundary", path(frame.line));
    if (frame.oldPoint) add("move", arrowPath(pixels(frame.oldPoint)[0], point, radius + 10));
    add("cause", markerPath("o", point, radius + 8));
    root.append(classMarks(view, frame.label, [point], radius + 1.5));
  }
  if (view.numbered) {
    root.append(...points.map(([across, up], row) => svg("text", { x: across + 15, y: up - 13 }, `${row + 1}`)));
  }
  return { root, x, y };
}

function legendKey(name, d) {
  return svg("path", { class: name, d });
}

/** The entries of a legend for the classes: each is a sample and its name. */
function classKeys(view) {
  return view.names.map((name, label) => [classMarks(view, label, [[12, 10]], 5.5), name]);
}

function legendItems(entries) {
  return entries.map(([sample, name]) => html("li", {}, svg("svg", { width: 24, height: 20 }, sample), name));
}

/** A legend for all that any of these frames shows. */
function legend(view, frames) {
  const some = (test) => frames.some(test);
  const entries = classKeys(view);
  const add = (name, d, text) => entries.push([legendKey(name, d), text]);
  if (some((frame) => frame.borders.length)) {
    add("boundary", "M1 10H23", some((frame) => frame.line?.length) ? "updated line" : "boundary");
  }
  if (some((frame) => frame.oldLine?.length)) add("before", "M3 10H23", "before the update");
  if (some((frame) => frame.oldPoint)) add("move", arrowPath([2, 10], [22, 10], 0), "the row's move");
  if (some((frame) => frame.point)) add("cause", markerPath("o", [12, 10], 7.5), "row of the update");
  if (some((frame) => frame.wrong.includes("1"))) add("wrong", markerPath("o", [12, 10], 6), "misclassified");
  return html("ul", { class: "legend" }, ...(view.label ? [html("li", {}, `${view.label}:`)] : []), ...legendItems(entries));
}
