// The perceptron on points [x1, x2, y]. Every sum is in the library's order, so that both round alike.

const MAX_UPDATES = 10000;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1];

function kernelOf({ kernel, gamma, degree }) {
  if (kernel === "rbf") return (a, b) => Math.exp(-gamma * ((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2));
  return kernel === "poly" ? (a, b) => (dot(a, b) * gamma + 1) ** degree : dot;
}

/** The first weights. `signed` is α·y for each point. A kernel has only the dual form, which starts from zero. */
function startOfRun(points, { kernel, w1, w2, b }) {
  const signed = points.map(() => 0);
  return kernel === "linear" ? { w: [w1, w2], b, signed } : { w: [0, 0], b: 0, signed };
}

/** One update, in both forms. */
function move(weights, points, row, step) {
  weights.w[0] += step * points[row][0];
  weights.w[1] += step * points[row][1];
  weights.b += step;
  weights.signed[row] += step;
}

/** The function from a place to its score under these weights. */
function scorer({ points, settings }, { w, b, signed }) {
  if (settings.kernel === "linear") return (x) => dot(x, w) + b;
  const kernel = kernelOf(settings);
  const support = [...points.keys()].filter((row) => signed[row]);
  return (x) => support.reduce((sum, row) => sum + signed[row] * kernel(points[row], x), 0) + b;
}

/** A score of 0 predicts +1. */
function errorsOf(points, scoreOfRow) {
  return points.reduce((count, point, row) => count + (scoreOfRow(row) >= 0 !== point[2] > 0), 0);
}

/** Follows the scores of all the points through the updates. With a kernel, each update adds a row of the Gram matrix. */
function scoreKeeper(points, settings) {
  const [weights, kernel] = [startOfRun(points, settings), kernelOf(settings)];
  const [sums, gram] = [points.map(() => 0), []];
  const isLinear = settings.kernel === "linear";
  return {
    score: (row) => (isLinear ? dot(points[row], weights.w) : sums[row]) + weights.b,
    add(row, step) {
      move(weights, points, row, step);
      if (isLinear) return;
      gram[row] ??= points.map((point) => kernel(points[row], point));
      gram[row].forEach((value, other) => (sums[other] += step * value));
    },
  };
}

/**
 * Train, and return the run. The rows of `order` are visited first, and the first epoch then goes on through all.
 * An update's `time` is the number of visits before it or, in a batch, of epochs.
 */
function train(points, settings, order) {
  const keeper = scoreKeeper(points, settings);
  const [isBatch, everyRow] = [settings.update === "batch", [...points.keys()]];
  const run = { points, settings, updates: [], epochs: 0, time: 0, converged: false };
  while (run.epochs < settings.epochs && run.updates.length < MAX_UPDATES && !run.converged) {
    const [before, atStart] = [run.updates.length, isBatch && everyRow.map(keeper.score)];
    run.epochs += 1;
    for (const row of run.epochs === 1 ? [...order, ...everyRow] : everyRow) {
      const [y, score] = [points[row][2], isBatch ? atStart[row] : keeper.score(row)];
      if (y * score <= 0) {
        keeper.add(row, settings.rate * y);
        run.updates.push({ row, score, step: settings.rate * y, epoch: run.epochs, time: run.time });
      }
      if (!isBatch) run.time += 1;
      if (run.updates.length === MAX_UPDATES) break;
    }
    if (isBatch) run.time += 1;
    run.converged = run.updates.length === before;
  }
  if (settings.keep === "pocket") run.pockets = pocketsOf(run);
  return run;
}

/** For each count of updates, after how many the weights with the fewest errors so far were first met. */
function pocketsOf({ points, settings, updates }) {
  const keeper = scoreKeeper(points, settings);
  let [best, fewest] = [0, errorsOf(points, keeper.score)];
  const later = updates.map(({ row, step, time }, index) => {
    keeper.add(row, step);
    // The updates of a batch share a time, and the weights between them never were.
    const errors = updates[index + 1]?.time === time ? Infinity : errorsOf(points, keeper.score);
    if (errors < fewest) [best, fewest] = [index + 1, errors];
    return best;
  });
  return [0, ...later];
}

function weightsAfter({ points, settings, updates }, count) {
  const weights = startOfRun(points, settings);
  for (const { row, step } of updates.slice(0, count)) move(weights, points, row, step);
  return weights;
}

/** The weights that training would keep, if it stopped after so many updates and visits. */
function keptAfter(run, count, time) {
  if (run.settings.keep === "pocket") return weightsAfter(run, run.pockets[count]);
  const last = weightsAfter(run, count);
  if (run.settings.keep === "last") return last;
  // The mean over all visits is the last weights, less each update's share for the visits that came before it.
  const lag = { w: [0, 0], b: 0, signed: run.points.map(() => 0) };
  for (const update of run.updates.slice(0, count)) move(lag, run.points, update.row, update.time * update.step);
  const mean = (value, behind) => value - behind / Math.max(time, 1);
  const means = (name) => last[name].map((value, index) => mean(value, lag[name][index]));
  return { w: means("w"), b: mean(last.b, lag.b), signed: means("signed") };
}
