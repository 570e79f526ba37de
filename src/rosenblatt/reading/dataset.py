"""Rows as they were read, and where each came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rosenblatt.reading import limits
from rosenblatt.reading.schema import Schema

_PLACE_LEVELS = ["file", "line in file"]


@dataclass
class Places:
    """For each row its line, and the position in `files` of a phrase such as "iris.data, line"."""

    files: list[str]
    codes: np.ndarray
    lines: np.ndarray

    @classmethod
    def within(cls, file: str, lines: np.ndarray) -> "Places":
        """The places of rows of one file."""
        return cls([file], np.zeros(len(lines), np.int32), lines)

    @classmethod
    def joined(cls, parts: Sequence["Places"]) -> "Places":
        """The places of the rows of several blocks, each from one file."""
        files = list(dict.fromkeys(part.files[0] for part in parts))
        codes = np.concatenate([part.codes + files.index(part.files[0]) for part in parts])
        return cls(files, codes, np.concatenate([part.lines for part in parts]))

    def __call__(self, row: int) -> str:
        return f"{self.files[self.codes[row]]} {self.lines[row]}"

    def only(self, rows: np.ndarray | slice) -> "Places":
        """The places of some of the rows."""
        return Places(self.files, self.codes[rows], self.lines[rows])


@dataclass
class Dataset:
    """A file's rows, or a block of them."""

    X: Any
    """A data frame of raw columns, or a CSR matrix."""
    y: Any
    """An array of labels; None where they were not asked for."""
    places: Places
    schema: Schema
    description: list[str] = field(default_factory=list)
    """A few short lines on how the file was read."""
    ids: np.ndarray | None = None
    """The cells of the id column, as they were spelled."""
    id_name: str | None = None
    weights: np.ndarray | None = None
    """Of each row, as float64: finite, and 0 or more."""
    groups: np.ndarray | None = None
    """Of each row, as strings. A row with a gap there is a group of its own."""
    times: np.ndarray | None = None
    """Of each row, from the column that orders them: its number, or its date in seconds. NaN is a gap."""

    @property
    def lines(self) -> np.ndarray:
        """The line of each row in its file, from 1."""
        return self.places.lines

    def place(self, row: int) -> str:
        """Where a row of X came from, such as "iris.data, line 12"."""
        return self.places(row)

    def in_parts(self, width: int) -> Iterator["Dataset"]:
        """The rows in parts so small that `width` numbers for each row, such as its scores, take bounded memory."""
        step = max(1, limits.BLOCK_NUMBERS // max(width, 1))
        for start in range(0, len(self.lines), step):
            yield self if len(self.lines) <= step else self.only(slice(start, start + step))

    def only(self, rows: np.ndarray | slice) -> "Dataset":
        """Some of the rows, with all that belongs to them."""
        columns = {name: getattr(self, name) for name in ("y", "ids", "weights", "groups", "times")}
        kept = {name: column[rows] for name, column in columns.items() if column is not None}
        return replace(self, X=getattr(self.X, "iloc", self.X)[rows], places=self.places.only(rows), **kept)


def as_frame(columns: dict[str, np.ndarray], places: Places, categories: frozenset[str]) -> pd.DataFrame:
    """A frame whose index tells the encoder the place of each row."""
    wide = len(columns) > 100  # pandas is slow with many columns that are not in one block.
    if wide and not categories and all(cells.dtype != object for cells in columns.values()):
        frame = pd.DataFrame(np.array(list(columns.values())).T, columns=list(columns), copy=False)
    else:
        # A series keeps pandas from converting text to a type of its own, but is slow to make.
        texts = {
            name: pd.Series(cells, dtype=object, copy=False) for name, cells in columns.items() if cells.dtype == object
        }
        frame = pd.DataFrame(columns | texts, copy=wide)
        for name in categories.intersection(columns):
            frame[name] = frame[name].astype("category")
    first = places.lines.min()
    levels, codes = [places.files, range(first, places.lines.max() + 1)], [places.codes, places.lines - first]
    frame.index = pd.MultiIndex(levels, codes, names=_PLACE_LEVELS, verify_integrity=False)
    return frame


def file_of(frame: pd.DataFrame) -> str:
    """What to call a frame in a message."""
    return str(frame.index[0][0]).rpartition(", ")[0] if list(frame.index.names) == _PLACE_LEVELS else "X"


def place_in(frame: pd.DataFrame, row: int) -> str:
    """Where a row of any frame is: in its file, if a reader made the frame."""
    if list(frame.index.names) == _PLACE_LEVELS:
        file, line = frame.index[row]
        return f"{file} {line}"
    return f"Row {row + 1}"
