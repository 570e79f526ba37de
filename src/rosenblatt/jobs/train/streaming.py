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
            selection = selected(sample := sampled(parsed, setup), setup)
            encoding, on_disk = selection.encoding, None
            if not sample.is_all:
                stage("Encoding")
                sample.forget(selection.options)
                on_disk = RowsOnDisk(Windows(file), sample.classes)
                for rows in parsed:
                    block = sampling.encoded(rows, encoding, sample.classes)
                    on_disk.add(block, rows.places, selection.split.keys(rows, block.X))
        return finished(selection, setup, on_disk)


def finished(selection: Selection, setup: Setup, on_disk: RowsOnDisk | None = None) -> Trained:
    """With no rows on disk, the sample is all."""
    chosen, sample = finish(selection, on_disk), selection.search.sample.dataset
    model = Model.of(sample.schema, selection.encoding, chosen.classifier)
    blocks = on_disk.blocks if on_disk else lambda: [selection.search.rows(selection.options).block]
    trained = Trained.surveyed(model, blocks, sample.description, setup.tested)
    trained.sample = sample
    return trained.note(chosen, on_disk.places if on_disk else sample.places.only)


def selected(sample: Sample, setup: Setup) -> Selection:
    return select(sample, setup.request(sample))


def sampled(blocks: Iterable[Dataset], setup: Setup) -> Sample:
    """Count the blocks in one pass, and draw a sample of at most two blocks in a second."""
    schema, sizes = next(iter(blocks)).schema, []
    statistics, counts = setup.statistics(schema), np.zeros(len(schema.classes), np.int64)
    stage("Encoding")
    for rows in blocks:
        statistics.add(rows.X)
        counts += sampling.class_counts(rows)
        sizes.append(len(rows.y))
    total, start, parts = sum(sizes), 0, []
    share = min(sampling.share_for(counts), 2 * max(sizes) / total)
    for rows in blocks:
        if len(drawn := sampling.drawn(start, len(rows.y), share, setup.seed)):
            parts.append(rows.only(drawn))
        start += len(rows.y)
    return Sample(sampling.joined(parts), statistics, setup.plain, total)
