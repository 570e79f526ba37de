"""What `train` returns: the model, its summary and its figures."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from rosenblatt.errors import argument
from rosenblatt.jobs.evaluate import Evaluation
from rosenblatt.jobs.results import Result, accuracy
from rosenblatt.jobs.train import summary, updates
from rosenblatt.jobs.train.advice import advice
from rosenblatt.jobs.train.fitting import Trained
from rosenblatt.jobs.train.holdout import LEAST_ROWS
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.model.pipelines import schema_of
from rosenblatt.wording import counted, percent


@dataclass(repr=False)
class Training(Result):
    _trained: Trained
    _traced: bool
    _folds: list[float]
    _holds_out: bool
    test: Evaluation | None
    """The figures on the test data, if there was any."""
    _summary: list[str] = field(default_factory=list)

    @property
    def model(self) -> Pipeline:
        return self._trained.model

    def lines(self) -> list[str]:
        return (updates.update_table(self._trained) if self._traced else []) + self._summary

    def _figures(self) -> dict[str, Any]:
        trained, estimator = self._trained, self.model[1]
        figures = {
            "classes": estimator.classes_,
            "rows": trained.counts.sum(),
            "features": estimator.n_features_in_,
            "epochs": estimator.n_iter_,
            "updates": estimator.n_updates_,
            "converged": estimator.converged_,
            "stop_reason": estimator.stop_reason_,
            "kept": estimator.kept_,
            "train_accuracy": trained.accuracy,
            "baseline_accuracy": trained.baseline,
            "held_out_accuracy": trained.held.accuracy if trained.held and self._holds_out else None,
        }
        if len(estimator.classes_) == 2:
            figures["positive"] = estimator.classes_[1]
        if self._folds:
            figures |= {"test_accuracy": np.mean(self._folds), "fold_accuracies": self._folds}
        if self.test:
            figures |= {"test_accuracy": self.test.accuracy, "test_rows": self.test.rows}
        if trained.tried:
            figures["tuning"] = [each._asdict() | {"options": summary.spelled_out(each)} for each in trained.tried]
        if trained.unseen:
            figures["unseen"] = asdict(trained.unseen)
        return figures | ({"trace": updates.update_records(trained)} if self._traced else {})


def sum_up(trained: Trained, setup: Setup, test: Evaluation | None, resumed_from: str) -> list[str]:
    model, lesson = trained.model, setup.training.textbook or (trained.counts.sum() < LEAST_ROWS and not trained.unseen)
    lines = summary.what_was_read(schema_of(model), model[0], trained.counts, trained.description)
    if test:
        lines.append(accuracy("Test accuracy", test.accuracy, test.baseline, f" on {counted(test.rows, 'row')}"))
    if trained.held:
        lines.append(summary.held_out_accuracy(trained.held))
    if trained.tried:
        lines += summary.what_was_tried(trained.tried)
    if trained.partitions:
        lines.append(f"Trained in {counted(trained.partitions, 'partition')}, and mixed their weights after each epoch")
        lines.append("On a cluster no rows are held out, so the model has no probabilities")
    if trained.unseen:
        limit = counted(model[1].max_iter, "epoch")
        lines.append(f"Went on from {resumed_from}, for at most {limit} ({argument('epochs')} sets another limit)")
        summary.notice_new(trained.unseen)
    lines += [
        summary.how_it_stopped(model[1], lesson, trained.chose_epochs),
        *(summary.why_not_converged(trained) if lesson else []),
    ]
    share = trained.accuracy
    lines.append(
        f"Training accuracy {percent(share)}"
        if trained.held
        else accuracy("Training accuracy", share, trained.baseline)
    )
    if trained.tally.is_weighted:
        lines.append("The training and held-out figures count each row by its weight")
    return lines + summary.equations(model) + advice(trained, setup)
