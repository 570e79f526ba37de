"""Training on rows that are all in memory."""

from typing import NamedTuple

from rosenblatt.choosing import sample as sampling
from rosenblatt.choosing.finishing import Chosen, finish
from rosenblatt.choosing.request import LEAST_ROWS
from rosenblatt.choosing.rows import RowsInMemory
from rosenblatt.choosing.sample import Sample
from rosenblatt.choosing.selection import select
from rosenblatt.choosing.trials import row_weights
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.frames import CachedTable
from rosenblatt.errors import InputError, argument
from rosenblatt.fitting.statistics import Block
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.labels import class_numbers
from rosenblatt.model.explaining.shuffling import shuffled_importance
from rosenblatt.model.model import Model
from rosenblatt.reading.dataset import Dataset
from rosenblatt.training.progress import stage


class Fitted(NamedTuple):
    model: Model
    block: Block
    chosen: Chosen
    plain: Encoding  # the simplest that was tried


def train(dataset: Dataset, setup: Setup) -> tuple[Trained, Encoding]:
    """The model with its figures, and the simplest encoding of the rows."""
    if setup.choice.tune and sampling.class_counts(dataset).sum() < LEAST_ROWS:
        raise InputError(f"{argument('tune')} needs {LEAST_ROWS} rows, to hold some out.")
    if dataset.groups is not None and len(set(dataset.groups)) == 1:
        raise InputError(f"All the rows are in one group, so none could be held out. Check {argument('group')}.")
    model, block, chosen, plain = fit(dataset, setup)
    if chosen.trial and not model.is_linear:
        classifier, held = chosen.trial
        of_trial = Model.of(model.schema, model.encoding, classifier)
        if found := shuffled_importance(of_trial, held.X, held.labels, row_weights(held), setup.seed):
            model = model.with_attributes(importance_=found, importance_basis_="shuffling")
    return surveyed(model, dataset, block, setup.tested).note(chosen, dataset.places.only), plain


def fit(dataset: Dataset, setup: Setup) -> Fitted:
    """Fit an encoding, and make every choice that the setup leaves open."""
    stage("Encoding")
    count, table = len(dataset.y), CachedTable(dataset.X)
    statistics = setup.statistics(dataset.schema).add(table)
    if (share := sampling.share_for(sampling.class_counts(dataset), setup.choice.tune)) < 1:
        part = dataset.only(sampling.drawn(0, count, share, setup.seed))
        sample = Sample(part, statistics, setup.plain, count)
    else:
        sample = Sample(dataset, statistics, setup.plain, count, table)
    selection = select(sample, setup.request(sample))
    encoding = selection.encoding
    if sample.is_all:
        block, chosen = selection.search.rows(selection.options).block, finish(selection)
    else:
        stage("Encoding")
        sample.forget(selection.options)
        features = encoding.features(table, quiet=True)
        block = Block(features, class_numbers(dataset.y, sample.classes), sampling.weights_of(dataset))
        del table
        chosen = finish(selection, RowsInMemory(block, sample.classes, selection.split.keys(dataset, features)))
    return Fitted(Model.of(dataset.schema, encoding, chosen.classifier), block, chosen, sample.encoding({}))


def surveyed(model: Model, dataset: Dataset, block: Block, tested: bool = False) -> Trained:
    trained = Trained.surveyed(model, lambda: [block], dataset.description, tested)
    trained.dataset, trained.block, trained.sample = dataset, block, dataset
    return trained
