"""What every reader of tables gives: column names, and blocks of cells."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import numpy as np

from rosenblatt.errors import notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats.text_column import TextColumn
from rosenblatt.reading.numerals import distinct
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import quoted

Record = tuple[int, list[str]]  # The line on which a row starts, and its cells.
Row = TypeVar("Row", bound=Collection[Any])


class Cells:
    """A block of rows, with the line of each. A column is made when it is first asked for, by its position."""

    def __init__(
        self,
        column: Callable[[int], np.ndarray | TextColumn],
        lines: np.ndarray,
        records: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        self.column, self.lines, self.records = cache(column), lines, records

    def __getitem__(self, at: int) -> np.ndarray:
        """A column as numbers or as objects."""
        if isinstance(column := self.column(at), np.ndarray):
            return column
        codes, values = column.coded()
        return np.array(values, dtype=object)[codes]

    def cell(self, at: int, row: int) -> Any:
        return column.array[row].as_py() if isinstance(column := self.column(at), TextColumn) else column[row]

    def coded(self, at: int) -> tuple[np.ndarray, list[Any]]:
        """What `distinct` makes of a column."""
        return column.coded() if isinstance(column := self.column(at), TextColumn) else distinct(column)

    def only(self, rows: np.ndarray) -> "Cells":
        """The rows at these positions."""

        def column(at: int) -> np.ndarray | TextColumn:
            whole = self.column(at)
            return whole.only(rows) if isinstance(whole, TextColumn) else whole[rows]

        return Cells(column, self.lines[rows], self.records and [self.records[at] for at in rows])


@dataclass
class Table:
    """An open table. Its blocks can be read once."""

    name: str
    names: list[str]
    blocks: Iterator[Cells]
    description: str
    header: bool = True
    unit: str = "line"
    delimiter: str | None = None
    decimal: str | None = None
    """The decimal mark, where the format fixes it."""
    categories: frozenset[str] = field(default_factory=frozenset)
    """The columns that the file itself declares to be categories."""
    by_case: bool = False
    """Whether it lists their values itself, so that two labels may differ only in case."""
    texts: frozenset[str] = field(default_factory=frozenset)
    """Those that it declares to be text."""
    row_names: frozenset[str] = field(default_factory=frozenset)
    """Those that are no features unless they are asked for, such as the names of the rows."""
    odd: dict[str, str] = field(default_factory=dict)
    """Those of a type that makes no feature or label, such as lists of words, with that type."""
    keys: Sequence[object] = ()
    """What a data frame itself calls its columns, which may be numbers."""
    strings: frozenset[str] = field(default_factory=frozenset)
    """The columns that have the type of a string, where the format has types."""
    in_memory: bool = False
    """Whether it came from Python, where a label keeps its type."""
    sparse: bool = False
    """Whether its rows are records that each have only a few of many keys."""
    label: str | None = None
    """The label's column, where the file itself says which it is."""
    weighted: bool = False
    """Whether each block has one more column than there are names: the weights of the rows."""
    rows: float = 0
    """An estimate of how many it has, if there is any."""


def text_table(
    name: str, records: Iterable[Record], description: str, like: Schema | None, named: bool = False
) -> Table:
    """Rows of a text and a label, after a file's name if `named`. For a model of one column, they have its names."""
    names = [like.feature_names()[0], like.label or "label"] if like and like.width == 1 else ["text", "label"]
    row_names = ["file" if "file" not in names else "path"] if named else []
    table = Table(name, row_names + names, in_blocks(records, 2 + named), description, unit="file" if named else "line")
    table.texts, table.row_names, table.label = frozenset(names[:1]), frozenset(row_names), names[1]
    return table


def batches(rows: Iterable[tuple[int, Row]], width: int) -> Iterator[tuple[np.ndarray, list[Row]]]:
    """The lines and the rows of blocks of bounded size, for rows of about `width` cells."""
    lines: list[int] = []
    batch: list[Row] = []
    characters, most = 0, limits.block_rows(width)
    for line, row in rows:
        lines.append(line)
        batch.append(row)
        if len(lines) % 16 == 1:  # Measuring a sample of the rows is enough.
            cells = row.values() if isinstance(row, dict) else row
            characters += 16 * sum(len(cell) for cell in cells if isinstance(cell, str))
        if len(lines) >= most or (characters >= limits.block_characters(width) and len(lines) % 16 == 0):
            yield np.array(lines), batch
            lines, batch, characters = [], [], 0
    if lines:
        yield np.array(lines), batch


def in_blocks(records: Iterable[Record], width: int) -> Iterator[Cells]:
    """Gather rows of `width` cells into blocks."""
    for lines, rows in batches(records, width):
        yield Cells(np.array(rows, dtype=object).T.__getitem__, lines)


def distinct_names(header: list[str], place: str) -> list[str]:
    """Distinct names. Missing and repeated ones are named as pandas names them, so that its frames match."""
    names: list[str] = []
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header):
        name = cell.strip() or f"Unnamed: {position}"
        while seen[name]:
            seen[name] += 1
            name = f"{name}.{seen[name] - 1}"
        seen[name] += 1
        names.append(name)
    renamed = [name for name, cell in zip(names, header, strict=True) if cell.strip() not in ("", name)]
    if renamed:
        notice(f"{place}: the header repeats names. The later columns are called {quoted(renamed)}.")
    return names
