"""From the cells of the label column to y: spellings, types, gaps, `classes` and `positive`."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.labels import Label, as_array
from rosenblatt.reading import limits
from rosenblatt.reading.dataset import Dataset, Places
from rosenblatt.reading.formats.table import Table
from rosenblatt.reading.numerals import GAPS, Cell, Coded, first_rows, is_gap, number
from rosenblatt.reading.options import ReadOptions, listed
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import fold
from rosenblatt.reading.values import BOOLEANS, FIRST, as_cell
from rosenblatt.wording import counted, quoted, spell

_NO_LABEL = frozenset(["", "?"])  # Among words, "NA" and "None" may well be classes.
_NO_NUMBER = GAPS | {"-"}
_LEADING_ZERO = re.compile(r"\s*0\d")
_NUMERAL = re.compile(r"\s*[-+−(]?[\d.,]+([eE][-+]?\d+)?[-)]?\s*")


def label_number(cell: object, decimal: str | None) -> int | float | None:
    """The label as a number, an integer where it is whole; None if it is a word."""
    if isinstance(cell, str) and not _NUMERAL.fullmatch(cell):
        return None
    if isinstance(cell, str) and cell.strip().isdecimal():
        return int(cell) if len(cell.strip()) < 19 else None
    value = number(cell, decimal)
    if not math.isfinite(value):
        return None
    return (cell if type(cell) is int else int(value)) if value.is_integer() and abs(value) < 1e18 else value


class Labeller:
    """Gives one class the same label in every block and file.

    Training must `count` every block and then `learn`, before it asks for labels: only all the cells together tell
    whether the labels are numbers, which of them are gaps, and how each is spelled. Among labels that the file has
    `declared`, NA is a class, and so is each spelling. Strings from Python stay strings.
    To `extend` a model, the schema gains each new label as it is met.
    """

    def __init__(self, schema: Schema, options: ReadOptions, table: Table | None = None, extend: bool = False) -> None:
        self.schema, self.options, self.extend = schema, options, extend
        self.declared = table is not None and schema.label in table.categories
        self.strings = table is not None and schema.label in table.strings
        self.in_memory = table is not None and table.in_memory
        self.by_case = schema.keep_case or _differ_in_case(schema.labels)
        self.declares_case = self.declared and table is not None and table.by_case
        self.numeric = not any(isinstance(label, str) for label in schema.labels)
        # Whether 3.1 and 3.10 are two labels. If `classes` chose only one of them, the schema no longer shows both.
        self.by_spelling = bool(self._respelled(schema.labels, whole=True)) or (
            schema.keep_case and schema.filtered and not self.numeric
        )
        self.known = {self._key(label): label for label in schema.labels}
        self.gaps = _NO_NUMBER if self.numeric else _NO_LABEL
        self.wanted = self.known if schema.filtered else None
        self.rows: Counter[Cell] = Counter()
        self.first: dict[Cell, str] = {}  # Where each spelling is first met.
        self.unlisted = 0  # Rows with further spellings, for which there is no room.

    def _number(self, cell: object) -> int | float | None:
        if self.schema.value_rule > FIRST and str(cell).rstrip().endswith("-"):  # a grade
            return None
        value = label_number(cell, self.schema.decimal)
        if value is None and self.schema.decimal is None and self.schema.delimiter == ";":
            return label_number(cell, "comma")  # No feature has shown the mark.
        return value

    def _key(self, cell: object) -> Cell:
        if (value := self._number(cell)) is None:
            word = fold(spell(cell), self.by_case, loosely=self.schema.value_rule > FIRST)
            return BOOLEANS.get(word, word) if self.schema.value_rule > FIRST else word
        return spell(cell).strip() if self.by_spelling else value

    def _respelled(self, cells: Iterable[Cell], whole: bool = False) -> list[tuple[str, str]]:
        """Each further spelling of a number that may be another code, such as 3.10 or 01, with the first.

        With `whole`, also such as 1.0 or +1.
        """
        firsts: dict[float, str] = {}
        padding, pairs = " " if whole else " +", []
        for cell in cells:
            if isinstance(cell, str) and (value := self._number(cell)) is not None:
                first = firsts.setdefault(value, cell)
                coded = type(value) is float or _LEADING_ZERO.match(cell) or _LEADING_ZERO.match(first)
                if (whole or coded) and cell.strip(padding) != first.strip(padding):
                    pairs.append((cell, first))
        return pairs

    def _text(self, cell: Cell) -> str:
        return unicodedata.normalize("NFC", spell(cell) if self.schema.keep_case else spell(cell).strip())

    def _kept(self, cell: Cell) -> bool:
        return not is_gap(cell, self.gaps) and (self.wanted is None or self._key(cell) in self.wanted)

    @property
    def overflows(self) -> bool:
        """Whether there are more spellings than the most classes could explain."""
        return len(self.rows) > 10 * limits.MAX_CLASSES

    def count(self, cells: Coded, places: Places) -> None:
        """Take note of the spellings in a block."""
        codes, values = cells
        if self.options.classes is not None and not self.rows:
            self.wanted = {self._key(item): item for item in listed(self.options.classes, values)}
        full = self.overflows
        firsts = np.zeros(len(values), int) if self.rows.keys() >= set(values) else first_rows(codes)
        for value, rows, first in zip(values, np.bincount(codes).tolist(), firsts, strict=True):
            cell = value if value == value else ""
            if full and cell not in self.rows and self._key(cell) not in (self.wanted or ()) and not is_gap(cell):
                self.unlisted += rows
            else:
                self.rows[cell] += rows
                self.first.setdefault(cell, places(first))

    def learn(self, name: str) -> None:
        """Record in the schema the labels that were counted."""
        self.by_case |= self.declares_case and _differ_in_case(self.rows)
        if (self.declared or self.schema.keep_case) and self._respelled(self.rows, whole=self.declared):
            self.by_spelling = True
        if self.wanted is not None:
            self.wanted = {self._key(item): item for item in listed(self.options.classes, self.rows)}
        keys = {cell: self._key(cell) for cell in self.rows}
        words = [cell for cell, key in keys.items() if isinstance(key, str)]
        among_numbers = len(words) < len(keys) and all(is_gap(word, _NO_NUMBER) for word in words)
        self.gaps = _NO_NUMBER if among_numbers and not self.declared else _NO_LABEL
        # The commonest spelling names a class.
        kept = [cell for cell, _ in self.rows.most_common() if self._kept(cell)]
        # Estimators take more than two labels with fractions for regression targets, so those stay text.
        kinds = [type(key) for key in {keys[cell] for cell in kept}]
        as_text = self.strings and (self.in_memory or any(_LEADING_ZERO.match(str(cell)) for cell in kept))
        self.numeric = not as_text and str not in kinds and (float not in kinds or len(kinds) <= 2)
        for cell in kept:
            self.known.setdefault(
                keys[cell],
                self._text(cell) if not self.numeric else float(keys[cell]) if float in kinds else keys[cell],
            )
            if len(self.known) > limits.MAX_CLASSES or (self.overflows and self.wanted is None):
                raise InputError(
                    f"{name} has more than {limits.MAX_CLASSES:,} classes, which is the limit. Choose a column of "
                    f"classes with {argument('label')}, or some of these with {argument('classes')}."
                )
            if is_gap(cell) and not self.declared:
                notice(
                    f"{self.first[cell]}: the label {quoted([cell])} is read as a class. If it marks a gap, leave the "
                    "cell empty."
                )
        if self.numeric and all(fold(str(cell)) in BOOLEANS for cell in kept):
            self.known = {key: bool(key) for key in self.known}
        asked = [("classes", item) for item in (self.wanted or {}).values()] + [("positive", self.options.positive)]
        met = {key: cell for cell, key in keys.items() if not is_gap(cell, self.gaps)}
        for option, item in asked:
            if met and item is not None and self._key(item) not in self.known:
                raise InputError(
                    f"{argument(option)}: no row of {name} that is used has the label {quoted([item])}. "
                    f"The labels are {quoted((self.known if self._key(item) in met else met).values(), 12)}."
                )
        self.schema.labels, self.schema.filtered = list(self.known.values()), self.wanted is not None
        if self.options.positive is not None:
            self.schema.positive = self.known.get(self._key(self.options.positive))
        self.report(name, training=True)
        lone = [cell for cell in kept if self.rows[cell] == 1 == list(keys.values()).count(keys[cell])]
        if lone and self.schema.positive is None and sum(map(self.rows.__getitem__, kept)) >= 10 * len(self.known):
            notice(
                f"{self.first[lone[0]]}: no other row has the label {quoted(lone[:1])}. "
                f"If it is a slip, correct it or choose the classes with {argument('classes')}."
            )

    def __call__(self, dataset: Dataset, cells: Coded) -> Dataset | None:
        """The rows to keep, if any, with the labels of these cells: P and "not P", if there is a positive class."""
        codes, values = cells
        keep = np.array([self._kept(cell) for cell in values])
        labels: list[Label] = [self._label(cell) for cell in compress(values, keep)]
        if self.schema.positive is not None:
            labels = [self.schema.classes[label == self.schema.positive] for label in labels]
        y = as_array(labels)
        if not keep.all():
            dataset, codes = dataset.only(keep[codes]), (np.cumsum(keep) - 1)[codes[keep[codes]]]
        return replace(dataset, y=y[codes]) if labels else None

    def label(self, value: object) -> Label | None:
        """One raw value as training spelled that label, before `positive` applies; None for a gap."""
        return None if is_gap(cell := as_cell(value), self.gaps) else self._label(cell)

    def _label(self, cell: Cell) -> Cell:
        if (key := self._key(cell)) in self.known:
            return self.known[key]
        label = key if self.numeric and not isinstance(key, str) else self._text(cell)
        if self.extend and self.schema.positive is None:
            if self.numeric and isinstance(label, str):
                raise InputError(
                    f"{self.first.get(cell, 'y')}: the label {quoted([cell])} is a word, but the model's labels "
                    "are not. Correct it, or train a new model."
                )
            self.known[key] = label
            self.schema.labels.append(label)
        return label

    def report(self, name: str, training: bool = False) -> None:
        """After the last block: tell of the rows that were skipped, and of labels that were taken for others."""
        kept = [cell for cell in self.rows if self._kept(cell)]
        gaps = [cell for cell in self.rows if is_gap(cell, self.gaps)]
        unlabelled = sum(self.rows[cell] for cell in gaps)
        left_out = self.rows.total() + self.unlisted - unlabelled - sum(self.rows[cell] for cell in kept)
        if not kept:
            reason = f" with one of the labels {quoted(self.wanted.values())}" if self.wanted and left_out else ""
            reason = reason or (" with a label" if gaps else "")
            causes = f"the file and {argument('label')}" if reason else "the file"
            raise InputError(f"{name} has no rows{reason}. Check {causes}.")
        merged = [(cell, self._label(cell)) for cell in kept if self._label(cell) != self._text(cell)]
        for cell, label in (self._respelled(kept) if self.numeric else merged)[:5]:
            notice(
                f"{self.first[cell]}: the label {quoted([cell])} is read as {quoted([label])}. "
                f"{argument('keep_case', True)} keeps them apart."
            )
        unknown = [cell for cell in kept if self._key(cell) not in self.known]
        for cell in unknown[:5] if self.schema.positive is not None else []:
            notice(
                f"{self.first[cell]}: training never saw the label {quoted([cell])}. "
                f"It counts as not {self.schema.positive}."
            )
        if gaps:
            notice(f"Skipped {counted(unlabelled, 'row')} with no label; the first is {self.first[gaps[0]]}.")
        if left_out and self.wanted and not training:
            notice(
                f"{name}: left out {counted(left_out, 'row')} with labels that {argument('classes')} did not choose."
            )


def _differ_in_case(labels: Iterable[Cell]) -> bool:
    words = {label.strip() for label in labels if isinstance(label, str)}
    return len(set(map(fold, words))) < len({fold(word, keep_case=True) for word in words})


def unlike_classes(rows: Counter[Cell], decimal: str | None) -> str | None:
    """What a column with these counts of its values looks like, if not like classes."""
    counts = Counter({cell: count for cell, count in rows.items() if not is_gap(cell)})
    numbers = [label_number(cell, decimal) for cell in list(counts)[:2000]]
    about = f"{len(counts):,} different values in {counted(counts.total(), 'row')}"
    if numbers.count(None) <= len(numbers) // 10:
        fractions = any(isinstance(value, float) for value in numbers) and len(set(numbers)) > 2
        lone = list(counts.values()).count(1)
        if fractions or (len(counts) > 20 and 10 * lone > len(counts)) or lone == len(counts) > 12:
            return f"a measurement: it has {about}"
    if len(counts) > 20 and 2 * len(counts) > counts.total():
        return f"text or names: it has {about}"
    return None
