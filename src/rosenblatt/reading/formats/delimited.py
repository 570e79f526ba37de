"""Delimited text: CSV and its relatives."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from rosenblatt.errors import InputError, argument
from rosenblatt.reading.formats.delimiters import guess_delimiter
from rosenblatt.reading.formats.dialect import Dialect, named_delimiter, with_padding
from rosenblatt.reading.formats.layout import Layout, find_layout
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.formats.table import Cells, Record, Table, in_blocks
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import fold

# A label, perhaps a weight and a tag, and a bar. With no space before the bar, only name:value tells it from a table.
_VOWPAL_WABBIT = re.compile(r"(?:[-+]?[\d.]+ +){1,3}(?:'?[^\s|]+ ?)?\||[-+\d.]*\|\w+ [^|]*[^\W\d]:[-.\d]")
_ONE_NAMESPACE = re.compile(r"[-+]?\d+(?:,\d+)* *\|([^\s|]*) +([^|]+)")
_SMALL = 2**20  # Up to this size, loading the compiled scanner takes longer than doing without.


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
    head = source.head
    skip = options.skip_rows or 0
    if skip >= len(head) // 2 > 0:
        head = list(islice(source.lines(), skip + len(head)))
    if head and (for_excel := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        options = replace(options, delimiter=options.delimiter or for_excel[1])
        skip = max(skip, 1)
    head = head[skip:]
    dialect = with_padding(Dialect(_delimiter(head, source.name, options, like), options.quotes), head)
    sample = dialect.sample(head, skip + 1)
    if len(sample) < 2:  # Perhaps a quote is left open: reading on reports it.
        sample = list(islice(dialect.records(islice(source.lines(), skip, None), source.name, skip + 1), 2))
    layout = find_layout(sample, f"{source.name}, line", options, like)
    return Table(
        source.name,
        layout.names,
        _blocks(source, dialect, layout),
        f"{dialect.name}-separated text, {layout.describe()}",
        header=layout.header is not None,
        delimiter=dialect.delimiter,
        row_names=layout.row_names,
        rows=source.size * len(sample) / sum(len(line.encode()) for line in head),
    )


def records(source: Source, delimiter: str | None = None, quotes: bool = True) -> Iterator[Record]:
    """Every row with its line, however many fields it has. An empty line has none."""
    delimiter = delimiter or guess_delimiter(source.head, source.name, quotes, None)
    return Dialect(delimiter, quotes).records(source.lines(), source.name)


def _blocks(source: Source, dialect: Dialect, layout: Layout) -> Iterator[Cells]:
    start: int | None = layout.start
    if source.size > _SMALL and dialect.delimiter in "\t;|, :^~":
        from rosenblatt.reading.formats.scanning import scanned

        start = yield from scanned(source, dialect, layout)
    if start is not None:
        records = dialect.records(islice(source.lines(), start - 1, None), source.name, start)
        advice = f"Quote any value that contains a {dialect.name}, or pass the right {argument('delimiter')}."
        yield from in_blocks(layout.rows(records, advice), len(layout.names))


def _delimiter(head: list[str], name: str, options: ReadOptions, like: Schema | None) -> str:
    if options.delimiter is not None:
        return named_delimiter(options.delimiter)
    feature = fold(like.feature_names()[0]) if like and like.width == 1 and head else None
    # A file of one column has no delimiter, so its commas and spaces must not be taken for one.
    if feature is not None and fold(head[0].strip().strip('"')) == feature:
        return "\t"
    guess = guess_delimiter(head, name, options.quotes, like.delimiter if like else None)
    if like and feature is not None and guess != "\t":
        rows = [set(map(fold, row)) for _, row in Dialect(guess).sample(head[:30]) if row]
        labels = {fold(str(label)) for label in like.labels}
        labelled = guess != " " and all(len(row) > 1 and row & labels for row in rows[:-1] or rows)
        if not labelled and not any(
            feature in row for row in rows[:5] if guess != " " or len(row) <= len(like.columns)
        ):
            return like.delimiter or guess
    return guess
