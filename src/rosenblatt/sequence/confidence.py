"""Probabilities from the scores of paths: that of a path is proportional to exp(score / temperature).

The forward and backward sums over all paths are those of a conditional random field (Li Hang, section 11.3).
"""

from typing import NamedTuple

import numpy as np

from rosenblatt.compiled import compiled, inner
from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.rule import TaggedExamples
from rosenblatt.sequence.weights import Shared, Tokens

_LOWEST = -60.0  # No allowed step is less likely than e to this power, so the sums never vanish.
_MOST_NUMBERS = 2**20  # The temperature is chosen on at most so many tokens times states.
_RANGE = 30.0  # It is looked for within this factor of the margin.


class Beliefs(NamedTuple):
    marginals: np.ndarray  # for each token, the probability of each state
    steps: np.ndarray  # that of its state on the best path, given that the token before it has its own


def beliefs(
    scores: np.ndarray, bounds: np.ndarray, transitions: np.ndarray, temperature: float, path: np.ndarray
) -> Beliefs:
    """`scores` has a row for each token and a column for each state."""
    emitted = np.exp(np.maximum((scores - scores.max(axis=1, keepdims=True)) / temperature, _LOWEST))
    moves = np.maximum((transitions.astype(np.float64) - transitions.max()) / temperature, _LOWEST)
    moves = np.where(np.isfinite(transitions), np.exp(moves), 0.0)
    found = Beliefs(np.zeros(scores.shape), np.ones(len(scores)))
    _sum_paths(emitted, bounds, moves, moves.T.copy(), path, np.empty((2, scores.shape[1])), found)
    return found


def best_temperature(chain: Chain | None, held_out: TaggedExamples, margin: float) -> float:
    """The temperature at which the held-out tokens' confidence has the least squared error.

    Log loss would heed the few true tags that get no chance, and make all the rest too unsure.
    A weak pull towards the margin, the scale of the scores, decides where those are few or have no mistake.
    """
    from scipy.optimize import minimize_scalar

    if chain is None:
        return margin
    x, bounds, true = _chosen(held_out, len(chain.states.names))
    path, scores = chain.decode(x, Shared.nothing(len(true)), bounds, True)
    known = np.flatnonzero(true >= 0)
    is_right = path[known] == true[known]

    def loss(power: float) -> float:
        marginals = beliefs(scores, bounds, chain.transitions, margin * np.exp(power), path).marginals
        return float(power**2 / 4 + ((marginals[known, path[known]] - is_right) ** 2).sum())

    found = minimize_scalar(loss, bounds=(-np.log(_RANGE), np.log(_RANGE)), options={"xatol": 0.01})
    return float(f"{margin * np.exp(found.x):.3g}")  # The last bits of exp differ between processors.


def _chosen(examples: TaggedExamples, n_states: int) -> tuple[Tokens, np.ndarray, np.ndarray]:
    """The features, the bounds and the true states of the sentences in `order`, or of an even sample of them."""
    x, lengths = examples.tokens, np.diff(examples.bounds)
    order = examples.order[:: 1 + int(lengths[examples.order].sum()) * n_states // _MOST_NUMBERS]
    is_chosen = np.repeat(np.isin(np.arange(len(lengths)), order), lengths)
    counts = np.diff(x.starts)
    entries = np.repeat(is_chosen, counts)
    values = x.values[entries] if len(x.values) else x.values
    chosen = Tokens(np.append(0, counts[is_chosen].cumsum()), x.features[entries], values)
    return chosen, np.append(0, lengths[order].cumsum()), examples.tags[is_chosen]


@compiled
def _sum_paths(
    emitted: np.ndarray,
    bounds: np.ndarray,
    moves: np.ndarray,
    moves_back: np.ndarray,
    path: np.ndarray,
    scratch: np.ndarray,
    found: Beliefs,
) -> None:
    """The forward sums stand in `marginals` until the backward ones meet them. Both are scaled at each token."""
    edge, (forward, steps), backward, earlier = len(moves) - 1, found, scratch[0], scratch[1]
    for i in range(len(bounds) - 1):
        first, stop = bounds[i], bounds[i + 1]
        for t in range(first, stop):
            row = forward[t]
            if t == first:
                _add_multiple(row, 1.0, moves[edge])
            else:
                for before in range(edge):
                    _add_multiple(row, forward[t - 1, before], moves[before])
            _multiply_and_scale(row, emitted[t])

        for state in range(edge):
            backward[state] = moves[state, edge]
        for t in range(stop - 1, first - 1, -1):
            _multiply_and_scale(forward[t], backward)
            if t > first:
                _multiply_and_scale(backward, emitted[t])
                earlier[:] = 0.0
                for state in range(edge):
                    _add_multiple(earlier, backward[state], moves_back[state])
                steps[t] = moves[path[t - 1], path[t]] * backward[path[t]] / earlier[path[t - 1]]
                backward, earlier = earlier, backward


@inner
def _add_multiple(row: np.ndarray, factor: float, other: np.ndarray) -> None:
    for state in range(len(row)):
        row[state] += factor * other[state]


@inner
def _multiply_and_scale(row: np.ndarray, other: np.ndarray) -> None:
    """Multiply two rows, and bring the sum to 1."""
    total = 0.0
    for state in range(len(row)):
        row[state] *= other[state]
        total += row[state]
    for state in range(len(row)):
        row[state] /= total
