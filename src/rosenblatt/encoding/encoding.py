"""`Encoding`: how rows become features. It learns nothing more, and needs no scikit-learn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate
from math import nan
from typing import Any

import numpy as np

from rosenblatt.encoding import frames
from rosenblatt.encoding.features import describe_plans, encode, scaled
from rosenblatt.encoding.frames import CachedTable, Column, Table, as_csr
from rosenblatt.encoding.kinds import restore_plans, store_plans
from rosenblatt.encoding.plan import Entries, Features, Plan
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.text import TextPlan
from rosenblatt.errors import InputError
from rosenblatt.reading.spelling import unnamed
from rosenblatt.reading.values import FIRST, LATEST, ValueRule
from rosenblatt.wording import counted


@dataclass(frozen=True, eq=False)
class Encoding:
    plans: list[Plan]
    """One for each column of a table, and then the joint ones, each of two columns. A sparse matrix has none."""
    sizes: np.ndarray
    """The largest size in each column of a sparse matrix."""
    keep_case: bool
    decimal: str | None
    settings: Settings
    """What was asked for. `keep_case` and `decimal` above are what came of it."""
    named: bool
    """Whether the columns of training had names."""
    value_rule: int = LATEST
    """The version of the rule by which cells are read."""

    @cached_property
    def rule(self) -> ValueRule:
        return ValueRule(self.decimal, self.keep_case, self.value_rule)

    @property
    def column_plans(self) -> list[Plan]:
        return [plan for plan in self.plans if not plan.sources]

    @property
    def n_columns(self) -> int:
        return len(self.column_plans) or len(self.sizes)

    @cached_property
    def n_features(self) -> int:
        return sum(plan.width for plan in self.plans) or len(self.sizes)

    @property
    def column_names(self) -> list[str]:
        return [plan.column for plan in self.column_plans] or unnamed(len(self.sizes))

    @property
    def needed(self) -> list[str]:
        """The columns that give features."""
        sources = {name for plan in self.plans for name in plan.sources}
        return [plan.column for plan in self.column_plans if plan.width or plan.column in sources]

    def spans(self) -> list[tuple[Plan, slice]]:
        """Each plan, with the positions of its features."""
        ends = accumulate(plan.width for plan in self.plans)
        return [(plan, slice(end - plan.width, end)) for plan, end in zip(self.plans, ends, strict=True)]

    def columns(self, X: Table | CachedTable, quiet: bool = True) -> list[tuple[Plan, Column]]:
        """Each plan that gives features, with its column of the table X."""
        table, needed = X if isinstance(X, CachedTable) else CachedTable(X, keeps=False), self.needed
        positions = frames.locate(table.source, table.frame, self.column_names, needed, self.keep_case)
        columns = dict(zip(needed, table.columns(positions, needed, self.rule, quiet), strict=True))
        return [
            (plan, plan.joined(*(columns[name] for name in plan.sources)) if plan.sources else columns[plan.column])
            for plan in self.plans
            if plan.width
        ]

    def features(self, X: Table | CachedTable, quiet: bool = False) -> Features:
        """The features of X. Unless `quiet`, there are notices of values that training did not prepare for."""
        if self.plans:
            return encode(*zip(*self.columns(X, quiet), strict=True))
        if (matrix := as_csr(X.source if isinstance(X, CachedTable) else X)).shape[1] != self.n_columns:
            raise frames.wrong_width(matrix.shape[1], self.n_columns)
        return scaled(matrix, self.sizes)

    @cached_property
    def _steps(self) -> list[tuple[Callable[[object, ValueRule], Entries], str, Sequence[str], int]]:
        return [(plan.one, plan.column, plan.sources, span.start) for plan, span in self.spans() if plan.width]

    def record(self, record: Mapping[Any, Any]) -> tuple[list[int], list[float]]:
        """The features of one row, as distinct positions in any order and their values. The others are 0.

        The keys are the columns' exact names, and a missing one is a gap. For sparse data they are positions from 0.
        """
        if not self.plans:
            known = [at for at in record if 0 <= at < len(self.sizes)]
            return known, [record[at] / (self.sizes.item(at) or 1.0) for at in known]
        positions: list[int] = []
        values: list[float] = []
        get, rule = record.get, self.rule
        for one, column, sources, start in self._steps:
            cell = (get(sources[0], nan), get(sources[1], nan)) if sources else get(column, nan)
            own, found = one(cell, rule)
            positions += [start + at for at in own] if start else own
            values += found
        return positions, values

    def scorer(self, weights: np.ndarray) -> Callable[[Mapping[str, Any]], float]:
        """What gives the sum of a table's `record` times these weights, but for rounding, and several times as fast."""
        used = [(plan, plan.scorer(weights[span].tolist(), self.rule)) for plan, span in self.spans() if plan.width]
        single = [(plan.column, score) for plan, score in used if not plan.sources]
        joint = [(plan.sources, score) for plan, score in used if plan.sources]

        def total(record: Mapping[str, Any]) -> float:
            found, get = 0.0, record.get
            for column, score in single:
                found += score(get(column, nan))
            for (first, second), score in joint:
                found += score((get(first, nan), get(second, nan)))
            return found

        return total

    def row_counts(self) -> np.ndarray:
        """How many training rows held each category or n-gram; 0 where that is not known, and infinity for numbers."""
        return np.concatenate([*(plan.row_counts() for plan in self.plans), np.full(len(self.sizes), np.inf)])

    def unknown_marks(self) -> list[int]:
        """The positions of the features that are 1 for a text with no known word."""
        return [span.stop - 1 for plan, span in self.spans() if isinstance(plan, TextPlan) and plan.marks_unknown]

    def feature_names(self, columns: Sequence[str] | None = None) -> list[str]:
        """Names such as `age`, `sex=male` and `review:very good`. `columns` gives the columns other names."""
        columns = self.column_names if columns is None else columns
        if not self.plans:
            return list(columns)
        names = dict(zip(self.column_names, columns, strict=True))
        return [name for plan in self.plans for name in plan.renamed(names).names()]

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
            "value_rule": self.value_rule,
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
        if (value_rule := state.get("value_rule", FIRST)) not in range(FIRST, LATEST + 1):
            raise ValueError("value_rule")
        return cls(plans, sizes, state["keep_case"], state["decimal"], settings, state["named"], value_rule)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
