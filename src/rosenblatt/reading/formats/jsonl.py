"""JSON Lines: an object on each line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.reading.formats.records import open_records
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.formats.table import Table
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema

_REMARK = re.compile(r"\s*(#|//|```|$)")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LINE = re.compile(r'\s*\{\s*".*\}\s*')


def recognises(source: Source, like: Schema | None) -> bool:
    return bool(_LINE.fullmatch(next((line for line in source.first_lines() if not _REMARK.match(line)), "")))


def open_table(source: Source, options: ReadOptions, like: Schema | None) -> Table:
    return open_records(source.name, lambda: objects(source), "JSON Lines")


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
