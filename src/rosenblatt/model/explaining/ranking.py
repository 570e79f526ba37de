"""A model's columns in order of importance, as well as the model can tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.model.explaining.effects import feature_effects
from rosenblatt.model.explaining.linear import Linear, typical_features
from rosenblatt.wording import shortened

MAX_RANKED = 50_000  # As many as a table may have. Sparse data may have millions, and its weakest are left out.

Basis = Literal["training rows", "given rows", "estimate", "weights"]
_MEANINGS: dict[Basis, str] = {
    "training rows": "Importance is the standard deviation of what a column adds to the score, on the training rows.",
    "given rows": "Importance is the standard deviation of what a column adds to the score, on the given rows.",
    "estimate": "Importance is the standard deviation of what a column adds to the score. This model holds no measure "
    "of it, so it is estimated from the weights and the encoding.",
    "weights": "This model holds no measure of its columns on the training rows, so they are ranked by the size of "
    "their weights.",
}


@dataclass
class Ranking:
    linear: Linear
    names: Sequence[str]  # of the columns
    values: np.ndarray  # the importance of each, or NaN where it is not known
    basis: Basis

    @classmethod
    def of(cls, linear: Linear, names: Sequence[str], measured: Mapping[str, float] | None) -> Self:
        """`measured` is an estimator's `importance_`. It is of no use to one that was taken from its pipeline."""
        if measured and measured.keys() <= set(names):
            return cls(linear, names, np.array([measured.get(name, 0.0) for name in names]), "training rows")
        if linear.plans and all(_deviation(plan) for plan in linear.plans if isinstance(plan, NumberPlan)):
            weights = linear.contrasts()
            return cls(linear, names, np.array([_estimate(p, weights[span]) for p, span in linear.spans()]), "estimate")
        sizes = np.abs(linear.coef).max(axis=0)
        if linear.plans:
            sizes = np.array([sizes[span].max(initial=0) for _, span in linear.spans()])
        return cls(linear, names, sizes, "weights")

    def columns(self, most: int) -> list[int]:
        """The positions of the most important columns. Those that give no feature come after the unknown."""
        order = np.where(np.isnan(self.values), 0.0, self.values)
        used = np.array([plan.width > 0 for plan in self.linear.plans] or np.ones(len(order), bool))
        return list(np.lexsort((~used, -order))[:most].tolist())

    def used_columns(self, most: int) -> list[int]:
        return [at for at in self.columns(most) if not self.linear.plans or self.linear.plans[at].width]

    @property
    def count(self) -> int:
        """How many columns give features."""
        return sum(plan.width > 0 for plan in self.linear.plans) or len(self.values)

    def features(self, most: int) -> list[int]:
        """The positions of the features that say most, column by column. The ramps of a curve are not among them.

        A column's n-th strongest feature competes with 1/n of the column's importance, so that every important
        column has a place before one with thousands of values has many.
        """
        if not self.linear.plans:
            return self.columns(most)
        spans, found = self.linear.spans(), []
        usual = float(np.median(known)) if len(known := self.values[self.values > 0]) else 1.0
        for rank, column in enumerate(self.used_columns(most)):
            plan, span = spans[column]
            positions, _ = feature_effects(plan, self.linear.coef[:, span], most)
            claim = usual if np.isnan(self.values[column]) else self.values[column]
            found += [(-claim / n, rank, n, span.start + at) for n, at in enumerate(positions.tolist(), 1)]
        return [feature for *_, feature in sorted(sorted(found)[:most], key=lambda each: each[1:])]

    def to_dict(self) -> dict[str, float]:
        """From column to importance, the greatest first."""
        return {self.names[at]: float(self.values[at]) for at in self.columns(MAX_RANKED) if self.values[at] >= 0}

    def notes(self) -> list[str]:
        """What is ranked."""
        unknown = [self.names[at] for at in np.flatnonzero(np.isnan(self.values)).tolist()]
        notes = [_MEANINGS[self.basis], *[f"There is no estimate for text: {shortened(unknown)}."] * bool(unknown)]
        if self.basis == "estimate" and any(isinstance(p, CategoryPlan) and not p.counts for p in self.linear.plans):
            notes.append("It takes a column's categories as equally common, which flatters rare ones.")
        return notes


def _deviation(plan: NumberPlan) -> float:
    """The standard deviation of a column's own feature, or 0 where the plan does not tell."""
    if plan.knots or (plan.offset, plan.scale) != (0, 1):
        return 1.0
    is_binary = plan.ends == [0, 1] if plan.ends else 0 < plan.fill < 1
    return float(np.sqrt(plan.fill * (1 - plan.fill))) if is_binary else 0.0


def _estimate(plan: Plan, weights: np.ndarray) -> float:
    if isinstance(plan, NumberPlan) and not plan.knots:
        return float(np.linalg.norm(weights[0]) * _deviation(plan))
    if isinstance(plan, NumberPlan):  # Knots are quantiles, so about as many rows lie between each two.
        heights = plan.curve(weights.T)[1]
        return float(np.sqrt(((heights[:, 1:] + heights[:, :-1]) / 2).var(axis=1).sum()))
    if isinstance(plan, CategoryPlan):
        shares = typical_features(plan)
        return float(np.sqrt(shares @ np.square(weights - shares @ weights).sum(axis=1)))
    return np.nan if plan.width else 0.0
