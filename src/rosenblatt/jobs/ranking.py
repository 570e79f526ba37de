"""How well the scores of two classes rank the rows, wherever the threshold lies."""

from dataclasses import dataclass
from typing import IO

import numpy as np

from rosenblatt.labels import Label
from rosenblatt.reading.scratch import write_all
from rosenblatt.wording import figure, percent, quoted, table

_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)  # probabilities, or with none, quantiles of the scores
_PIECE = 4096


class Scores:
    """The scores of the positive rows and of the others. They wait in two scratch files, since there may be many."""

    def __init__(self, own: IO[bytes], other: IO[bytes]) -> None:
        self._files = own, other

    def add(self, scores: np.ndarray, positive: np.ndarray) -> None:
        for file, rows in zip(self._files, (positive, ~positive), strict=True):
            write_all(file, scores[rows].astype(np.float64).tobytes())

    def in_order(self) -> list[np.ndarray]:
        sides = [np.memmap(file, np.float64, "r+") if file.tell() else np.zeros(0) for file in self._files]
        for side in sides:
            side.sort()
        return sides


@dataclass
class Ranking:
    positive: Label
    auc: float | None  # None unless both kinds of row occur
    by: str  # what the thresholds apply to
    thresholds: list[dict[str, float | None]]

    @classmethod
    def of(cls, positive: Label, scores: Scores, temperature: float | None) -> "Ranking":
        own, other = scores.in_order()
        # The share of pairs that are in the right order, with a tie as half.
        pieces = np.array_split(own, 1 + len(own) // _PIECE)
        pairs = sum(int(np.searchsorted(other, piece, side).sum()) for piece in pieces for side in ("left", "right"))
        auc = pairs / (2 * len(own) * len(other)) if len(own) and len(other) else None
        step = 1 + (len(own) + len(other)) // _PIECE
        shown = (
            np.array(_THRESHOLDS)
            if temperature
            else np.unique(np.quantile(np.r_[own[::step], other[::step]], _THRESHOLDS))
        )
        cuts = temperature * np.log(shown / (1 - shown)) if temperature else shown
        hits, alarms = ((len(side) - np.searchsorted(side, cuts)).tolist() for side in (own, other))
        thresholds = [
            {
                "threshold": threshold,
                "rows": hit + alarm,
                "precision": hit / (hit + alarm) if hit + alarm else None,
                "recall": hit / len(own) if len(own) else None,
            }
            for threshold, hit, alarm in zip(shown.tolist(), hits, alarms, strict=True)
        ]
        return cls(positive, auc, "probability" if temperature else "score", thresholds)

    def lines(self) -> list[str]:
        rows = [
            [figure(each["threshold"] or 0), f"{each['rows']:,}", percent(each["precision"]), percent(each["recall"])]
            for each in self.thresholds
        ]
        head = f"Predicting {quoted([self.positive])}, the class of a positive score, from a threshold up:"
        return [head, *table([[self.by, "rows", "precision", "recall"], *rows])]
