"""Training on files that the workers read.

One worker first passes over all the files in bounded memory, so that they share one set of labels and one encoding.
Then each file is read and encoded by a worker, and cut into partitions.
"""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from rosenblatt.choosing.sample import encoded
from rosenblatt.distributed import cluster, mixing, partitions
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.errors import InputError, Notice, argument, notice, without_notices
from rosenblatt.estimators.fitted import classifier_of
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.joining import joined
from rosenblatt.fitting.statistics import Block
from rosenblatt.jobs.files import Source
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.trained import Tally, Trained
from rosenblatt.labels import as_array
from rosenblatt.model.model import Model
from rosenblatt.reading.files import read_blocks, read_like
from rosenblatt.reading.formats import examples
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.training.progress import stage
from rosenblatt.wording import counted

PARTITION_VALUES = 2**23  # A file gives a further partition after this many stored values.


class Survey(NamedTuple):
    schema: Schema
    encoder: Encoding
    description: list[str]
    files: list[str]  # those that have rows to train on
    notices: list[str]


def train(sources: Sequence[Source], options: ReadOptions, setup: Setup, address: str) -> Trained:
    """With the address "local", `n_jobs` is the number of workers."""
    cluster.require_dask()
    setup.primal_within(mixing.LIMITS, "dask")
    estimator = Perceptron(**setup.training.arguments())
    names = [name for name in sources if isinstance(name, str) and name != "-"]
    if len(names) < len(sources):
        raise InputError(
            f"Standard input or a data frame does not go with {argument('dask')}, where the workers read the files. "
            f"Use {argument('stream', True)}."
        )
    if address != "local":
        if estimator.n_jobs is not None:
            raise InputError(
                f"{argument('jobs')} goes with {argument('dask', 'local')} only: a scheduler has its own workers."
            )
        names = [name if name.startswith(examples.PREFIX) else os.path.abspath(name) for name in names]
    with cluster.connected(address, estimator.n_jobs) as client:
        survey: Survey = cluster.submit(client, partial(_survey, names, options, setup)).result()
        for message in survey.notices:
            notice(message)
        classes = as_array(survey.schema.classes)
        stage("Encoding")
        ready, statistics = partitions.prepare(client, estimator, _blocks(client, survey, options), classes)
        stage("Training")
        estimator = mixing.fit_partitions(
            client, estimator, ready, classes, statistics, setup.request(survey.schema, survey.encoder.n_features).start
        )
        model = Model.of(survey.schema, survey.encoder, classifier_of(estimator))
        stage("Scoring")
        total = cluster.in_place(client, [Tally.of] * len(ready), ready, model, Tally.total)
    return Trained(
        model,
        total,
        survey.description,
        remarks=[f"Trained in {counted(len(ready), 'partition')}, and mixed their weights after each epoch"],
    )


def _survey(sources: Sequence[str], options: ReadOptions, setup: Setup) -> Survey:
    used: set[str] = set()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        with read_blocks(sources, options, setup.columns) as parsed:
            encoder = setup.statistics(next(iter(parsed)).schema)
            for rows in parsed:
                encoder.add(rows.X)
                used.update(place.rpartition(", ")[0] for place in rows.places.files)
        settled = encoder.encoding(**setup.plain)
    files = [name for name in sources if any(each == name or each.startswith(f"{name}, ") for each in used)]
    notices = [each.message.message for each in caught if isinstance(each.message, Notice)]
    return Survey(rows.schema, settled, rows.description, files, notices)


def _blocks(client: cluster.Client, survey: Survey, options: ReadOptions) -> list[cluster.Future]:
    files = cluster.spread(client, [(partial(_read, name, survey, options),) for name in survey.files])
    counts = client.gather([cluster.submit(client, len, file) for file in files])
    return [
        cluster.submit(client, itemgetter(at), file)
        for file, count in zip(files, counts, strict=True)
        for at in range(count)
    ]


def _read(name: str, survey: Survey, options: ReadOptions) -> list[Block]:
    """The partitions of one file."""
    classes, done, waiting = as_array(survey.schema.classes), [], []
    with without_notices():  # The survey gave them.
        for block in read_like([name], survey.schema, replace(options, label=None, positive=None), labelled=True):
            waiting.append(encoded(block, survey.encoder, classes))
            if sum(each.X.size for each in waiting) >= PARTITION_VALUES:
                done.append(joined(*waiting))
                waiting = []
    return [*done, joined(*waiting)] if waiting else done
