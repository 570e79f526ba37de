"""The path of tags with the highest score, by Viterbi's algorithm (Li Hang, algorithm 11.3):

    δ[t, tag] = score[t, tag] + the most, over the tags before, of δ[t - 1, before] + transition[before, tag]

The last row and column of the transitions stand for the edge of the sentence. A forbidden step weighs -∞.
"""

import numpy as np
from numba import uintp

from rosenblatt.compiled import compiled, inner
from rosenblatt.sequence.lanes import LANES, raise_to_sum
from rosenblatt.sequence.weights import Shared, TagWeights, Tokens, add_scores


@compiled
def best_paths(
    x: Tokens,
    shared: Shared,
    bounds: np.ndarray,
    w: TagWeights,
    own: np.ndarray,
    scores: np.ndarray,
    tags: np.ndarray,
    all_scores: np.ndarray,
) -> None:
    """Fill in the tags of all sentences, and each token's scores if `all_scores` has rows.

    `own` is zeros, with a row for each shared token. `scores` has a row more than the longest sentence has tokens.
    """
    add_scores(shared.x, 0, len(own), len(own), w, own)
    for i in range(len(bounds) - 1):
        first, stop = bounds[i], bounds[i + 1]
        for t in range(stop - first):
            for tag in range(scores.shape[1]):
                scores[t, tag] = own[uintp(shared.numbers[first + t]), tag]
        add_scores(x, first, stop - first, len(tags), w, scores)
        for t in range(first, min(stop, len(all_scores))):
            for tag in range(all_scores.shape[1]):
                all_scores[t, tag] = scores[t - first, tag]
        best_path(scores, stop - first, w.transitions, w.ceilings, tags[first:stop])


@inner
def best_path(scores: np.ndarray, length: int, transitions: np.ndarray, ceilings: np.ndarray, path: np.ndarray) -> None:
    """Write the best path, and turn `scores` into δ. Of tags that tie, the first wins, from the last token back."""
    edge, arrivals = len(transitions) - 1, scores[length]
    for t in range(length):
        if t == 0:
            for tag in range(edge):
                arrivals[tag] = transitions[edge, tag]
        else:
            _best_arrivals(scores[t - 1], transitions, ceilings, arrivals)
        for tag in range(edge):
            scores[t, tag] += arrivals[tag]

    following = edge
    for t in range(length - 1, -1, -1):
        winner, highest = 0, -np.inf
        for tag in range(edge):
            score = scores[t, tag] + transitions[tag, uintp(following)]
            if score > highest:
                winner, highest = tag, score
        path[t] = following = winner


@inner
def _best_arrivals(previous: np.ndarray, transitions: np.ndarray, ceilings: np.ndarray, arrivals: np.ndarray) -> None:
    """For each tag, the most of previous[before] + transitions[before, tag].

    Starting from the leader, most of the others need no look: even their highest transition would improve no arrival.
    """
    n_tags = len(transitions) - 1
    leader, highest, lowest = 0, -np.inf, np.inf
    for tag in range(n_tags):
        if previous[tag] > highest:
            leader, highest = tag, previous[tag]
    for tag in range(n_tags):
        arrivals[tag] = highest + transitions[uintp(leader), tag]
        lowest = min(lowest, arrivals[tag])
    for before in range(n_tags):
        score = previous[before]
        if score + ceilings[before] > lowest:
            for tag in range(0, n_tags, LANES):
                raise_to_sum(arrivals, tag, transitions, before * (n_tags + 1) + tag, score)
