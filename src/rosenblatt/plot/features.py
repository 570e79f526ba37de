"""The names and units of a model's features, as axes and tables show them."""

from dataclasses import dataclass, field

import numpy as np

from rosenblatt.encoding.number import NumberPlan
from rosenblatt.model.explaining.weights import plans_of, without_residue
from rosenblatt.model.model import Model
from rosenblatt.plot.words import shortened


@dataclass(frozen=True)
class FeatureUnits:
    """feature = (value − offset) / scale"""

    names: list[str]
    offset: np.ndarray
    scale: np.ndarray
    are_known: bool = True  # Not behind steps of a pipeline that do more than scale.
    axis_plans: list[NumberPlan] = field(default_factory=list)
    """One or two columns of numbers that can be a picture's axes, although their features are more than them scaled."""

    @classmethod
    def of(cls, model: Model) -> "FeatureUnits":
        names = model.feature_names()
        offset, scale = model.encoding.units() if model.encoding else (np.zeros(len(names)), np.ones(len(names)))
        is_affine = all(plan.is_affine for plan in plans_of(model) if plan.width)
        return cls(names, offset, scale, axis_plans=[] if is_affine else number_plans(model))

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def is_scaled(self) -> bool:
        return bool(self.offset.any() or (self.scale != 1).any())

    def name(self, feature: int) -> str:
        return shortened(self.names[feature])

    def unscaled(self, features: np.ndarray) -> np.ndarray:
        return without_residue(features * self.scale + self.offset, np.abs(self.offset) / 100)


def number_plans(model: Model) -> list[NumberPlan]:
    """The plans of a model that uses one or two columns of numbers and no other, and else none."""
    columns = [plan for plan in plans_of(model) if plan.width and not plan.sources]
    numbers = [plan for plan in columns if isinstance(plan, NumberPlan)]
    return numbers if len(numbers) == len(columns) == len(model.needed) <= 2 else []
