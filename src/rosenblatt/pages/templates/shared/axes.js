// Elements and axes. Text reaches the page only as text nodes, so a name is never read as markup.

function part(id) {
  return document.getElementById(id);
}

function filled(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

function html(name, attributes = {}, ...children) {
  return filled(document.createElement(name), attributes, children);
}

function svg(name, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

/** About `count` round values between two limits, each with its text. */
function ticks([low, high], count, smallestStep = 0) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(smallestStep, power * [1, 2, 5, 10].find((factor) => factor * power >= 0.8 * rough));
  const first = Math.ceil(low / step);
  const notation = step < 1e-5 || step >= 1e8 ? "scientific" : "standard";
  const format = new Intl.NumberFormat("en", { notation, maximumSignificantDigits: 14, useGrouping: "min2" });
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => {
    const value = (first + index) * step + 0;
    return [value, value ? format.format(value).replaceAll("-", "−").replace("E", "e") : "0"];
  });
}

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size = 12) {
  ruler.font = `${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

function clipped(text, width, size) {
  const characters = [...text];
  if (textWidth(text, size) <= width) return text;
  while (characters.length > 1 && textWidth(`${characters.join("")}…`, size) > width) characters.pop();
  return `${characters.join("")}…`;
}

/** A long name is set smaller before it is cut. */
function axisName(text, room, place) {
  const size = [13, 12, 11].find((each) => textWidth(text, each) <= room) ?? 10;
  const look = { class: "name", style: `font-size: ${size}px`, "text-anchor": "middle" };
  return svg("text", { ...look, ...place }, clipped(text, room, size));
}

/** Empty axes, and the functions from shares of their width and height, 0 to 1, to pixels. */
function axes({ width, height, limits, names, strips = null, ownTicks = [], smallestSteps = [0, 0], grid = false, steady = false }) {
  const [top, bottom, right] = [8, height - 42, width - 12];
  const upTicks = strips
    ? strips.map((name, index) => [index, clipped(name, width / 5, 12)])
    : ticks(limits[1], Math.max(3, (bottom - top) / 60), smallestSteps[1]);
  // A steady margin keeps the picture from jumping when its ticks change from frame to frame.
  const left = 30 + Math.ceil(Math.max(steady ? 36 : 0, ...upTicks.map(([, text]) => textWidth(text))));
  const x = (share) => +(left + share * (right - left)).toFixed(1);
  const y = (share) => +(bottom - share * (bottom - top)).toFixed(1);
  const share = (value, axis) => (value - limits[axis][0]) / (limits[axis][1] - limits[axis][0]);
  const root = svg("svg", { width: "100%", viewBox: `0 0 ${width} ${height}`, role: "img" });
  root.setAttribute("aria-label", `${names[1]} against ${names[0]}`);

  let lines = `M${left} ${top}V${bottom}H${right}`;
  const widest = Math.max(...ticks(limits[0], 6, smallestSteps[0]).map(([, text]) => textWidth(text)));
  const acrossTicks = ownTicks.length ? ownTicks : ticks(limits[0], Math.max(2, (right - left) / (widest + 50)), smallestSteps[0]);
  for (const [value, text] of acrossTicks) {
    const at = x(share(value, 0));
    lines += `M${at} ${bottom}v4`;
    const middle = Math.min(at, width - textWidth(text) / 2);
    root.append(svg("text", { x: middle, y: bottom + 17, "text-anchor": "middle" }, text));
  }
  for (const [value, text] of upTicks) {
    const at = y(share(value, 1));
    lines += `M${left} ${at}h-4`;
    root.append(svg("text", { x: left - 7, y: at + 4, "text-anchor": "end" }, text));
    if (grid) root.append(svg("path", { class: "grid", d: `M${left} ${at}H${right}` }));
  }
  root.append(
    svg("path", { class: "axis", d: lines }),
    axisName(names[0], 2 * (width - x(0.5)), { x: x(0.5), y: height - 6 }),
    axisName(names[1], 2 * y(0.5), { transform: `translate(13 ${y(0.5)}) rotate(-90)` }),
  );
  return { root, x, y, share };
}
