"""Training on files of any size in bounded memory: parse once, encode once, then train from the scratch cache."""

from collections.abc import Sequence

import numpy as np

from rosenblatt.choosing.trials import Trials
from rosenblatt.fitting.primal_fit import BLOCK_LIMITS
from rosenblatt.jobs.files import Source
from rosenblatt.jobs.train import holdout
from rosenblatt.jobs.train.choosing import Chosen, choose, epoch_work, train_as_tried
from rosenblatt.jobs.train.fitting import Trained, classes_of, encoded, survey
from rosenblatt.jobs.train.resuming import Resumed
from rosenblatt.jobs.train.setup import Setup, primal_within
from rosenblatt.jobs.train.stored import Stored
from rosenblatt.jobs.train.windows import Windows
from rosenblatt.model.pipelines import assembled
from rosenblatt.reading.dataset import Places
from rosenblatt.reading.files import read_blocks
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.scratch import scratch_file
from rosenblatt.training.progress import stage


def train(sources: Sequence[Source], options: ReadOptions, setup: Setup) -> Trained:
    estimator = primal_within(setup.estimator(), BLOCK_LIMITS, "stream")
    with scratch_file() as file:
        with read_blocks(sources, options, setup.columns) as parsed:
            schema = next(iter(parsed)).schema
            classes, encoder = classes_of(schema), setup.encoder(schema)
            stage("Encoding")
            for rows in parsed:
                encoder.partial_fit(rows.X)
            stored = Stored(Windows(file), classes, estimator)
            for rows in parsed:
                stored.add(rows, encoded(rows, encoder, classes))
            rows = next(iter(parsed))
        chosen, places = _choose(stored, setup.for_features(encoder, stored))
        model = assembled(encoder, chosen.estimator, schema)
        trained = Trained(model, survey(model, stored.blocks), rows.description, sample=rows)
    return trained.with_choice(chosen, places)


def resume(sources: Sequence[Source], options: ReadOptions, resumed: Resumed) -> Trained:
    """Go on from a model, on these files."""
    estimator = primal_within(resumed.estimator, BLOCK_LIMITS, "stream")
    with scratch_file() as file:
        stored = Stored(Windows(file), estimator.classes_, estimator)
        for rows in resumed.read(sources, options):
            block = encoded(rows, resumed.encoder, estimator.classes_)  # One file may have weights, and another none.
            stored.add(rows, block if len(block.weights) else block._replace(weights=np.ones(len(block.labels))))
        model = assembled(resumed.encoder, stored.train(estimator, resumed.start), resumed.schema)
        return Trained(model, survey(model, stored.blocks), resumed.description, unseen=resumed.unseen)


def _choose(stored: Stored, setup: Setup) -> tuple[Chosen, Places | None]:
    if len(stored.windows) == 1:
        problem, places = stored.whole()
        return choose(problem, setup), places
    chooses, wanted = setup.chooses_epochs, setup.holds_out or setup.gives_probabilities
    if not (wanted and (found := stored.trial(setup.estimator(chooses), setup.start, setup.seed))):
        return Chosen(stored.train(setup.estimator(), setup.start)), None
    trial, sample, places = found
    stage("Trying on held-out rows")
    work = epoch_work(stored.rows, stored.values, len(stored.classes), dual=False)
    curve = holdout.follow(Trials([trial]), chooses, work)
    del trial, found
    estimator = train_as_tried(curve, setup, work, lambda estimator: stored.train(estimator, setup.start))
    held = holdout.HeldOut.of(
        np.arange(len(places.lines)), curve.trials, curve.best, sample.groups, sample.block.weights
    )
    return Chosen(estimator, held if setup.holds_out else None, chooses), places
