"""Records, such as JSON objects, as a table. A nested record is its fields, and a list of numbers is several."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from rosenblatt.reading.numerals import Cell
from rosenblatt.reading.values import as_cell


def flattened(record: Mapping[Any, Any]) -> dict[str, Any]:
    """The values of a record by the names of their columns, such as size.width and v[0]."""
    flat: dict[str, Any] = {}
    for name, value in _leaves(record).items():
        flat[name] = _cell(value) if type(value) is list else value
        if type(value) is list and _length(value) > 1:
            flat.update((f"{name}[{place}]", each) for place, each in enumerate(value))
    return flat


def _leaves(record: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    leaves: dict[str, Any] = {}
    for key, value in record.items():
        name = f"{prefix}{key}".strip()
        if type(value) in (str, float, int):
            leaves[name] = value
        elif isinstance(value, Mapping):
            leaves |= _leaves(value, f"{name}.")
        else:
            value = value.tolist() if isinstance(value, np.ndarray) else value
            leaves[name] = (list(value) or None) if isinstance(value, list | tuple) else value
    return leaves


def _length(value: object) -> int:
    """How many columns a value fills; 0 for a list that fits none."""
    if type(value) is not list or (len(value) == 1 and not isinstance(value[0], list | dict)):
        return 1
    return len(value) if all(each is None or isinstance(each, int | float | np.number) for each in value) else 0


def _cell(value: object) -> Cell:
    if type(value) is not list:
        return as_cell(value)
    return as_cell(value[0]) if _length(value) == 1 else json.dumps(value, ensure_ascii=False, default=str)
