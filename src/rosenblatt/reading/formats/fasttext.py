"""fastText's lines: a word such as __label__spam, and the text."""

import re
from collections.abc import Iterator

from rosenblatt.errors import InputError
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.formats.table import Record, Table, text_table
from rosenblatt.reading.numerals import is_number
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import quoted

_PREFIX = "__label__"
_LABEL = re.compile(
    rf"{_PREFIX}(?<![^\s\0]{_PREFIX})([^\s\0]+)", re.ASCII
)  # To fastText, a no-break space is a letter.
_JOINED = re.compile(rf"[,;|](?={_PREFIX})")


def recognises(source: Source, like: Schema | None) -> bool:
    """Not a table whose labels merely have the prefix, as in __label__a,some text."""
    if like and any(str(label).startswith(_PREFIX) for label in like.labels):
        return False
    lines = source.first_lines()
    found = [_LABEL.search(_parted(line)) for line in lines]
    rows = [line.split("\t") for line in lines]
    if len(set(map(len, rows))) == 1 < len(rows[0]) and (
        not found[0] or any(all(map(is_number, cells)) for cells in zip(*rows, strict=True))
    ):
        return False  # Tabs cut it into columns, with a header or with numbers.
    return 2 * sum(not re.search("[,;|].", label[1]) for label in found if label) > len(found)


def open_table(source: Source, options: ReadOptions, like: Schema | None) -> Table:
    return text_table(source.name, _records(source), "fastText lines", like)


def _parted(line: str) -> str:
    """The line with spaces between labels that were joined, as in __label__a,__label__b."""
    return _LABEL.sub(lambda label: _JOINED.sub(" ", label[0]), line) if line.count(_PREFIX) > 1 else line


def _records(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), 1):
        parts = _LABEL.split(_parted(line))
        if len(parts) > 3 and len(labels := dict.fromkeys(parts[1::2])) > 1:
            raise InputError(
                f"{source.name}, line {number}: several labels, {quoted(labels)}, but a row may have only one label. "
                "Keep one on each line, or train a model for each label."
            )
        if not line.isspace():
            yield number, ["".join(parts[::2]).strip(), parts[1] if len(parts) > 1 else ""]
