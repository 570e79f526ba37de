"""Whether a column that training never saw holds numbers, categories or text, by its first few values."""

import re

from msgspec import Struct

from rosenblatt.encoding.guessing import ID_NAME
from rosenblatt.encoding.ngrams.characters import rough_words
from rosenblatt.model.learning.columns import LONGEST_KEY
from rosenblatt.reading.numerals import Cell
from rosenblatt.reading.values import ValueRule

SAMPLE = 32  # values settle a column's kind.
_TEXT_NAME = re.compile(r"(?i)(.*[ _.-])?(text|message|review|comment|body|subject|sentence|query|description)")


class FirstValues(Struct):
    """What a column has held so far. Its kind may change with each value, until there are `SAMPLE`."""

    numbers: int = 0
    others: int = 0
    words: int = 0
    """In all those others together."""
    cells: list[Cell] = []
    """The distinct ones."""

    def add(self, name: str, cell: Cell, rule: ValueRule) -> None:
        if is_amount(name, cell, rule):
            self.numbers += 1
        else:
            self.others += 1
            self.words += len(rough_words(str(cell)))
        if (cell := cell[:LONGEST_KEY] if isinstance(cell, str) else float(cell)) not in self.cells:
            self.cells.append(cell)

    @property
    def is_complete(self) -> bool:
        return self.numbers + self.others >= SAMPLE

    def kind(self, name: str) -> str:
        """Short phrases are text until they have shown that they repeat."""
        if self.numbers >= self.others:
            return "number"
        repeats = self.is_complete and 2 * len(self.cells) <= SAMPLE
        is_text = _TEXT_NAME.fullmatch(name) or self.words >= (4 if repeats else 1.5) * self.others
        return "text" if is_text else "category"


def is_amount(name: str, cell: Cell, rule: ValueRule) -> bool:
    """Whether a cell is a number, and no code such as 02139 or the number of a customer."""
    if ID_NAME.fullmatch(name) or (isinstance(cell, str) and cell[:1] == "0" and cell[1:2].isdecimal()):
        return False
    return rule.number(cell) == rule.number(cell)
