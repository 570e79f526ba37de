"""`predict`: a line of a table for each row, a block of rows at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rosenblatt.jobs.files import Location, Source, Sources, as_sources, check_outputs
from rosenblatt.jobs.options import check_types, sorted_out, without
from rosenblatt.jobs.predictions import (
    NamedColumns,
    Predictions,
    Thresholds,
    check_count,
    csv_file,
    require_probabilities,
)
from rosenblatt.model.explaining.reasons import strongest_reasons
from rosenblatt.model.explaining.weights import coef_of
from rosenblatt.model.model import AnyModel, Model, as_model
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.files import read_like
from rosenblatt.reading.options import ReadOptions
from rosenblatt.wording import spell

MOST_REASONS = 100


@dataclass(frozen=True)
class Wanted:
    """What the table is to hold besides the prediction and its score."""

    id: str | None = None
    probabilities: bool = False
    explain: int | None = None
    top: int | None = None

    def check(self, model: Model) -> None:
        check_types(Wanted, vars(self))
        if self.probabilities:
            require_probabilities(model, "probabilities")
        if self.top is not None:
            check_count("top", self.top, len(model.classes))
            require_probabilities(model, "top")
        if self.explain is not None:
            check_count("explain", self.explain, MOST_REASONS)
            coef_of(model)


def predict(
    model: AnyModel,
    source: Sources,
    *,
    output: Location | None = None,
    id: str | int | None = None,
    probabilities: bool = False,
    threshold: float | None = None,
    min_probability: float | None = None,
    top: int | None = None,
    explain: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The command's table, with a row for each row of the data. Further options are those of `read`.

    The table of a data frame has the frame's index. With `output` it is also written to that file, as CSV.

    >>> import rosenblatt
    >>> predict(rosenblatt.train("example:textbook", textbook=True).model, "example:textbook")
       prediction  score
    0           1    3.0
    1           1    4.0
    2          -1   -1.0
    """
    sources, (reading,) = as_sources(source), sorted_out("predict", options, ReadOptions)
    check_outputs([output], [model, *sources])
    wanted, thresholds = (
        Wanted(str(id) if isinstance(id, int) else id, probabilities, explain, top),
        Thresholds(threshold, min_probability),
    )
    blocks = list(predicted_blocks(as_model(model), sources, reading, wanted, thresholds))
    if output is not None:
        with csv_file(output) as writer:
            for columns in blocks:
                writer.write(columns)
    table = pd.concat(map(_as_frame, blocks), ignore_index=True).infer_objects()
    is_frame = isinstance(source, pd.DataFrame | pd.Series) and len(source) == len(table)
    return table.set_axis(source.index) if is_frame else table  # type: ignore[union-attr]


def _as_frame(columns: NamedColumns) -> pd.DataFrame:
    """An id column may have the name of another."""
    frame = pd.DataFrame({at: pd.Series(cells, dtype=object) for at, (_, cells) in enumerate(columns)})
    return frame.set_axis([name for name, _ in columns], axis="columns")


def predicted_blocks(
    model: Model, sources: Sequence[Source], reading: ReadOptions, wanted: Wanted, thresholds: Thresholds
) -> Iterator[NamedColumns]:
    thresholds.check(model)
    wanted.check(model)
    needs_probabilities = wanted.probabilities or wanted.top or any(each is not None for each in thresholds)
    for block in read_for(model, sources, reading, False, wanted.id):
        scores = model.scores(block.X)
        probabilities = model.probabilities(scores) if needs_probabilities else None
        found = Predictions.decided(model, scores, probabilities, thresholds)
        columns = found.columns(model.classes, wanted.probabilities, wanted.top or 0)
        if block.ids is not None:  # Workbooks hold 7 as 7.0, and Parquet holds a gap as NaN.
            columns.insert(
                0, (block.id_name or "", [spell(cell) if cell == cell else "" for cell in block.ids.tolist()])
            )
        if wanted.explain:
            rows = strongest_reasons(model, block.X, wanted.explain, found.numbers)
            columns += [
                (f"reason_{at + 1}", [str(row[at]) if at < len(row) else None for row in rows])
                for at in range(wanted.explain)
            ]
        yield columns


def read_for(
    model: Model, sources: Sequence[Source], reading: ReadOptions, labelled: bool, id_column: str | None = None
) -> Iterator[Dataset]:
    """Rows as the model needs them, in blocks whose scores take bounded memory."""
    reading = without(reading, "features", "ignore", "positive", "weight", "group", "time")
    if not labelled:
        reading = without(reading, "classes")
    blocks = read_like(sources, model.schema, reading, labelled=labelled, id_column=id_column, needed=model.needed)
    for block in _ahead(blocks):
        yield from block.in_parts(len(model.classes))


def _ahead(blocks: Iterator[Dataset]) -> Iterator[Dataset]:
    """While a block is in use, a thread reads the next. The first may wait for a pipe, so Ctrl-C must reach it."""
    block = next(blocks, None)
    with ThreadPoolExecutor(1) as pool:
        while block is not None:
            following = pool.submit(next, blocks, None)
            yield block
            block = following.result()
