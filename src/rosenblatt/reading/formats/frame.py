"""A data frame, or a list of texts, as a table."""

from collections.abc import Iterator
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from rosenblatt.reading import limits
from rosenblatt.reading.formats.table import Cells, Table, distinct_names
from rosenblatt.reading.spelling import unnamed
from rosenblatt.reading.values import as_cell


@runtime_checkable
class Convertible(Protocol):
    """Such as a frame of Polars or a table of Arrow."""

    def to_pandas(self) -> pd.DataFrame | pd.Series: ...


Frame: TypeAlias = pd.DataFrame | pd.Series | Convertible | list


def open_frame(source: Frame) -> Table:
    """The frame's columns. Its index is none of them, and names that merely count from 0 are no header."""
    name = "the data frame"
    frame = source if isinstance(source, pd.DataFrame | pd.Series | list) else source.to_pandas()
    if not isinstance(frame, pd.DataFrame):
        name, frame = "the list of texts", pd.DataFrame({0: list(frame)}, dtype=object)
    width = frame.shape[1]
    limits.check_columns(width, name)
    header = list(frame.columns) != list(range(width))
    names = distinct_names([str(column) for column in frame.columns], name) if header else unnamed(width)
    declared = frozenset(name for name, kind in zip(names, frame.dtypes, strict=True) if kind == "category")
    table = Table(name, names, _blocks(frame), f"{width:,} columns", header, "row", categories=declared)
    table.rows, table.keys, table.in_memory = len(frame), list(frame.columns), True
    for name, (_, column) in zip(names, frame.head(100).items(), strict=True):
        if column.dtype == object and any(isinstance(cell, list | tuple | dict | np.ndarray) for cell in column):
            table.odd[name] = "lists or the like"
        elif column.dtype.kind == "O" and infer_dtype(column.astype(object).dropna()) == "string":
            table.strings |= {name}
    return table


def _blocks(frame: pd.DataFrame) -> Iterator[Cells]:
    step = limits.block_rows(frame.shape[1])
    for start in range(0, len(frame), step):
        block = frame.iloc[start : start + step]
        yield Cells([cells_of(column) for _, column in block.items()].__getitem__, np.arange(len(block)) + start + 1)


def cells_of(column: pd.Series) -> np.ndarray:
    """Numbers as they are, durations in seconds, and any other value as a file would spell it."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind == "f" or (column.dtype.kind in "iu" and not column.hasnans):
        return column.to_numpy(na_value=np.nan) if column.hasnans else column.to_numpy()
    cells = column.astype(object).to_numpy(object, na_value="").tolist()
    return np.array([cell if type(cell) is str else as_cell(cell) for cell in cells], dtype=object)
