"""A model while it learns. It starts from the parts of any linear model, and gives ordinary parts at any time."""

import math
import zlib
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any
from uuid import UUID

import msgspec
import numpy as np

from rosenblatt.choosing.calibration import probabilities
from rosenblatt.choosing.decisions import Decision
from rosenblatt.compiled import for_these_types
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.labels import Label, as_array
from rosenblatt.model.learning import rule, start
from rosenblatt.model.learning.classes import Classes
from rosenblatt.model.learning.columns import Row
from rosenblatt.model.learning.echoes import Echoes
from rosenblatt.model.learning.growth import GrowingEncoding, Growth, Record
from rosenblatt.model.learning.placing import Clouds, unsettled
from rosenblatt.model.learning.state import AVERAGE, BIN_WIDTH, BINS, CLASS, INTERCEPT, PROGRESS, SLOPE
from rosenblatt.model.parts import Parts
from rosenblatt.reading.formats.records import flattened
from rosenblatt.reading.numerals import is_gap
from rosenblatt.reading.values import as_cell, check_characters
from rosenblatt.wording import quoted

_PLAIN = frozenset([str, float, int, type(None)])
_VALUES = (str, Real, Decimal, np.bool_, date, time, timedelta, np.datetime64, Enum, UUID)
_AFTER_CHANGE = 0.25  # What is left of the past, each time that the rows are found to have changed.
# What is left at each upkeep of the rows behind importance, and of those behind the shares and the threshold.
_IMPORTANCE_LEFT, _SAMPLE_LEFT = 0.7, 0.97
_ROWS_FOR_THRESHOLD = 50  # of each class
_OF_TRAINING: tuple[str, ...] = (
    "_resumption",
    "trace_",
    "offsets_",
    "threshold_",
    "decision_",
    "mistakes_",
    "loss_curve_",
)
_OF_TRAINING += ("_means", "_covariance")  # They go on as `clouds`.


class _Stored(msgspec.Struct):
    checksum: int  # of the planes that were given out with it
    growth: Growth
    class_weight: bool


class Learner:
    """One thread at a time may use it."""

    def __init__(self, parts: Parts) -> None:
        schema, encoding, self._classifier = parts
        assert encoding is not None
        attributes, count = self._classifier.attributes, len(self._classifier.classes)
        self.classes = Classes(self._classifier.classes.tolist(), schema)
        self.decision = Decision.parse(attributes["decision_"]) if "decision_" in attributes else None
        self.progress, self.slopes = np.zeros(1, PROGRESS), np.zeros(3, SLOPE)
        self.of_classes, self.held = np.zeros(count, CLASS), np.zeros((2, BINS))
        self.clouds: Clouds | None = None
        self._parts: Parts | None = parts
        self._last: tuple[Record, Row] | None = None
        self._echoes = Echoes()
        try:
            self._begin(parts, encoding)
        except (KeyError, TypeError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f"What the model has learnt is damaged ({error}). Train it again.") from None
        self._make_room()
        row, arrays = Row.empty(), self._arrays()
        self._score = for_these_types(rule.score, row.slots, row.values, *arrays)
        self._learn: Any = None

    def _begin(self, parts: Parts, encoding: Encoding) -> None:
        classifier = parts.classifier
        header, arrays = classifier.attributes.get("_learning", (None, {}))
        stored = header and msgspec.convert(header, _Stored)
        goes_on = stored and stored.checksum == _checksum(classifier.attributes)
        growth = stored.growth if goes_on else GrowingEncoding.untouched(parts.schema)
        gained = set(parts.schema.feature_names()[growth.trained :])
        if not (0 <= growth.trained <= parts.schema.width and gained.issuperset(growth.unsettled)):
            raise ValueError("growth")
        self._has_intercept = has_intercept = (
            classifier.arguments["fit_intercept"] or classifier.attributes["intercept_"].any()
        )
        self.encoding = GrowingEncoding(parts.schema, encoding, len(classifier.classes), growth)
        # Before decisions were stored, class weights were the way to move one, and they must go on doing it.
        self._weighs_classes = stored.class_weight if goes_on else "shares_" not in classifier.attributes
        if not goes_on:
            start.from_training(self, parts)
            if not has_intercept:  # Its weights then hold the offsets of the probabilities, and take no steps.
                self.encoding.features.records["prior"][INTERCEPT] = 0
            self._keep_origin()
            return
        if "means" in arrays:
            self.clouds = Clouds(arrays["means"], arrays["covariance"])
        owners = self.encoding.features.records["column"].copy()
        for name, own in self._numbers().items():
            if arrays[name].shape != own.shape or np.isnan(arrays[name]).any():
                raise ValueError(name)
            own[...] = arrays[name]
        self.encoding.features.records["column"] = owners
        self.encoding.lasting = int(self.encoding.features.records["lasting"].sum())
        if self.progress["leader"][0] not in range(3):
            raise ValueError("leader")
        if self.clouds and not (has_intercept and self.clouds.fits(len(self.of_classes), self.encoding.lasting - 1)):
            raise ValueError("covariance")

    def _numbers(self) -> dict[str, np.ndarray]:
        """All the arrays as plain ones, which share their memory."""
        features, columns = self.encoding.features, self.encoding.columns
        records = {
            "features": features.records,
            "columns": columns.records,
            "classes": self.of_classes,
            "progress": self.progress,
            "slopes": self.slopes,
        }
        plain = {name: each.view(np.float64).reshape(len(each), len(each.dtype)) for name, each in records.items()}
        clouds = {"means": self.clouds.means, "covariance": self.clouds.covariance} if self.clouds else {}
        return {**plain, **clouds, "weights": features.by_class, "sums": columns.by_class, "held": self.held}

    def _make_room(self) -> None:
        count = len(self.classes.labels)
        self.scores, self._work = np.zeros(count), np.zeros((rule.WORK_ROWS, count))
        """Of the last row, for each class."""

    def _arrays(self) -> tuple[np.ndarray, ...]:
        features, columns = self.encoding.features, self.encoding.columns.records
        return features.records, features.by_class, columns, self.of_classes, self.progress, self.slopes, self.scores

    def label(self, record: Mapping[str, Any]) -> Label:
        record = _checked(record)
        self._last = None
        row = self.encoding.row(record)
        self._last = dict(record), row  # It is likely to be learnt next.
        return self.classes.labels[self._score(row.slots, row.values, *self._arrays())]

    def probabilities(self, record: Mapping[str, Any]) -> dict[Label, float]:
        self.label(record)
        if len(labels := self.classes.labels) == 1:
            return {labels[0]: 1.0}
        found = probabilities(self.scores[None], 1.0, -self.of_classes["shift"])
        return dict(zip(labels, found[0].tolist(), strict=True))

    def learn(self, record: Mapping[str, Any], label: object, weight: float = 1.0, is_new: bool = True) -> int | None:
        """Return the number of the label's class. `scores` then has those that the row had before.

        All that can be wrong with the row shows before anything changes.
        """
        record, last, self._last = _checked(record), self._last, None
        row = last[1] if last and last[0] == record else self.encoding.row(record)
        if row.news or row.new_columns:
            check_characters("record", (*record, *record.values()))
        number = self.classes.of_record(label)
        new_label = self.classes.admitted(label) if number is None else ""
        if not weight:
            return None
        self._parts = None
        if number is None:
            number = self.add_class(new_label)
        if not self._echoes.are_settled:
            self._echoes.hear(record, label, self.encoding.passes_over)
        encoding = self.encoding
        row = encoding.grow(record, row)
        if self._weighs_classes:
            weight *= self._class_weight(number)
        if weight and self.clouds and unsettled(self.of_classes, number, self.progress["rows"][0]):
            self._place(self.clouds, row, number, weight, is_new)
        elif weight:
            self._step(row, number, weight, is_new)
        encoding.forget_if_full()
        return number

    def _step(self, row: Row, number: int, weight: float, is_new: bool) -> None:
        arguments = row.slots, row.values, *self._arrays(), self.encoding.columns.by_class, self.held, self._work
        self._learn = self._learn or for_these_types(rule.learn, *arguments, 0, 1.0, True)
        if self._learn(*arguments, number, weight, is_new):
            self._upkeep()
        self._keep_origin()

    def _keep_origin(self) -> None:
        """With no intercept, the decision takes back the offsets: the planes go through the origin."""
        if not (self._has_intercept or self.decision):
            leader = int(self.progress["leader"][0])
            offsets = self.encoding.features.by_class[INTERCEPT, leader].astype(np.float64)
            self.of_classes["shift"] = -offsets * self.slopes["slope"][leader]

    def _place(self, clouds: Clouds, row: Row, number: int, weight: float, is_new: bool) -> None:
        """Learn a row of a new class. The rule moves only gained features; those of training go by the clouds."""
        features, classes = self.encoding.features, self.of_classes
        slots = np.flatnonzero(features.records["lasting"])[: len(clouds.covariance) + 1]
        weights, earlier = features.by_class[slots], classes["rows"][number]
        clouds.follow(number, slots[1:], row, earlier)
        self._step(row, number, weight, is_new)
        if earlier < 4 or not (earlier + 1) % (5 if earlier < 50 else 50):  # The mean moves less and less.
            slope = self.slopes["slope"][AVERAGE]
            planes = slope * weights[:, AVERAGE]
            planes[0] += classes["shift"]
            plane = clouds.plane(number, planes, classes, self.progress["rows"][0])
            plane[0] -= classes["shift"][number]
            weights[:, :, number] = plane[:, None] / slope
        features.by_class[slots] = weights

    def _class_weight(self, number: int) -> float:
        given, counts = self._classifier.arguments["class_weight"], self.of_classes["rows"]
        if given == "balanced":
            return float((counts.mean() + 1) / (counts[number] + 1))
        return float(given.get(self.classes.labels[number], 1.0)) if given else 1.0

    def add_class(self, label: Label) -> int:
        number, counts = self.classes.add(label), self.of_classes["count"]
        if len(counts) == 2 and self.decision and self.decision.aim != "balanced":
            notice(
                f"With {quoted([label])} there are three classes, so the threshold goes: the likeliest is predicted."
            )
            self.decision, self.of_classes["shift"] = None, 0
        shift = self.of_classes["shift"].mean() if len(counts) else 0
        self.of_classes = np.insert(self.of_classes, number, np.array((0, 0, self.progress["rows"][0], shift), CLASS))
        self.encoding.features.add_class(number)
        self.encoding.columns.add_class(number)
        if self.clouds:
            self.clouds.add_class(number)
        self.progress["label"] = -1
        self.encoding.features.allowance = -1
        self._parts = None
        self._make_room()
        self._keep_origin()
        return number

    def aim_at(self, decision: Decision | None) -> None:
        """Take another decision. One that is chosen on held-out rows stays where it is until there are enough."""
        self.decision, self._parts = decision, None
        if decision is None:
            self.of_classes["shift"] = 0
        self._keep_origin()
        self._decide()

    def check_decision(self, decision: Decision) -> None:
        """Refuse a decision that was asked for, if the rows did not allow it."""
        asked = argument("threshold", str(decision))
        if decision.aim != "balanced" and len(self.of_classes) != 2:
            raise InputError(f"{asked} needs two classes, and the model has {len(self.of_classes)}.")
        self._parts = None
        if not self._decide():
            raise InputError(
                f"{asked} is chosen on new rows, and needs {_ROWS_FOR_THRESHOLD} of each class. Give a probability."
            )

    def _upkeep(self) -> None:
        """Let the past fade, and move the decision to where the recent rows put it."""
        now, columns = self.progress[0], self.encoding.columns
        importance_left, sample_left = _IMPORTANCE_LEFT, _SAMPLE_LEFT
        if now["change"] > rule.EVIDENCE:
            now["change"], importance_left, sample_left = 0, _AFTER_CHANGE, _AFTER_CHANGE
            self.clouds = None
            self.encoding.features.records["seen"] *= _AFTER_CHANGE
            self.slopes["curvature"] = np.maximum(self.slopes["curvature"] * _AFTER_CHANGE, 2)
        self._decide()
        now["recent"] *= importance_left
        now["earlier"] *= importance_left
        columns.records["squares"] *= importance_left
        columns.by_class *= importance_left
        self.of_classes["count"] *= sample_left
        self.held *= sample_left

    def _decide(self) -> bool:
        """Return whether there was a decision to move, and enough rows for it."""
        decision, classes = self.decision, self.of_classes
        if decision and decision.aim != "balanced" and len(classes) != 2:
            return False
        if not decision or (decision.needs_rows and self.held.sum(axis=1).min() < _ROWS_FOR_THRESHOLD):
            return False
        labels, bins = np.nonzero(self.held)
        found = probabilities(((bins + 0.5 - BINS / 2) * BIN_WIDTH)[:, None], 1.0)
        # For the rows that came before it, a new class counts as one of the usual size.
        counts = classes["count"] + classes["born"] / max(1.0, self.progress["rows"][0]) * classes["count"].mean() + 1
        shifts = decision.shifts(found, labels, self.held[labels, bins], counts / counts.sum())
        classes["shift"] = shifts - shifts.mean()
        return True

    @property
    def parts(self) -> Parts:
        """The ordinary model that predicts as this does now, and holds all that is needed to go on."""
        if self._parts is None:
            schema, encoding, growth, slots, columns = self.encoding.settled(self.progress["rows"][0])
            taken = {"features": slots, "weights": slots, "columns": columns, "sums": columns}
            arrays = {name: own[taken[name]] if name in taken else own.copy() for name, own in self._numbers().items()}
            arrays["features"][:, 0] = 0  # The numbers of the columns hold only here.
            names = [plan.column for plan in encoding.plans] or schema.feature_names()
            attributes = self._planes(arrays["weights"]) | self._findings(names, columns[1:])
            stored = _Stored(_checksum(attributes), growth, self._weighs_classes)
            attributes["_learning"] = msgspec.to_builtins(stored), arrays
            kept = {name: value for name, value in self._classifier.attributes.items() if name not in _OF_TRAINING}
            classifier = Classifier(self._classifier.arguments, kept | attributes)
            self._parts = Parts(self.classes.described(schema), encoding, classifier)
        return self._parts

    def _planes(self, weights: np.ndarray) -> dict[str, Any]:
        """Scores are log-odds, but for the decision."""
        leader, shifts = int(self.progress["leader"][0]), self.of_classes["shift"]
        planes = weights[:, leader].T.astype(np.float64, order="C")
        planes *= self.slopes["slope"][leader]
        planes[:, 0] += shifts
        if len(planes) == 2:
            planes = planes[1:] - planes[:1]
        attributes = {"coef_": np.ascontiguousarray(planes[:, 1:]), "intercept_": planes[:, 0].copy()}
        return attributes | {"n_features_in_": planes.shape[1] - 1, "classes_": as_array(self.classes.labels)}

    def _findings(self, names: list[str], columns: list[int]) -> dict[str, Any]:
        now, counts, shifts = self.progress[0], self.of_classes["count"], self.of_classes["shift"]
        found: dict[str, Any] = {
            "temperature_": 1.0,
            "shares_": counts / counts.sum() if counts.sum() else np.full(len(counts), 1 / len(counts)),
            "importance_": self._importance(names, columns),
            "importance_basis_": "recent rows",
            "t_": float(now["rows"] + 1),
            "n_iter_": 1,
            "n_updates_": int(now["updates"]),
            "margin_": 0.0,
            "converged_": False,
            "stop_reason_": "max_iter",
            "kept_": "average" if now["leader"] == AVERAGE else "last",
        }
        if shifts.any():
            found["offsets_"] = -shifts
        if decision := self.decision:
            found["decision_"] = str(decision)
            if len(shifts) == 2:
                even = 1 / (1 + math.exp(shifts[1] - shifts[0]))
                found["threshold_"] = decision.level if decision.aim == "probability" else even
        return found

    def _importance(self, names: list[str], columns: list[int]) -> dict[str, float]:
        """The deviation of what each column added to the scores of recent rows, those of training among them."""
        now, table, count = self.progress[0], self.encoding.columns, len(self.classes.labels)
        records, sums = table.records[columns], table.by_class[columns, 0].astype(np.float64)
        spread = (records["squares"] - np.square(sums).sum(axis=1) / max(now["recent"], 1e-9)).clip(0)
        spread *= 2 if count == 2 else 1 / count
        sizes = np.sqrt((spread + now["earlier"] * records["earlier"]) / max(now["recent"] + now["earlier"], 1e-9))
        return {names[at]: float(sizes[at]) for at in np.argsort(-sizes, kind="stable").tolist() if sizes[at]}


def _checked(record: Mapping[str, Any]) -> Record:
    """The record with nothing but numbers, text and gaps in it."""
    if type(record) is dict and _PLAIN.issuperset(map(type, record.values())):
        return record
    if not hasattr(record, "items"):
        raise InputError(f"`x` must be a dictionary from column to value, not {type(record).__name__}.")
    cells = flattened(dict(record.items()))
    for name, value in cells.items():
        if not (isinstance(value, _VALUES) or is_gap(value)):
            raise InputError(f"The record's {quoted([name])} is {value!r:.40}. Give a number, text, a date or None.")
    return {name: as_cell(value) for name, value in cells.items()}


def _checksum(attributes: Mapping[str, Any]) -> int:
    """A pipeline's weights may have been changed by hand. What lay behind the old ones then no longer holds."""
    coef, intercept = (np.ascontiguousarray(attributes[name]) for name in ("coef_", "intercept_"))
    return zlib.crc32(coef.ravel().data, zlib.crc32(intercept.data))
