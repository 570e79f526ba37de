"""`Encoding`: how rows become features. It learns nothing more, and needs no scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.encoding import frames
from rosenblatt.encoding.features import describe_plans, encode, scaled
from rosenblatt.encoding.frames import CachedTable, Column, Table, as_csr
from rosenblatt.encoding.kinds import restore_plans, store_plans
from rosenblatt.encoding.plan import Features, Plan
from rosenblatt.encoding.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.reading.spelling import unnamed
from rosenblatt.wording import counted


@dataclass(frozen=True, eq=False)
class Encoding:
    plans: list[Plan]
    """One for each column of a table; none for a sparse matrix."""
    sizes: np.ndarray
    """The largest size in each column of a sparse matrix."""
    keep_case: bool
    decimal: str | None
    settings: Settings
    """What was asked for. `keep_case` and `decimal` above are what came of it."""
    named: bool
    """Whether the columns of training had names."""

    @property
    def n_columns(self) -> int:
        return len(self.plans) or len(self.sizes)

    @property
    def n_features(self) -> int:
        return sum(plan.width for plan in self.plans) or len(self.sizes)

    @property
    def column_names(self) -> list[str]:
        return [plan.column for plan in self.plans] or unnamed(len(self.sizes))

    @property
    def needed(self) -> list[str]:
        """The columns that give features."""
        return [plan.column for plan in self.plans if plan.width]

    def columns(self, X: Table | CachedTable, quiet: bool = True) -> list[tuple[Plan, Column]]:
        """Each plan that gives features, with its column of the table X."""
        table = X if isinstance(X, CachedTable) else CachedTable(X, keeps=False)
        positions = frames.locate(table.source, table.frame, self.column_names, self.needed, self.keep_case)
        used = [plan for plan in self.plans if plan.width]
        return list(zip(used, table.columns(positions, self.needed, self.decimal, quiet), strict=True))

    def features(self, X: Table | CachedTable, quiet: bool = False) -> Features:
        """The features of X. Unless `quiet`, there are notices of values that training did not prepare for."""
        if self.plans:
            return encode(*zip(*self.columns(X, quiet), strict=True))
        if (matrix := as_csr(X.source if isinstance(X, CachedTable) else X)).shape[1] != self.n_columns:
            raise frames.wrong_width(matrix.shape[1], self.n_columns)
        return scaled(matrix, self.sizes)

    def feature_names(self, columns: Sequence[str] | None = None) -> list[str]:
        """Names such as `age`, `sex=male` and `review:very good`. `columns` gives the columns other names."""
        columns = self.column_names if columns is None else columns
        if not self.plans:
            return list(columns)
        renamed = (replace(plan, column=name) for plan, name in zip(self.plans, columns, strict=True))
        return [name for plan in renamed for name in plan.names()]

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        """An offset and a scale for each feature: feature = (value − offset) / scale."""
        if not self.plans:
            return np.zeros(len(self.sizes)), np.where(self.sizes > 0, self.sizes, 1.0)
        offset, scale = np.concatenate([plan.units() for plan in self.plans]).T
        return offset, scale

    def is_affine(self) -> bool:
        """Whether a plane over the features is one over the file's values."""
        return all(plan.is_affine for plan in self.plans)

    def describe(self) -> list[str]:
        """A few lines on how the columns are treated."""
        if self.plans:
            return describe_plans(self.plans)
        how = "each divided by its largest size" if (self.units()[1] != 1).any() else "as they are"
        return [f"{counted(self.n_columns, 'sparse column')}, {how}"]

    def to_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A dictionary for JSON, and arrays of plain numbers."""
        plans, arrays = store_plans(self.plans)
        state = {
            "parameters": self.settings.arguments(),
            "named": self.named,
            "keep_case": self.keep_case,
            "decimal": self.decimal,
            "plans": plans,
        }
        return state, arrays | {"sizes": self.sizes}

    @classmethod
    def from_state(cls, state: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Encoding":
        """The encoding that `to_state` described. Anything amiss raises KeyError, TypeError or ValueError."""
        try:
            settings = Settings(**state["parameters"])
        except InputError as error:
            raise ValueError(str(error)) from None
        plans, sizes = restore_plans(state["plans"], arrays), arrays["sizes"].astype(np.float64)
        return cls(plans, sizes, state["keep_case"], state["decimal"], settings, state["named"])
