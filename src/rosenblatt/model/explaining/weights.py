"""A linear model's weights, grouped by the column of the table that their features come from."""

from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.date import DatePlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.pair import PairPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.errors import InputError, argument

if TYPE_CHECKING:
    from rosenblatt.model.model import Model


def coef_of(model: "Model") -> np.ndarray:
    """A row for each plane and a column for each feature. A model that has no such weights is refused."""
    if (coef := model.classifier.coef) is not None:
        return np.asarray(coef, float)
    if model.classifier.arguments["kernel"] == "linear":
        has, instead = "lets many planes vote", argument("keep", "average")
    else:
        has, instead = "has a kernel", argument("kernel", "linear")
    raise InputError(
        f"This model {has}, so its score is not a sum with a term for each column, and it has no reasons or "
        f"weights to give. Train one with {instead}."
    )


def intercept_of(model: "Model") -> np.ndarray:
    return np.asarray(model.classifier.attributes["intercept_"], float)


def plans_of(model: "Model") -> list[Plan]:
    """Empty where each feature is a column: for sparse data, and with no encoding."""
    return model.encoding.plans if model.encoding else []


def term_names(model: "Model") -> list[str]:
    """The columns, and after them each pair of columns that has features of its own."""
    columns = model.schema.feature_names()
    return columns + [plan.column for plan in plans_of(model)[len(columns) :]]


def spans(model: "Model") -> list[tuple[Plan, slice]]:
    """Each plan, with the positions of its features."""
    return model.encoding.spans() if model.encoding else []


def weight_notes(model: "Model") -> list[str]:
    """What a reader of the weights must know."""
    notes = {}
    for plan in plans_of(model):
        if isinstance(plan, CategoryPlan):
            notes["category"] = "A category's weight counts only by how it differs from the others of its column."
        elif isinstance(plan, NumberPlan) and plan.knots:
            notes["knots"] = "A column with knots has a curve in place of a weight."
        elif isinstance(plan, NumberPlan) and plan.tail:
            notes["tail"] = "A column with a long tail has a curve in place of a weight."
        elif isinstance(plan, PairPlan):
            notes["pair"] = "A pair of columns has many weights, which mean little one by one."
    return list(notes.values())


def contrasts(model: "Model") -> np.ndarray:
    """A row of weights for each feature, less what all planes share, since that decides nothing.

    They are scaled so that a sum of squares over the planes is their mean.
    """
    coef = coef_of(model)
    coef = coef if len(coef) == 1 else coef - coef.mean(axis=0)
    return np.ascontiguousarray(coef.T) / np.sqrt(len(coef))


def without_residue(values: np.ndarray, size: float | np.ndarray | None = None) -> np.ndarray:
    """Zero for what rounding leaves of a sum such as 0.1 + 0.2 − 0.3. `size` is that of its terms, if known."""
    sizes = np.abs(values)
    return np.where(sizes < (1e-13 * sizes.max(initial=0) if size is None else 1e-11 * size), 0.0, values)


def typical_features(plan: Plan) -> np.ndarray:
    """What a cell is compared with: the mean of numbers, the training rows' mix of categories, or an empty text.

    A number can be added to all the weights of a column of categories and taken from the intercept, and no score
    changes. So one such weight means nothing, and only its distance from the others does.
    """
    if isinstance(plan, NumberPlan) and not plan.is_curved:  # A curve's features are centred already.
        return np.array([(plan.fill - plan.offset) / plan.scale, 0.0][: plan.width])
    if isinstance(plan, DatePlan) and plan.width:  # Each dated row has one value of each part.
        return plan.row_counts() / (sum(plan.counts) / max(plan.density, 1) + plan.gaps)
    if isinstance(plan, PairPlan):
        return np.outer(typical_features(plan.first), typical_features(plan.second)).ravel()
    if isinstance(plan, CategoryPlan):
        counts = np.array(plan.counts or [1] * plan.width, float)
        return counts / counts.sum()
    return np.zeros(plan.width)
