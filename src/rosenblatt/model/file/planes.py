"""The planes and the encoding in a model file, opened to predict and for nothing else."""

from functools import partial
from typing import Any

import numpy as np

from rosenblatt.encoding.frames import Table
from rosenblatt.encoding.settled import Encoding
from rosenblatt.fitting.inputs import overflow
from rosenblatt.labels import positive_classes
from rosenblatt.model.file import table_state
from rosenblatt.model.file.archive import Arrays
from rosenblatt.model.file.entries import FAULTS, by_part, require, take_classes, take_floats, temperature_in
from rosenblatt.model.predictor import Predictor
from rosenblatt.training.scoring import linear_scores


def planes_in(header: dict[str, Any], arrays: Arrays) -> Predictor | None:
    """None unless the file holds a primal model behind an encoder, with the schema of its data, as `train` saves it.

    `load` opens the other kinds, and says what is wrong with a damaged file.
    """
    try:
        return _restore(header, by_part(arrays))
    except FAULTS:
        return None


def _restore(header: dict[str, Any], arrays: dict[str, Arrays]) -> Predictor:
    state, own = header["perceptron"], arrays["perceptron"]
    require(state["type"] == "Perceptron", "type")
    encoding = table_state.restore_encoding(header["encoder"], arrays["encoder"])
    classes, schema = take_classes(state, own).tolist(), table_state.restore_schema(header["schema"])
    names = [plan.column for plan in encoding.plans] if header["encoder"]["named"] else None
    require(schema.describes(encoding.n_columns, names, classes), "schema")
    planes = len(positive_classes(len(classes)))
    coef, intercept = take_floats(own, "coef", (planes, encoding.n_features)), take_floats(own, "intercept", (planes,))
    scores = partial(_scores, encoding, coef.astype(float, copy=False), intercept.astype(float, copy=False))
    return Predictor(schema, encoding.needed, classes, scores, temperature_in(state))


def _scores(encoding: Encoding, coef: np.ndarray, intercept: np.ndarray, X: Table) -> np.ndarray:
    features = encoding.features(X)
    if not np.isfinite(scores := linear_scores(features, coef, intercept)).all():
        raise overflow(features)
    return scores
