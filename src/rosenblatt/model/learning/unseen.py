"""What new rows hold that a model had no place for."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.errors import notice
from rosenblatt.model.parts import Parts
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.numerals import distinct
from rosenblatt.wording import counted, quoted

_EXAMPLES = 20


@dataclass
class Finding:
    """How many rows have such a value, and the first few of the values."""

    rows: int = 0
    values: list[object] = field(default_factory=list)

    def add(self, rows: int, values: Iterable[object]) -> None:
        self.rows += rows
        self.values = list(dict.fromkeys([*self.values, *values]))[:_EXAMPLES]


@dataclass
class Unseen:
    labels: Finding = field(default_factory=Finding)
    """The rows with a label that is none of the classes."""
    columns: dict[str, Finding] = field(default_factory=dict)
    """By column: categories and words that have no feature of their own, and words among numbers."""

    def look_at(self, block: Dataset, parts: Parts) -> None:
        """Take in a block of raw rows. The reader itself reports the unknown indices of sparse ones."""
        (codes, labels), classes = distinct(block.y), set(parts.classifier.classes.tolist())
        if new := [at for at, label in enumerate(labels) if label not in classes]:
            self.labels.add(int(np.isin(codes, new).sum()), (labels[at] for at in new))
        for plan, column in parts.encoding.columns(block.X) if parts.encoding and parts.encoding.plans else ():
            rows, values = plan.unseen(column)
            if rows:
                self.columns.setdefault(plan.column, Finding()).add(rows, values)

    def notice(self) -> None:
        if self.labels.rows:
            notice(
                f"Left out {counted(self.labels.rows, 'row')} with a label that the model has never seen: "
                f"{quoted(self.labels.values)}. To learn a new class, train a new model on all the files."
            )
        for name, found in self.columns.items():
            notice(
                f"In {counted(found.rows, 'row')}, the column {quoted([name])} has a value that the model has no "
                f"feature for: {quoted(found.values)}."
            )
