"""Checks on the entries of a model file. Compiled code trusts shapes and indices, and the rest trusts types."""

import math
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np

from rosenblatt.model.file.archive import Arrays

# What an entry that is missing, or is not what it should be, may raise.
FAULTS = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
Scalar = str | bool | int | float
Shape = tuple[int | None, ...]  # None stands for any length.


def require(holds: object, entry: str) -> None:
    if not holds:
        raise ValueError(f"the entry {entry} is not valid")


def typed(parent: dict[str, Any], name: str, kind: Any) -> Any:
    """An entry of the header, which must fit an annotation such as `list[str] | None`."""
    require(fits(parent[name], kind), name)
    return parent[name]


def count(parent: dict[str, Any], name: str, least: int = 0) -> int:
    require(least <= typed(parent, name, int) < 2**63, name)
    return int(parent[name])


def fits(value: Any, kind: Any) -> bool:
    """Whether JSON fits an annotation. A `float` must be finite, and a boolean is no number."""
    if isinstance(kind, UnionType):
        return any(fits(value, choice) for choice in get_args(kind))
    if get_origin(kind) is list:
        (item_kind,) = get_args(kind)
        return type(value) is list and all(fits(item, item_kind) for item in value)
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    return fits(value, Scalar | None) if kind is Any else type(value) is kind


def take_floats(arrays: Arrays, name: str, shape: Shape) -> np.ndarray:
    """Remove an array of finite float32 or float64, and return it in C order."""
    array = take(arrays, name, shape, "f")
    require(array.itemsize in (4, 8) and np.isfinite(array).all(), name)
    return np.ascontiguousarray(array)


def take_integers(arrays: Arrays, name: str, shape: Shape, low: int = 0, high: int = 2**62) -> np.ndarray:
    """Remove an array of integers from `low` up to but not including `high`, and return it."""
    array = take(arrays, name, shape, "i")
    require(not array.size or low <= int(array.min()) <= int(array.max()) < high, name)
    return array


def take(arrays: Arrays, name: str, shape: Shape, kinds: str) -> np.ndarray:
    """Remove an array of one of these NumPy kinds, and return it."""
    array = arrays.pop(name)
    require(array.dtype.kind in kinds and array.ndim == len(shape), name)
    require(all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)), name)
    return array


def by_part(arrays: Arrays) -> dict[str, Arrays]:
    """The arrays of the estimator and those of the encoder, each under its own name."""
    parts: dict[str, Arrays] = {"perceptron": {}, "encoder": {}}
    for name, array in arrays.items():
        part, _, own_name = name.partition(".")
        require(part in parts, name)
        parts[part][own_name] = array
    return parts


def take_classes(state: dict[str, Any], arrays: Arrays) -> np.ndarray:
    labels = typed(state, "classes", list[Scalar] | None)
    classes = take(arrays, "classes", (None,), "biufSUMm") if labels is None else np.array(labels, dtype=object)
    require(len(np.unique(classes)) == len(classes) > 1 and (classes == classes).all(), "classes")
    return classes


def temperature_in(state: dict[str, Any]) -> float | None:
    if state.get("temperature") is None:  # Format 1 has no such entry.
        return None
    require(typed(state, "temperature", float) > 0, "temperature")
    return float(state["temperature"])
