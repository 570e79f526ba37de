"""How one row is scored and learnt. docs/learning.md gives the reasons.

As in the perceptron, a row adds its features to the weights of its class and takes them from those of its rivals. The
step is the row's error, so a mistake takes a whole one, and it is shorter for a feature that has been seen often.

Each feature has three weights for each class. The LAST take those steps, and the AVERAGE follows them. The QUICK never
shorten their steps. The average predicts, until the rows give clear evidence for another.
"""

import math

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.model.learning.state import AVERAGE, BIN_WIDTH, BINS, INTERCEPT, LAST, QUICK, USUAL_ERROR

_DAMPING = 0.2  # See `_update`.
_SLOWING = 5.0  # How fast the squares of the gradients shorten the step.
_LEAST_STEP = 0.00075  # of the first, so that a change is followed however long the past was
_RECENCY = 4.0  # The average weighs the nth time that a feature was seen by about n to this power, less one.
_LONGEST_AVERAGE = 100_000.0  # Past so many rows a step of the average would vanish in float32.

# A step shortens as this power of the squares. The higher it is, the more a row is put down to its rare features.
_WHOLE, _USUAL, _OF_NEW_CLASS, _CAUTIOUS = 0.0, 0.5, 0.6, 1.0
_UNFAIR_WEIGHT = 0.3  # of a row that is no fair sample
_NEW_ROWS = 50  # A class is new for so many of its rows, unless most of all the rows came after its first.
_NEW_REACH = 20.0  # The least reach of such a row.
_NEW_MARGIN, _RETREAT = 3.0, 0.15  # See `_update`.
_MENDED = 0.3  # The margin, in log-odds, that a mended text is given.
_LONGEST_MENDING = 1000.0

EVIDENCE = 20.0  # A log of a likelihood ratio that chance does not give.
_TOLL = 0.01  # What other weights must gain on the average in each row, in log loss, for it to count.
_DOUBT = 0.01  # Added to a probability in that loss, so that no single row counts for much.
_SURPRISE = 7.0  # A run of one label that is less likely than e to minus this is no fair sample.
_FEW_MISTAKES, _MANY_MISTAKES = 6, 200  # Nor is a run of mistakes between these lengths: those are corrections.
_EXCESS, _SLACK = 1.5, 0.05  # For two classes; see `_is_fair`.

_PERIOD = 250  # rows from one upkeep to the next
_FADING = 0.998  # of the curvature behind a slope
_FAR = 12.0  # A number counts as no more than so many deviations from the mean.
_LONGEST_MEAN = 10_000.0  # rows

# The rows of `work` after the three of the scores.
_PART, _GRADIENT, _AGE = 3, 4, 5
WORK_ROWS = 6


@compiled
def score(
    slots: np.ndarray,
    values: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    classes: np.ndarray,
    progress: np.ndarray,
    slopes: np.ndarray,
    found: np.ndarray,
) -> int:
    """Write a row's score for each class into `found`, and return the class that it is taken for."""
    leader = int(progress[0].leader)
    for k in range(len(found)):
        found[k] = 0.0
    for at in range(len(slots)):
        column = columns[int(features[slots[at]].column)]
        x, own = (values[at] - column.offset) / column.scale, weights[slots[at], leader]
        for k in range(len(found)):
            found[k] += x * own[k]
    return _decide(found, slopes[leader].slope, classes, found)


@compiled
def learn(
    slots: np.ndarray,
    values: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    classes: np.ndarray,
    progress: np.ndarray,
    slopes: np.ndarray,
    found: np.ndarray,
    sums: np.ndarray,
    held: np.ndarray,
    work: np.ndarray,
    label: int,
    weight: float,
    is_new: bool,
) -> bool:
    """Score a row into `found`, learn it, and return whether `upkeep` is due. `values` is overwritten.

    Only a row that `is_new` says anything of how good the weights are, or of the columns.
    """
    now = progress[0]
    leader = int(now.leader)
    if is_new:
        now.rows += 1
        now.weighed = min(now.weighed + 1, _LONGEST_MEAN)
        now.mean_weight += (weight - now.mean_weight) / now.weighed
        now.recent += 1
    weight /= now.mean_weight
    for at in range(len(slots)):
        column = columns[int(features[slots[at]].column)]
        if column.last != now.rows:
            column.rows, column.last = column.rows + 1, now.rows
        if column.running:
            if is_new:
                _follow(column, values[at], now.rows)
            values[at] = max(-_FAR, min(_FAR, (values[at] - column.offset) / column.scale))

    _score_all(slots, values, features, weights, columns, sums, work, leader, slopes[leader].slope if is_new else 0.0)
    guess = _decide(work[leader], slopes[leader].slope, classes, found)
    _softmax(work[leader], slopes[leader].slope, work[_GRADIENT])
    is_fair = _is_fair(now, classes, label, guess, work[_GRADIENT, 0])
    if is_new and is_fair:
        classes[label].count += weight
        if len(classes) == 2:
            place = slopes[leader].slope * (work[leader, 1] - work[leader, 0]) / BIN_WIDTH + BINS / 2
            held[label, int(min(BINS - 1.0, place)) if place > 0 else 0] += weight  # NaN from a damaged file too
        if len(classes) > 1:
            _compare(now, slopes, work, label, min(weight, 2.0))

    classes[label].rows += 1
    power = _USUAL if is_fair else _CAUTIOUS
    if classes[label].born > now.rows / 2 and classes[label].rows <= _NEW_ROWS:
        power = _OF_NEW_CLASS
    _update(slots, values, features, weights, work, label, weight, QUICK, _WHOLE, now.rows)
    if power == _CAUTIOUS:  # The last weights may be far off for now, so the average takes a step of its own.
        for which in range(AVERAGE, LAST + 1):
            _update(slots, values, features, weights, work, label, _UNFAIR_WEIGHT * weight, which, power, now.rows)
    else:
        _update(slots, values, features, weights, work, label, weight, LAST, power, now.rows)
        _average(slots, features, weights, classes, work[_AGE], now.rows)
    if guess != label and power != _OF_NEW_CLASS:
        _mend(slots, values, features, weights, columns, classes, work[AVERAGE], label, weight, slopes[AVERAGE].slope)
    for at in range(len(slots)):
        features[slots[at]].uses += 1
        features[slots[at]].last = now.rows
    now.updates += 1
    return is_new and (now.change > EVIDENCE or now.rows % _PERIOD == 0)


@compiled
def claim(slots: np.ndarray, features: np.ndarray, columns: np.ndarray, column: int, is_late: bool) -> None:
    """Give free slots to a column. NumPy takes ten times as long over so few.

    What is new in the nth record of a column may be in one in n of those to come. So in a column that `is_late`, the
    new features of that record share n first steps, and a long text moves later rows no more than a category does.
    """
    share = min(1.0, (columns[column].rows + 1) / max(1, len(slots))) if is_late else 1.0
    for at in range(len(slots)):
        features[slots[at]].column, features[slots[at]].prior = column, share * columns[column].prior


@inner
def _update(
    slots: np.ndarray,
    values: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
    work: np.ndarray,
    label: int,
    weight: float,
    which: int,
    power: float,
    rows: float,
) -> None:
    """w ← w + step × error × x for the row's class, and its rivals share the opposite step by their probabilities.

    `reach` is how far whole steps would move the row's score. Damping by its root keeps the margin from flying past
    its aim, whatever the length of the row.

    A new class has all to learn, so its steps are stretched. And no row of another class may come to hold it back.
    So it learns only until it wins, and where it wins easily by features that most rows have, its intercept retreats.

    Each common category acts as one more intercept. So after a row that is no fair sample, the intercept takes back
    what the step would add to the score of the average row.
    """
    scores, gradient, is_new_class = work[which], work[_GRADIENT], power == _OF_NEW_CLASS
    margin = scores[label]  # The first class has a rival that is yet to come, and scores 0.
    if len(scores) > 1:
        scores[label] = -math.inf
        margin -= _softmax(scores, 1.0, gradient)
    reach, common = 1e-12, 0.0
    for at in range(len(slots)):
        feature = features[slots[at]]
        move = _step(feature, power) * values[at] ** 2
        reach += move
        if is_new_class and slots[at] != INTERCEPT and feature.seen > rows / 2:
            common += move
    if is_new_class:
        stretch = max(1.0, _NEW_REACH / reach)
        error = 1 / math.sqrt(1 + 2 * _DAMPING * weight * reach * (1 + stretch)) / (1 + math.exp(margin))
        weights[INTERCEPT, which, label] -= _RETREAT * max(0.0, margin - _NEW_MARGIN) * common / reach
    else:
        stretch, damping = 1.0, 1 / math.sqrt(1 + _DAMPING * weight * 2 * reach)
        error = damping / (1 + math.exp(damping * margin))
    gradient[label] = -stretch
    for k in range(len(scores)):
        gradient[k] *= -weight * error
    square = USUAL_ERROR if is_new_class else weight * error**2 if power == _USUAL else 0.0
    shared = 0.0
    for at in range(len(slots)):
        feature, moved = features[slots[at]], weights[slots[at], which]
        step = _step(feature, power) * values[at]
        for k in range(len(scores)):
            moved[k] += step * gradient[k]
        feature.errors += square * values[at] ** 2
        if power == _CAUTIOUS and (values[at] == 1 or feature.uses <= rows / 2):  # A common number is centred.
            shared += step * values[at] * min(1.0, feature.uses / rows)
    if power == _CAUTIOUS:
        for k in range(len(scores)):
            weights[INTERCEPT, which, k] -= shared * gradient[k]


@inner
def _mend(
    slots: np.ndarray,
    values: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    classes: np.ndarray,
    scores: np.ndarray,
    label: int,
    weight: float,
    slope: float,
) -> None:
    """If a text is still taken for another class, take the least step that mends it, mostly in its rarest n-grams."""
    reach = 0.0
    for at in range(len(slots)):
        feature = features[slots[at]]
        reach += columns[int(feature.column)].mends * (values[at] / (1 + feature.uses)) ** 2
    if not reach:
        return
    for k in range(len(scores)):
        scores[k] = classes[k].shift / slope
    for at in range(len(slots)):
        for k in range(len(scores)):
            scores[k] += values[at] * weights[slots[at], AVERAGE, k]
    gap = 0.0
    for k in range(len(scores)):
        gap = max(gap, scores[k] - scores[label])
    if not gap:
        return
    step = min((gap + _MENDED / slope) / reach, _LONGEST_MENDING * weight)
    for at in range(len(slots)):
        feature = features[slots[at]]
        for which in range(AVERAGE, LAST + 1):
            moved = step * columns[int(feature.column)].mends * values[at] / (1 + feature.uses) ** 2
            weights[slots[at], which, label] += moved


@inner
def _average(
    slots: np.ndarray, features: np.ndarray, weights: np.ndarray, classes: np.ndarray, ages: np.ndarray, rows: float
) -> None:
    """Each feature's average goes by its own count: a rare one follows the last weights at once, a common one slowly.

    For a class that came late, only the share of the rows since then counts.
    """
    for k in range(len(classes)):
        ages[k] = (rows - classes[k].born) / rows
    for at in range(len(slots)):
        feature, average, last = features[slots[at]], weights[slots[at], AVERAGE], weights[slots[at], LAST]
        seen = feature.seen
        for k in range(len(classes)):
            average[k] += (last[k] - average[k]) * _RECENCY / (_RECENCY + seen * ages[k])
        feature.seen = min(seen + 1, _LONGEST_AVERAGE)


@inner
def _step(feature: np.record, power: float) -> float:
    if power == _WHOLE:
        return feature.prior
    share = 1 / (1 + _SLOWING * feature.prior * feature.errors)
    return feature.prior * (max(_LEAST_STEP, math.sqrt(share)) if power == _USUAL else share**power)


@inner
def _score_all(
    slots: np.ndarray,
    values: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    sums: np.ndarray,
    work: np.ndarray,
    leader: int,
    slope: float,
) -> None:
    """The scores by each of the three weights. What each column adds to the leader's goes towards its importance."""
    classes = work.shape[1]
    for row in range(_PART + 1):
        for k in range(classes):
            work[row, k] = 0.0
    for at in range(len(slots)):
        for which in range(3):
            own, total = weights[slots[at], which], work[which]
            for k in range(classes):
                total[k] += values[at] * own[k]
        column = features[slots[at]].column
        if at + 1 == len(slots) or features[slots[at + 1]].column != column:
            mean = 0.0
            for k in range(classes):
                mean += (work[leader, k] - work[_PART, k]) / classes
            for k in range(classes):
                added = slope * (work[leader, k] - work[_PART, k] - mean)
                sums[int(column), 0, k] += added
                columns[int(column)].squares += added * added
                work[_PART, k] = work[leader, k]


@inner
def _decide(scores: np.ndarray, slope: float, classes: np.ndarray, found: np.ndarray) -> int:
    best = 0
    for k in range(len(found)):
        found[k] = slope * scores[k] + classes[k].shift
        if found[k] > found[best] or (len(found) == 2 and found[k] == found[best]):
            best = k
    return best


@inner
def _is_fair(now: np.record, classes: np.ndarray, label: int, guess: int, first: float) -> bool:
    """Whether the row may be one of a fair sample, and not one of a batch of one class, or of corrections.

    With two classes, of which the `first` has this probability, the rows are corrections if more are wrong than would
    be had the classes changed places.
    """
    total = 0.0
    for k in range(len(classes)):
        total += classes[k].count + 1
    now.surprise = now.surprise - math.log((classes[label].count + 1) / total) if label == now.label else 0.0
    now.label = label
    if len(classes) == 2:
        excess = ((first < 0.5) != label) - max(first, 1 - first) - _SLACK
        now.mistakes = max(0.0, min(4 * _EXCESS, now.mistakes + excess))
        return now.surprise < _SURPRISE and now.mistakes < _EXCESS
    now.mistakes = 0 if guess == label else now.mistakes + 1
    return now.surprise < _SURPRISE and not _FEW_MISTAKES < now.mistakes < _MANY_MISTAKES


@inner
def _compare(now: np.record, slopes: np.ndarray, work: np.ndarray, label: int, weight: float) -> None:
    """Add up the evidence against the average, as in Page's test for a change."""
    average = _calibrate(slopes[AVERAGE], work[AVERAGE], label, weight, work[_GRADIENT]) - _TOLL
    last = _calibrate(slopes[LAST], work[LAST], label, weight, work[_GRADIENT])
    quick = _calibrate(slopes[QUICK], work[QUICK], label, weight, work[_GRADIENT])
    now.change = max(0.0, now.change + weight * (average - last))
    now.haste = max(0.0, min(2 * EVIDENCE, now.haste + weight * (average - quick)))
    now.leader = QUICK if now.haste > EVIDENCE else AVERAGE


@inner
def _calibrate(own: np.record, scores: np.ndarray, label: int, weight: float, shares: np.ndarray) -> float:
    """The row's log loss. The logarithm of the slope then takes one of Newton's steps against it."""
    _softmax(scores, own.slope, shares)
    mean = variance = size = 0.0
    for k in range(len(scores)):
        mean += shares[k] * scores[k]
        size = max(size, abs(own.slope * (scores[k] - scores[0])))
    for k in range(len(scores)):
        variance += shares[k] * (scores[k] - mean) ** 2
    # Rows that are all sure and right have no curvature, and would raise the slope without end.
    own.curvature = _FADING * own.curvature + max(0.02 * min(size**2 + 1e-3, 1.0), weight * variance * own.slope**2)
    step = weight * own.slope * (scores[label] - mean) / own.curvature
    own.slope = max(0.01, min(1e3, own.slope * math.exp(max(-0.1, min(0.1, step)))))
    return -math.log(shares[label] + _DOUBT)


@inner
def _softmax(scores: np.ndarray, slope: float, shares: np.ndarray) -> float:
    """Write the probabilities into `shares`, and return the logarithm of what they were divided by."""
    top, total = -math.inf, 0.0
    for k in range(len(scores)):
        top = max(top, scores[k])
    for k in range(len(scores)):
        shares[k] = math.exp(slope * (scores[k] - top))
        total += shares[k]
    for k in range(len(scores)):
        shares[k] /= total
    return slope * top + math.log(total)


@inner
def _follow(column: np.record, value: float, rows: float) -> None:
    """Keep a new column of numbers standardised. Flags, and counts that most records lack, stay 0 in a gap."""
    if not column.count:
        column.born = rows - 1
    column.count += 1
    column.low, column.high = min(column.low, value), max(column.high, value)
    if value != 0 and value != 1:
        column.varied = 1
    distance, share = value - column.centre, 1 / min(column.count, _LONGEST_MEAN)
    if column.count > 20 and column.variance > 0:  # One wild number must not flatten all the others.
        far = _FAR * math.sqrt(column.variance)
        distance = max(-far, min(far, distance))
    column.centre += share * distance
    column.variance = (1 - share) * (column.variance + share * distance**2)
    if not column.varied:
        column.offset, column.scale = 0.0, 1.0
    elif 2 * column.count <= rows - column.born:
        column.offset, column.scale = 0.0, max(math.sqrt(column.centre**2 + column.variance), 1e-150)
    else:  # What differs only by rounding is constant.
        column.offset, column.scale = column.centre, max(math.sqrt(column.variance), 1e-7 * abs(column.centre), 1e-150)
