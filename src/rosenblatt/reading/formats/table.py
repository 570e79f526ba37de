"""What every reader of tables gives: column names, and blocks of cells."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rosenblatt.errors import notice
from rosenblatt.reading import limits
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import quoted

Record = tuple[int, list[str]]  # The line on which a row starts, and its cells.


class Columns(Sequence[np.ndarray]):
    """Columns that are made when they are first asked for."""

    def __init__(self, makers: Sequence[Callable[[], np.ndarray]]) -> None:
        self._makers, self._made = makers, dict[int, np.ndarray]()

    def __len__(self) -> int:
        return len(self._makers)

    def __getitem__(self, at: int) -> np.ndarray:  # type: ignore[override]
        if at not in self._made:
            self._made[at] = self._makers[at]()
        return self._made[at]


class Numbers(NamedTuple):
    """A parsed column of only finite numbers and gaps, with the row and cell that best show its decimal mark."""

    values: np.ndarray
    mark: str | None
    row: int
    cell: bytes


class Cells(NamedTuple):
    """A block of rows: an array for each column, the line of each row, and the columns that are already parsed."""

    columns: Sequence[np.ndarray]
    lines: np.ndarray
    numbers: Mapping[int, Numbers] = {}
    coded: Callable[[int], tuple[np.ndarray, list[str]]] | None = None
    """What `distinct` would make of a column, where the parser has a quicker way."""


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
    types: dict[str, type] = field(default_factory=dict)
    """The columns of a data frame that hold `str` or `bool`. As labels, they keep that type."""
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
    row_names = ["file" if "file" not in names else "path"] * named
    table = Table(name, row_names + names, in_blocks(records, 2 + named), description, unit="file" if named else "line")
    table.texts, table.row_names, table.label = frozenset(names[:1]), frozenset(row_names), names[1]
    return table


def in_blocks(records: Iterable[Record], width: int) -> Iterator[Cells]:
    """Gather rows of `width` cells into blocks of bounded size."""
    cells: list[str] = []
    lines: list[int] = []
    characters, most = 0, limits.block_rows(width)
    for line, row in records:
        lines.append(line)
        cells += row
        if len(lines) % 16 == 1:  # Measuring a sample of the rows is enough.
            characters += 16 * sum(len(cell) for cell in row if isinstance(cell, str))
        if len(lines) >= most or (characters >= limits.BLOCK_CHARACTERS and len(lines) % 16 == 0):
            yield _block(cells, lines, width)
            cells, lines, characters = [], [], 0
    if lines:
        yield _block(cells, lines, width)


def _block(cells: list[str], lines: list[int], width: int) -> Cells:
    grid = np.fromiter(cells, dtype=object, count=len(cells)).reshape(len(lines), width)
    return Cells(list(grid.T), np.array(lines))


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
