"""`cv`: cross-validation of the whole way from raw rows to a model, with every choice made anew in each fold."""

import warnings
from dataclasses import replace

import numpy as np

from rosenblatt.choosing.held_out import HeldOut
from rosenblatt.choosing.sample import encoded
from rosenblatt.choosing.splits import dealt
from rosenblatt.choosing.trials import row_weights
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.errors import InputError, argument, without_notices
from rosenblatt.jobs.train import in_memory
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.labels import as_array, class_numbers
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.numerals import distinct
from rosenblatt.training.progress import stage


def draw_folds(dataset: Dataset, count: int, seed: int) -> list[np.ndarray]:
    """The rows of each stratified fold. Without groups they are scikit-learn's, so that figures can be compared."""
    from sklearn.model_selection import StratifiedKFold

    if dataset.weights is not None and not dataset.weights.all() and len(rows := np.flatnonzero(dataset.weights)):
        return [rows[fold] for fold in draw_folds(dataset.only(rows), count, seed)]
    numbers, groups = class_numbers(dataset.y, as_array(dataset.schema.classes)), _groups(dataset)
    sizes, cv = np.sort(np.bincount(numbers, minlength=2)), argument("cv")
    most, what = (sizes[-1], "the rows of the largest class") if groups is None else (groups.max() + 1, "the groups")
    if most < 2:
        raise InputError(
            f"{cv} needs two {'rows of a class' if groups is None else 'groups'} or more, to hold one out."
        )
    if not 2 <= count <= most:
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


def cross_validate(dataset: Dataset, setup: Setup, plain: Encoding, folds: list[np.ndarray]) -> list[HeldOut]:
    """A fold takes each column as the `plain` encoding of all the rows does, but learns how from its own rows."""
    setup, groups, found = replace(setup, trace=False, kinds=_kinds(plain)), _groups(dataset), []
    for number, held in enumerate(folds, 1):
        stage(f"Fold {number} of {len(folds)}")
        with without_notices():
            model = in_memory.fit(dataset.only(np.delete(np.arange(len(dataset.y)), held)), setup).model
        assert model.encoding is not None
        block = encoded(dataset.only(held), model.encoding, model.classifier.classes)
        scores, own = model.scores_of(block.X), None if groups is None else groups[held]
        probabilities = model.probabilities(scores)
        scores /= model.classifier.attributes.get("temperature_", 1.0)  # As log-odds, the folds are on one scale.
        found.append(HeldOut(held, block.labels, scores, probabilities, row_weights(block), own))
    return found


def _kinds(encoding: Encoding) -> dict[str, list[str]]:
    """Columns of numbers are left to each fold, which may find that some are codes."""
    kinds = {"categories": "category", "text": "text"}
    found = {option: [plan.column for plan in encoding.plans if plan.kind == kind] for option, kind in kinds.items()}
    return (
        found | {"ignore": [name for name in encoding.column_names if name not in encoding.needed]}
        if encoding.plans
        else {}
    )


def _groups(rows: Dataset) -> np.ndarray | None:
    return None if rows.groups is None else distinct(rows.groups)[0]
