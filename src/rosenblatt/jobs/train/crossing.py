"""`cv`: cross-validation of the whole way from raw rows to a model, with every choice made anew in each fold."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.base import clone

from rosenblatt import labels
from rosenblatt.choosing.splits import dealt
from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.errors import InputError, argument, without_notices
from rosenblatt.estimators import fitted
from rosenblatt.jobs.train import fitting
from rosenblatt.jobs.train.holdout import HeldOut
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.model.pipelines import predictor_of
from rosenblatt.reading.dataset import Dataset
from rosenblatt.training.progress import stage


def draw_folds(dataset: Dataset, count: int, seed: int) -> list[np.ndarray]:
    """The rows of each stratified fold."""
    from sklearn.model_selection import StratifiedKFold

    if dataset.weights is not None and not dataset.weights.all() and len(rows := np.flatnonzero(dataset.weights)):
        return [rows[fold] for fold in draw_folds(dataset.only(rows), count, seed)]
    numbers, groups = labels.class_numbers(dataset.y, fitting.classes_of(dataset.schema)), fitting.groups_of(dataset)
    sizes, cv = np.sort(np.bincount(numbers, minlength=2)), argument("cv")
    most, what = (sizes[-1], "the rows of the largest class") if groups is None else (groups.max() + 1, "the groups")
    if most < 2:
        raise InputError(
            f"{cv} needs two {'rows of a class' if groups is None else 'groups'} or more, to hold one out."
        )
    if not (isinstance(count, int | np.integer) and 2 <= count <= most):
        raise InputError(f"{cv} must be from 2 to {most}, {what}, but is {count}.")
    if sizes[-2] < 2:
        raise InputError(f"{cv} needs two classes of at least two rows each, so that every fold can train.")
    if groups is not None:
        folds = dealt(numbers, count, seed, groups)
        return [np.flatnonzero(folds == fold) for fold in range(count)]
    with warnings.catch_warnings():
        # A class with too few rows for every fold does no harm.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return [held for _, held in StratifiedKFold(count, shuffle=True, random_state=seed).split(numbers, numbers)]


def cross_validate(dataset: Dataset, setup: Setup, whole: TableEncoder, folds: list[np.ndarray]) -> list[HeldOut]:
    """A fold has the columns of the `whole` model, each of the same kind, but learns their encoding from its rows."""
    setup, encoder, found = replace(setup, trace=False), setup.encoder(dataset.schema), []
    if used := [plan for plan in whole.plans_ if plan.width]:
        dataset = replace(dataset, X=dataset.X[[plan.column for plan in used]])
        for option, kind in (("numbers", "number"), ("categories", "category"), ("text", "text")):
            encoder.set_params(**{option: [plan.column for plan in used if plan.kind == kind]})
    groups, weights = fitting.groups_of(dataset), fitting.weights_of(dataset)
    for number, held in enumerate(folds, 1):
        stage(f"Fold {number} of {len(folds)}")
        with without_notices():
            kept = dataset.only(np.delete(np.arange(len(dataset.y)), held))
            learnt, problem, chosen, _ = fitting.fit(kept, clone(encoder), setup)
            block = fitting.encoded(dataset.only(held), learnt, problem.classes)
        scores = fitted.plane_scores(chosen.estimator, block.X)
        probabilities = predictor_of(chosen.estimator).probabilities(scores)
        found.append(HeldOut(held, block.labels, scores, probabilities, 1, groups, weights))
    return found
