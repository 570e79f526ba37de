// One moment of a run written out with its numbers, in the primal form and in the dual form.

const MAX_TERMS = 4; // in a sum that is written out
const MAX_GRAM = 8; // points in the Gram matrix

/** Weights as they are shown, with no residue of rounding. */
function tidied({ points, settings }, { w, b, signed }) {
  const size = (axis) => settings.rate * Math.max(0, ...points.map((point) => Math.abs(point[axis])));
  return { w: w.map((value, axis) => withoutResidue(value, size(axis))), b: withoutResidue(b, settings.rate), signed };
}

/**
 * What a frame shows. Its `weights` are those after `count` updates, or in the last frame the ones that are kept.
 * `scoring` scored the update's point: the weights before it, or in a batch those at the start of its epoch.
 */
function momentOf(run, at) {
  const count = Math.min(at, run.updates.length);
  if (at > count) {
    const model = keptAfter(run, count, run.time);
    return { count, isModel: true, weights: model, kept: model };
  }
  const [weights, update] = [weightsAfter(run, count), run.updates[count - 1]];
  if (!update) return { count, weights };
  const scoring = weightsAfter(run, run.updates.findIndex(({ time }) => time === update.time));
  const kept = run.settings.keep === "last" ? null : keptAfter(run, count, update.time + 1);
  return { count, weights, update, before: weightsAfter(run, count - 1), scoring, kept };
}

/** y·score of an update, as it is shown. */
function agreementOf(run, { update, scoring }) {
  const [point, kernel] = [run.points[update.row], kernelOf(run.settings)];
  const size = scoring.signed.reduce((sum, value, row) => sum + Math.abs(value * kernel(run.points[row], point)), Math.abs(scoring.b));
  return withoutResidue(point[2] * update.score, size) + 0;
}

function testLine(run, moment, terms) {
  const y = run.points[moment.update.row][2];
  return `= (${signOf(y)}) × (${terms.join(" + ")}) = ${number(agreementOf(run, moment))} ≤ 0`;
}

function interceptLine(run, { update, before, weights }) {
  const [old, now] = [before, weights].map((each) => number(tidied(run, each).b));
  return `b ← b + η·y = ${old} + ${number(run.settings.rate)} × (${signOf(update.step)}) = ${now}`;
}

function primalBlocks(run, moment) {
  if (run.settings.kernel !== "linear") return [{ head: word("noPrimalHead"), lines: [word("noPrimal")] }];
  const now = tidied(run, moment.weights);
  const weights = { head: word("weights"), lines: [`w = ${vector(now.w)}, b = ${number(now.b)}`] };
  if (!moment.update) {
    const test = { head: word("mistakeIf"), lines: ["y·(w·x + b) ≤ 0"] };
    return moment.isModel ? [weights] : [test, { head: word("thenUpdate"), lines: ["w ← w + η·y·x", "b ← b + η·y"] }, weights];
  }
  const [x1, x2, y] = run.points[moment.update.row];
  const [scoring, before] = [tidied(run, moment.scoring), tidied(run, moment.before)];
  const terms = [`${factor(scoring.w[0])}×${factor(x1)}`, `${factor(scoring.w[1])}×${factor(x2)}`, factor(scoring.b)];
  const step = `${number(run.settings.rate)} × (${signOf(y)}) × ${vector([x1, x2])}`;
  return [
    { head: word(run.settings.update === "batch" ? "batchMistake" : "mistake"), lines: [`y·(w·x + b) ${testLine(run, moment, terms)}`] },
    { head: word("theUpdate"), lines: [`w ← w + η·y·x = ${vector(before.w)} + ${step} = ${vector(now.w)}`, interceptLine(run, moment)] },
    weights,
  ];
}

/** The terms of the dual form's sum for a point, with all but the largest of a long one gathered. */
function dualTerms(run, { signed }, point) {
  const kernel = kernelOf(run.settings);
  const terms = run.points.map((other, row) => ({ row, value: kernel(other, point) })).filter(({ row }) => signed[row]);
  const term = ({ row, value }) => signed[row] * value;
  const rest = terms.length > MAX_TERMS ? [...terms].sort((a, b) => Math.abs(term(b)) - Math.abs(term(a))).slice(MAX_TERMS - 1) : [];
  const written = terms
    .filter((each) => !rest.includes(each))
    .map(({ row, value }) => `${number(Math.abs(signed[row]))}×(${signOf(signed[row])})×${factor(value)}`);
  const sum = number(rest.reduce((total, each) => total + term(each), 0));
  if (rest.length) written.push(word("moreTerms", { count: rest.length, sum }));
  return written.length ? written : ["0"];
}

function alphaLine({ signed }) {
  if (signed.length <= MAX_GRAM) return `α = ${vector(signed.map(Math.abs), 4)}`;
  const support = [...signed.keys()].filter((row) => signed[row]);
  const largest = [...support].sort((a, b) => Math.abs(signed[b]) - Math.abs(signed[a])).slice(0, MAX_TERMS);
  const listed = largest.map((row) => `α${subscript(row)} = ${number(Math.abs(signed[row]), 4)}`);
  return support.length > largest.length ? `${listed.join(", ")}, …` : listed.join(", ") || "α = 0";
}

function dualBlocks(run, moment) {
  const isLinear = run.settings.kernel === "linear";
  const start = startOfRun(run.points, run.settings).w;
  const hasStart = start.some(Boolean);
  const sum = `${hasStart ? "w₀·x + " : ""}Σ αⱼ yⱼ ${isLinear ? "xⱼ·x" : "K(xⱼ, x)"} + b`;
  const now = tidied(run, moment.weights);
  const weights = { head: word("weights"), lines: [`${alphaLine(now)}, b = ${number(now.b)}`] };
  if (isLinear) weights.lines.push(`w = ${hasStart ? "w₀ + " : ""}Σ αⱼ yⱼ xⱼ = ${vector(now.w)}`);
  if (!moment.update) {
    const test = { head: word("mistakeIf"), lines: [`y·(${sum}) ≤ 0`] };
    return moment.isModel ? [weights] : [test, { head: word("thenUpdate"), lines: ["αᵢ ← αᵢ + η", "b ← b + η·y"] }, weights];
  }
  const { row } = moment.update;
  const terms = [...dualTerms(run, moment.scoring, run.points[row]), factor(tidied(run, moment.scoring).b)];
  if (hasStart) terms.unshift(factor(dot(start, run.points[row])));
  const [alpha, old, raised] = [`α${subscript(row)}`, ...[moment.before, now].map(({ signed }) => number(Math.abs(signed[row])))];
  return [
    { head: word(run.settings.update === "batch" ? "batchMistake" : "mistake"), lines: [`y·(${sum}) ${testLine(run, moment, terms)}`] },
    { head: word("theUpdate"), lines: [`${alpha} ← ${alpha} + η = ${old} + ${number(run.settings.rate)} = ${raised}`, interceptLine(run, moment)] },
    weights,
  ];
}

/** The Gram matrix with each point's α. Of many points it has those with the largest α, and that of the update. */
function gramOf(run, { weights, update }) {
  const claim = (row) => (row === update?.row ? Number.MAX_VALUE : Math.abs(weights.signed[row]));
  const rows = [...run.points.keys()].sort((a, b) => claim(b) - claim(a)).slice(0, MAX_GRAM).sort((a, b) => a - b);
  const kernel = kernelOf(run.settings);
  const shown = (value) => (run.settings.kernel === "rbf" ? +value.toFixed(3) : withoutResidue(value, 1e-3));
  const entry = (i, j) => number(shown(kernel(run.points[i], run.points[j])), 4);
  const line = (i) => [`x${subscript(i)}`, signOf(run.points[i][2]), number(Math.abs(weights.signed[i]), 4), ...rows.map((j) => entry(i, j))];
  return { rows, table: [["", "y", "α", ...rows.map((j) => `x${subscript(j)}`)], ...rows.map(line)] };
}
