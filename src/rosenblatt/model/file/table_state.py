"""The entries that describe a model's data, its encoder and its schema, checked as they come back from a file."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cache
from typing import Any, Literal, get_type_hints

import msgspec
import numpy as np
from msgspec import Struct

from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.kinds import LISTS
from rosenblatt.encoding.plan import Plan
from rosenblatt.model.file.archive import Arrays
from rosenblatt.model.file.entries import Scalar, require, take, take_floats, take_integers, typed
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.values import FIRST, LATEST

_annotations: Callable[[type], dict[str, type]] = cache(get_type_hints)


class _EncoderEntries(Struct):
    parameters: dict[str, Scalar | list[str | int | list[str | int]] | None]  # A list in a list is a pair of columns.
    named: bool
    keep_case: bool
    decimal: Literal["point", "comma"] | None
    value_rule: int
    plans: list[dict[str, Any]]


def restore_encoding(state: dict[str, Any], arrays: Arrays) -> Encoding:
    """It takes its arrays out of `arrays`, and a fault raises one of `entries.FAULTS`."""
    entries = msgspec.convert(state, _EncoderEntries)
    text, sizes = take(arrays, "values", (None,), "u"), take_floats(arrays, "sizes", (None,))
    ends, counts = (take_integers(arrays, name, (None,)) for name in ("value_ends", "value_counts"))
    length = len(text.tobytes().decode(errors="surrogatepass"))
    require((np.diff(ends) >= 0).all() and ends.max(initial=0) == length, "value_ends")
    require((sizes >= 0).all() and not (entries.plans and len(sizes)), "sizes")
    require(not (entries.named and len(sizes)), "named")

    encoding = Encoding.from_state(state, {"values": text, "value_ends": ends, "value_counts": counts, "sizes": sizes})
    for plan in encoding.plans:
        _check_fields(plan, unchecked=LISTS)  # Those come from the arrays.
    require(len({plan.column for plan in encoding.plans}) == len(encoding.plans), "plans")
    return encoding


def restore_schema(stored: dict[str, Any]) -> Schema:
    schema = Schema.from_json(stored)
    _check_fields(schema)
    require(schema.decimal in (None, "point", "comma") and schema.first_index in (None, 0, 1), "schema")
    require(FIRST <= schema.value_rule <= LATEST, "value_rule")
    require(len(schema.features) in (0, schema.width) and None not in schema.labels, "schema")
    require(all(len(each) == 3 for each in schema.units) and all(schema.currencies), "units")
    require(schema.delimiter is None or len(schema.delimiter) == 1, "delimiter")
    return schema


def _check_fields(record: Plan | Schema, unchecked: Sequence[str] = ()) -> None:
    """A whole number in place of a float becomes one, since NumPy cannot hold a huge integer."""
    for field in fields(record):
        if isinstance(value := getattr(record, field.name), Plan):
            _check_fields(value)
        elif field.name not in unchecked:
            setattr(record, field.name, typed(vars(record), field.name, _annotations(type(record))[field.name]))
