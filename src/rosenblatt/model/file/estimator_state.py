"""A trained perceptron as JSON and plain arrays, and back. docs/model-file.md lists the entries."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.defaults import DualArguments, PrimalArguments
from rosenblatt.model.file import primal_state
from rosenblatt.model.file.archive import Arrays
from rosenblatt.model.file.entries import (
    Count,
    NotNegative,
    Scalar,
    require,
    take,
    take_floats,
    take_integers,
    typed,
)

_MERSENNE_KEYS = 624
_OF_EACH_CLASS = ("offsets", "shares")


class _Outcome(Struct):
    converged: bool
    stop_reason: Literal["converged", "max_iter", "max_updates", "no_improvement"]
    kept: Literal["last", "average", "pocket", "vote"]
    n_iter: Count
    n_updates: Count


class _Findings(Struct):
    """Each is the attribute of that name with an underscore after it, or None where the model lacks it."""

    t: NotNegative | None
    margin: NotNegative | None
    temperature: Annotated[float, Meta(gt=0)] | None
    threshold: Annotated[float, Meta(ge=0, le=1)] | None
    decision: str | None
    importance: dict[str, float] | None
    importance_basis: str | None


class _PerceptronEntries(Struct):
    type: Literal["Perceptron", "DualPerceptron"]
    arguments: dict[str, Any]
    classes: list[Scalar] | None
    n_features: Count
    feature_names: list[str] | None
    outcome: _Outcome | None


class _Generator(Struct):
    keys: Annotated[list[Count], Meta(min_length=_MERSENNE_KEYS, max_length=_MERSENNE_KEYS)]
    position: Annotated[int, Meta(ge=0, le=_MERSENNE_KEYS)]  # NumPy would read past the keys.
    normal: float | None


def store(classifier: Classifier) -> tuple[dict[str, Any], Arrays]:
    attributes, classes = classifier.attributes, np.asarray(classifier.classes)
    names = attributes.get("feature_names_in_")
    outcome = {name: attributes.get(f"{name}_") for name in _Outcome.__struct_fields__}
    state = {
        "type": "DualPerceptron" if classifier.is_dual else "Perceptron",
        "arguments": {name: store_argument(value) for name, value in sorted(classifier.arguments.items())},
        "classes": classes.tolist() if classes.dtype.hasobject else None,
        "n_features": attributes["n_features_in_"],
        "feature_names": None if names is None else list(names),
        "outcome": None if None in outcome.values() else outcome,
        **{name: attributes.get(f"{name}_") for name in _Findings.__struct_fields__},
    }
    arrays = {} if classes.dtype.hasobject else {"classes": classes}
    for name in ("mistakes", "loss_curve", *_OF_EACH_CLASS):
        if attributes.get(f"{name}_") is not None:
            arrays[name] = np.asarray(attributes[f"{name}_"])
    if "_means" in attributes:
        arrays |= {"means": attributes["_means"], "covariance": attributes["_covariance"]}
    own_state, own_arrays = _form(classifier.is_dual).store(attributes)
    return state | own_state, arrays | own_arrays


def restore(state: dict[str, Any], arrays: Arrays, is_learning: bool) -> Classifier:
    """It takes its arrays out of `arrays`, and a fault raises one of `entries.FAULTS`.

    Only a model that `is_learning` may have seen a single class, or no feature yet.
    """
    entries = msgspec.convert(state, _PerceptronEntries)
    is_dual, width = entries.type == "DualPerceptron", entries.n_features
    # Their values are left for `fit` to check: a later release that allows fewer must still open the file.
    given = {name: restore_argument(name, value) for name, value in entries.arguments.items()}
    arguments = vars(DualArguments(**given) if is_dual else PrimalArguments(**given))

    classes = _classes(entries.classes, arrays)
    require(len(classes) > 1 or (is_learning and len(classes)), "classes")
    require(width or is_learning, "n_features")
    found: dict[str, Any] = {"classes": classes, "n_features_in": width}
    if entries.feature_names is not None:
        require(len(entries.feature_names) == width, "feature_names")
        found["feature_names_in"] = np.array(entries.feature_names, dtype=object)
    if entries.outcome:
        found |= msgspec.structs.asdict(entries.outcome)
    found |= msgspec.structs.asdict(msgspec.convert(state, _Findings))
    found |= {name: take_floats(arrays, name, classes.shape) for name in _OF_EACH_CLASS if name in arrays}
    if "mistakes" in arrays:
        found["mistakes"] = take_integers(arrays, "mistakes", (None,))
        found["loss_curve"] = take(arrays, "loss_curve", found["mistakes"].shape, "f")
    attributes = {f"{name}_": value for name, value in found.items() if value is not None}
    if "means" in arrays:
        attributes["_means"] = take_floats(arrays, "means", (len(classes), width))
        attributes["_covariance"] = take_floats(arrays, "covariance", (width, width))
    return Classifier(arguments, attributes | _form(is_dual).restore(state, arrays, len(classes), width))


def _form(is_dual: bool) -> Any:
    if not is_dual:
        return primal_state
    from rosenblatt.model.file import dual_state  # Kernels need Numba, which is slow to import.

    return dual_state


def _classes(labels: list[Scalar] | None, arrays: Arrays) -> np.ndarray:
    classes = take(arrays, "classes", (None,), "biufSUMm") if labels is None else np.array(labels, dtype=object)
    require(len(set(classes.tolist())) == len(classes) and (classes == classes).all(), "classes")
    return classes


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
    if name == "class_weight" and isinstance(value, list):
        return dict(typed({name: value}, name, list[tuple[Scalar, int | float | bool]]))
    if name == "random_state" and isinstance(value, dict):
        stored, generator = msgspec.convert(value, _Generator), np.random.RandomState()
        require(any(stored.keys), name)
        keys = np.array(stored.keys, np.uint32)
        generator.set_state(("MT19937", keys, stored.position, stored.normal is not None, stored.normal or 0.0))
        return generator
    return typed({name: value}, name, Scalar | None)
