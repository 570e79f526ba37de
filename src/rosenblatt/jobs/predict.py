"""`predict`: a line of CSV for each row, a block at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from rosenblatt.encoding.frames import Table
from rosenblatt.errors import InputError, argument
from rosenblatt.jobs.files import Location, Source
from rosenblatt.jobs.options import without
from rosenblatt.jobs.predictions import Columns, Predictions, as_cell, check_threshold, require_probabilities
from rosenblatt.model.predictor import Predictor
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.files import read_like
from rosenblatt.reading.options import ReadOptions
from rosenblatt.wording import spell

MOST_REASONS = 100


def read_for(
    model: Predictor, sources: Sequence[Source], reading: ReadOptions, labelled: bool, id_column: str | None = None
) -> Iterator[Dataset]:
    """Rows as the model needs them, in blocks whose scores take bounded memory."""
    reading = without(reading, "features", "ignore", "positive", "weight", "group", *["classes"] * (not labelled))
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


class Reasons(NamedTuple):
    most: int
    of: Callable[[Table, int, np.ndarray], list[list[str]]]


def opened_to_predict(path: Location, explain: int | None) -> tuple[Predictor, Reasons | None]:
    """Only reasons, and the less usual kinds of model, wait for scikit-learn."""
    from rosenblatt.model.explaining.linear import Linear
    from rosenblatt.model.explaining.reasons import reasons
    from rosenblatt.model.file.model_file import opened
    from rosenblatt.model.pipelines import predictor_of

    model = opened(path)
    if explain is None:
        return predictor_of(model), None
    if not 1 <= explain <= MOST_REASONS:
        raise InputError(f"{argument('explain')} must be from 1 to {MOST_REASONS}, but is {explain}.")
    Linear.of(model)
    return predictor_of(model), Reasons(explain, partial(reasons, model))


def predict(
    model: Predictor,
    sources: Sequence[Source],
    reading: ReadOptions,
    id_column: str | None,
    probabilities: bool,
    threshold: float | None,
    reasons: Reasons | None,
) -> Iterator[Columns]:
    check_threshold(model, threshold)
    if probabilities:
        require_probabilities(model, "probabilities")
    for block in read_for(model, sources, reading, False, id_column):
        scores = model.scores(block.X)
        found = Predictions.of(
            scores, model.probabilities(scores) if probabilities or threshold is not None else None, threshold
        )
        columns = (found if probabilities else found._replace(probabilities=None)).columns(model.classes)
        if block.ids is not None:  # Workbooks hold 7 as 7.0, and Parquet holds a gap as NaN.
            columns.insert(
                0, (block.id_name or "", [as_cell(spell(cell)) if cell == cell else "" for cell in block.ids.tolist()])
            )
        if reasons:
            rows = reasons.of(block.X, reasons.most, found.numbers)
            columns += [
                (f"reason_{at + 1}", [as_cell(row[at]) if at < len(row) else "" for row in rows])
                for at in range(reasons.most)
            ]
        yield columns
