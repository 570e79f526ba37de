"""A weight for each feature with each tag, and the operations that the rule needs of them.

Most features only ever meet a few of the tags, so a feature's row holds just those, each in a slot with its tag. A row
that is full moves to twice as many free slots. One that has met many tags gets a slot for every tag, in order.
"""

from typing import NamedTuple

import numpy as np
from numba import uintp
from scipy import sparse

from rosenblatt.compiled import compiled, inner
from rosenblatt.sequence.lanes import LANES, add_product
from rosenblatt.training.ops.simd import prefetch

_DENSE_FROM = 4  # A row gets a slot for every tag once it would need one for a quarter of them.
_AHEAD = 40  # how many features ahead a row is prefetched


class Tokens(NamedTuple):
    """A sparse matrix. Token t has the features from starts[t] up to starts[t + 1]."""

    starts: np.ndarray  # int64
    features: np.ndarray  # int32
    values: np.ndarray  # float64; empty when all are 1


class Shared(NamedTuple):
    """The features that a word has wherever it stands, which are looked up and scored once for each distinct token."""

    x: Tokens
    numbers: np.ndarray  # Token t has those of x[numbers[t]].

    @classmethod
    def nothing(cls, tokens: int) -> "Shared":
        return cls(Tokens(np.zeros(2, np.int64), np.empty(0, np.int32), np.empty(0)), np.zeros(tokens, np.int32))


class TagWeights(NamedTuple):
    rows: np.ndarray  # For each feature, its first slot and how many it uses.
    tags: np.ndarray  # This and the next two have an entry for each slot.
    coef: np.ndarray
    lag: np.ndarray  # The sum of time * change over the updates, so that the average is coef - lag / clock.
    used: np.ndarray  # one number: the first free slot
    transitions: np.ndarray  # from a tag, to a tag
    transition_lag: np.ndarray
    ceilings: np.ndarray  # No transition from a tag is higher than its ceiling.


def laid_out(coef: sparse.csr_array, transitions: np.ndarray) -> TagWeights:
    """The weights of a matrix with a row for each feature and a column for each tag."""
    lengths, n_tags = np.diff(coef.indptr).astype(np.int64), coef.shape[1]
    sizes = np.where(lengths > 0, 2 ** np.frexp(lengths - 1)[1], 0)  # the next power of 2
    dense = sizes * _DENSE_FROM > n_tags
    sizes[dense] = lengths[dense] = n_tags
    slots = int(sizes.sum())
    w = TagWeights(
        np.column_stack([np.cumsum(sizes) - sizes, lengths]),
        np.zeros(slots + LANES, np.int16),
        np.zeros(slots + LANES, np.float32),
        np.zeros(slots + LANES),
        np.array([slots]),
        transitions.astype(np.float64, order="C"),
        np.zeros(transitions.shape),
        transitions[:, :-1].max(axis=1).astype(np.float64),
    )
    _fill(w, coef.indptr.astype(np.int64), coef.indices.astype(np.int16), coef.data.astype(np.float64))
    return w


def with_room(w: TagWeights, features: int) -> TagWeights:
    """The same weights, with enough free slots for an update of this many features, and for many more."""
    size = 2 * (int(w.used[0]) + 2 * len(w.transitions) * min(features, len(w.rows)) + LANES)
    tags, coef, lag = (np.zeros(size, array.dtype) for array in (w.tags, w.coef, w.lag))
    for new, old in ((tags, w.tags), (coef, w.coef), (lag, w.lag)):
        new[: w.used[0]] = old[: w.used[0]]
    return w._replace(tags=tags, coef=coef, lag=lag)


def kept(w: TagWeights, clock: int | None) -> tuple[sparse.csr_array, np.ndarray]:
    """The features' weights and the transitions: their mean over `clock` visits, or without a clock the last ones."""
    firsts, lengths = w.rows.T
    starts = np.concatenate([[0], np.cumsum(lengths)])
    slots = np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])
    coef, transitions = w.coef[slots], w.transitions
    if clock:
        coef, transitions = coef - w.lag[slots] / clock, transitions - w.transition_lag / clock
    matrix = sparse.csr_array((coef.astype(np.float32), w.tags[slots], starts), (len(w.rows), len(transitions) - 1))
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return matrix, transitions.astype(np.float32)


@inner
def add_scores(x: Tokens, first: int, length: int, last: int, w: TagWeights, scores: np.ndarray) -> None:
    """scores[t, tag] += w[:, tag] · x[first + t], for `length` tokens. The scores are padded to whole lanes.

    Weights are fetched into the cache ahead of their use, for the tokens before `last`.
    """
    n_tags, width, end = len(w.transitions) - 1, scores.shape[1], x.starts[last] - 1
    for t in range(length):
        for j in range(x.starts[first + t], x.starts[first + t + 1]):
            far = 2 * x.features[uintp(min(j + 2 * _AHEAD, end))]
            prefetch(w.rows, far, far + 1)
            _prefetch_weights(w, x.features[uintp(min(j + _AHEAD, end))])

            feature, value = uintp(x.features[uintp(j)]), x.values[uintp(j)] if len(x.values) else 1.0
            slot, count = w.rows[feature, 0], w.rows[feature, 1]
            if count == n_tags:
                for tag in range(0, n_tags, LANES):
                    add_product(scores, t * width + tag, w.coef, slot + tag, value)
            else:
                for k in range(count):
                    scores[uintp(t), uintp(w.tags[uintp(slot + k)])] += value * w.coef[uintp(slot + k)]


@inner
def prefetch_sentence(x: Tokens, length: int, w: TagWeights) -> None:
    """`add_scores` fetches ahead, which leaves out the first weights of a sentence that it is given alone."""
    for j in range(x.starts[length]):
        row = 2 * x.features[uintp(j)]
        prefetch(w.rows, row, row + 1)
    for j in range(min(_AHEAD, x.starts[length])):
        _prefetch_weights(w, x.features[uintp(j)])


@inner
def prefetch_lags(x: Tokens, t: int, w: TagWeights) -> None:
    """Scoring token t has brought into the cache all that its update needs, but for these."""
    for j in range(x.starts[t], x.starts[t + 1]):
        first, count = w.rows[x.features[j], 0], w.rows[x.features[j], 1]
        prefetch(w.lag, first, first + count + 1)


@inner
def _prefetch_weights(w: TagWeights, feature: int) -> None:
    first = w.rows[uintp(feature), 0]
    prefetch(w.coef, first, first + 1)
    prefetch(w.coef, first + 16, first + 17)
    prefetch(w.tags, first, first + 1)


@inner
def add(w: TagWeights, feature: int, tag: int, step: float, clock: int) -> None:
    """w[feature, tag] += step, with what the average needs to know of it."""
    slot = _slot(w, feature, tag)
    w.coef[slot] += step
    w.lag[slot] += clock * step


@inner
def add_transition(w: TagWeights, before: int, tag: int, step: float, clock: int) -> None:
    w.transitions[before, tag] += step
    w.transition_lag[before, tag] += clock * step
    w.ceilings[before] = max(w.ceilings[before], w.transitions[before, tag])


@inner
def has_room(w: TagWeights, features: int) -> bool:
    """All the moves of one row together take fewer slots than twice the tags."""
    return w.used[0] + 2 * len(w.transitions) * min(features, len(w.rows)) + LANES <= len(w.coef)


@inner
def _slot(w: TagWeights, feature: int, tag: int) -> int:
    """The slot of this weight, which gets one if it has none."""
    first, count, n_tags = w.rows[feature, 0], w.rows[feature, 1], len(w.transitions) - 1
    if count == n_tags:
        return first + tag
    for slot in range(first, first + count):
        if w.tags[slot] == tag:
            return slot
    if count & (count - 1) == 0:  # 0 or a power of 2: the row is full.
        old, first, size = first, w.used[0], max(2 * count, 1)
        dense = size * _DENSE_FROM > n_tags
        for k in range(count):
            slot = first + (w.tags[old + k] if dense else k)
            w.tags[slot], w.coef[slot], w.lag[slot] = w.tags[old + k], w.coef[old + k], w.lag[old + k]
        w.rows[feature, 0] = first
        w.used[0] += n_tags if dense else size
        if dense:
            for k in range(n_tags):
                w.tags[first + k] = k
            w.rows[feature, 1] = n_tags
            return first + tag
    w.tags[first + count] = tag
    w.rows[feature, 1] += 1
    return first + count


@compiled
def _fill(w: TagWeights, starts: np.ndarray, tags: np.ndarray, coef: np.ndarray) -> None:
    n_tags = len(w.transitions) - 1
    for feature in range(len(w.rows)):
        first, dense = w.rows[feature, 0], w.rows[feature, 1] == n_tags
        for k in range(n_tags * dense):
            w.tags[first + k] = k
        for j in range(starts[feature], starts[feature + 1]):
            slot = first + (tags[j] if dense else j - starts[feature])
            w.tags[slot], w.coef[slot] = tags[j], coef[j]
