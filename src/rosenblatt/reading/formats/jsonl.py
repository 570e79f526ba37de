"""JSON Lines: an object on each line. A nested object is its fields, and a list of numbers a column for each place."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from rosenblatt.errors import InputError, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.formats.table import Record, Table, distinct_names, in_blocks
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import counted, quoted

# What a key holds: fields, so many values, or None for nothing so far.
Shape: TypeAlias = "dict[str, Shape] | int | None"
_ODD = 0  # Anything that makes no columns.
_SAMPLE = 10_000
_REMARK = re.compile(r"\s*(#|//|```|$)")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LINE = re.compile(r'\s*\{\s*".*\}\s*')


def recognises(source: Source, like: Schema | None) -> bool:
    return bool(_LINE.fullmatch(next((line for line in source.first_lines() if not _REMARK.match(line)), "")))


def open_table(source: Source, options: ReadOptions, like: Schema | None) -> Table:
    """The keys of the first rows are the columns."""
    shape: Shape = None
    size, last = 0, None
    for number, length, record in _objects(source):
        shape, size = _merged(shape, record), size + length
        last = last or next(reversed(record), None)
        if number >= _SAMPLE or size > limits.BLOCK_CHARACTERS:
            break
    if not isinstance(shape, dict) or last is None:
        raise InputError(f"{source.name} has no rows. Check that it was saved completely.")
    shape[last] = shape.pop(last)  # A key that only later rows have must not become the label.
    odd: dict[str, str] = {}
    names = distinct_names([name for key, part in shape.items() for name in _names(part, key, odd)], source.name)
    limits.check_columns(len(names), source.name)
    return Table(source.name, names, in_blocks(_records(source, shape), len(names)), "JSON Lines", odd=odd)


def values(source: Source) -> Iterator[tuple[int, Any]]:
    """The JSON value on each line, with the line."""
    for number, line in enumerate(source.lines(), 1):
        if _REMARK.match(line):
            continue
        try:
            value = json.loads(line)
            if _SURROGATE.search(line):  # Half of a pair is no character, and could not be written anywhere.
                text = json.dumps(value, ensure_ascii=False)
                value = json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        except (ValueError, RecursionError) as error:
            raise _not_an_object(source, number, getattr(error, "msg", "it is too deep or too long")) from None
        yield number, value


def objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """The object on each line, with the line."""
    for number, value in values(source):
        if not isinstance(value, dict):
            raise _not_an_object(source, number, "it is another kind of value")
        yield number, value


def _not_an_object(source: Source, line: int, fault: str) -> InputError:
    return InputError(f"{source.name}, line {line}: not a JSON object ({fault}). Give each line one, whole.")


def _objects(source: Source) -> Iterator[tuple[int, int, dict[str, Any]]]:
    for number, line in enumerate(source.lines(), 1):
        if _REMARK.match(line):
            continue
        try:
            record, fault = json.loads(line), "it is another kind of value"
        except (ValueError, RecursionError) as error:
            record, fault = None, getattr(error, "msg", "it is too deep or too long")
        if not isinstance(record, dict):
            raise InputError(f"{source.name}, line {number}: not a JSON object ({fault}). Give each line one, whole.")
        yield number, len(line), record


def _merged(shape: Shape, value: object) -> Shape:
    """The shape that fits the earlier values and this one."""
    if value is None or value == []:
        return shape
    if isinstance(value, dict):
        fields = {} if shape is None else shape
        if not isinstance(fields, dict):
            return _ODD
        fields.update((key, _merged(fields.get(key), part)) for key, part in value.items())
        return fields
    values = value if isinstance(value, list) else [value]
    plain = (int, float, type(None)) if len(values) > 1 else (int, float, type(None), str, bool)
    return len(values) if shape in (None, len(values)) and all(type(each) in plain for each in values) else _ODD


def _names(shape: Shape, name: str, odd: dict[str, str]) -> list[str]:
    if isinstance(shape, dict):
        return [each for key, part in shape.items() for each in _names(part, f"{name}.{key}", odd)]
    if shape not in (None, 1):
        odd[name] = "lists of words or of several lengths, or values of several kinds"
    return [f"{name}[{place}]" for place in range(shape)] if shape and shape > 1 else [name]


def _records(source: Source, fields: "dict[str, Shape]") -> Iterator[Record]:
    late: set[str] = set()

    def spread(shape: Shape, value: Any, name: str) -> None:
        if isinstance(shape, dict) and (isinstance(value, dict) or value in (None, [])):
            value = value or {}
            for key in set() if value.keys() <= shape.keys() else value.keys() - shape.keys() - late:
                late.add(key)
                notice(
                    f"{source.name}, line {number}: the first rows lack the key {quoted([key])}, so it is left out.",
                    "key",
                )
            for key, part in shape.items():
                if part == 1 and type(cell := value.get(key)) in (str, float, int):
                    row.append(cell)
                else:
                    spread(part, value.get(key), key)
        elif shape == _ODD:
            row.append(
                "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            )
        elif not isinstance(shape, dict) and _merged(shape or 1, value) == (shape or 1):
            values = [None] * (shape or 1) if value in (None, []) else value if isinstance(value, list) else [value]
            row.extend("" if cell is None else str(cell) if type(cell) is bool else cell for cell in values)
        else:
            count = counted(len(value) if isinstance(value, list | dict) else 1, "value")
            raise InputError(
                f"{source.name}, line {number}: {quoted([name])} has {count}, unlike the first rows. A key must hold "
                "the same kind of thing in every row, and a row may have only one label."
            )

    for number, _, record in _objects(source):
        row: list[Any] = []
        spread(fields, record, "")
        yield number, row
