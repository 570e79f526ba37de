"""The record of a fit's updates."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.labels import positive_classes
from rosenblatt.pickles import fields_of, plain
from rosenblatt.training.keeping.replay import Replay, unit_rows
from rosenblatt.training.state import NO_RIVAL, UPDATE

if TYPE_CHECKING:
    import pandas as pd

MAX_UPDATES = 5_000_000  # 40 bytes each
MAX_CELLS = 50_000_000


class UpdateLog:
    """Listens to a run, and holds its first `limit` updates."""

    def __init__(self, first_plane: int, limit: int) -> None:
        self.pieces, self.complete = [np.empty(0, UPDATE)], True
        self._first_plane, self._room = first_plane, limit

    def __call__(self, updates: np.ndarray) -> None:
        self.complete &= len(updates) <= self._room
        if self._room:
            self.pieces.append(updates[: self._room].copy())
            self.pieces[-1]["plane"] += self._first_plane
            self._room -= len(self.pieces[-1])


def merged(logs: Sequence[UpdateLog]) -> np.ndarray:
    """The updates of all runs, epoch by epoch."""
    updates = np.concatenate([piece for log in logs for piece in log.pieces])
    return updates if len(logs) == 1 else updates[np.argsort(updates["epoch"], kind="stable")]


class Trace:
    """Every update of the last call of `fit` or `partial_fit`, in order.

    Attributes
    ----------
    rows : the position in X of each update's row.
    complete : False if the fit made more than the 5,000,000 updates that a trace holds.
    """

    _labels: np.ndarray | None = None  # The class number of each copied row. A stored trace may lack them.

    def __init__(
        self,
        logs: Sequence[UpdateLog],
        classes: np.ndarray,
        start: Replay,
        labels: np.ndarray,
        names: np.ndarray | None = None,
    ) -> None:
        """`start` has the first weights and the training rows, or None for the rows in the dual form."""
        self._updates = merged(logs)
        self.rows = self._updates["row"].astype(np.intp)
        self.complete = all(log.complete for log in logs)
        self._classes, self._names, self._dual = classes, names, start.X is None
        # Only the rows that updates fell on are copied, and the log counts among those.
        used, self._updates["row"] = np.unique(self.rows, return_inverse=True)
        self._start, self._labels = start, labels[used]
        start.X = (unit_rows(start.coef.shape[1]) if self._dual else start.X)[used]
        if not self.complete:
            notice(
                f"The trace holds only the first {len(self):,} updates. "
                f"Set {argument('max_updates')} to trace a whole fit."
            )

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> "Trace":
        trace = cls.__new__(cls)
        vars(trace).update({name: value for name, value in stored.items() if name != "class"})
        trace._start = Replay(**fields_of(stored["_start"], Replay))
        return trace

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(self.from_plain(plain(state))))

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Trace of {len(self):,} updates: see .rows and .to_frame()>"

    def to_frame(self, start: int = 0, stop: int | None = None) -> "pd.DataFrame":
        """A line for each update, or for those of the slice [start:stop].

        The columns are `update` and `epoch` (from 1), `row` (from 0), `class`, `y` and `score`; then, after the
        update, the weights (`w1`, ... or `w[name]`) or α (`alpha1`, ...), and `intercept`. `class` is the row's own.

        The joint rule has a last column for the `rival` that was lowered, and its `score` is the true class's lead over
        that rival. With one class against the rest, `class` says whose plane was updated, `y` whether the row is of
        that class, and a last column gives the row's own `label`.
        """
        import pandas as pd

        numbers = np.arange(len(self))[start:stop]
        steps = steps_of(self, numbers)
        coefs, intercepts = weights_after(self, numbers + 1)
        own = np.arange(len(numbers)), self._updates["plane"][numbers]
        if self._dual or self._names is None:
            names = [f"{'alpha' if self._dual else 'w'}{number + 1}" for number in range(coefs.shape[2])]
        else:
            names = [f"w[{name}]" for name in self._names]
        weights = pd.DataFrame(coefs[own], columns=names)
        parts = [steps.loc[:, :"score"], weights, pd.Series(intercepts[own], name="intercept")]
        frame = pd.concat(parts, axis=1)
        if "rival" in steps:
            frame["rival"] = steps["rival"]
        elif self._labels is not None:
            labels = self._classes[self._labels[self._updates["row"][numbers]]]
            frame["class" if len(self._classes) == 2 else "label"] = labels
        return frame


def steps_of(trace: Trace, numbers: np.ndarray) -> "pd.DataFrame":
    """For updates from 0: the frame's first columns (`class` is the plane's), `step`, `plane`, `time`, `rival`."""
    import pandas as pd

    updates = trace._updates[numbers]
    columns = {
        "update": numbers + 1,
        "epoch": updates["epoch"].astype(np.int64) + 1,
        "row": trace.rows[numbers],
        "class": trace._classes[positive_classes(len(trace._classes))][updates["plane"]],
        "y": np.where(np.signbit(updates["step"]), -1, 1),
        "score": updates["score"],
        "step": updates["step"],
        "plane": updates["plane"],
        "time": updates["time"],
    }
    if len(trace) and trace._updates["rival"][0] != NO_RIVAL:
        columns["rival"] = trace._classes[updates["rival"]]
    return pd.DataFrame(columns)


def walk(trace: Trace) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The weights (or α_i y_i) and intercepts after each update in turn, in arrays that the next one changes."""
    path = trace._start.copy()
    for number in range(len(trace)):
        path.apply(trace._updates[number : number + 1])
        yield path.coef, path.intercept


def weights_after(trace: Trace, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights (or α) and intercepts of all planes after each of these rising counts of updates."""
    if len(counts) * trace._start.coef.size > MAX_CELLS:
        raise InputError(
            f"{len(counts):,} updates of {trace._start.coef.size:,} weights are over the limit of {MAX_CELLS:,} "
            "values. Ask for a part, as in to_frame(0, 100)."
        )
    counts = np.array(counts, dtype=np.int64)
    coefs, intercepts = trace._start.copy().snapshots(trace._updates[: counts.max(initial=0)], counts)
    return np.abs(coefs, out=coefs) if trace._dual else coefs, intercepts


def epoch_starts(trace: Trace, numbers: np.ndarray) -> np.ndarray:
    """For each of these updates, the first of its epoch."""
    return np.searchsorted(trace._updates["epoch"], trace._updates["epoch"][numbers])
