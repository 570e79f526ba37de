// From scores to shapes in the unit square, as `picture` draws them.

const SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]];

/** The part of a polygon where a value is 0 or more, given the values at its corners; and where the value is 0. */
function cutPolygon(corners, values) {
  const [kept, crossings] = [[], []];
  corners.forEach((corner, at) => {
    const next = (at + 1) % corners.length;
    if (values[at] >= 0) kept.push(corner);
    if (values[at] >= 0 !== values[next] >= 0) {
      crossings.push(between(corner, corners[next], values[at] / (values[at] - values[next])));
      kept.push(crossings.at(-1));
    }
  });
  return { kept, crossings };
}

/** The regions of the two classes and their border, by marching squares. For a straight border one cell is exact. */
function outlines(score, cells) {
  const ticks = Array.from({ length: cells + 1 }, (_, at) => at / cells);
  const grid = ticks.map((up) => ticks.map((across) => score([across, up])));
  const [rings, pieces] = [[], []];
  for (let row = 0; row < cells; row++) {
    let whole = null; // the ring of the cells just before, if all of them are positive
    for (let column = 0; column < cells; column++) {
      const corners = SQUARE.map(([dx, dy]) => [ticks[column + dx], ticks[row + dy]]);
      const { kept, crossings } = cutPolygon(corners, SQUARE.map(([dx, dy]) => grid[row + dy][column + dx]));
      const isWhole = kept.length > 0 && !crossings.length;
      if (isWhole && whole) whole[2] = whole[4] = ticks[column + 1];
      else if (kept.length) rings.push(kept.flat());
      whole = isWhole ? rings.at(-1) : null;
      for (let at = 0; at < crossings.length; at += 2) pieces.push([...crossings[at], ...crossings[at + 1]]);
    }
  }
  return { regions: [[0, [SQUARE.flat(), ...rings]], [1, rings]], borders: joinedUp(pieces) };
}

/** Segments that share their ends, as longer lines, so that dashes run on from one to the next. */
function joinedUp(pieces) {
  const key = (place) => place.map((value) => value.toFixed(9)).join();
  const [left, byEnd, lines] = [new Set(pieces), new Map(), []];
  for (const piece of pieces) {
    for (const end of pairs(piece).map(key)) byEnd.set(end, [...(byEnd.get(end) ?? []), piece]);
  }
  const nextFrom = (place) => byEnd.get(key(place)).find((piece) => left.has(piece));
  for (const first of left) {
    const line = pairs(first);
    left.delete(first);
    for (let turn = 0; turn < 2; turn++, line.reverse()) {
      for (let piece; (piece = nextFrom(line.at(-1))); left.delete(piece)) {
        const [one, other] = pairs(piece);
        line.push(key(one) === key(line.at(-1)) ? other : one);
      }
    }
    lines.push(line.flat());
  }
  return lines;
}
