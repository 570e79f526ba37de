"""An encoding that is settled: it turns rows into features, and learns nothing more."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from rosenblatt.encoding import frames
from rosenblatt.encoding.features import as_csr, encode, scaled
from rosenblatt.encoding.frames import Column, Table
from rosenblatt.encoding.kinds import restore_plans
from rosenblatt.encoding.plan import Features, Plan
from rosenblatt.reading.dataset import place_in


class Encoding(NamedTuple):
    plans: list[Plan]  # one for each column of a table; none for a sparse matrix
    sizes: np.ndarray  # the largest size in each column of a sparse matrix
    keep_case: bool
    decimal: str | None

    @classmethod
    def from_state(cls, state: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Encoding":
        plans = restore_plans(state["plans"], arrays)
        return cls(plans, arrays["sizes"].astype(np.float64), state["keep_case"], state["decimal"])

    @property
    def n_columns(self) -> int:
        return len(self.plans) or len(self.sizes)

    @property
    def n_features(self) -> int:
        return sum(plan.width for plan in self.plans) or len(self.sizes)

    @property
    def needed(self) -> list[str]:
        """The columns that give features."""
        return [plan.column for plan in self.plans if plan.width]

    def columns(self, X: Table, quiet: bool) -> list[tuple[Plan, Column]]:
        frame = frames.to_frame(as_csr(X).toarray() if sparse.issparse(X) else X)
        positions = frames.locate(X, frame, [plan.column for plan in self.plans], self.needed, self.keep_case)
        used = [plan for plan in self.plans if plan.width]
        return [
            (plan, Column(plan.column, cells, self.decimal, partial(place_in, frame), quiet))
            for plan, cells in zip(used, frames.cells_of(frame, positions), strict=True)
        ]

    def features(self, X: Table, quiet: bool = False) -> Features:
        if self.plans:
            return encode(*zip(*self.columns(X, quiet), strict=True))
        if (matrix := as_csr(X)).shape[1] != self.n_columns:
            raise frames.wrong_width(matrix.shape[1], self.n_columns)
        return scaled(matrix, self.sizes)
