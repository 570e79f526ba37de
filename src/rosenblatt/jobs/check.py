"""`check`: from a raw file to a verdict on separability for each class."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from rosenblatt.errors import UndecidedError, notice
from rosenblatt.estimators.fitted import with_planes
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.geometry.verdict import Separability, verdicts
from rosenblatt.jobs.files import Location, Sources, as_sources, check_outputs
from rosenblatt.jobs.options import sorted_out
from rosenblatt.jobs.results import Result
from rosenblatt.jobs.train import summary
from rosenblatt.jobs.train.fitting import classes_of
from rosenblatt.jobs.train.setup import new_encoder
from rosenblatt.labels import Label, class_numbers
from rosenblatt.model.file.model_file import save
from rosenblatt.model.pipelines import assembled
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.options import ColumnOptions, ReadOptions
from rosenblatt.training.progress import stage
from rosenblatt.wording import figure, table

Verdict = Separability | UndecidedError
_MOST_ROWS = 20


@dataclass(repr=False)
class Check(Result):
    verdicts: dict[Label, Verdict]
    """By the class that is +1: one for two classes, and else one for each against the rest."""
    model: Pipeline | None
    """The separating planes, if every class has one."""
    _summary: list[str]
    _row_lines: np.ndarray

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
    sources, (reading, columns) = as_sources(source), sorted_out("check", options, ReadOptions, ColumnOptions)
    check_outputs([output], sources)
    dataset = read_dataset(sources, reading, columns)
    classes, encoder = classes_of(dataset.schema), new_encoder(scale, columns, dataset.schema)
    numbers, features = class_numbers(dataset.y, classes), encoder.fit_transform(dataset.X)
    stage("Checking")
    found = {classes.tolist()[at]: verdict for at, verdict in verdicts(features, numbers, intercept)}

    lines, model = summary.what_was_read(dataset.schema, encoder, np.bincount(numbers), dataset.description), None
    for label, verdict in found.items():
        rest = classes[0] if len(classes) == 2 else "the rest"
        lines += _verdict(f"{label} against {rest}", verdict, dataset, intercept)
    encoded = any(plan.kind != "number" or plan.filled_gaps() for plan in encoder.plans_)
    if encoded and any(getattr(verdict, "separable", None) is False for verdict in found.values()):
        lines.append("The rows are compared in the features listed above, not in the file's own values.")
    planes = [verdict for verdict in found.values() if isinstance(verdict, Separability) and verdict.separable]
    if len(planes) == len(found):
        coef, intercepts = (
            np.array([plane.coef for plane in planes]),
            np.array([plane.intercept for plane in planes], float),
        )
        model = assembled(
            encoder, with_planes(Perceptron(fit_intercept=intercept), classes, coef, intercepts), dataset.schema
        )
        lines += summary.equations(model)
        if output:
            save(model, output)
            lines.append(f"Saved the model to {output}")
            if any(plane.margin is None for plane in planes):
                notice("The plane separates these rows, but not by the widest margin. It may predict others badly.")
    elif output:
        notice(f"{output} was not written, because a model needs a separating plane for every class.")
    return Check(found, model, lines, dataset.lines)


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
