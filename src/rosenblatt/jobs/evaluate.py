"""`evaluate`: a model's figures on labelled rows, a block at a time."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.choosing.decisions import Threshold
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.jobs.files import Location, Sources, are_several, as_sources, check_outputs
from rosenblatt.jobs.options import sorted_out
from rosenblatt.jobs.predict import read_for
from rosenblatt.jobs.predictions import CsvWriter, Predictions, Thresholds, csv_file, labelled
from rosenblatt.jobs.results import Result
from rosenblatt.labels import Label
from rosenblatt.model import measure_lines
from rosenblatt.model.measures import Measures, ScoredRows, measure
from rosenblatt.model.model import AnyModel, Model, as_model
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.options import ReadOptions
from rosenblatt.wording import counted, percent, quoted, shortened

_MAX_UNSEEN = 1000


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Result, Measures):
    """The measures, and where the decision lay."""

    threshold: Threshold | None = None  # the one that was given, or else the model's own
    min_probability: float | None = None
    written: Location | None = None

    def lines(self) -> list[str]:
        answered = int(self.confusion.sum())
        lines = measure_lines.headline(self, "Accuracy", f" on {counted(answered, 'row')}")
        if self.min_probability is not None:
            lines.append(
                f"Coverage {percent(self.coverage)}: {answered:,} of {counted(self.rows, 'row')} have a class with a "
                f"probability of {self.min_probability:g} or more"
            )
        if self.threshold:
            probability, label = self.threshold
            lines.append(f"Predicting {quoted([label])} where its probability is {probability:.3g} or more")
        lines += measure_lines.other_figures(self)
        for section in (measure_lines.per_class, measure_lines.confusion, measure_lines.thresholds):
            if found := section(self):
                lines += ["", *found]
        if self.written:
            lines.append(f"Wrote the predictions to {self.written}")
        return lines

    def _figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"rows": self.rows, "accuracy": self.accuracy, "baseline_accuracy": self.baseline}
        figures |= {"macro_f1": self.macro_f1, "coverage": self.coverage}
        if self.log_loss is not None:
            figures["log_loss"] = self.log_loss
        if self.threshold:
            figures |= self.threshold.figures()
        if self.ranks:
            figures |= {"positive": self.labels[1], **self.of_ranking(), "thresholds": self.ranks.thresholds}
        figures |= {"labels": self.labels, "unseen_labels": self.unseen}
        return figures | {"confusion": self.confusion, "per_class": self.per_class()}


def evaluate(
    model: AnyModel,
    source: Sources,
    *,
    threshold: float | None = None,
    min_probability: float | None = None,
    predictions: Location | None = None,
    **options: Any,
) -> Evaluation:
    """Measure a model on labelled data, as the command does. Further options are those of `read`.

    >>> import rosenblatt
    >>> evaluate(rosenblatt.train("example:textbook", textbook=True).model, "example:textbook").accuracy
    1.0
    """
    sources, (reading,) = as_sources(source), sorted_out("evaluate", options, ReadOptions)
    check_outputs([predictions], [model, *sources], "predictions")
    fitted, thresholds = as_model(model), Thresholds(threshold, min_probability)
    thresholds.check(fitted)
    with csv_file(predictions) if predictions else nullcontext() as writer:
        result = measured(fitted, read_for(fitted, sources, reading, True), thresholds, writer, are_several(sources))
    return replace(result, written=predictions)


def measured(
    model: Model,
    blocks: Iterable[Dataset],
    thresholds: Thresholds | None = None,
    writer: CsvWriter | None = None,
    several_files: bool = False,
) -> Evaluation:
    classes, thresholds = model.classes, thresholds or Thresholds()
    numbers = {label: number for number, label in enumerate(classes)}
    unseen: list[Label] = []

    def scored() -> Iterator[ScoredRows]:
        for block in blocks:
            scores, labels = model.scores(block.X), block.y.tolist()
            found = Predictions.decided(model, scores, model.probabilities(scores), thresholds)
            truth = _numbered(labels, numbers, len(classes))
            unseen[:] = list(numbers)[len(classes) :]
            if writer:
                writer.write(labelled(block.places, labels, several_files) + found.columns(classes))
            yield ScoredRows(truth, scores, found.probabilities, predicted=found.answers)

    measures = measure(classes, scored(), unseen)
    if unseen:
        notice(
            f"The model has never seen the label of {counted(int(measures.totals[len(classes) :].sum()), 'row')}, "
            f"which count as wrong: {shortened(list(map(repr, unseen)))}. "
            f"It knows {shortened(list(map(repr, classes)))}."
        )
    threshold = model.threshold if thresholds.threshold is None else Threshold(thresholds.threshold, classes[1])
    measures = replace(measures, sought=model.sought_class(measures.totals))
    return Evaluation(**vars(measures), threshold=threshold, min_probability=thresholds.min_probability)


def _numbered(labels: list[Label], numbers: dict[Label, int], known: int) -> np.ndarray:
    """A label that has no number yet is given the next."""
    found = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)
    if len(numbers) > known + _MAX_UNSEEN:
        raise InputError(
            f"The data has over {_MAX_UNSEEN:,} labels that the model never saw. Check {argument('label')}."
        )
    return found
