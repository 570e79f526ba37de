"""Arrow's types as flat columns: a struct is its fields, and a list of numbers has a column for each place."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from rosenblatt.errors import InputError
from rosenblatt.wording import counted, quoted

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)
_STRINGS, _BINARY = (
    (pa.string(), pa.large_string(), pa.string_view()),
    (pa.binary(), pa.large_binary(), pa.binary_view()),
)


class Flattener:
    """Learns the flat columns from a file's first rows. Those in `as_text` stay whole, and are spelled out."""

    def __init__(self, fields: pa.Schema, first: pa.RecordBatch | None, as_text: set[str]) -> None:
        noted = fields.pandas_metadata or {}
        self.index = [name for name in noted.get("index_columns", []) if isinstance(name, str)]
        self.as_text = as_text
        self.names: list[str] = []
        described = noted.get("columns", [])  # Parquet itself forgets categories of numbers.
        self.categories = [str(each.get("name")) for each in described if each.get("pandas_type") == "categorical"]
        self.strings: list[str] = []
        self.odd: dict[str, str] = {}
        self.lengths: dict[str, int] = {}
        for name, column in self._leaves(pa.RecordBatch.from_pylist([], fields) if first is None else first):
            kind = column.type
            if isinstance(kind, _LISTS) and name not in as_text:
                lengths = set(pc.list_value_length(column).drop_null().to_pylist())
                if lengths == {1} or (len(lengths) == 1 and 0 not in lengths and _is_number(kind.value_type)):
                    self.lengths[name], kind = lengths.pop(), kind.value_type
            length = self.lengths.get(name, 1)
            self.names += [name] if length == 1 else [f"{name}[{place}]" for place in range(length)]
            if types.is_dictionary(kind) or kind in _STRINGS:
                (self.strings if kind in _STRINGS else self.categories).append(name)
            if length > 1 or types.is_nested(kind) or kind in _BINARY or types.is_fixed_size_binary(kind):
                self.odd[name] = f"values of the type {column.type}"

    def _leaves(self, batch: pa.RecordBatch) -> Iterator[tuple[str, pa.Array]]:
        # pandas stores its index last, where a file with no header would have its label.
        waiting = sorted(
            zip(batch.schema.names, batch.columns, strict=True), key=lambda each: each[0] not in self.index
        )
        while waiting:
            name, column = waiting.pop(0)
            if isinstance(column, pa.FixedShapeTensorArray):
                column = column.storage
            if types.is_struct(column.type) and name not in self.as_text:
                waiting[:0] = zip((f"{name}.{field.name}" for field in column.type), column.flatten(), strict=True)
            else:
                yield name, column

    def makers(self, batch: pa.RecordBatch, file: str, start: int) -> list[Callable[[], np.ndarray]]:
        """For each flat column, what makes its cells. The batch begins in the row `start` of the file."""
        makers: list[Callable[[], np.ndarray]] = []
        for name, column in self._leaves(batch):
            if (length := self.lengths.get(name)) is None:
                makers.append(partial(_cells, column, name in self.as_text))
            else:
                grid = cache(partial(_grid, column, length, name, file, start))
                makers += [partial(lambda grid, place: grid()[:, place], grid, place) for place in range(length)]
        return makers


def _is_number(kind: pa.DataType) -> bool:
    return bool(types.is_floating(kind) or types.is_integer(kind) or types.is_decimal(kind))


def _grid(column: pa.Array, length: int, name: str, file: str, start: int) -> np.ndarray:
    lengths = pc.list_value_length(column).fill_null(0).to_numpy()
    if (other := (lengths != length) & (lengths > 0)).any():
        row = int(np.argmax(other))
        raise InputError(
            f"{file}, row {start + row}: {quoted([name])} has {counted(lengths[row], 'value')}, but the first rows "
            f"have {length}. A list must be as long in every row, and a row may have only one label."
        )
    cells = _cells(column.flatten()).reshape(-1, length)
    if lengths.all():
        return cells
    grid = np.full((len(column), length), np.nan, object if cells.dtype == object else np.float64)
    grid[lengths > 0] = cells
    return grid


def _cells(column: pa.Array, as_text: bool = False) -> np.ndarray:
    kind = column.type
    if types.is_decimal(kind) and not as_text:  # By way of its digits, it is rounded as in a text file.
        column = column.cast(pa.string()).cast(pa.float64())
    elif types.is_duration(kind) and not as_text:
        return np.asarray(column.cast(pa.int64()).to_numpy(zero_copy_only=False) / _PER_SECOND[kind.unit])
    if types.is_floating(column.type) or (types.is_integer(kind) and not column.null_count):
        return np.asarray(column.to_numpy(zero_copy_only=False))
    if types.is_string(kind) or types.is_large_string(kind) or types.is_integer(kind) or types.is_boolean(kind):
        column = column.dictionary_encode()
    if types.is_dictionary(column.type) and len(column.dictionary) <= len(column):
        spellings = np.array([*_spelled(column.dictionary), ""], dtype=object)
        return np.asarray(spellings[column.indices.cast(pa.int64()).fill_null(-1).to_numpy()])
    return np.array(_spelled(column), dtype=object)


def _spelled(column: pa.Array) -> list[str]:
    try:
        values = column.to_pylist()
    except (OverflowError, ValueError):  # Python has no dates past the year 9999.
        values = column.cast(pa.string()).to_pylist()
    return ["" if value is None else str(value) for value in values]
