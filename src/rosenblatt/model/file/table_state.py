"""The entries that describe a model's data, its encoder and its schema, checked as they come back from a file."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cache
from typing import Any, get_type_hints

import numpy as np

from rosenblatt.encoding.kinds import LISTS
from rosenblatt.encoding.plan import Plan
from rosenblatt.encoding.settled import Encoding
from rosenblatt.model.file.archive import Arrays
from rosenblatt.model.file.entries import Scalar, fits, require, take, take_floats, take_integers, typed
from rosenblatt.reading.schema import Schema

_DECIMALS = (None, "point", "comma")
_annotations: Callable[[type], dict[str, type]] = cache(get_type_hints)


def restore_encoding(state: dict[str, Any], arrays: Arrays) -> Encoding:
    """It takes its arrays out of `arrays`, and a fault raises one of `entries.FAULTS`."""
    text, sizes = take(arrays, "values", (None,), "u"), take_floats(arrays, "sizes", (None,))
    ends = take_integers(arrays, "value_ends", (None,))
    length = len(text.tobytes().decode(errors="surrogatepass"))
    require((np.diff(ends) >= 0).all() and ends.max(initial=0) == length, "value_ends")
    require((sizes >= 0).all() and bool(typed(state, "plans", list)) != bool(len(sizes)), "sizes")
    require(fits([state["named"], state["keep_case"]], list[bool]) and state["decimal"] in _DECIMALS, "encoder")
    require(fits(list(state["parameters"].values()), list[Scalar | list[str | int] | None]), "parameters")
    require(state["plans"] or not state["named"], "named")

    own = {"values": text, "value_ends": ends, "sizes": sizes}
    if "value_counts" in arrays:
        own["value_counts"] = take_integers(arrays, "value_counts", (None,))
    encoding = Encoding.from_state(state, own)
    for plan in encoding.plans:
        _check_fields(plan, unchecked=LISTS)  # Those come from the arrays.
    require(len({plan.column for plan in encoding.plans}) == len(encoding.plans), "plans")
    return encoding


def restore_schema(stored: dict[str, Any]) -> Schema:
    schema = Schema.from_json(stored)
    _check_fields(schema)
    require(schema.decimal in _DECIMALS and schema.first_index in (None, 0, 1), "schema")
    require(len(schema.features) in (0, schema.width) and None not in schema.labels, "schema")
    require(schema.delimiter is None or len(schema.delimiter) == 1, "delimiter")
    return schema


def _check_fields(record: Plan | Schema, unchecked: Sequence[str] = ()) -> None:
    for field in fields(record):
        if field.name not in unchecked:
            require(fits(getattr(record, field.name), _annotations(type(record))[field.name]), field.name)
