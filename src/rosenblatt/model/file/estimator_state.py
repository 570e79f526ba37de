"""A fitted estimator as JSON and plain arrays, and back. docs/model-file.md lists the entries."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from rosenblatt.errors import InputError
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.fitted import kernel_of, with_attributes
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.lifecycle import Attributes
from rosenblatt.model.file import dual_state, primal_state
from rosenblatt.model.file.archive import Arrays
from rosenblatt.model.file.entries import (
    Scalar,
    count,
    fits,
    require,
    take,
    take_classes,
    take_integers,
    temperature_in,
    typed,
)

_FORMS = {"Perceptron": (Perceptron, primal_state), "DualPerceptron": (DualPerceptron, dual_state)}
_OUTCOME = ("converged", "stop_reason", "kept", "n_iter", "n_updates")
_MERSENNE_KEYS = 624


def check_storable(estimator: BasePerceptron) -> None:
    if type(estimator) not in (Perceptron, DualPerceptron):
        raise InputError(
            "save(model, path) takes a Perceptron, a DualPerceptron, or a Pipeline of a TableEncoder and one, "
            f"but got the type {type(estimator).__module__}.{type(estimator).__name__}."
        )
    check_is_fitted(estimator)
    if type(estimator) is DualPerceptron and (callable(estimator.kernel) or callable(kernel_of(estimator).kind)):
        raise InputError("A callable kernel is code, which a model file never holds. Use kernel='precomputed'.")
    if absent := [name for name in ("classes_", "n_features_in_", "intercept_") if not hasattr(estimator, name)]:
        raise InputError(f"The model has no {' and no '.join(absent)}. Fit it, or assign what is missing.")


def store(estimator: BasePerceptron) -> tuple[dict[str, Any], Arrays]:
    classes, names = np.asarray(estimator.classes_), getattr(estimator, "feature_names_in_", None)
    trained = all(hasattr(estimator, f"{name}_") for name in _OUTCOME)
    state = {
        "type": type(estimator).__name__,
        "arguments": {name: store_argument(value) for name, value in estimator.get_params(deep=False).items()},
        "classes": classes.tolist() if classes.dtype.hasobject else None,
        "n_features": estimator.n_features_in_,
        "feature_names": None if names is None else list(names),
        "outcome": {name: getattr(estimator, f"{name}_") for name in _OUTCOME} if trained else None,
        "t": getattr(estimator, "t_", None),
        **{name: getattr(estimator, f"{name}_", None) for name in ("margin", "temperature", "importance")},
    }
    arrays = {} if classes.dtype.hasobject else {"classes": classes}
    if hasattr(estimator, "mistakes_"):
        arrays |= {"mistakes": np.asarray(estimator.mistakes_), "loss_curve": np.asarray(estimator.loss_curve_)}
    own_state, own_arrays = _FORMS[type(estimator).__name__][1].store(estimator)
    return state | own_state, arrays | own_arrays


def restore(state: dict[str, Any], arrays: Arrays) -> BasePerceptron:
    """The estimator. It takes its arrays out of `arrays`, and a fault raises one of `entries.FAULTS`."""
    require(state["type"] in _FORMS, "type")
    kind, form = _FORMS[state["type"]]
    # Their values are left for `fit` to check: a later release that allows fewer must still open the file.
    estimator = kind(**{name: restore_argument(name, value) for name, value in state["arguments"].items()})
    classes, width = take_classes(state, arrays), count(state, "n_features", 1)
    attributes = {"classes_": classes, "n_features_in_": width} | _history(state, arrays)
    if (names := typed(state, "feature_names", list[str] | None)) is not None:
        require(len(names) == width, "feature_names")
        attributes["feature_names_in_"] = np.array(names, dtype=object)
    return with_attributes(estimator, attributes | form.restore(state, arrays, len(classes), width))


def _history(state: dict[str, Any], arrays: Arrays) -> Attributes:
    found: Attributes = {}
    if (outcome := state["outcome"]) is not None:
        require(outcome["stop_reason"] in ("converged", "max_iter", "max_updates", "no_improvement"), "stop_reason")
        require(outcome["kept"] in ("last", "average", "pocket", "vote"), "kept")
        typed(outcome, "converged", bool), count(outcome, "n_iter"), count(outcome, "n_updates")
        found |= {f"{name}_": outcome[name] for name in _OUTCOME}
    for name in ("t", "margin"):
        if (value := typed(state, name, float | None)) is not None:
            require(value >= 0, name)
            found[f"{name}_"] = float(value)
    if (temperature := temperature_in(state)) is not None:
        found["temperature_"] = temperature
    if (importance := state.get("importance")) is not None:  # Format 1 has no such entry.
        require(isinstance(importance, dict) and fits(list(importance.values()), list[float]), "importance")
        found["importance_"] = {name: float(value) for name, value in importance.items()}
    if "mistakes" in arrays:
        found["mistakes_"] = take_integers(arrays, "mistakes", (None,))
        found["loss_curve_"] = take(arrays, "loss_curve", found["mistakes_"].shape, "f")
    return found


def store_argument(value: Any) -> Any:
    if isinstance(value, Mapping):  # As pairs, because JSON would turn the labels into text.
        return list(value.items())
    if not isinstance(value, np.random.RandomState):
        return value
    state: Any = value.get_state(legacy=False)
    if state["bit_generator"] != "MT19937":
        raise TypeError(f"random_state draws from {state['bit_generator']}; give a seed, or RandomState(seed)")
    keys, position = state["state"]["key"].tolist(), state["state"]["pos"]
    return {"keys": keys, "position": position, "normal": state["gauss"] if state["has_gauss"] else None}


def restore_argument(name: str, value: Any) -> Any:
    if name == "class_weight" and fits(value, list[list[Scalar]]):
        require(all(len(pair) == 2 and fits(pair[1], float | bool) for pair in value), name)
        return dict(value)
    if name == "random_state" and isinstance(value, dict):
        keys, position = typed(value, "keys", list[int]), count(value, "position")
        require(position <= len(keys) == _MERSENNE_KEYS and any(keys), name)  # NumPy would read past the keys.
        normal, generator = typed(value, "normal", float | None), np.random.RandomState()
        generator.set_state(("MT19937", np.array(keys, np.uint32), position, normal is not None, normal or 0.0))
        return generator
    require(fits(value, Scalar | None), name)
    return value
