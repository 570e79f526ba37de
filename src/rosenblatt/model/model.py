"""`Model`: the one thing that every job holds."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from numbers import Real
from threading import Lock
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from rosenblatt.choosing.calibration import probabilities
from rosenblatt.choosing.decisions import Decision, Threshold, sought_class
from rosenblatt.errors import InputError
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.labels import Label, winners
from rosenblatt.model.file import archive, parts_state
from rosenblatt.model.file.archive import Location
from rosenblatt.model.parts import Parts
from rosenblatt.model.records import RecordScorer

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from rosenblatt.encoding.encoding import Encoding
    from rosenblatt.encoding.frames import Table
    from rosenblatt.estimators.base import BasePerceptron
    from rosenblatt.matrix_checks import Matrix
    from rosenblatt.model.learning.learner import Learner
    from rosenblatt.model.learning.lesson import Lesson
    from rosenblatt.reading.files import Sources
    from rosenblatt.reading.schema import Schema

AnyModel: TypeAlias = "Model | Location | Pipeline | BasePerceptron"


class Model:
    """A whole model: how a file is read, the encoding, the weights, the probabilities and the decision.

    It needs no scikit-learn. The three `_one` methods are named, and behave, as river's are. Any number of threads
    may predict while one learns.

    Examples
    --------
    >>> import rosenblatt
    >>> _ = rosenblatt.train("example:textbook", textbook=True, output="book.npz")
    >>> Model.load("book.npz").predict_one({"x1": 4, "x2": 3})
    1
    """

    __module__ = "rosenblatt"
    _supervised = _multiclass = True  # River asks.

    def __init__(self) -> None:
        self._parts: Parts | None = None
        self._scorer: RecordScorer | Learner | None = None
        self._learner: Learner | None = None  # It stands in for the parts, once the model has learnt.
        self._lock = Lock()  # Held while the learner is used.
        self._learning = Lock()  # Held by the one thread that learns.

    @classmethod
    def load(cls, path: Location) -> Self:
        """The model in a file that `save` or the command wrote. Nothing in the file is ever run."""
        return cls.of_parts(parts_state.read(path))

    def save(self, path: Location) -> None:
        """Write the model to exactly this path. If writing fails, the file that was there stays."""
        archive.write(path, *self._packed())

    def predict_one(self, x: Mapping[str, Any]) -> Label | None:
        """The label of one record, in which a missing key is a gap. None if the model has seen nothing."""
        with self._lock:
            scorer = self._learner or self._record_scorer()
            return scorer.label(x) if scorer else None

    def predict_proba_one(self, x: Mapping[str, Any]) -> dict[Label, float]:
        """From each class to its probability for one record. Empty if the model has seen nothing."""
        with self._lock:
            scorer = self._learner or self._record_scorer()
            return scorer.probabilities(x) if scorer else {}

    def learn_one(self, x: Mapping[str, Any], y: Label, w: float = 1.0) -> None:
        """Learn from one record, its label and its weight. Any of its columns, values and label may be new.

        A bad record raises an `InputError`, and changes nothing.
        """
        if type(w) is not float or not 0 <= w < 1e100:
            w = _checked_weight(w)
        with self._learning:
            if learner := self._learner:
                with self._lock:
                    learner.learn(x, y, w)
            else:
                from rosenblatt.model.learning.going_on import after_record

                self._take(after_record(self._parts, x, y, w))

    def learn(self, source: "Sources", **options: Any) -> "Lesson":
        """Learn from files, a data frame or a list of records, as `train --resume` does.

        The keywords are `train`'s for reading, and `epochs`, `shuffle` and `seed`. The result says how the model did on
        the rows before it learnt them. Until all are learnt it predicts as it did, and after an error it is unchanged.
        """
        from rosenblatt.model.learning.going_on import after_source

        with self._learning:
            learnt, lesson = after_source(self._current_parts(), source, options)
            self._take(learnt)
        return replace(lesson, sought=self.sought_class(np.bincount(lesson.scored.truth, minlength=2)))

    def to_sklearn(self) -> "Pipeline | BasePerceptron":
        """The model as scikit-learn's pipeline of a `TableEncoder` and an estimator, or as the estimator alone."""
        from rosenblatt.model.pipelines import estimator_from, in_sorted_order

        return estimator_from(in_sorted_order(self.parts))

    def __repr__(self) -> str:
        return "Model()" if self._current_parts() is None else f"<Model of {len(self.classes):,} classes>"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds what a file holds, and so outlives a release as a file does."""
        header, arrays = self._packed()
        return {"header": header, "arrays": arrays}

    def __setstate__(self, state: dict[str, Any]) -> None:
        header = json.loads(state["header"])
        archive.check_version(header, "The pickle")
        Model.__init__(self)
        self._parts = parts_state.unpacked("The pickle", (header, state["arrays"]), parts_state.restore)

    @property
    def _last_step(self) -> object:
        """River takes a thing for a classifier if this is one, as it does for its pipelines. We need not import it."""
        if "river" not in sys.modules:
            raise AttributeError("_last_step")
        return import_module("river.dummy").NoChangeClassifier()

    # The rest is for the package's own jobs.

    @classmethod
    def of(cls, schema: "Schema", encoding: "Encoding | None", classifier: Classifier) -> Self:
        return cls.of_parts(Parts(schema, encoding, classifier))

    @classmethod
    def of_parts(cls, parts: Parts | None) -> Self:
        model = cls()
        model._parts = parts
        return model

    @property
    def parts(self) -> Parts:
        if (parts := self._current_parts()) is None:
            raise InputError("The model has seen no rows yet. Let it learn from some first.")
        return parts

    @property
    def schema(self) -> "Schema":
        return self.parts.schema

    @property
    def encoding(self) -> "Encoding | None":
        return self.parts.encoding

    @property
    def classifier(self) -> Classifier:
        return self.parts.classifier

    @property
    def classes(self) -> list[Label]:
        """With two, a positive score means the second."""
        return list(self.classifier.classes.tolist())

    @property
    def has_probabilities(self) -> bool:
        return "temperature_" in self.classifier.attributes

    def sought_class(self, totals: np.ndarray | None = None) -> int:
        """The number of the class that precision is about. Some rows' `totals` stand in for unknown shares."""
        attributes = self.classifier.attributes
        if "decision_" in attributes and (decision := Decision.parse(attributes["decision_"])).needs_rows:
            return decision.target
        shares = np.asarray(attributes.get("shares_", () if totals is None else totals[: len(self.classes)]))
        return sought_class(self.schema, shares / shares.sum()) if shares.any() else 1

    @property
    def threshold(self) -> Threshold | None:
        """The stored one. A probability that was given is the positive class's, and a chosen one the sought class's."""
        attributes = self.classifier.attributes
        if "threshold_" not in attributes:
            return None
        if self.sought_class() or Decision.parse(attributes.get("decision_", 0.5)).aim == "probability":
            return Threshold(attributes["threshold_"], self.classes[1])
        return Threshold(1 - attributes["threshold_"], self.classes[0])

    @property
    def is_linear(self) -> bool:
        return self.classifier.coef is not None

    @property
    def needed(self) -> list[str]:
        """The columns of a table that give features."""
        return self.encoding.needed if self.encoding else []

    def with_attributes(self, **attributes: object) -> "Model":
        """The same model with more that was learnt of it, such as `importance_`."""
        schema, encoding, classifier = self.parts
        return Model.of(schema, encoding, Classifier(classifier.arguments, {**classifier.attributes, **attributes}))

    def feature_names(self) -> list[str]:
        columns = self.schema.feature_names()
        return columns if self.encoding is None else self.encoding.feature_names(columns)

    def planes_in_file_units(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The weights and intercepts that apply to the unscaled values. None if the model is not linear."""
        if (coef := self.classifier.coef) is None:
            return None
        offset, scale = self.encoding.units() if self.encoding else (np.zeros(coef.shape[1]), 1.0)
        weights = coef.astype(float) / scale
        return weights, self.classifier.attributes["intercept_"] - weights @ offset

    def features(self, X: "Table", quiet: bool = False) -> "Matrix":
        """The rows of a table as the classifier takes them."""
        from rosenblatt.model.bare_rows import as_features

        return self.encoding.features(X, quiet) if self.encoding else as_features(X, self.classifier)

    def scores(self, X: "Table", quiet: bool = False) -> np.ndarray:
        """A column for each plane."""
        return self.scores_of(self.features(X, quiet))

    def scores_of(self, features: "Matrix") -> np.ndarray:
        from rosenblatt.fitting.inputs import overflow

        if not np.isfinite(scores := self.classifier.scores(features)).all():
            raise overflow(features)
        return scores

    def decisions(self, scores: np.ndarray) -> np.ndarray:
        """The number of each row's predicted class."""
        return np.minimum(winners(scores), len(self.classifier.classes) - 1)  # It may have seen only one so far.

    def probabilities(self, scores: np.ndarray) -> np.ndarray | None:
        """A column for each class. None if the model has no probabilities."""
        attributes = self.classifier.attributes
        if "temperature_" not in attributes:
            return None
        if len(self.classifier.classes) == 1:
            return np.ones((len(scores), 1))
        return probabilities(scores, attributes["temperature_"], attributes.get("offsets_"))

    def importance(self, blocks: Iterable["Matrix"]) -> dict[str, float]:
        """From each column of a linear model to its importance on these encoded rows, the greatest first."""
        from rosenblatt.model.explaining.importance import importance

        return importance(self, blocks)

    def _packed(self) -> tuple[bytes, archive.Arrays]:
        return parts_state.packed(partial(parts_state.store, self._current_parts()))

    def _current_parts(self) -> Parts | None:
        with self._lock:
            return self._learner.parts if self._learner else self._parts

    def _take(self, learnt: "Learner | Parts | None") -> None:
        with self._lock:
            self._scorer = None
            self._parts, self._learner = (learnt, None) if isinstance(learnt, Parts | None) else (None, learnt)

    def _record_scorer(self) -> "RecordScorer | Learner | None":
        """A model that has learnt is scored as it was before it was saved, to the last bit."""
        if self._scorer is None and self._parts is not None:
            if "_learning" in self._parts.classifier.attributes:
                from rosenblatt.model.learning.learner import Learner

                self._scorer = Learner(self._parts)
            else:
                self._scorer = RecordScorer(self._parts)
        return self._scorer


def _checked_weight(weight: object) -> float:
    if not (isinstance(weight, Real) and 0 <= float(weight) < 1e100):
        raise InputError(f"A record's weight must be a finite number, 0 or more, and not {weight!r:.40}.")
    return float(weight)


def as_model(model: AnyModel) -> Model:
    """The model that a `Model`, a path, a pipeline or an estimator is now. Further learning does not reach it."""
    if isinstance(model, str | os.PathLike):
        model = Model.load(model)
    if isinstance(model, Model):
        return Model.of_parts(model.parts)
    from rosenblatt.model.pipelines import parts_of, with_positive_second

    return Model.of_parts(with_positive_second(parts_of(model)))
