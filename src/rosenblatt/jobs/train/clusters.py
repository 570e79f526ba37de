"""Training on files that the workers read.

One worker first passes over all the files in bounded memory, and sends back their statistics and a sample, on which the
model is selected. Then each file is read and encoded by a worker, and cut into partitions.
"""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.choosing.finishing import finish
from rosenblatt.choosing.large_trials import PlaceNumbers, block_of, window_of
from rosenblatt.choosing.repeats import fingerprints
from rosenblatt.choosing.sample import Sample, encoded
from rosenblatt.choosing.selection import Selection
from rosenblatt.choosing.stricter import Split
from rosenblatt.choosing.windows import Window
from rosenblatt.distributed import cluster, mixing
from rosenblatt.distributed.partitions import Partitions, joined_windows, prepared
from rosenblatt.distributed.rows import RowsOnCluster
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.errors import InputError, Notice, argument, notice, without_notices
from rosenblatt.jobs.files import Source
from rosenblatt.jobs.train import streaming
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.trained import Tally, Trained
from rosenblatt.labels import as_array
from rosenblatt.model.model import Model
from rosenblatt.reading.files import read_blocks, read_like
from rosenblatt.reading.formats import examples
from rosenblatt.reading.formats.folders import Folder
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.training.progress import stage
from rosenblatt.wording import counted

PARTITION_VALUES = 2**23  # A file gives a further partition after this many stored values.
_MOST_FINGERPRINTS = 2**21  # that the workers send back


class Survey(NamedTuple):
    sample: Sample
    files: list[Any]  # those that have rows to train on: names, or the parts of a folder of Parquet files
    places: PlaceNumbers
    notices: list[str]


class FileEncoder(NamedTuple):
    """What a worker needs to turn a file into partitions."""

    options: ReadOptions
    schema: Schema
    encoding: Encoding
    split: Split
    places: PlaceNumbers
    weighted: bool  # Some files may have weights, and others none.

    def partitions(self, file: Any) -> list[Window]:
        classes, done, waiting = as_array(self.schema.classes), [], []
        options = replace(self.options, label=None, positive=None)
        with without_notices():  # The survey gave them.
            for rows in read_like([file], self.schema, options, labelled=True):
                if self.weighted and rows.weights is None:
                    rows.weights = np.ones(len(rows.y))
                block = encoded(rows, self.encoding, classes)
                keys = self.split.keys(rows, block.X)
                waiting.append(window_of(block, places=self.places.of(rows.places), **keys._asdict()))
                if sum(X.size for X, _ in waiting) >= PARTITION_VALUES:
                    done.append(joined_windows(*waiting))
                    waiting = []
        return [*done, joined_windows(*waiting)] if waiting else done


def train(sources: Sequence[Source], options: ReadOptions, setup: Setup, address: str) -> Trained:
    """With the address "local", `jobs` is the number of workers."""
    cluster.require_dask()
    setup.primal_within(mixing.LIMITS, "dask")
    names, workers = [name for name in sources if isinstance(name, str) and name != "-"], setup.training.jobs
    if len(names) < len(sources):
        raise InputError(
            f"Standard input or a data frame does not go with {argument('dask')}, where the workers read the files. "
            f"Use {argument('stream', True)}."
        )
    if address != "local":
        if workers is not None:
            raise InputError(
                f"{argument('jobs')} goes with {argument('dask', 'local')} only: a scheduler has its own workers."
            )
        names = [name if name.startswith(examples.PREFIX) else os.path.abspath(name) for name in names]
    with cluster.connected(address, workers) as client:
        survey: Survey = cluster.submit(client, partial(_survey, names, options, setup)).result()
        for message in survey.notices:
            notice(message)
        selection = streaming.selected(survey.sample, setup)
        if survey.sample.is_all and len(survey.files) == 1:  # One partition has nothing to be mixed with.
            trained, count = streaming.finished(selection, setup), 1
        else:
            stage("Encoding")
            given = _read(client, survey, selection, options)
            partitions, _ = prepared(given, selection.search.request.arguments)
            del given  # The workers may now forget the rows as they were before the exchange.
            trained, count = _finished(selection, partitions, survey.places, setup.tested), len(partitions.futures)
    trained.remarks.append(f"Trained in {counted(count, 'partition')}, and mixed their weights after each epoch")
    return trained


def _survey(sources: Sequence[str], options: ReadOptions, setup: Setup) -> Survey:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        with read_blocks(sources, options, setup.columns) as parsed:
            sample = streaming.sampled(parsed, setup)
            places = dict.fromkeys(file for rows in parsed for file in rows.places.files)
    # A place begins with its file's name, and may go on with a sheet's.
    used = {place[:at] for place in places for at in range(len(place)) if place.startswith(", ", at)}
    files = [file for name in sources for file in _parts(name) if getattr(file, "name", file) in used]
    notices = [each.message.message for each in caught if isinstance(each.message, Notice)]
    return Survey(sample, files, PlaceNumbers(places), notices)


def _parts(name: str) -> list[Any]:
    return (Folder(name).parquet_parts() if os.path.isdir(os.path.expanduser(name)) else []) or [name]


def _read(client: cluster.Client, survey: Survey, selection: Selection, options: ReadOptions) -> Partitions:
    rows = survey.sample.dataset
    encoder = FileEncoder(
        options, rows.schema, selection.encoding, selection.split, survey.places, rows.weights is not None
    )
    files = cluster.spread(client, [(partial(encoder.partitions, file),) for file in survey.files])
    counts = client.gather([cluster.submit(client, len, file) for file in files])
    futures = [
        cluster.submit(client, itemgetter(at), file)
        for file, count in zip(files, counts, strict=True)
        for at in range(count)
    ]
    return Partitions(client, futures, survey.sample.classes)


def _finished(selection: Selection, partitions: Partitions, places: PlaceNumbers, tested: bool) -> Trained:
    chosen, sample = finish(selection, RowsOnCluster(partitions)), selection.search.sample.dataset
    stage("Scoring")
    model = Model.of(sample.schema, selection.encoding, chosen.classifier)
    model = model.with_attributes(importance_=model.importance([selection.search.rows(selection.options).block.X]))
    tasks = [_tally] * len(partitions.futures)
    tally = cluster.in_place(partitions.client, tasks, partitions.futures, model, Tally.total)
    trained = Trained(model, tally, sample.description, sample=sample)
    if tested:
        trained.fingerprints = np.concatenate(partitions.each(partial(_fingerprints, _MOST_FINGERPRINTS // len(tasks))))
    return trained.note(chosen, places.places)


def _tally(window: Window, model: Model) -> Tally:
    return Tally.of(block_of(window), model)


def _fingerprints(most: int, window: Window) -> np.ndarray:
    return fingerprints(window[0][:most])
