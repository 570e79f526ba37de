"""The options that override what is guessed about a file. The command's help imports this, so it needs nothing slow."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

# Each has a module in formats/. A file is in the first that recognises it.
Format = Literal["xlsx", "parquet", "feather", "arff", "jsonl", "fasttext", "lines", "libsvm", "csv"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file, and which of its rows and columns to use."""

    label: str | None = None
    """The column to predict: a name, or a position from 1. By default the last."""
    features: str | None = None
    """Use only these columns: names or positions, separated by commas."""
    ignore: str | None = None
    """Leave out these columns: names or positions, separated by commas."""
    weight: str | None = None
    """The column of row weights, which is no feature: a name, or a position from 1."""
    group: str | None = None
    """Rows with one value in this column, such as a customer, are never split apart. It is no feature."""
    time: str | None = None
    """The column of dates or numbers that orders the rows, or none. By default guessed."""
    classes: str | None = None
    """Keep only the rows with these labels, separated by commas."""
    positive: str | None = None
    """Train this label, as +1, against all the others."""
    format: Format | None = None
    """By default told from the content. csv is any delimited text; lines is a file of texts for each class."""
    delimiter: str | None = None
    """What separates the fields: one character, or comma, semicolon, tab, bar or space."""
    header: bool | None = None
    """Whether the first row of the table names the columns. By default guessed."""
    encoding: str = "utf-8"
    """The encoding of a text file, such as gbk, cp1252 or utf-16."""
    sheet: str | None = None
    """The sheet of a workbook: a name, or a position from 1. By default the largest."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark: point for 1,234.5 or comma for 1.234,5. By default guessed."""
    skip_rows: int | None = None
    """The number of lines above the table. By default guessed."""
    quotes: bool = True
    """Whether double quotes enclose a value, or are ordinary characters."""
    keep_case: bool = False
    """Keep apart labels, categories and names that differ only in case, spaces or a final full stop."""
    trust_label: bool = False
    """Take the label's values as classes even if they look like measurements."""


@dataclass(frozen=True)
class ColumnOptions:
    """How to treat columns, where the guess is wrong."""

    numbers: str | None = None
    """Treat these columns as numbers, even row counters: names, separated by commas."""
    categories: str | None = None
    """Treat these columns as categories, even numbers or dates: names, separated by commas."""
    text: str | None = None
    """Treat these columns as free text: names, separated by commas."""
    dates: str | None = None
    """Treat these columns as dates, even numbers such as 20240131: names, separated by commas."""


def listed(option: object, known: Iterable[object] = ()) -> list[Any]:
    """The items of an option: a list, one item, or a string with commas that is not itself a `known` item."""
    if option is None:
        return []
    if isinstance(option, str):
        return [option] if option in known else [item.strip() for item in option.split(",") if item.strip()]
    return list(option) if isinstance(option, Iterable) else [option]
