"""What a careful colleague would point out about a fit: a figure that misleads, a class that is lost, a next step."""

import numpy as np

from rosenblatt.errors import argument
from rosenblatt.jobs.train.fitting import Trained
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.suspects import suspects
from rosenblatt.jobs.train.tuning import is_wordy
from rosenblatt.wording import percent, quoted


def advice(trained: Trained, setup: Setup) -> list[str]:
    lines = _lost_classes(trained) + _large_group(trained)
    if trained.sample is not None and not setup.training.textbook:
        lines += suspects(trained.model, trained.sample, trained.held is not None)
    return lines + _worth_tuning(trained, setup)


def _lost_classes(trained: Trained) -> list[str]:
    estimator, tally, lines = trained.model[1], trained.tally, []
    if (weightless := (tally.rows > 0) & (tally.weight == 0)).any():
        lines.append(
            f"Every row of {quoted(estimator.classes_[weightless].tolist())} has a weight of 0, so none was learnt."
        )
    if (lost := (tally.weight > 0) & (tally.named == 0)).any():
        share, remedy = percent(tally.rows[lost].sum() / tally.rows.sum()), argument("balanced", True)
        line = f"The model never predicts {quoted(estimator.classes_[lost].tolist())} ({share} of the training rows)."
        lines.append(line if estimator.class_weight else f"{line} To give every class the same weight, use {remedy}.")
    return lines


def _large_group(trained: Trained) -> list[str]:
    if not trained.held or trained.held.groups is None or not trained.dataset:
        return []
    share = np.bincount(trained.held.groups).max() / len(trained.held.groups)
    line = f"One group has {percent(share)} of the rows, so the held-out figure says little. Check {argument('group')}."
    return [line] if share > 0.6 else []


def _worth_tuning(trained: Trained, setup: Setup) -> list[str]:
    """Where a plane misses even rows that it was trained on, a curve may not."""
    plain = not (setup.choice.tune or setup.training.kernel or setup.encoding.knots)
    if not (plain and trained.held and trained.dataset) or is_wordy(trained.model[0]) or trained.accuracy > 0.995:
        return []
    return [f"The model misses some training rows, so {argument('tune', True)} is worth a try: it adds curved borders."]
