"""A fitted estimator as JSON and plain arrays, and back. docs/model-file.md lists the entries.

Compiled code trusts shapes and indices, so each is checked on the way back. A fault raises one of `FAULTS`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from rosenblatt.errors import InputError
from rosenblatt.estimators.arguments import check_arguments
from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.estimators.start import Resumption, given_weights
from rosenblatt.sparse_checks import check_structure
from rosenblatt.training.kernels import Kernel
from rosenblatt.training.state import NO_RIVAL, UPDATE, new_planes, plane_labels
from rosenblatt.training.votes import Voters
from rosenblatt.training.weights import Weights

FAULTS = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
Arrays = dict[str, np.ndarray]

_FACTS = ("converged_", "stop_reason_", "kept_", "n_iter_", "n_updates_", "t_", "margin_")
_CURVES = ("mistakes_", "loss_curve_")
_PLANE_FIELDS = ("updates", "clock", "lag_intercept", "owed")
_VOTER_FIELDS = ("row", "plane", "rival", "time", "step")


def store(estimator: Any) -> tuple[dict[str, Any], Arrays]:
    if type(estimator) not in (Perceptron, DualPerceptron):
        raise InputError(f"A model file holds a Perceptron or a DualPerceptron, not a {type(estimator).__name__}.")
    check_is_fitted(estimator)
    arguments = estimator.get_params(deep=False)
    check_arguments(arguments)
    if callable(arguments.get("kernel")) or callable(getattr(getattr(estimator, "_kernel", None), "kind", None)):
        raise InputError("A callable kernel is code, which a model file never holds. Use kernel='precomputed'.")
    classes, names = np.asarray(estimator.classes_), getattr(estimator, "feature_names_in_", None)
    state = {
        "type": type(estimator).__name__,
        "arguments": {name: _store_argument(value) for name, value in arguments.items()},
        "n_features": int(estimator.n_features_in_),
        "feature_names": None if names is None else list(names),
        "facts": {name: _plain(getattr(estimator, name)) for name in _FACTS if hasattr(estimator, name)},
        "classes": list(map(_plain, classes)) if classes.dtype == object else None,
    }
    arrays = {name: getattr(estimator, name) for name in _CURVES if hasattr(estimator, name)}
    if classes.dtype != object:
        arrays["classes"] = classes
    (_store_primal if type(estimator) is Perceptron else _store_dual)(estimator, state, arrays)
    return state, arrays


def restore(state: dict[str, Any], arrays: Arrays) -> Any:
    kind = {"Perceptron": Perceptron, "DualPerceptron": DualPerceptron}[state["type"]]
    estimator = kind(**{name: _restore_argument(name, value) for name, value in state["arguments"].items()})
    check_arguments(estimator.get_params(deep=False))
    classes = arrays["classes"] if state["classes"] is None else np.array(state["classes"], dtype=object)
    _require(classes.ndim == 1 and len(set(classes.tolist())) == len(classes) > 1, "classes")
    estimator.classes_, estimator.n_features_in_ = classes, int(state["n_features"])
    if state["feature_names"] is not None:
        estimator.feature_names_in_ = np.array(state["feature_names"], dtype=object)
        _require(estimator.feature_names_in_.shape == (estimator.n_features_in_,), "feature_names")
    vars(estimator).update({name: state["facts"][name] for name in _FACTS if name in state["facts"]})
    vars(estimator).update({name: arrays[name] for name in _CURVES if name in arrays})
    planes = len(plane_labels(len(classes)))
    estimator.intercept_ = _floats(arrays["intercept"], "intercept", (planes,))
    (_restore_primal if kind is Perceptron else _restore_dual)(estimator, state, arrays, planes)
    return estimator


def _store_primal(estimator: Perceptron, state: dict[str, Any], arrays: Arrays) -> None:
    coef, intercept = estimator._own_arrays()
    state["sparse_coef"] = sparse.issparse(estimator.coef_)
    arrays |= {"coef": coef, "intercept": intercept}
    if resumption := getattr(estimator, "_resumption", None):
        last = resumption.last
        arrays |= {f"last_{field}": last.planes[field] for field in _PLANE_FIELDS}
        if resumption.coef is not None and resumption.describes(coef, intercept):
            arrays |= {f"last_{field}": getattr(last, field) for field in ("coef", "intercept", "lag", "paid")}


def _restore_primal(estimator: Any, state: dict[str, Any], arrays: Arrays, planes: int) -> None:
    shape = planes, estimator.n_features_in_
    coef, intercept = _floats(arrays["coef"], "coef", shape), estimator.intercept_
    estimator.coef_ = sparse.csr_matrix(coef) if state["sparse_coef"] else coef
    if "last_updates" not in arrays:
        return
    records, none = new_planes(plane_labels(len(estimator.classes_))), np.zeros((0, shape[1]))
    for field in _PLANE_FIELDS:
        records[field] = arrays[f"last_{field}"]
    if "last_coef" not in arrays:
        estimator._resumption = Resumption(Weights(coef, intercept, none, none, records), None, None)
        return
    last = _floats(arrays["last_coef"], "last_coef", shape)
    last_intercept = given_weights(arrays["last_intercept"], "last_intercept", (planes,), last.dtype)
    lag, paid = (
        given_weights(arrays[name], name, shape, np.float64) if len(arrays[name]) else none
        for name in ("last_lag", "last_paid")
    )
    estimator._resumption = Resumption(Weights(last, last_intercept, lag, paid, records), coef.copy(), intercept.copy())


def _store_dual(estimator: DualPerceptron, state: dict[str, Any], arrays: Arrays) -> None:
    kernel, vectors, voters = estimator._kernel, estimator.support_vectors_, estimator._voters
    state["kernel"] = {name: _plain(getattr(kernel, name)) for name in ("kind", "degree", "gamma", "coef0", "capacity")}
    state["voters"] = voters and {"joint": voters.joint, "fit_intercept": voters.fit_intercept}
    state["n_rows"] = estimator.alpha_.shape[-1]
    arrays |= {"support": estimator.support_, "signed_alpha": estimator._signed, "intercept": estimator.intercept_}
    if sparse.issparse(vectors):
        arrays |= {f"vectors_{part}": getattr(vectors, part) for part in ("data", "indices", "indptr")}
    else:
        arrays["vectors"] = vectors
    if estimator._coef is not None:
        arrays["coef"] = estimator._coef
    if voters:
        arrays |= {f"voters_{field}": voters.updates[field] for field in _VOTER_FIELDS} | {"clocks": voters.clocks}


def _restore_dual(estimator: Any, state: dict[str, Any], arrays: Arrays, planes: int) -> None:
    width, support = estimator.n_features_in_, _indices(arrays["support"], "support", 0, state["n_rows"])
    stored = state["kernel"]
    numbers = int(stored["degree"]), float(stored["gamma"]), float(stored["coef0"]), int(stored["capacity"])
    kernel = estimator._kernel = Kernel(stored["kind"], *numbers)
    _require(
        kernel.kind in ("linear", "poly", "rbf") or (kernel.kind, width) == ("precomputed", state["n_rows"]), "kernel"
    )
    estimator.support_ = support
    estimator._signed = _floats(arrays["signed_alpha"], "signed_alpha", (planes, len(support)))
    alpha = np.zeros((planes, state["n_rows"]))
    alpha[:, support] = np.abs(estimator._signed)
    estimator.alpha_ = alpha[0] if planes == 1 else alpha
    if "vectors" in arrays:
        shape = (0, 0) if kernel.kind == "precomputed" else (len(support), width)
        estimator.support_vectors_ = _floats(arrays["vectors"], "vectors", shape)
    else:
        parts = tuple(arrays[f"vectors_{part}"] for part in ("data", "indices", "indptr"))
        estimator.support_vectors_ = sparse.csr_matrix(parts, shape=(len(support), width))
        check_structure(estimator.support_vectors_)
    estimator._coef = _floats(arrays["coef"], "coef", (planes, width)) if "coef" in arrays else None
    estimator._voters = None
    if state["voters"]:
        updates = np.zeros(len(arrays["voters_row"]), UPDATE)
        for field in _VOTER_FIELDS:
            updates[field] = arrays[f"voters_{field}"]
        for field, low, high in (("row", 0, len(support)), ("plane", 0, planes), ("rival", NO_RIVAL, planes)):
            _indices(updates[field], f"voters_{field}", low, high)
        clocks = arrays["clocks"].astype(np.int64).reshape(planes)
        estimator._voters = Voters(
            updates, clocks, bool(state["voters"]["joint"]), bool(state["voters"]["fit_intercept"])
        )


def _store_argument(value: Any) -> Any:
    if isinstance(value, np.random.RandomState):
        name, keys, *rest = value.get_state()
        return [name, np.asarray(keys).tolist(), *rest]
    if isinstance(value, Mapping):  # As pairs, because JSON would turn the labels into text.
        return [[_plain(label), _plain(weight)] for label, weight in value.items()]
    return _plain(value)


def _restore_argument(name: str, value: Any) -> Any:
    if not isinstance(value, list):
        return value
    if name == "class_weight":
        return dict(value)
    _require(0 <= value[2] <= len(value[1]), "random_state")
    generator = np.random.RandomState()
    generator.set_state(tuple(value))
    return generator


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise InputError(f"A model file holds labels and arguments that are numbers or text, but not {value!r}.")
    return value


def _floats(array: np.ndarray, name: str, shape: tuple[int, ...]) -> np.ndarray:
    return given_weights(array, name, shape, np.float32 if array.dtype == np.float32 else np.float64)


def _indices(array: np.ndarray, name: str, low: int, high: int) -> np.ndarray:
    _require(array.ndim == 1 and array.dtype.kind == "i" and bool(((low <= array) & (array < high)).all()), name)
    return array


def _require(holds: bool, entry: str) -> None:
    if not holds:
        raise ValueError(f"the entry {entry} does not fit the others")
