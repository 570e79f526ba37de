"""Parquet and Feather files, through pyarrow."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from rosenblatt.errors import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.formats.arrow_types import Flattener
from rosenblatt.reading.formats.sources import Source
from rosenblatt.reading.formats.table import Cells, Table
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import quoted

PARQUET, _FEATHER, _OLD_FEATHER, _STREAM = b"PAR1", b"ARROW1", b"FEA1", b"\xff\xff\xff\xff"


def recognises(source: Source, like: Schema | None) -> bool:
    return source.start.startswith((PARQUET, _FEATHER, _OLD_FEATHER, _STREAM))


def open_table(source: Source, options: ReadOptions, like: Schema | None) -> Table:
    """Take the columns from the first rows, and leave the others for the blocks."""
    kind = "Parquet" if source.start.startswith(PARQUET) or options.format == "parquet" else "Feather"
    if delta := next((folder for folder in source.path.resolve().parents if (folder / "_delta_log").is_dir()), None):
        raise InputError(
            f"{delta} is a Delta Lake table, whose files also hold rows that were deleted or changed. Export it to a "
            'file outside that folder, as with deltalake.DeltaTable(folder).to_pandas().to_parquet("rows.parquet").'
        )
    with _reporting_damage(source.name, kind):
        fields, batches, rows = _parquet(source) if kind == "Parquet" else _feather(source)
        first = next(batches, None)
        # A model that took a column as it is spelled gets it so again, whatever its type.
        flattener = Flattener(fields, first, set(like.features) - set(like.numeric) if like and like.columns else set())
    names = flattener.names + [name for name in source.partition if name not in flattener.names]
    limits.check_columns(len(names), source.name)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{source.name} has several columns named {quoted(repeated)}. Give each a name of its own.")

    def blocks() -> Iterator[Cells]:
        start, step = 1, limits.block_rows(max(len(names), 1))
        with _reporting_damage(source.name, kind):
            for batch in chain([first] if first is not None else [], batches):
                for part in (batch.slice(at, step) for at in range(0, len(batch), step)):
                    makers = flattener.makers(part, source.name, start)
                    for name in names[len(makers) :]:
                        makers.append(partial(np.full, len(part), source.partition[name], object))
                    lines, start = np.arange(start, start + len(part)), start + len(part)
                    yield Cells(partial(lambda makers, at: makers[at](), makers), lines)

    return Table(
        source.name,
        names,
        blocks(),
        kind,
        unit="row",
        categories=frozenset(flattener.categories),
        row_names=frozenset(flattener.index),
        odd=flattener.odd,
        strings=frozenset(flattener.strings),
        rows=rows,
    )


def is_empty(source: Source) -> bool:
    """Whether a Parquet file has no rows."""
    with _reporting_damage(source.name, "Parquet"):
        return not _parquet(source)[2]


def _parquet(source: Source) -> tuple[pa.Schema, Iterator[pa.RecordBatch], int]:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(_file(source), buffer_size=2**16, pre_buffer=False)
    groups = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
    row_size = max([1, *(group.total_byte_size // max(group.num_rows, 1) for group in groups)])
    rows = max(1, min(limits.block_rows(max(len(file.schema), 1)), limits.BLOCK_CHARACTERS // row_size))
    return file.schema_arrow, file.iter_batches(rows, use_threads=False), file.metadata.num_rows


def _feather(source: Source) -> tuple[pa.Schema, Iterator[pa.RecordBatch], int]:
    from pyarrow import feather, ipc

    if source.start.startswith(_OLD_FEATHER):
        table = feather.read_table(_file(source))
        return table.schema, iter(table.to_batches()), len(table)
    if source.start.startswith(_STREAM):
        stream = ipc.open_stream(_file(source))
        return stream.schema, filter(len, stream), 0
    file = ipc.open_file(_file(source))
    return file.schema, filter(len, map(file.get_batch, range(file.num_record_batches))), 0


def _file(source: Source) -> pa.NativeFile:
    with source.open() as file:
        return pa.BufferReader(file.read()) if source.packed else pa.OSFile(str(source.path))


@contextmanager
def _reporting_damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as {kind} ({error}). Copy or write it again.") from None
