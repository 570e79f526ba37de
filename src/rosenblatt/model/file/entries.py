"""Checks on the entries of a model file. Compiled code trusts shapes and indices, and the rest trusts types."""

from contextlib import suppress
from types import UnionType
from typing import Annotated, Any, get_args

import msgspec
import numpy as np
from msgspec import Meta

from rosenblatt.model.file.archive import Arrays

# What an entry that is missing, or is not what it should be, may raise.
FAULTS = (msgspec.ValidationError, KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
Scalar = str | bool | int | float
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
PositiveCount = Annotated[int, Meta(ge=1, le=2**63 - 1)]
NotNegative = Annotated[float, Meta(ge=0)]
Shape = tuple[int | None, ...]  # None stands for any length.


def require(holds: object, entry: str) -> None:
    if not holds:
        raise ValueError(f"the entry {entry} is not valid")


def typed(parent: dict[str, Any], name: str, kind: Any) -> Any:
    """An entry of the header, which must fit an annotation such as `list[str] | None`."""
    for choice in get_args(kind) if isinstance(kind, UnionType) else [kind]:  # msgspec takes no union of two lists.
        with suppress(msgspec.ValidationError):
            return msgspec.convert(parent[name], choice)
    raise ValueError(f"the entry {name} is not valid")


def count(parent: dict[str, Any], name: str, least: int = 0) -> int:
    require(typed(parent, name, Count) >= least, name)
    return int(parent[name])


def take_floats(arrays: Arrays, name: str, shape: Shape, any_order: bool = False) -> np.ndarray:
    """Remove an array of finite float32 or float64, and return it: in C order, unless `any_order` will do."""
    array = take(arrays, name, shape, "f")
    require(array.itemsize in (4, 8) and np.isfinite(array).all(), name)
    return array if any_order else np.ascontiguousarray(array)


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


def prefixed(part: str, arrays: Arrays) -> Arrays:
    return {f"{part}.{name}": array for name, array in arrays.items()}


def take_part(arrays: Arrays, part: str) -> Arrays:
    """Remove the arrays that `prefixed` named for this part, and return them under their own names."""
    prefix = f"{part}."
    return {name.removeprefix(prefix): arrays.pop(name) for name in list(arrays) if name.startswith(prefix)}
