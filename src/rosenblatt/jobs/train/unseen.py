"""What new rows hold that a model has no place for."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.encoding.frames import Table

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

    def look_at(self, X: Table, encoder: TableEncoder) -> None:
        """Take in a block of raw rows. The reader itself reports the unknown indices of sparse ones."""
        for plan, column in encoder.columns(X) if encoder.plans_ else ():
            rows, values = plan.unseen(column)
            if rows:
                self.columns.setdefault(plan.column, Finding()).add(rows, values)
