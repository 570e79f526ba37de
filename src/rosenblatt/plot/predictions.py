"""What a model says of some labelled rows, in a few numbers for each row however many classes there are."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rosenblatt.labels import Label, winners
from rosenblatt.model.measures import Measures, ScoredRows, measure


class RowPredictions(NamedTuple):
    classes: np.ndarray  # by number
    scores: np.ndarray  # With several planes: the winner's lead over the next.
    probabilities: np.ndarray | None  # of the second of two classes, or else of the predicted one


def predicted_and_measured(
    classes: Sequence[Label], blocks: Iterable[ScoredRows], unseen: Sequence[Label] = ()
) -> tuple[RowPredictions, Measures]:
    parts: list[RowPredictions] = []

    def noted() -> Iterator[ScoredRows]:
        for block in blocks:
            parts.append(_predictions(block.scores, block.probabilities))
            yield block

    measures = measure(classes, noted(), unseen)
    predicted, scores, probabilities = zip(*parts, strict=True)
    joined = None if probabilities[0] is None else np.concatenate(probabilities)
    return RowPredictions(np.concatenate(predicted), np.concatenate(scores), joined), measures


def _predictions(scores: np.ndarray, probabilities: np.ndarray | None) -> RowPredictions:
    classes = winners(scores)
    if scores.shape[1] == 1:
        return RowPredictions(classes, scores[:, 0], None if probabilities is None else probabilities[:, 1])
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    own = None if probabilities is None else probabilities[np.arange(len(classes)), classes]
    return RowPredictions(classes, first - second, own)
