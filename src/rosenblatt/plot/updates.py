"""Chosen updates of a trace, each with the weights before and after it. Nothing is trained here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.fitting.trace import MAX_CELLS, epoch_starts, steps_of, weights_after
from rosenblatt.labels import positive_classes
from rosenblatt.matrix_checks import Matrix
from rosenblatt.model.explaining.weights import without_residue
from rosenblatt.plot.rows import LabelledRows, dense

MAX_SUPPORT = 10_000  # rows with α > 0 that the dual form is followed to
_HELD = 16_000_000  # weights in memory at once
_REPLAYS = 8

_OTHER_ROWS = "X and y are not the rows that the trace was recorded on. Pass those of the last fit, in the same order."


class Planes(NamedTuple):
    """All planes at one moment. In the dual form, `coef` is α·y of the rows in `UpdateHistory.support`."""

    coef: np.ndarray
    intercept: np.ndarray

    def scores(self, basis: Matrix) -> np.ndarray:
        return np.asarray(basis @ self.coef.T + self.intercept)


@dataclass
class TracedUpdate:
    number: int  # from 1
    epoch: int
    row: int
    y: int
    score: float
    step: float
    plane: int
    rival: int | None
    x: np.ndarray  # the row's features, or in the dual form its kernel values with the support
    scoring: Planes  # what scored the row: `before`, or in a batch the state at the start of the epoch
    before: Planes
    after: Planes

    @property
    def size(self) -> float:
        """How large the terms of the row's scores are, which bounds what rounding does to them."""
        return float((np.abs(self.scoring.coef) @ np.abs(self.x) + np.abs(self.scoring.intercept)).max())

    def lead(self, scores: np.ndarray) -> np.ndarray:
        """The score that the rule looked at, from scores whose last axis is the planes."""
        return scores[..., self.plane] - (0 if self.rival is None else scores[..., self.rival])


def spread(count: int, most: int) -> np.ndarray:
    """All positions below `count`, or `most` of them: the first few in a row, then ever rarer ones up to the last."""
    if count <= most:
        return np.arange(count)
    first, rest = most // 2, most - most // 2
    skipped = np.geomspace(first, first + count - most, rest + 1)[1:].round().astype(np.int64)
    return np.r_[np.arange(first), skipped + np.arange(rest)]


class UpdateHistory:
    """A model's trace, joined to the rows that it was recorded on."""

    def __init__(self, examples: LabelledRows) -> None:
        self.examples, self.classifier = examples, examples.model.classifier
        self.arguments, self.attributes = self.classifier.arguments, self.classifier.attributes
        if self.arguments.get("penalty"):
            raise InputError("Training with a penalty keeps no trace. Train without one to watch the updates.")
        if "trace_" not in self.attributes:
            raise InputError(
                "The model holds no record of its updates. Fit it with trace=True to watch them; "
                "a model file does not keep the trace."
            )
        self.trace, self.is_dual = self.attributes["trace_"], self.classifier.is_dual
        self.rate, self.is_batch = float(self.arguments["eta0"]), self.arguments["update"] == "batch"
        self.reach = len(self.trace)  # how many updates can be shown
        planes, width = weights_after(self.trace, np.zeros(0, int))[0].shape[1:]
        self._size = planes * width
        self._states = 3 if self.is_batch else 2
        if self._states * self._size > MAX_CELLS:
            raise InputError(
                f"The model has {self._size:,} weights, and updates can be shown for at most "
                f"{MAX_CELLS // self._states:,}. Train on fewer features or classes to watch them."
            )
        if self.trace.rows.max(initial=0) >= len(examples) or (self.is_dual and width != len(examples)):
            raise InputError(_OTHER_ROWS)
        if self.is_dual:
            self.support, firsts = np.unique(self.trace.rows, return_index=True)
            if len(firsts) > MAX_SUPPORT:
                self.reach = int(np.sort(firsts)[MAX_SUPPORT])
                self.support = self.support[firsts < self.reach]
            positives = np.array(positive_classes(len(self.classifier.classes)))
            self._signs = np.where(examples.labels[self.support] == positives[:, None], 1.0, -1.0)

    def has_weighted_steps(self) -> bool:
        """Whether rows or classes had weights, as a sample of the updates shows."""
        steps = steps_of(self.trace, spread(len(self.trace), 10_000))["step"]
        return bool((steps.abs() != self.rate).any())

    def basis(self, features: Matrix) -> Matrix:
        """What a state's `coef` multiplies to score these rows: themselves, or their kernel values."""
        if not self.is_dual:
            return features
        kernel = self.attributes["_kernel"]
        return kernel.matrix(features, kernel.references(self.examples.features, self.support))

    def choose(self, most: int) -> np.ndarray:
        """The positions of at most so many updates: fewer if the weights are too many to replay that often."""
        return spread(self.reach, max(2, min(most, _REPLAYS * _HELD // (self._states * self._size))))

    def start(self) -> Planes:
        return self._states_after(np.array([0]))[0]

    def updates(self, positions: np.ndarray) -> Iterator[TracedUpdate]:
        at_once = max(1, _HELD // (self._states * self._size))
        class_numbers = {label: k for k, label in enumerate(self.classifier.classes.tolist())}
        for start in range(0, len(positions), at_once):
            part = positions[start : start + at_once]
            scorings = epoch_starts(self.trace, part) if self.is_batch else part
            states = self._states_after(np.unique(np.r_[scorings, part, part + 1]))
            basis = self.basis(self.examples.features[self.trace.rows[part]])
            for at, step in enumerate(steps_of(self.trace, part).to_dict("records")):
                update = TracedUpdate(
                    step["update"],
                    step["epoch"],
                    step["row"],
                    step["y"],
                    step["score"],
                    abs(step["step"]),
                    step["plane"],
                    rival=class_numbers[step["rival"]] if "rival" in step else None,
                    x=dense(basis[at : at + 1])[0],
                    scoring=states[scorings[at]],
                    before=states[part[at]],
                    after=states[part[at] + 1],
                )
                self._check(update, class_numbers[step["class"]])
                yield update

    def _states_after(self, counts: np.ndarray) -> dict[int, Planes]:
        coefs, intercepts = weights_after(self.trace, counts)
        if self.is_dual:
            coefs = coefs[:, :, self.support] * self._signs
        return {
            count: Planes(without_residue(coef, self.rate * self._sizes), without_residue(intercept, self.rate))
            for count, coef, intercept in zip(counts.tolist(), coefs, intercepts, strict=True)
        }

    @cached_property
    def _sizes(self) -> np.ndarray | float:
        """How much a step of 1 changes each weight, at most, on a sample of the rows."""
        if self.is_dual:
            return 1.0
        return dense(abs(self.examples.features[self.examples.sample(1000)]).max(axis=0)).ravel()

    def _check(self, update: TracedUpdate, positive: int) -> None:
        """Other rows than those of training would give arithmetic that does not add up."""
        same_score = abs(update.lead(update.scoring.scores(update.x)) - update.score) <= 1e-4 * update.size + 1e-9
        if not same_score or (self.examples.labels[update.row] == positive) != (update.y > 0):
            raise InputError(_OTHER_ROWS)
