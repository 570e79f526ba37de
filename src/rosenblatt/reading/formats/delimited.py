"""Delimited text: CSV and its relatives."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from string import ascii_letters, digits
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.delimiters import guess_delimiter, head_of, masked
from rosenblatt.reading.formats.dialect import LAST_ROWS, Chunk, Dialect, named_delimiter
from rosenblatt.reading.formats.layout import Layout, find_layout
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.formats.table import Cells, Record, Table
from rosenblatt.reading.formats.text_column import TextColumn
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import fold
from rosenblatt.threads import in_threads

# A label, perhaps a weight and a tag, and a bar. With no space before the bar, only name:value tells it from a table.
_VOWPAL_WABBIT = re.compile(r"(?:[-+]?[\d.]+ +){1,3}(?:'?[^\s|]+ ?)?\||[-+\d.]*\|\w+ [^|]*[^\W\d]:[-.\d]")
_ONE_NAMESPACE = re.compile(r"[-+]?\d+(?:,\d+)* *\|([^\s|]*) +([^|]+)")


def recognises(source: Source, like: Schema | None) -> bool:
    """Any text but markup, JSON, and Vowpal Wabbit's lines, which bars do not cut into columns."""
    lines = source.first_lines()
    if all(map(_is_array, lines)):
        raise InputError(
            f"{source.name} has a JSON array on each line, but JSON Lines is read only with an object on each, whose "
            "keys name the columns. Save it so, or as CSV."
        )
    if _has_named_features(lines) or (_has_one_namespace(lines) and not (like and like.delimiter == "|")):
        raise InputError(
            f"{source.name} is in Vowpal Wabbit's format, which we do not read. Save it as LIBSVM or CSV; if it is "
            f"delimited text, pass {argument('format', 'csv')}."
        )
    return not re.match(r'\s*(\{\s*("|$)|\[\s*([{\[]|$)|<[!?]|<[a-zA-Z][^,;\t]*>(.*>)?\s*$)', lines[0])


def _is_array(line: str) -> bool:
    try:
        return bool(re.match(r"\s*\[\s*[^\s{\[]", line)) and isinstance(json.loads(line.rstrip(", \n")), list)
    except (ValueError, RecursionError):
        return False


def _has_named_features(lines: list[str]) -> bool:
    return all(map(_VOWPAL_WABBIT.match, lines)) and any(
        re.search(r"\|[^\W\d]\S* +[^\s|]|\s[^\W\d]\S*:[-.\d]", line) for line in lines
    )


def _has_one_namespace(lines: list[str]) -> bool:
    """Whether each line is classes, one bar, the same namespace or none, and features. A header is no such line."""
    found = [each for line in lines if (each := _ONE_NAMESPACE.fullmatch(line))]
    if len(found) < max(len(lines), 3) or len({each[1] for each in found}) > 1:
        return False
    return 2 * sum(len(each[2].split()) > 1 or ":" in each[2] for each in found) > len(found)


def open_table(source: Source, options: ReadOptions, like: Schema | None) -> Table:
    """Work out the dialect and the layout from the first lines, and read the rest by them."""
    skip = options.skip_rows or 0
    if source.head and (for_excel := re.fullmatch(r'"?sep=(.)"?\s*', source.head[0])):
        options, skip = replace(options, delimiter=options.delimiter or for_excel[1]), max(skip, 1)
    head = head_of(source, skip, options.quotes)
    dialect = _dialect(source, head, options, like)
    sample = dialect.sample(head, skip + 1)
    if len(sample) < 2:  # Perhaps a quote is left open: reading on reports it.
        sample = list(islice(_records(source, dialect, skip), 2))
    layout = find_layout(sample, f"{source.name}, line", options, like)
    row_size = sum(len(line.encode()) for line in head) / len(sample)
    blocks, kind = _blocks(source, dialect, layout, row_size), f"{dialect.name}-separated text"
    return layout.table(source.name, blocks, kind, delimiter=dialect.delimiter, rows=source.size / row_size)


def records(source: Source, delimiter: str | None = None, quotes: bool = True) -> Iterator[Record]:
    """Every row with its line, however many fields it has. An empty line has none."""
    options = ReadOptions(delimiter=delimiter, quotes=quotes)
    dialect = _dialect(source, head_of(source, 0, quotes), options, None, single_quotes=False)
    return _records(source, replace(dialect, padded=False), 0)


def _records(source: Source, dialect: Dialect, skip: int) -> Iterator[Record]:
    for chunk in dialect.chunks(source.texts(2**20, skip), source.name, skip + 1):
        yield from dialect.records(chunk)


def _blocks(source: Source, dialect: Dialect, layout: Layout, row_size: float) -> Iterator[Cells]:
    size = min(math.ceil(limits.block_rows(layout.width) * row_size), limits.block_characters(layout.width))
    chunks = dialect.chunks(source.texts(size, layout.start - 1), source.name, layout.start)
    advice = f"Quote any value that contains a {dialect.name}, or pass the right {argument('delimiter')}."
    threads = limits.PARSING_THREADS if layout.width < 2000 else 1  # A wide table's blocks are too large to queue.
    warned = False
    for chunk, columns, rows, odd in in_threads(partial(_split, dialect, layout), chunks, threads):
        for at in [] if warned else np.flatnonzero(np.diff(chunk.lines) > 1).tolist():
            if warned := dialect.swallows_rows(chunk.row(at), layout.width):
                notice(
                    f"{layout.where} {chunk.lines[at]}: a quoted value runs over lines that look like rows. If they "
                    f"are rows, remove the quote or pass {argument('quotes', False)}."
                )
                break
        lines = chunk.lines[rows]
        if len(odd):
            found = dict(layout.rows(dialect.records(chunk, odd), advice, ends=chunk.last))
            is_usual = np.isin(rows, odd, invert=True)
            if not np.array_equal(list(found), lines[~is_usual]):
                columns, lines = _merged(columns, lines, np.flatnonzero(is_usual), found)
            columns = list(map(TextColumn, columns))
        if len(lines):
            yield Cells(columns.__getitem__, lines)


def _split(dialect: Dialect, layout: Layout, chunk: Chunk) -> tuple[Chunk, list[Any], np.ndarray, np.ndarray]:
    """The table's columns, the rows that they hold, and the odd rows: those that may not be data as they stand.

    The columns are parsed here only if no row is odd, since any other would have them parsed twice.
    """
    columns, rows = dialect.columns(chunk, layout.width)
    first, last = layout.span.start, layout.span.stop
    odd = np.ones(len(chunk.starts) - 1, bool)
    odd[rows] = False
    for margin in columns[:first] + columns[last:]:
        odd[rows[pc.binary_length(margin).to_numpy() > 0]] = True
    if layout.header:
        odd[rows[pc.is_in(columns[first], pa.array(list(layout.header_starts))).to_numpy(False)]] = True
    # Empty rows and rules. The letters at their ends rule out most others.
    letters, ends = np.frombuffer(chunk.text, np.uint8), np.ones(256, bool)
    ends[list((digits + ascii_letters).encode())] = False
    empty = np.flatnonzero(ends[letters[chunk.starts[:-1]]][rows] & ends[letters[chunk.starts[1:] - 2]][rows])
    for column in columns:
        if not len(empty):
            break
        empty = empty[pc.binary_length(pc.utf8_trim(column.take(empty), "-+|:= \t\xa0\u3000")).to_numpy() == 0]
    odd[rows[empty]] = True
    if chunk.last:
        odd[np.flatnonzero(~odd)[-LAST_ROWS:]] = True
    columns = columns[first:last]
    return chunk, columns if odd.any() else list(map(TextColumn, columns)), rows, np.flatnonzero(odd)


def _merged(
    columns: list[pa.Array], lines: np.ndarray, usual: np.ndarray, odd: dict[int, list[str]]
) -> tuple[list[pa.Array], np.ndarray]:
    """The `usual` rows of the columns and the `odd` rows, which are given by their lines, in the order of the file."""
    positions = np.append(usual, len(lines) + np.arange(len(odd)))
    lines = np.append(lines[usual], np.array(list(odd), int))
    order = np.argsort(lines)
    added = (pa.array([row[at] for row in odd.values()], pa.string()) for at in range(len(columns)))
    arrays = (pa.concat_arrays([column, more]) for column, more in zip(columns, added, strict=True))
    return [array.take(positions[order]) for array in arrays], lines[order]


def _dialect(
    source: Source, head: list[str], options: ReadOptions, like: Schema | None, single_quotes: bool = True
) -> Dialect:
    """Single quotes enclose values only if one of those holds the delimiter, and the rows are no less even for it."""

    def with_quote(quote: str) -> Dialect:
        lines = masked(head, quote)
        delimiter = _delimiter(head, lines, source.name, options, like)
        last = "".join(lines[-20:])
        dialect = Dialect(delimiter, quote, padded=last.count(delimiter + " ") > 0.9 * last.count(delimiter))
        # Tabs and spaces often go with no quoting at all. A value enclosed on one line, and no stray, shows otherwise.
        if delimiter not in "\t " or (
            any(line.count('"') > 1 for line in head) and dialect.is_well_quoted("".join([*head, "\n"]).encode())
        ):
            return dialect
        widths = Counter(len(line.split(delimiter.strip(" ") or None)) for line in lines[:50] if line.strip())
        return replace(dialect, width=max(widths, key=widths.__getitem__, default=0))

    def even_rows(dialect: Dialect) -> int:
        return max(Counter(len(row) for _, row in dialect.sample(head) if len(row) > 1).values(), default=0)

    unquoted = ["\n".join(masked(head, '"'))]
    if single_quotes and options.quotes and masked(unquoted, "'") != masked(unquoted, ""):
        with suppress(InputError):
            single = with_quote("'")
            if even_rows(single) >= even_rows(replace(single, quote='"')) and _encloses_delimiter(source, single):
                return single
    return with_quote('"' if options.quotes else "")


def _encloses_delimiter(source: Source, dialect: Dialect) -> bool:
    """Whether any field is like 'Smith, John'."""
    field = rb"'(?:(?<![^D\n]')|(?<=D '))(?:[^'D\n]|'')*+D(?:[^'\n]|'')*+' *[D\n]"
    return any(map(re.compile(field.replace(b"D", re.escape(dialect.byte))).search, source.texts(2**22)))


def _delimiter(head: list[str], lines: list[str], name: str, options: ReadOptions, like: Schema | None) -> str:
    if options.delimiter is not None:
        return named_delimiter(options.delimiter)
    feature = fold(like.feature_names()[0]) if like and like.width == 1 and head else None
    # A file of one column has no delimiter, so its commas and spaces must not be taken for one.
    if feature is not None and fold(head[0].strip().strip('"')) == feature:
        return "\t"
    guess = guess_delimiter(lines, name, like.delimiter if like else None)
    if like and feature is not None and guess != "\t":
        rows = [set(map(fold, row)) for _, row in Dialect(guess).sample(head[:30]) if row]
        labels = {fold(str(label)) for label in like.labels}
        labelled = guess != " " and all(len(row) > 1 and row & labels for row in rows[:-1] or rows)
        if not labelled and not any(
            feature in row for row in rows[:5] if guess != " " or len(row) <= len(like.columns)
        ):
            return like.delimiter or guess
    return guess
