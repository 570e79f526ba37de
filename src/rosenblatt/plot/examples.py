"""What is drawn: a fitted model and its rows, checked once and put in one form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from rosenblatt.choosing.calibration import probabilities
from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.encoding.frames import Table
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.errors import InputError, without_notices
from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.fitted import plane_scores
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.inputs import Matrix, check_finite, check_lengths, checked_rows
from rosenblatt.labels import as_labels, listed
from rosenblatt.model.explaining.importance import deviations
from rosenblatt.model.explaining.linear import Linear, without_residue
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.model.explaining.reasons import reasons
from rosenblatt.model.pipelines import Model, feature_names, schema_of, stored_schema
from rosenblatt.plot.predictions import Predictions
from rosenblatt.plot.words import shortened
from rosenblatt.reading.spelling import unnamed

_SCALERS = MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler


class Fitted:
    """A perceptron, with the names and units of its features: feature = (value − offset) / scale."""

    def __init__(self, model: Model) -> None:
        perceptron = model[-1] if isinstance(model, Pipeline) else model
        if not isinstance(perceptron, Perceptron | DualPerceptron):
            raise InputError(
                f"The model is a {type(perceptron).__name__}. "
                "Pass a Perceptron, a DualPerceptron, or a Pipeline that ends in one."
            )
        self.perceptron: Perceptron | DualPerceptron = perceptron
        if not hasattr(perceptron, "classes_"):
            raise InputError("The model has not been trained. Call its fit method first.")
        self.preparation = model[:-1] if isinstance(model, Pipeline) and len(model) > 1 else None
        self.width: int = self.perceptron.n_features_in_
        self.classes = [shortened(label) for label in self.perceptron.classes_.tolist()]
        self.kernel = getattr(self.perceptron, "kernel", None)
        self.label: str | None = getattr(stored_schema(model), "label", None)
        self._model = model
        self._step = model[0] if self.preparation is not None and len(model) == 2 else None
        self.plans = self._step.plans_ if isinstance(self._step, TableEncoder) else []
        self.offset, self.scale = np.zeros(self.width), np.ones(self.width)
        self.has_units = self.preparation is None or isinstance(self._step, (TableEncoder, *_SCALERS))
        if isinstance(self._step, TableEncoder):
            self.offset, self.scale = self._step.units()
        elif isinstance(self._step, _SCALERS):
            self.offset, one = self._step.inverse_transform(np.array([self.offset, self.scale]))
            self.scale = one - self.offset
        self.is_scaled = bool(self.offset.any() or (self.scale != 1).any())

    @cached_property
    def coef(self) -> np.ndarray | None:
        """A row of weights for each plane, or None for a kernel or a vote."""
        coef = getattr(self.perceptron, "coef_", None)
        return None if coef is None else dense(coef).reshape(-1, self.width)

    @cached_property
    def linear(self) -> Linear | None:
        if self.coef is None:
            return None
        return Linear(self.coef, np.asarray(self.perceptron.intercept_, float).reshape(-1), self.plans)

    def ranking(self, features: Matrix | None = None) -> Ranking | None:
        """The columns by importance. Where the model holds no measure of that, it is measured on any given rows."""
        if self.linear is None:
            return None
        if isinstance(self._step, TableEncoder):
            names = schema_of(self._model).feature_names()
        else:
            names = unnamed(self.width) if self._names is None else list(map(str, self._names))
        ranking = Ranking.of(self.linear, names, getattr(self.perceptron, "importance_", None))
        if ranking.basis == "training rows" or features is None:
            return ranking
        return Ranking(self.linear, names, deviations(self.linear, [features]), "given rows")

    def reasons(self, X: Table, count: int, towards: np.ndarray) -> list[list[str]] | None:
        """What speaks most for these classes in each row. None unless the score is a sum over the columns of X."""
        if self.coef is None or not (self.preparation is None or isinstance(self._step, TableEncoder)):
            return None
        with without_notices():
            return reasons(self.perceptron if self.preparation is None else self._model, X, count, towards)

    @cached_property
    def axis_plans(self) -> list[NumberPlan]:
        """One or two columns of numbers that can be a picture's axes, although knots or marks make more features."""
        used = [plan for plan in self.plans if plan.width]
        numbers = [plan for plan in used if isinstance(plan, NumberPlan)]
        return numbers if len(numbers) == len(used) <= 2 and len(used) < self.width else []

    @property
    def has_own_axes(self) -> bool:
        return (self.width <= 2 or bool(self.axis_plans)) and self.kernel != "precomputed"

    @property
    def is_bent(self) -> bool:
        return any(plan.knots for plan in self.axis_plans)

    def unscaled(self, features: np.ndarray) -> np.ndarray:
        return without_residue(features * self.scale + self.offset, np.abs(self.offset) / 100)

    def name(self, feature: int) -> str:
        return f"x{feature + 1}" if self._names is None else shortened(self._names[feature])

    @cached_property
    def _names(self) -> list[str] | np.ndarray | None:
        if self.preparation is None:
            return getattr(self.perceptron, "feature_names_in_", None)
        if isinstance(self._step, TableEncoder):
            return feature_names(self._model)
        if not hasattr(self._model, "feature_names_in_") and isinstance(self._step, _SCALERS):
            return None  # scikit-learn would count the features from x0.
        try:
            return self.preparation.get_feature_names_out()
        except AttributeError:  # Not every transformer names its output.
            return None


@dataclass
class Examples:
    """A model, the features that its perceptron sees, and the class number of each row."""

    model: Fitted
    features: Matrix
    labels: np.ndarray
    label: str  # the name of the column that holds the classes, or nothing

    @classmethod
    def of(cls, model: Model, X: Table, y: ArrayLike) -> "Examples":
        fitted = Fitted(model)
        label = y.name if isinstance(y, pd.Series) and isinstance(y.name, str) else fitted.label
        if fitted.preparation is not None:
            with without_notices():  # Training or predicting has told of odd cells already.
                X = fitted.preparation.transform(X)
        features, y = checked_rows(fitted.perceptron, X, reset=False), as_labels(y)
        check_lengths(features, y)
        check_finite(features)
        classes = fitted.perceptron.classes_
        labels = pd.Index(classes.tolist()).get_indexer(y)
        if labels.min() < 0:
            row = int(labels.argmin())
            raise InputError(
                f"y[{row}] is {listed(y[row : row + 1])}, but the model's classes are {listed(classes)}. "
                "Pass only rows of those classes."
            )
        return cls(fitted, features, labels, shortened(label or ""))

    def __len__(self) -> int:
        return len(self.labels)

    def scores(self, features: Matrix) -> np.ndarray:
        """The kept model's scores, with a column for each plane."""
        return np.asarray(plane_scores(self.model.perceptron, features), dtype=np.float64)

    @cached_property
    def predictions(self) -> Predictions:
        size, parts = max(1, 4_000_000 // len(self.model.classes)), []
        temperature = getattr(self.model.perceptron, "temperature_", None)
        for start in range(0, len(self), size):
            scores = self.scores(self.features[start : start + size])
            parts.append(Predictions.of(scores, None if temperature is None else probabilities(scores, temperature)))
        return Predictions.joined(parts)

    def sample(self, most: int) -> np.ndarray:
        """All rows, or `most` of them drawn at random, always the same, with a few of even the rarest class."""
        if len(self) <= most:
            return np.arange(len(self))
        order = np.random.default_rng(0).permutation(len(self))
        rank = pd.Series(order).groupby(self.labels[order]).cumcount().to_numpy()
        assured = rank < max(1, most // (20 * len(self.model.classes)))
        return np.sort(np.r_[order[assured], order[~assured]][:most])


def dense(matrix: Matrix) -> np.ndarray:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=np.float64)
