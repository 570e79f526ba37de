"""Where learning starts: from nothing, or from what a trained model says of its weights and its rows."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.plan import LeftOut, Plan
from rosenblatt.encoding.settings import Settings
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.defaults import PrimalArguments
from rosenblatt.model.learning.placing import Clouds
from rosenblatt.model.learning.state import AVERAGE, PRIOR, USUAL_ERROR
from rosenblatt.model.parts import Parts
from rosenblatt.reading.schema import Schema

if TYPE_CHECKING:
    from rosenblatt.model.learning.learner import Learner

EMPTY = "empty"  # Why a column has no feature.
_USUAL_SCORE = 2.0  # The size of a row's log-odds, where a model has no probabilities to tell it.
_HELD_BY_A_ROW = 30  # features, where training did not count them
_TF_IDF_SQUARE = 1 / 64  # of a typical feature
_RECENT = 800  # The most rows of training that count among the recent ones.
_SAMPLE = 8_000  # And the most that the shares of the classes rest on.


def empty_parts(schema: Schema | None = None) -> Parts:
    """A model of no class and no column. A schema says how its files are read."""
    schema = schema or Schema(header=True)
    plans: list[Plan] = [] if schema.is_sparse else [LeftOut(name, EMPTY) for name in schema.features]
    sizes = np.ones(schema.width if schema.is_sparse else 0)
    encoding = Encoding(plans, sizes, schema.keep_case, schema.decimal, Settings(), not schema.is_sparse)
    attributes = {
        "classes_": np.zeros(0, object),
        "coef_": np.zeros((0, len(sizes))),
        "intercept_": np.zeros(0),
        "shares_": [],
    }
    return Parts(schema, encoding, Classifier(vars(PrimalArguments(multiclass="joint", keep="average")), attributes))


def from_training(learner: "Learner", parts: Parts) -> None:
    """Fill in the numbers that the learner would have, had it learnt the training rows itself."""
    attributes, features = parts.classifier.attributes, learner.encoding.features
    now, count = learner.progress[0], len(learner.of_classes)
    rows = max(0.0, attributes.get("t_", 1) - 1) / max(1, attributes.get("n_iter_", 1))
    is_calibrated = "temperature_" in attributes
    now["rows"], now["leader"], now["label"] = round(rows), AVERAGE, -1
    now["mean_weight"], now["weighed"] = 1, 0 if parts.schema.weight else rows
    learner.slopes["slope"], learner.slopes["curvature"] = 1, 5 + (min(rows, 500) / 5 if is_calibrated else 0)
    if not count or parts.encoding is None:
        return

    seen, squares = _counts(features.records, learner.encoding.columns.records, parts.encoding, rows)
    features.records["seen"], features.records["uses"], features.records["errors"] = seen, seen, USUAL_ERROR * squares
    weights = _by_class(attributes, count)
    temperature = attributes["temperature_"] if is_calibrated else _guessed_temperature(weights, squares / max(rows, 1))
    offsets = attributes.get("offsets_", np.zeros(count))
    weights /= temperature
    weights[0] += offsets - offsets.mean()
    features.by_class[...] = weights[:, None]
    learner.of_classes["shift"] = offsets.mean() - offsets
    learner.of_classes["count"] = attributes.get("shares_", 1 / count) * min(
        rows, _SAMPLE if "shares_" in attributes else 20
    )

    if "_means" in attributes:
        learner.clouds = Clouds(attributes["_means"], attributes["_covariance"])

    if importance := attributes.get("importance_"):
        names = [plan.column for plan in parts.encoding.plans] or parts.schema.feature_names()
        learner.encoding.columns.records["earlier"][1:] = [
            (importance.get(name, 0) / temperature) ** 2 for name in names
        ]
        now["earlier"] = min(rows, _RECENT)


def _by_class(attributes: dict, count: int) -> np.ndarray:
    """A row for the intercept and for each feature, and a column for each class. Each row has a mean of zero."""
    coef = attributes["coef_"]
    planes = np.vstack([attributes["intercept_"], (coef.toarray() if sparse.issparse(coef) else coef).T], dtype=float)
    return planes * [-0.5, 0.5] if count == 2 else planes - planes.mean(axis=1, keepdims=True)


def _counts(records: np.ndarray, columns: np.ndarray, encoding: Encoding, rows: float) -> tuple[np.ndarray, np.ndarray]:
    """For the intercept and each feature, how many training rows held it, and the sum of its squares."""
    if not encoding.plans:
        seen = np.r_[rows, np.full(encoding.n_features, rows * min(0.5, _HELD_BY_A_ROW / encoding.n_features))]
        return seen, seen
    owners = records["column"].astype(np.intp)
    widths = np.bincount(owners)[owners]
    is_text = np.array([False, *(plan.kind == "text" for plan in encoding.plans)])[owners]
    known = np.r_[rows, np.minimum(encoding.row_counts(), rows)]
    seen = np.where(known > 0, known, rows * np.minimum(0.5, np.where(is_text, _HELD_BY_A_ROW, 1) / widths))
    # The ramps of a curve are all in every row, and together as large as one number.
    shared = np.where((seen == rows) & ~is_text, widths, 1)
    mean_squares = np.where(columns["mends"][owners], _TF_IDF_SQUARE, PRIOR / records["prior"])
    return seen, seen / shared * mean_squares


def _guessed_temperature(weights: np.ndarray, mean_squares: np.ndarray) -> float:
    """The rule's slope soon corrects it."""
    size = np.sqrt(mean_squares[1:] @ np.square(weights[1:]).mean(axis=1))
    return float(2 * size / _USUAL_SCORE) or 1.0
