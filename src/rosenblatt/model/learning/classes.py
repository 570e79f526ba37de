"""The classes of a model that learns: which one a label names, and where a new one goes."""

import math
from bisect import bisect
from dataclasses import replace

import numpy as np

from rosenblatt.errors import InputError, notice
from rosenblatt.labels import Label
from rosenblatt.reading.limits import MAX_CLASSES
from rosenblatt.reading.numerals import NUMBER_GAPS, is_gap
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.values import check_characters
from rosenblatt.wording import quoted, spell


class Classes:
    """`labels` is replaced when a class is added, and never changed."""

    def __init__(self, labels: list[Label], schema: Schema) -> None:
        self._schema, self._rule, self._positive = schema, schema.rule, schema.positive
        self._take(labels)

    def _take(self, labels: list[Label]) -> None:
        self.labels = labels
        self._numbers = {label: number for number, label in enumerate(labels)}
        self._by_key = {self._rule.key(label): number for number, label in enumerate(labels)}

    def find(self, label: object) -> int | None:
        """The number of a label's class, or None if it is new. "Spam" is "spam", and "1" is 1, as in a file."""
        if type(label) in (str, int, bool) and (number := self._numbers.get(label)) is not None:  # type: ignore[call-overload]
            return number
        label = _plain(label)
        if self._positive is not None:
            return int(self._rule.key(label) == self._rule.key(self._positive))
        return self._numbers.get(label, self._by_key.get(self._rule.key(label)))

    def of_record(self, label: object) -> int | None:
        """`find`, for a label that no reader has seen. What is a gap in a file of such labels is one here."""
        if isinstance(label, str) and label not in self._numbers and is_gap(label, NUMBER_GAPS):
            self._check_gap(label)
        return self.find(label)

    def _check_gap(self, label: str) -> None:
        from rosenblatt.reading.labels import Labeller, label_number

        # Text such as "1" counts as the number that it is.
        given = self.labels if self._positive is None else self._schema.labels
        words = [each for each in given if isinstance(each, str) and label_number(each, self._rule.decimal) is None]
        if Labeller(replace(self._schema, labels=list(words)), ReadOptions()).label(label) is None:
            raise InputError(f"The label {quoted([label])} marks a gap, so there is nothing to learn. Skip the record.")
        if is_gap(label) and self.find(label) is None:
            notice(f"The label {quoted([label])} is read as a class. If it marks a gap, skip such records.")

    def admitted(self, label: object) -> Label:
        """A new label as one of the kind that the others are."""
        check_characters("label", [new := _plain(label)])
        if len(self.labels) >= MAX_CLASSES:
            raise InputError(
                f"The label {quoted([new])} would be one class more than the limit of {MAX_CLASSES:,}. "
                "Check that it is a label, and no id or amount."
            )
        if not self.labels:
            return new
        if isinstance(self.labels[0], str):
            return spell(new)
        if isinstance(new, str) and math.isfinite(value := self._rule.number(new)):
            new = value
        if isinstance(new, str) or (len(self.labels) > 1 and any(each % 1 for each in [*self.labels, new])):
            raise InputError(
                f"The label {quoted([new])} does not go with the classes {quoted(self.labels)}. "
                "Labels must be all text, or all whole numbers."
            )
        return type(self.labels[0])(new) if new in (0, 1) else int(new) if new % 1 == 0 else new

    def add(self, label: Label) -> int:
        """Add a label that was `admitted`, and return its number. Later classes move up."""
        number = bisect(self.labels, label)
        labels = [*self.labels[:number], label, *self.labels[number:]]
        self._take(labels if isinstance(label, str) else np.array(labels).tolist())
        return number

    def described(self, schema: Schema) -> Schema:
        return schema if self._positive is not None else replace(schema, labels=self.labels)


def _plain(label: object) -> Label:
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, str) and label.strip():
        return str.__str__(label)
    if isinstance(label, int | float) and abs(label) < 2**63:
        return label
    raise InputError(f"A label must be text, a finite number or a boolean, and not {label!r:.40}.")
