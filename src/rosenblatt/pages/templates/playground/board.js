// The picture of the points, and the handles by which mouse, touch and keyboard change them.

const MAX_NUMBERED = 20; // points
const KERNEL_CELLS = 64; // along each side of the grid on which a curved border is traced
const DRAG_PIXELS = 5; // A press that moves less is a click.

/** What the picture must hold: the points with room around them, and the origin if it is near. */
function boxAround(points) {
  return [0, 1].map((axis) => {
    const values = points.length ? points.map((point) => point[axis]) : [-3, 3];
    let [low, high] = [Math.min(...values), Math.max(...values)];
    const extent = high - low || Math.abs(high) || 4;
    if (points.length <= MAX_NUMBERED && low - extent <= 0 && high + extent >= 0) [low, high] = [Math.min(low, 0), Math.max(high, 0)];
    const spare = (points.length > MAX_NUMBERED ? 0.12 : 0.3) * (high - low || extent);
    return [low - spare, high + spare];
  });
}

/** Widen a box so that a unit is as long across as up, and right angles look right; unless its sides differ too much. */
function evenLimits(box, sizes) {
  const perPixel = box.map(([low, high], axis) => (high - low) / sizes[axis]);
  const most = Math.max(...perPixel);
  if (most > 3 * Math.min(...perPixel)) return box;
  return box.map(([low, high], axis) => [-0.5, 0.5].map((side) => (low + high) / 2 + side * most * sizes[axis]));
}

/** `actions` are what the reader can do to the points: add, move, drop, press, relabel, remove and pick. */
function startBoard(actions) {
  const [board, handles] = [part("board"), part("handles")];
  let box, limits, chart, points;
  let active = 0; // the one handle that Tab reaches
  let drag = null;

  const shareOf = (place) => limits.map(([low, high], axis) => (place[axis] - low) / (high - low));
  const placeOf = (share) => limits.map(([low, high], axis) => low + share[axis] * (high - low));
  const pixelOf = (place) => [chart.x(shareOf(place)[0]), chart.y(shareOf(place)[1])];
  const gridStep = (axis) => 10 ** Math.floor(Math.log10((limits[axis][1] - limits[axis][0]) / 25));
  const isInside = (share) => share.every((value) => value >= 0 && value <= 1);

  /** The nearest round place within the picture. */
  function snapped(place) {
    return limits.map(([low, high], axis) => {
      const step = gridStep(axis);
      const [least, most] = [Math.ceil(Math.max(low, -LARGEST) / step), Math.floor(Math.min(high, LARGEST) / step)];
      return +(Math.max(least, Math.min(most, Math.round(place[axis] / step))) * step).toPrecision(14) + 0;
    });
  }

  function pixelAt(event) {
    const { left, top } = board.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  const shareAt = ([across, up]) => [(across - chart.x(0)) / (chart.x(1) - chart.x(0)), (up - chart.y(0)) / (chart.y(1) - chart.y(0))];

  function frameOf(run, verdict, moment) {
    const isLinear = run.settings.kernel === "linear";
    const shapes = (weights) => {
      const score = scorer(run, weights);
      return outlines((share) => score(placeOf(share)), isLinear ? 1 : KERNEL_CELLS);
    };
    const closed = (polygon) => [[...polygon, polygon[0]].flatMap(shareOf)];
    const layers = [];
    if (verdict?.u && isLinear) {
      const level = (height) => outlines((share) => inner(verdict.u, [...placeOf(share), 1]) - height, 1).borders;
      layers.push(["strip", [-verdict.margin, verdict.margin].flatMap(level)], ["widest", level(0)]);
    } else if (verdict && !verdict.separable && isLinear) {
      layers.push(["hull negative", closed(verdict.hulls[0])], ["hull positive", closed(verdict.hulls[1])]);
      layers.push(["overlap", closed(verdict.overlap)], ["meeting", closed([verdict.meeting])]);
    }
    if (moment.kept) layers.push(["kept", shapes(moment.kept).borders]);
    const wrong = moment.mistakes.map(Number).join("");
    const { regions, borders } = shapes(tidied(run, moment.weights));
    const isUntrained = !moment.count && !borders.length;
    const frame = { limits, layers, wrong, regions: isUntrained ? [] : regions, borders, points: points.flatMap(shareOf) };
    if (!moment.update) return frame;
    const point = points[moment.update.row];
    return { ...frame, point: shareOf(point), label: +(point[2] > 0), oldLine: shapes(tidied(run, moment.before)).borders };
  }

  /** An arrow from the middle of the line to its positive side. It is along w, where the axes have one scale. */
  function normalArrow(line, w) {
    const middle = between(...pairs(line).map(placeOf), 0.5);
    const from = pixelOf(middle);
    const sizes = [chart.x(1) - chart.x(0), chart.y(1) - chart.y(0)];
    const rise = limits.map(([low, high], axis) => (w[axis] * (high - low)) / sizes[axis]);
    const towards = (length) => from.map((value, axis) => value + (length * rise[axis]) / Math.hypot(...rise));
    if (!isInside(shareAt(towards(46)))) return [];
    const [x, y] = towards(40);
    const name = limits === box ? "+" : "w";
    return [svg("path", { class: "move", d: arrowPath(from, towards(30), 0) }), svg("text", { class: "name", x, y: y + 4, "text-anchor": "middle" }, name)];
  }

  function placeHandles(mistakes) {
    const hadFocus = handles.contains(document.activeElement);
    while (handles.children.length > points.length) handles.lastChild.remove();
    while (handles.children.length < points.length) handles.append(html("button", { type: "button" }));
    active = Math.max(0, Math.min(active, points.length - 1));
    points.forEach(([x1, x2, y], row) => {
      const [handle, [left, top]] = [handles.children[row], pixelOf([x1, x2])];
      const name = word("pointName", { row: row + 1, place: vector([x1, x2], 8), y: signOf(y) });
      filled(handle, { style: `left: ${left}px; top: ${top}px`, title: name, tabindex: row === active ? 0 : -1 }, []);
      handle.setAttribute("aria-label", mistakes[row] ? `${name}, ${word("misclassified")}` : name);
    });
    handles.classList.toggle("crowded", points.length > MAX_NUMBERED);
    board.tabIndex = points.length ? -1 : 0;
    if (hadFocus && !handles.contains(document.activeElement)) focusOn(active);
  }

  function focusOn(row) {
    handles.children[active]?.setAttribute("tabindex", -1);
    active = row;
    handles.children[row]?.setAttribute("tabindex", 0);
    (handles.children[row] ?? board).focus({ preventScroll: true });
  }

  function draw(run, verdict, moment, { axes: names, classes }) {
    points = run.points;
    if (!box || points.some((point) => !isInside(shareOf(point)))) box = boxAround(points);
    const width = board.clientWidth;
    const height = Math.round(Math.max(280, Math.min(0.95 * width, 560, document.documentElement.clientHeight - 400)));
    limits = box;
    for (let pass = 0; pass < 2; pass++) {
      const { x, y } = axes({ width, height, limits, names }); // Its margin depends on the ticks, and so on the limits.
      limits = evenLimits(box, [x(1) - x(0), y(0) - y(1)]);
    }
    const labels = points.map(([, , y]) => +(y > 0));
    const isFew = points.length <= MAX_NUMBERED;
    const view = { side: 1, axes: names, names: classes, looks, labels, numbered: isFew, markerWidth: isFew ? 11 : points.length <= 200 ? 7.5 : 5 };
    const frame = frameOf(run, verdict, moment);
    chart = picture(view, frame, width, height);
    if (run.settings.kernel === "linear" && frame.borders.length) chart.root.append(...normalArrow(frame.borders[0], moment.weights.w));
    part("frame").replaceChildren(chart.root);
    placeHandles(moment.mistakes);
    return { view, frame };
  }

  /** A round place near the middle of the picture that has no point yet. */
  function freePlace() {
    const places = Array.from({ length: 200 }, (_, turn) => {
      const [angle, reach] = [2.4 * turn, 0.033 * Math.sqrt(turn)];
      return snapped(placeOf([0.5 + reach * Math.cos(angle), 0.5 + reach * Math.sin(angle)]));
    });
    const isFree = (place) => points.every((point) => Math.hypot(...minus(pixelOf(point), pixelOf(place))) > 20);
    return places.find(isFree) ?? places[0];
  }

  // Handles overlap, so a press goes to the nearest point, and not to the topmost.
  handles.addEventListener("pointerdown", (event) => {
    if (event.button || drag) return;
    const from = pixelAt(event);
    const distances = points.map((point) => Math.hypot(...minus(pixelOf(point), from)));
    const row = distances.lastIndexOf(Math.min(...distances));
    drag = { row, from, grip: minus(pixelOf(points[row]), from), pointer: event.pointerId, hasMoved: false };
    handles.setPointerCapture(event.pointerId);
  });
  handles.addEventListener("mousedown", (event) => event.preventDefault());
  handles.addEventListener("pointermove", (event) => {
    if (drag?.pointer !== event.pointerId) return;
    const pixel = pixelAt(event);
    drag.hasMoved ||= Math.hypot(...minus(pixel, drag.from)) >= DRAG_PIXELS;
    if (drag.hasMoved) actions.move(drag.row, snapped(placeOf(shareAt(pixel.map((value, axis) => value + drag.grip[axis])))));
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    handles.addEventListener(ending, (event) => {
      if (drag?.pointer !== event.pointerId) return;
      const { row, hasMoved } = drag;
      drag = null;
      if (hasMoved) actions.drop();
      else if (ending === "pointerup") actions.press(row);
      part("player").focus({ preventScroll: true });
    });
  }
  // A click that no pointer made comes from the keyboard or from a screen reader.
  handles.addEventListener("click", (event) => event.detail || event.pointerType || actions.press([...handles.children].indexOf(event.target)));

  // A tap that removes a point ends in a click on what lay beneath it, so a click counts only where its press began.
  let isPressed = false;
  board.addEventListener("pointerdown", (event) => (isPressed = !handles.contains(event.target)));
  part("frame").addEventListener("click", (event) => {
    const share = shareAt(pixelAt(event));
    if (isPressed && isInside(share)) actions.add(snapped(placeOf(share)));
  });

  board.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const row = [...handles.children].indexOf(event.target);
    const added = (y) => () => actions.add(freePlace(), y) && focusOn(points.length - 1);
    const moved = (...direction) => () => {
      actions.move(row, snapped(direction.map((sign, axis) => points[row][axis] + sign * gridStep(axis) * (event.shiftKey ? 10 : 1))));
      actions.drop();
    };
    const onPoint = {
      arrowleft: moved(-1, 0),
      arrowright: moved(1, 0),
      arrowup: moved(0, 1),
      arrowdown: moved(0, -1),
      enter: () => actions.pick(row),
      r: () => actions.relabel(row),
      delete: () => actions.remove(row),
      backspace: () => actions.remove(row),
      n: () => focusOn((row + 1) % points.length),
      p: () => focusOn((row + points.length - 1) % points.length),
    };
    const action = { "+": added(1), "=": added(1), "-": added(-1), ...(row < 0 ? {} : onPoint) }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });

  return { draw, freePlace, refit: () => (box = null) };
}
