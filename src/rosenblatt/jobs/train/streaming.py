"""Training on files of any size in bounded memory: parse once, encode once, then train from the scratch cache."""

from collections.abc import Iterable, Sequence

import numpy as np

from rosenblatt.choosing import sample as sampling
from rosenblatt.choosing.finishing import finish
from rosenblatt.choosing.rows_on_disk import RowsOnDisk
from rosenblatt.choosing.sample import Sample
from rosenblatt.choosing.selection import Selection, select
from rosenblatt.choosing.windows import Windows
from rosenblatt.fitting.primal_fit import BLOCK_LIMITS
from rosenblatt.jobs.files import Source
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.labels import as_array, class_numbers
from rosenblatt.model.model import Model
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.files import read_blocks
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.scratch import scratch_file
from rosenblatt.training.progress import stage


def train(sources: Sequence[Source], options: ReadOptions, setup: Setup) -> Trained:
    setup.primal_within(BLOCK_LIMITS, "stream")
    with scratch_file() as file:
        with read_blocks(sources, options, setup.columns) as parsed:
            selection = selected(parsed, setup)
            sample, encoding, on_disk = selection.search.sample, selection.encoding, None
            if not sample.is_all:
                stage("Encoding")
                sample.forget(selection.options)
                on_disk = RowsOnDisk(Windows(file), sample.classes)
                for rows in parsed:
                    block = sampling.encoded(rows, encoding, sample.classes)
                    on_disk.add(block, rows.places, selection.split.keys(rows, block.X))
        chosen = finish(selection, on_disk)
        model = Model.of(sample.dataset.schema, encoding, chosen.classifier)
        blocks = on_disk.blocks if on_disk else lambda: [selection.search.rows(selection.options).block]
        trained = Trained.surveyed(model, blocks, sample.dataset.description, setup.tested)
    trained.sample = sample.dataset
    return trained.note(chosen, on_disk.places if on_disk else sample.dataset.places.only)


def selected(blocks: Iterable[Dataset], setup: Setup) -> Selection:
    """Count the blocks in one pass, draw a sample of at most two blocks in a second, and select a model on that."""
    schema, sizes = next(iter(blocks)).schema, []
    statistics, classes = setup.statistics(schema), as_array(schema.classes)
    counts = np.zeros(len(classes), np.int64)
    stage("Encoding")
    for rows in blocks:
        statistics.add(rows.X)
        counts += np.bincount(class_numbers(rows.y, classes), minlength=len(classes))
        sizes.append(len(rows.y))
    total, start, parts = sum(sizes), 0, []
    share = min(sampling.share_for(counts), 2 * max(sizes) / total)
    for rows in blocks:
        parts.append(rows.only(sampling.drawn(start, len(rows.y), share, setup.seed)))
        start += len(rows.y)
    sample = Sample(sampling.joined(parts), statistics, setup.plain, total)
    return select(sample, setup.request(schema, sample.encoding({}).n_features))
