"""From rows that were read to a fitted pipeline."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from rosenblatt import labels
from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.errors import InputError, argument, without_notices
from rosenblatt.estimators import fitted
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.fitting.statistics import Block
from rosenblatt.jobs.train.choosing import Chosen, Problem, choose
from rosenblatt.jobs.train.holdout import LEAST_ROWS, HeldOut
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.tuning import Tried, tune
from rosenblatt.jobs.train.unseen import Unseen
from rosenblatt.model.explaining.importance import importance
from rosenblatt.model.explaining.linear import is_linear
from rosenblatt.model.pipelines import assembled
from rosenblatt.reading.dataset import Dataset, Places
from rosenblatt.reading.numerals import distinct
from rosenblatt.reading.schema import Schema
from rosenblatt.training.progress import stage
from rosenblatt.training.state import EVEN_WEIGHTS


class Tally(NamedTuple):
    """Of the training rows, for each class."""

    rows: np.ndarray
    weight: np.ndarray
    right: np.ndarray  # the weight of those that are predicted
    named: np.ndarray  # the weight of all rows that are given this class

    @classmethod
    def of(cls, block: Block, estimator: BasePerceptron) -> "Tally":
        predicted, size = fitted.predicted_numbers(estimator, block.X), len(estimator.classes_)
        weights = block.weights if len(block.weights) else np.ones(len(predicted))
        sums = (
            (block.labels, None),
            (block.labels, weights),
            (predicted, weights * (predicted == block.labels)),
            (predicted, weights),
        )
        return cls(*(np.bincount(classes, amounts, size) for classes, amounts in sums))

    @classmethod
    def total(cls, *tallies: "Tally") -> "Tally":
        return cls(*(np.sum(parts, axis=0) for parts in zip(*tallies, strict=True)))

    @property
    def is_weighted(self) -> bool:
        return not np.array_equal(self.rows, self.weight)


@dataclass
class Trained:
    """A fitted pipeline, and what its summary tells."""

    model: Pipeline
    tally: Tally
    description: list[str]  # how the files were read
    dataset: Dataset | None = None  # The rows and their features, where they were held in memory.
    block: Block | None = None
    sample: Dataset | None = None  # The rows, or the first of them.
    held: HeldOut | None = None
    places: Places | None = None  # that the held rows are positions in
    chose_epochs: bool = False
    tried: list[Tried] = field(default_factory=list)
    unseen: Unseen | None = None  # after resuming
    partitions: int | None = None  # on a cluster

    def with_choice(self, chosen: Chosen, places: Places | None) -> "Trained":
        held = chosen.held
        if held and not hasattr(chosen.estimator, "temperature_"):
            held = replace(held, probabilities=None)
        return replace(self, held=held, places=places, chose_epochs=chosen.epochs)

    @property
    def counts(self) -> np.ndarray:
        return self.tally.rows

    @property
    def accuracy(self) -> float:
        return float(self.tally.right.sum() / self.tally.weight.sum())

    @property
    def baseline(self) -> float:
        return float(self.tally.weight.max() / self.tally.weight.sum())


def train(dataset: Dataset, setup: Setup) -> Trained:
    if setup.choice.tune and len(dataset.y) < LEAST_ROWS:
        raise InputError(f"{argument('tune')} needs {LEAST_ROWS} rows, to hold some out.")
    if dataset.groups is not None and len(set(dataset.groups)) == 1:
        raise InputError(f"All the rows are in one group, so none could be held out. Check {argument('group')}.")
    encoder, problem, chosen, tried = fit(dataset, setup.encoder(dataset.schema), setup)
    trained = in_memory(assembled(encoder, chosen.estimator, dataset.schema), dataset, problem.block)
    return replace(trained.with_choice(chosen, dataset.places), tried=tried)


def fit(dataset: Dataset, encoder: TableEncoder, setup: Setup) -> tuple[TableEncoder, Problem, Chosen, list[Tried]]:
    """Fit the encoder, and make every choice that the setup leaves open."""
    stage("Encoding")
    classes = classes_of(dataset.schema)
    block = Block(encoder.fit_transform(dataset.X), labels.class_numbers(dataset.y, classes), weights_of(dataset))
    problem = Problem(block, classes, groups_of(dataset))
    if setup.choice.tune and (held := problem.held_out(setup.seed)):
        return tune(dataset.X, encoder, problem, held, setup)
    return encoder, problem, choose(problem, setup.for_features(encoder, problem)), []


def in_memory(model: Pipeline, dataset: Dataset, block: Block) -> Trained:
    return Trained(model, survey(model, lambda: [block]), dataset.description, dataset, block, dataset)


def survey(model: Pipeline, blocks: Callable[[], Iterable[Block]]) -> Tally:
    """Go over the training rows with the finished model: note the importance of its columns, and return its tally."""
    stage("Scoring")
    if is_linear(model):
        fitted.annotate(model[1], importance_=importance(model, (block.X for block in blocks())))
    return reduce(Tally.total, (Tally.of(block, model[1]) for block in blocks()))


def classes_of(schema: Schema) -> np.ndarray:
    if len(schema.labels) < 2:
        raise InputError(
            f"Every row has the label {schema.labels[0]!r}, but training needs two or more classes. "
            f"Check {argument('label')} and {argument('classes')}."
        )
    return labels.as_array(schema.classes)


def weights_of(rows: Dataset) -> np.ndarray:
    return EVEN_WEIGHTS if rows.weights is None else np.array(rows.weights, np.float64)


def groups_of(rows: Dataset) -> np.ndarray | None:
    return None if rows.groups is None else distinct(rows.groups)[0]


def encoded(rows: Dataset, encoder: TableEncoder, classes: np.ndarray) -> Block:
    """Training rows as features and class numbers, without the notices that were given once for all the blocks."""
    encoder.plans_  # noqa: B018 - Settling the plans gives those notices.
    with without_notices():
        return Block(encoder.transform(rows.X), labels.class_numbers(rows.y, classes), weights_of(rows))
