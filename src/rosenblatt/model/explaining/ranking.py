"""A model's columns in order of importance, as well as the model can tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.model.explaining.effects import feature_effects
from rosenblatt.model.explaining.weights import coef_of, contrasts, plans_of, spans, term_names, typical_features
from rosenblatt.wording import shortened

if TYPE_CHECKING:
    from rosenblatt.model.model import Model

MAX_RANKED = 50_000  # As many as a table may have. Sparse data may have millions, and its weakest are left out.

_MEANINGS = {
    "training rows": "Importance is the standard deviation of what a column adds to the score, on the training rows.",
    "recent rows": "Importance is the standard deviation of what a column adds to the score, on the latest rows.",
    "shuffling": "Importance is how much the log loss on held-out rows rises when a column's values are shuffled.",
    "shuffling given rows": "Importance is how much the log loss on the given rows rises when a column's values are "
    "shuffled.",
    "given rows": "Importance is the standard deviation of what a column adds to the score, on the given rows.",
    "estimate": "Importance is the standard deviation of what a column adds to the score. This model holds no measure "
    "of it, so it is estimated from the weights and the encoding.",
    "weights": "This model holds no measure of its columns on the training rows, so they are ranked by the size of "
    "their weights.",
}


@dataclass
class Ranking:
    model: "Model"
    names: Sequence[str]  # of the columns
    values: np.ndarray  # the importance of each, or NaN where it is not known
    basis: str  # a key of `_MEANINGS`

    @classmethod
    def of_model(cls, model: "Model") -> Self | None:
        """None for a model that has neither weights nor a measure of its columns."""
        names, attributes = term_names(model), model.classifier.attributes
        measured, basis = attributes.get("importance_"), attributes.get("importance_basis_", "training rows")
        # The measure is of no use to an estimator that was taken from its pipeline.
        if measured and measured.keys() <= set(names) and basis in _MEANINGS:
            return cls(model, names, np.array([measured.get(name, 0.0) for name in names]), basis)
        if not model.is_linear:
            return None
        places = spans(model)
        if places and all(_deviation(plan) for plan, _ in places if isinstance(plan, NumberPlan)):
            weights = contrasts(model)
            return cls(model, names, np.array([_estimate(plan, weights[span]) for plan, span in places]), "estimate")
        sizes = np.abs(coef_of(model)).max(axis=0)
        if places:
            sizes = np.array([sizes[span].max(initial=0) for _, span in places])
        return cls(model, names, sizes, "weights")

    @property
    def _plans(self) -> list[Plan]:
        return plans_of(self.model)

    def columns(self, most: int) -> list[int]:
        """The positions of the most important columns. Those that give no feature come after the unknown."""
        order = np.where(np.isnan(self.values), 0.0, self.values)
        used = np.array([plan.width > 0 for plan in self._plans] or np.ones(len(order), bool))
        return list(np.lexsort((~used, -order))[:most].tolist())

    def used_columns(self, most: int) -> list[int]:
        return [at for at in self.columns(most) if not self._plans or self._plans[at].width]

    @property
    def count(self) -> int:
        """How many columns give features."""
        return sum(plan.width > 0 for plan in self._plans) or len(self.values)

    def features(self, most: int, planes: int | None = None, among: np.ndarray | None = None) -> list[int]:
        """The positions of the features that say most, column by column. The ramps of a curve are not among them.

        A column's n-th strongest feature competes with 1/n of the column's importance, so that every important
        column has a place before one with thousands of values has many. Only the first `planes` count, and
        only the features that the mask `among` marks are named.
        """
        if not self._plans:
            ranked = np.array(self.columns(len(self.values)), int)
            return list((ranked if among is None else ranked[among[ranked]])[:most].tolist())
        coef, places, found = coef_of(self.model)[:planes], spans(self.model), []
        usual = float(np.median(known)) if len(known := self.values[self.values > 0]) else 1.0
        for rank, column in enumerate(self.used_columns(most)):
            plan, span = places[column]
            positions, _ = feature_effects(plan, coef[:, span], most, None if among is None else among[span])
            claim = usual if np.isnan(self.values[column]) else self.values[column]
            found += [(-claim / n, rank, n, span.start + at) for n, at in enumerate(positions.tolist(), 1)]
        return [feature for *_, feature in sorted(sorted(found)[:most], key=lambda each: each[1:])]

    def to_dict(self) -> dict[str, float]:
        """From column to importance, the greatest first."""
        return {self.names[at]: float(self.values[at]) for at in self.columns(MAX_RANKED) if self.values[at] >= 0}

    def notes(self) -> list[str]:
        """What is ranked."""
        unknown = [self.names[at] for at in np.flatnonzero(np.isnan(self.values)).tolist()]
        notes = [_MEANINGS[self.basis]]
        if unknown:
            notes.append(f"There is no estimate for text, dates and pairs: {shortened(unknown)}.")
        if self.basis == "estimate" and any(isinstance(p, CategoryPlan) and not p.counts for p in self._plans):
            notes.append("It takes a column's categories as equally common, which flatters rare ones.")
        return notes


def _deviation(plan: NumberPlan) -> float:
    """The standard deviation of a column's own feature, or 0 where the plan does not tell."""
    if plan.is_curved or (plan.offset, plan.scale) != (0, 1):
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
