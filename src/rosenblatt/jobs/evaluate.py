"""`evaluate`: a model's figures on labelled rows, a block at a time."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from rosenblatt.choosing.calibration import log_losses
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.jobs.files import Location, Sources, are_several, as_sources, check_outputs
from rosenblatt.jobs.options import sorted_out
from rosenblatt.jobs.predict import read_for
from rosenblatt.jobs.predictions import CsvWriter, Predictions, check_threshold, csv_file, labelled
from rosenblatt.jobs.ranking import Ranking, Scores
from rosenblatt.jobs.results import Result, accuracy
from rosenblatt.labels import Label
from rosenblatt.model.file.model_file import opened
from rosenblatt.model.pipelines import Model, parts, predictor_of
from rosenblatt.model.predictor import Predictor
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.scratch import scratch_file
from rosenblatt.wording import counted, percent, quoted, shortened, table

_MAX_UNSEEN = 1000
_MOST_CLASSES = 30


@dataclass(repr=False)
class Evaluation(Result):
    """`confusion` has a row for each true label and a column for each predicted one, both in the order of `labels`."""

    labels: list[Label]  # the model's classes, then the `unseen` ones
    unseen: list[Label]
    confusion: np.ndarray
    log_loss: float | None = None  # of the rows whose label the model knows
    threshold: float | None = None
    _ranking: Ranking | None = None
    _written: Location | None = None

    @property
    def auc(self) -> float | None:
        return self._ranking.auc if self._ranking else None

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.rows)

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the commonest label of these rows."""
        return float(self.confusion.sum(axis=1).max() / self.rows)

    def per_class(self) -> list[dict[str, Any]]:
        """Precision is None for a label that was never predicted, and recall for one that never occurred."""
        counts = self.confusion.diagonal().tolist(), self.confusion.sum(1).tolist(), self.confusion.sum(0).tolist()
        return [
            {
                "label": label,
                "rows": rows,
                "precision": right / predicted if predicted else None,
                "recall": right / rows if rows else None,
                "f1": 2 * right / (rows + predicted) if rows + predicted else None,
            }
            for label, right, rows, predicted in zip(self.labels, *counts, strict=True)
        ]

    def lines(self) -> list[str]:
        head = accuracy("Accuracy", self.accuracy, self.baseline, f" on {counted(self.rows, 'row')}")
        lines, shown = [head], {"AUC": self.auc, "Log loss": self.log_loss}
        if self.threshold is not None:
            lines.append(f"Predicting {quoted(self.labels[1:2])} where its probability is {self.threshold:g} or more")
        lines += [f"{name} {value:.3f}" for name, value in shown.items() if value is not None]
        lines += [
            "",
            *_per_class(self),
            "",
            *_confusion(self),
            *(["", *self._ranking.lines()] if self._ranking else []),
        ]
        return lines + [f"Wrote the predictions to {self._written}"] * bool(self._written)

    def _figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"rows": self.rows, "accuracy": self.accuracy, "baseline_accuracy": self.baseline}
        labels = {"labels": self.labels, "unseen_labels": self.unseen}
        if self.log_loss is not None:
            figures["log_loss"] = self.log_loss
        if ranking := self._ranking:
            figures |= {"positive": ranking.positive, "auc": ranking.auc, "thresholds": ranking.thresholds}
        return figures | labels | {"confusion": self.confusion, "per_class": self.per_class()}


def evaluate(
    model: Model | Location,
    source: Sources,
    *,
    threshold: float | None = None,
    predictions: Location | None = None,
    **options: Any,
) -> Evaluation:
    """Measure a model, or a model file, on labelled data, as the command does. Further options are those of `read`.

    >>> import rosenblatt
    >>> evaluate(rosenblatt.train("example:textbook", textbook=True).model, "example:textbook").accuracy
    1.0
    """
    sources, (reading,) = as_sources(source), sorted_out("evaluate", options, ReadOptions)
    check_outputs([predictions], [model, *sources])
    fitted = predictor_of(as_model(model))
    check_threshold(fitted, threshold)
    with csv_file(predictions) if predictions else nullcontext() as writer:
        result = measured(fitted, read_for(fitted, sources, reading, True), threshold, writer, are_several(sources))
    return replace(result, _written=predictions)


def as_model(model: Model | Location) -> Model:
    if isinstance(model, str | os.PathLike):
        return opened(model)
    if not isinstance(estimator := parts(model)[1], BasePerceptron):
        raise InputError(
            f"The model must be a Perceptron or DualPerceptron, or a pipeline or file of one, "
            f"not {type(estimator).__name__}."
        )
    check_is_fitted(estimator)
    return model


def measured(
    model: Predictor,
    blocks: Iterable[Dataset],
    threshold: float | None = None,
    writer: CsvWriter | None = None,
    several_files: bool = False,
) -> Evaluation:
    classes, temperature = model.classes, model.temperature
    numbers = {label: number for number, label in enumerate(classes)}
    pairs: Counter[tuple[int, int]] = Counter()
    loss = 0.0
    with scratch_file() as own, scratch_file() as other:
        ranked = Scores(own, other) if len(classes) == 2 else None
        for block in blocks:
            scores, labels = model.scores(block.X), block.y.tolist()
            found, truth = (
                Predictions.of(scores, model.probabilities(scores), threshold),
                _numbered(labels, numbers, len(classes)),
            )
            pairs.update(zip(truth.tolist(), found.numbers.tolist(), strict=True))
            if found.probabilities is not None:
                loss += log_losses(found.probabilities[truth < len(classes)], truth[truth < len(classes)]).sum()
            if ranked:
                ranked.add(found.scores, truth == 1)
            if writer:
                writer.write(labelled(block.places, labels, several_files) + found.columns(classes))
        ranking = Ranking.of(classes[1], ranked, temperature) if ranked else None
    confusion = np.zeros((len(numbers), len(numbers)), np.int64)
    for pair, count in pairs.items():
        confusion[pair] = count
    if unseen := list(numbers)[len(classes) :]:
        notice(
            f"The model has never seen the label of {counted(int(confusion[len(classes) :].sum()), 'row')}, which "
            f"count as wrong: {shortened(list(map(repr, unseen)))}. It knows {shortened(list(map(repr, classes)))}."
        )
    known_rows = confusion[: len(classes)].sum()
    log_loss = float(loss / known_rows) if temperature and known_rows else None
    return Evaluation(list(numbers), unseen, confusion, log_loss, threshold, ranking)


def _numbered(labels: list[Label], numbers: dict[Label, int], known: int) -> np.ndarray:
    """A label that has no number yet is given the next."""
    found = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)
    if len(numbers) > known + _MAX_UNSEEN:
        raise InputError(
            f"The data has over {_MAX_UNSEEN:,} labels that the model never saw. Check {argument('label')}."
        )
    return found


def _per_class(result: Evaluation) -> list[str]:
    rows = [
        [figures["label"], f"{figures['rows']:,}", *(percent(figures[name]) for name in ("precision", "recall", "f1"))]
        for figures in result.per_class()
    ]
    return table([["class", "rows", "precision", "recall", "F1"], *rows])


def _confusion(result: Evaluation) -> list[str]:
    if len(result.labels) > _MOST_CLASSES:
        return [f"The confusion matrix of more than {_MOST_CLASSES} classes is given in the JSON, and by to_dict()."]
    known = len(result.labels) - len(result.unseen)
    rows = [[label, *counts[:known]] for label, counts in zip(result.labels, result.confusion.tolist(), strict=True)]
    return table([["true \\ predicted", *result.labels[:known]], *rows])
