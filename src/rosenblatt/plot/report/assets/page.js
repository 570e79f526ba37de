// Draws the page's charts, and draws them again when its width changes.

function curveChart(epochs, values, name, width, smallestStep) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const spare = Math.max(0.02 * epochs.at(-1), 0.3);
  const limits = [
    [epochs[0] - spare, epochs.at(-1) + spare],
    [1.05 * low, high + (0.05 * (high - low) || 1)],
  ];
  const chart = axes({ width, height: 240, limits, names: ["epoch", name], smallestSteps: [1, smallestStep], grid: true });
  const points = epochs.map((epoch, at) => [chart.x(chart.share(epoch, 0)), chart.y(chart.share(values[at], 1))]);
  chart.root.append(svg("path", { class: "curve", d: `M${points.join("L")}` }));
  if (points.length <= 60) {
    chart.root.append(svg("path", { class: "dots", d: points.map((at) => markerPath("o", at, 3.5)).join("") }));
  }
  return chart.root;
}

function fill(id, chart) {
  const box = document.getElementById(id);
  box.replaceChildren(chart(box.clientWidth));
}

const { scene, curve, player } = JSON.parse(document.getElementById("data").textContent);
const drawFrame = player && startPlayer(player);
let drawnWidth = null;

function drawAll() {
  if (document.body.clientWidth === drawnWidth) return;
  drawnWidth = document.body.clientWidth;
  drawFrame?.();
  fill("scene", (width) => picture(scene.view, scene.frame, width));
  if (curve) {
    fill("mistakes", (width) => curveChart(curve.epochs, curve.mistakes, "mistakes in the epoch", width, 1));
    fill("loss", (width) => curveChart(curve.epochs, curve.loss, "loss", width, 0));
  }
}

document.getElementById("scene").after(legend(scene.view, [scene.frame]));
drawAll();
window.addEventListener("resize", drawAll);
