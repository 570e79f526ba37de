"""`check`: from a raw file to a verdict on separability for each class."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.table_statistics import TableStatistics
from rosenblatt.errors import InputError, UndecidedError, argument, notice
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.defaults import PrimalArguments
from rosenblatt.geometry.verdict import Separability, verdicts
from rosenblatt.jobs.descriptions import equations, what_was_read
from rosenblatt.jobs.files import Location, Sources, as_sources, check_outputs
from rosenblatt.jobs.options import check_types, sorted_out
from rosenblatt.jobs.results import Result
from rosenblatt.labels import Label, as_array, class_numbers, sorted_labels
from rosenblatt.model.model import Model
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.options import ColumnOptions, ReadOptions
from rosenblatt.training.progress import stage
from rosenblatt.wording import figure, table

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

Verdict = Separability | UndecidedError
_MOST_ROWS = 20


@dataclass(repr=False)
class Check(Result):
    verdicts: dict[Label, Verdict]
    """By the class that is +1: one for two classes, and else one for each against the rest."""
    _model: Model | None
    _summary: list[str]
    _row_lines: np.ndarray

    @cached_property
    def model(self) -> "Pipeline | None":
        """The separating planes, if every class has one."""
        return None if self._model is None else self._model.to_sklearn()

    def lines(self) -> list[str]:
        return self._summary

    def _figures(self) -> dict[str, Any]:
        return {"verdicts": [{"positive": label, **self._fields(found)} for label, found in self.verdicts.items()]}

    def _fields(self, verdict: Verdict) -> dict[str, Any]:
        if isinstance(verdict, UndecidedError):
            names = [field.name for field in fields(Separability)]
            return dict.fromkeys([*names, "witness_lines"]) | {"reason": str(verdict)}
        return asdict(verdict) | {"witness_lines": None if verdict.separable else self._row_lines[verdict.witness_rows]}


def check(
    source: Sources, *, output: Location | None = None, intercept: bool = True, scale: bool = False, **options: Any
) -> Check:
    """Say whether a plane separates the classes of a file or a data frame, as the command does and with its options.

    >>> check("example:xor").verdicts[1].separable
    False
    """
    check_types(check, {"output": output, "intercept": intercept, "scale": scale})
    sources, (reading, columns) = as_sources(source), sorted_out("check", options, ReadOptions, ColumnOptions)
    check_outputs([output], sources)
    dataset = _rows_with_weight(read_dataset(sources, reading, columns))
    schema, intercept = dataset.schema, bool(intercept)
    settings = Settings(scale, keep_case=schema.keep_case, decimal=schema.decimal, **asdict(columns))
    encoding, classes = TableStatistics(settings).add(dataset.X).encoding(), as_array(schema.classes)
    numbers, features = class_numbers(dataset.y, classes), encoding.features(dataset.X)
    stage("Checking")
    found = {schema.classes[at]: verdict for at, verdict in verdicts(features, numbers, intercept)}

    lines, model = what_was_read(schema, encoding, np.bincount(numbers), dataset.description), None
    for label, verdict in found.items():
        rest = classes[0] if len(classes) == 2 else "the rest"
        lines += _verdict(f"{label} against {rest}", verdict, dataset, intercept)
    encoded = any(plan.kind != "number" or plan.filled_gaps() for plan in encoding.plans)
    if encoded and any(getattr(verdict, "separable", None) is False for verdict in found.values()):
        lines.append("The rows are compared in the features listed above, not in the file's own values.")
    planes = [verdict for verdict in found.values() if isinstance(verdict, Separability) and verdict.separable]
    if len(planes) == len(found):
        model = Model.of(schema, encoding, _classifier(planes, classes, intercept))
        lines += equations(model)
        if output:
            model.save(output)
            lines.append(f"Saved the model to {output}")
            if any(plane.margin is None for plane in planes):
                notice("The plane separates these rows, but not by the widest margin. It may predict others badly.")
    elif output:
        notice(f"{output} was not written, because a model needs a separating plane for every class.")
    return Check(found, model, lines, dataset.lines)


def _rows_with_weight(dataset: Dataset) -> Dataset:
    """A row of weight 0 is not there, and nor is a class that has only such rows."""
    if dataset.weights is not None and not dataset.weights.all():
        dataset = dataset.only(np.flatnonzero(dataset.weights))
    present = sorted_labels(dataset.y).tolist()
    if len(present) < 2:
        rows = "Every row" if dataset.weights is None else "Every row that has any weight"
        fault = f"{rows} has the label {present[0]!r}" if present else "Every row has a weight of zero"
        raise InputError(
            f"{fault}, but a check needs two or more classes. See {argument('label')} and {argument('classes')}."
        )
    if len(present) < len(dataset.schema.classes):
        dataset = replace(dataset, schema=replace(dataset.schema, labels=present))
    return dataset


def _classifier(planes: list[Separability], classes: np.ndarray, intercept: bool) -> Classifier:
    """An ordinary one, but that it took no training."""
    coef, intercepts = np.array([each.coef for each in planes]), np.array([each.intercept for each in planes], float)
    weights = {"classes_": classes, "n_features_in_": coef.shape[1], "coef_": coef, "intercept_": intercepts}
    outcome = {"converged_": True, "stop_reason_": "converged", "kept_": "last", "margin_": 0.0, "t_": 1.0}
    history = {"n_iter_": 0, "n_updates_": 0, "mistakes_": np.zeros(0, np.int64), "loss_curve_": np.zeros(0)}
    return Classifier(asdict(PrimalArguments(fit_intercept=intercept)), weights | outcome | history)


def _verdict(title: str, result: Verdict, dataset: Dataset, intercept: bool) -> list[str]:
    if isinstance(result, UndecidedError):
        return [f"{title}: undecided", f"  {result}"]
    if result.separable:
        assert result.radius is not None
        if result.margin is None or result.mistake_bound is None:
            bound = "the margin γ and the mistake bound cannot be had to five digits"
        else:
            bound = f"margin γ = {figure(result.margin)}; from zero, the plain perceptron makes at most "
            bound += f"(R/γ)² = {figure(result.mistake_bound)} updates"
        return [f"{title}: linearly separable", f"  Radius R = {figure(result.radius)}, {bound}"]
    rows, weights = np.asarray(result.witness_rows), np.asarray(result.witness_weights)
    if result.one_point:
        places = " and ".join(f"{dataset.place(row)} ({dataset.y[row]})" for row in rows)
        return [f"{title}: not linearly separable", f"  One point has two labels: {places}"]
    reason = "each side has the same mean" if intercept else "the sum of y·x is zero"
    listing = [
        [dataset.place(row), dataset.y[row], figure(weight)]
        for row, weight in zip(rows[:_MOST_ROWS], weights, strict=False)
    ]
    lines = [
        f"Under these weights {reason}, so no plane can part these rows:",
        *table([["row", "label", "weight"], *listing], 2),
    ]
    if len(rows) > _MOST_ROWS:
        lines.append(f"and {len(rows) - _MOST_ROWS:,} more rows, which the JSON lists")
    return [f"{title}: not linearly separable", *(f"  {line}" for line in lines)]
