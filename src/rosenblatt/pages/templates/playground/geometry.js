// Whether a line separates the points, and Novikoff's R and γ if one does.

const TOUCHING = 1e-10; // as a share of the points' extent: what rounding may leave between things that touch

const minus = (a, b) => a.map((value, axis) => value - b[axis]);
const between = (a, b, share) => a.map((value, axis) => value + share * (b[axis] - value));
const inner = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);
const edgesOf = (polygon) => polygon.map((corner, at) => [corner, polygon[(at + 1) % polygon.length]]);

/** How far p is to the left of the line from a to b. It is 0 on the line. */
function leftOf(a, b, p) {
  const distance = ((b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])) / Math.hypot(...minus(b, a));
  return Math.abs(distance) > TOUCHING ? distance : 0;
}

/** The corners of the convex hull, anticlockwise (Andrew's monotone chain). */
function hullOf(places) {
  const sorted = [...places].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  const half = (ordered) => {
    const chain = [];
    for (const place of ordered) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2), chain.at(-1), place)) chain.pop();
      chain.push(place);
    }
    return chain.slice(0, -1);
  };
  return sorted.length < 2 ? sorted : [...half(sorted), ...half(sorted.reverse())];
}

/** The place on the segment from a to b that is nearest to p. */
function nearestOn(a, b, p) {
  const along = minus(b, a);
  return between(a, b, Math.max(0, Math.min(1, inner(minus(p, a), along) / inner(along, along) || 0)));
}

function holds(hull, p) {
  const touches = ([a, b]) => Math.hypot(...minus(p, nearestOn(a, b, p))) <= TOUCHING;
  const edges = edgesOf(hull);
  const sides = edges.map(([a, b]) => leftOf(a, b, p));
  return edges.some(touches) || (sides.every((side) => side >= 0) && sides.filter(Boolean).length > 2);
}

/** What two hulls have in common: nothing, a place, a segment or a polygon. */
function overlapOf(one, other) {
  const corners = [...one.filter((p) => holds(other, p)), ...other.filter((p) => holds(one, p))];
  for (const [a, b] of edgesOf(one)) {
    for (const [c, d] of edgesOf(other)) {
      const [from, to] = [leftOf(c, d, a), leftOf(c, d, b)];
      if (from * to < 0 && leftOf(a, b, c) * leftOf(a, b, d) < 0) corners.push(between(a, b, from / (from - to)));
    }
  }
  return hullOf(corners);
}

/**
 * The unit vector u that makes the least u·z greatest, for z = y·(x1, x2, 1). It rests on at most three of the z. So
 * the worst z joins a short list until none is worse than those, and each time it is tried with one or two of them.
 */
function widestPlane(rows) {
  const least = (u, among) => Math.min(...among.map((z) => inner(u, z)));
  const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
  const listed = [];
  for (let worst = rows[0]; ; ) {
    const directions = [worst];
    listed.forEach((z, at) => {
      const along = minus(z, worst);
      directions.push(cross(along, cross(worst, along)));
      for (const third of listed.slice(0, at)) directions.push(cross(along, minus(third, worst)));
    });
    listed.push(worst);
    const units = directions.map((d) => d.map((value) => (value * Math.sign(inner(d, worst))) / Math.hypot(...d)));
    const [margin, u] = units
      .map((unit) => [least(unit, listed), unit])
      .reduce((best, each) => (each[0] > best[0] ? each : best), [-Infinity, [0, 0, 1]]);
    worst = rows.reduce((found, z) => (inner(u, z) < inner(u, found) ? z : found));
    if (inner(u, worst) >= margin - 1e-9 * Math.abs(margin) || listed.includes(worst)) return { u, margin };
  }
}

/** The two hulls, and either where they meet or the widest plane. It is null unless both classes have a point. */
function verdictOf(points) {
  if (new Set(points.map(([, , y]) => y)).size < 2) return null;
  const low = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])));
  const extent = [0, 1].map((axis) => Math.max(...points.map((point) => point[axis] - low[axis])) || 1);
  const shrunk = (point) => low.map((from, axis) => (point[axis] - from) / extent[axis]);
  const restored = (place) => low.map((from, axis) => from + place[axis] * extent[axis]);
  const hulls = [-1, 1].map((label) => hullOf(points.filter(([, , y]) => y === label).map(shrunk)));
  const overlap = overlapOf(...hulls).map(restored);
  const found = { separable: !overlap.length, hulls: hulls.map((hull) => hull.map(restored)), overlap };
  if (overlap.length) {
    const meeting = [0, 1].map((axis) => overlap.reduce((sum, place) => sum + place[axis], 0) / overlap.length);
    return { ...found, meeting: meeting.map((value, axis) => withoutResidue(value, extent[axis])) };
  }
  const rows = points.map(([x1, x2, y]) => [y * x1, y * x2, y]);
  const radius = Math.max(...rows.map((z) => Math.hypot(...z)));
  const { u, margin } = widestPlane(rows);
  // Each u·z is rounded by about 1e-16 R, so a smaller margin has too few right digits.
  return margin > 1e-11 * radius ? { ...found, radius, u, margin, bound: (radius / margin) ** 2 } : { ...found, radius };
}
