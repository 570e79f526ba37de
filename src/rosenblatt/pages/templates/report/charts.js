// The charts of learning, of calibration and of the columns' curves.

function place(chart, across, up) {
  return [chart.x(chart.share(across, 0)), chart.y(chart.share(up, 1))];
}

/** A line through these points, with a dot on each if they are few. */
function addLine(chart, across, up, colour = "var(--accent)") {
  const points = across.map((value, at) => place(chart, value, up[at]));
  chart.root.append(svg("path", { class: "curve", stroke: colour, d: `M${points.join("L")}` }));
  if (points.length <= 20) {
    chart.root.append(svg("path", { fill: colour, d: points.map((at) => markerPath("o", at, 3)).join("") }));
  }
}

function epochChart(epochs, values, name, width, smallestStep) {
  const spare = Math.max(0.02 * epochs.at(-1), 0.3);
  const limits = [[epochs[0] - spare, epochs.at(-1) + spare], [0, 1.05 * Math.max(...values) || 1]];
  const chart = axes({ width, height: 240, limits, names: ["epoch", name], smallestSteps: [1, smallestStep], grid: true });
  addLine(chart, epochs, values);
  return chart.root;
}

function calibrationChart({ names, points }, width) {
  const chart = axes({ width, height: Math.min(360, 0.85 * width), limits: [[0, 1], [0, 1]], names, grid: true });
  const most = Math.max(...points.map(([, , rows]) => rows));
  chart.root.append(svg("path", { class: "before", d: `M${place(chart, 0, 0)}L${place(chart, 1, 1)}` }));
  for (const [mean, share, rows] of points) {
    const d = markerPath("o", place(chart, mean, share), 2 + 7 * Math.sqrt(rows / most));
    chart.root.append(svg("path", { class: "dots", d }, svg("title", {}, `${rows.toLocaleString("en")} rows`)));
  }
  return chart.root;
}

/** A chart for each column, all on one scale. */
function columnCharts(curves, colours, room) {
  const across = Math.max(1, Math.floor(room / 270));
  const width = Math.floor(room / across);
  const all = curves.flatMap(({ scores }) => scores.flat());
  const [low, high] = [Math.min(0, ...all), Math.max(0, ...all)];
  const spare = 0.05 * (high - low) || 1;
  const charts = curves.map(({ name, values, ticks: ownTicks, scores }) => {
    const limits = [[values[0], values.at(-1)], [low - spare, high + spare]];
    const chart = axes({ width, height: 190, limits, ownTicks, names: [name, "adds to the score"], grid: true });
    scores.forEach((line, plane) => addLine(chart, values, line, scores.length > 1 ? colours[plane] : undefined));
    return chart.root;
  });
  return html("div", { style: `display: grid; grid-template-columns: repeat(${across}, 1fr); row-gap: 1rem` }, ...charts);
}
