"""The entries of a `Perceptron`: the weights that it keeps, and those that `partial_fit` goes on from."""

from typing import Any

import numpy as np

from rosenblatt.fitting.start import Resumption
from rosenblatt.labels import positive_classes
from rosenblatt.model.file.archive import Arrays
from rosenblatt.model.file.entries import take_floats, take_integers, typed
from rosenblatt.training.keeping.weights import Weights
from rosenblatt.training.state import new_planes

_COUNTS, _AMOUNTS = ("updates", "clock"), ("lag_intercept", "owed")  # one for each plane
Attributes = dict[str, Any]


def store(attributes: Attributes) -> tuple[dict[str, Any], Arrays]:
    state = {"sparse_coef": attributes.get("_sparsified", False)}
    coef, intercept = attributes["coef_"], attributes["intercept_"]
    arrays = {"coef": coef, "intercept": intercept}
    if resumption := attributes.get("_resumption"):
        last = resumption.last
        arrays |= {f"last_{field}": last.planes[field] for field in _COUNTS + _AMOUNTS}
        if resumption.coef is not None and resumption.describes(coef, intercept):
            arrays |= {"last_coef": last.coef, "last_intercept": last.intercept}
            arrays |= {name: array for name, array in (("last_lag", last.lag), ("last_paid", last.paid)) if len(array)}
    return state, arrays


def restore(state: dict[str, Any], arrays: Arrays, n_classes: int, width: int) -> Attributes:
    planes = new_planes(positive_classes(n_classes))
    shape = len(planes), width
    coef, intercept = take_floats(arrays, "coef", shape, any_order=True), take_floats(arrays, "intercept", planes.shape)
    kept: Attributes = {"coef_": coef, "intercept_": intercept}
    if typed(state, "sparse_coef", bool):
        kept["_sparsified"] = True
    if "last_updates" not in arrays:
        return kept
    for field in _COUNTS + _AMOUNTS:
        planes[field] = (take_integers if field in _COUNTS else take_floats)(arrays, f"last_{field}", planes.shape)
    none = np.zeros((0, shape[1]))
    if "last_coef" not in arrays:
        return kept | Resumption.of(Weights(coef, intercept, none, none, planes), coef, intercept).as_attribute()
    last, last_intercept = take_floats(arrays, "last_coef", shape), take_floats(arrays, "last_intercept", planes.shape)
    lag, paid = (
        take_floats(arrays, name, shape).astype(np.float64, copy=False) if name in arrays else none
        for name in ("last_lag", "last_paid")
    )
    return kept | Resumption.of(Weights(last, last_intercept, lag, paid, planes), coef, intercept).as_attribute()
