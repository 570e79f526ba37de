// Draws the page, and draws it again when its width changes.

function fill(id, chart) {
  part(id).replaceChildren(chart(part(id).clientWidth));
}

/** A table that is wider than its box says so, and fades out at the edge that has more. */
function markOverflow(box) {
  const more = box.scrollWidth - box.clientWidth;
  box.parentElement.classList.toggle("overflows", more > 1);
  box.classList.toggle("more", more - box.scrollLeft > 1);
  more > 1 ? box.setAttribute("tabindex", 0) : box.removeAttribute("tabindex");
}

function markOverflows() {
  document.querySelectorAll(".scroll").forEach(markOverflow);
}

const { scene, curve, curves, player, accuracy } = JSON.parse(part("data").textContent);
const drawPlayer = player && showUpdates(player);
let drawnWidth = null;

function drawAll() {
  if (document.body.clientWidth === drawnWidth) return;
  drawnWidth = document.body.clientWidth;
  drawPlayer?.();
  fill("scene", (width) => picture(scene.view, scene.frame, width).root);
  if (accuracy.calibration) fill("calibration", (width) => calibrationChart(accuracy.calibration, width));
  if (curves.length) fill("curves", (width) => columnCharts(curves, scene.view.looks.map(([colour]) => colour), width));
  if (curve) {
    fill("mistakes", (width) => epochChart(curve.epochs, curve.mistakes, "mistakes in the epoch", width, 1));
    fill("loss", (width) => epochChart(curve.epochs, curve.loss, "loss", width, 0));
  }
  markOverflows();
}

if (accuracy.threshold) startThreshold(accuracy.threshold);
part("scene").after(legend(scene.view, [scene.frame]));
drawAll();
window.addEventListener("resize", drawAll);
// These two events do not bubble.
document.addEventListener("scroll", ({ target }) => target.matches?.(".scroll") && markOverflow(target), true);
document.addEventListener("toggle", markOverflows, true);
