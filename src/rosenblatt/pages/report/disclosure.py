"""How much of the user's rows a report may hold. It is made to be sent, and nobody reads its data first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy import sparse

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.pair import PairPlan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.errors import argument, in_callers_words
from rosenblatt.model.explaining.reasons import Reason
from rosenblatt.model.explaining.weights import plans_of, spans
from rosenblatt.plot.features import number_plans
from rosenblatt.plot.rows import LabelledRows

COMMON_ROWS = 20  # A value in fewer rows may name one of them...
_FEWEST_ROWS, _SMALL_TABLES_SHARE = 5, 0.05  # ...unless the table is so small that these are a good part of it.
# A column of many values may be a key, whose value repeats in one person's rows. It needs this share of the rows too.
_MANY_VALUES, _KEYS_SHARE = 50, 0.02
# Numbers of phones and accounts, and addresses, name somebody however often they occur.
_NAMING_WORD = re.compile(r"(?:\d\D{0,2}){4}|\w@\w")
_NAMING_CATEGORY = re.compile(r"(?:\d\D{0,2}){7}|\w@\w")
_QUOTED = re.compile(r'"([^"]+)"')
HIDDEN = "(rare)"


@dataclass
class Disclosure:
    examples: LabelledRows
    is_asked_for: bool  # `report_rows`
    is_textbook: bool

    @cached_property
    def shows_rows(self) -> bool:
        """Whether single rows may be named and their values given. It adds nothing where the picture has them all."""
        return self.is_asked_for or self._are_all_plotted()

    @property
    def shows_steps(self) -> bool:
        return self.shows_rows or self.is_textbook

    def _are_all_plotted(self) -> bool:
        examples = self.examples
        if plans_of(examples.model):
            return bool(number_plans(examples.model))
        return examples.has_own_axes and examples.units.are_known

    @cached_property
    def nameable(self) -> np.ndarray:
        """For each feature, whether its category or word, if it has one, may be named."""
        examples, found = self.examples, np.ones(self.examples.units.width, bool)
        if self.shows_rows:
            return found
        if not plans_of(examples.model):
            are_values = not examples.units.are_known or examples.model.schema.sparse  # as a vectoriser's names are
            return self._common(slice(None), self._least_rows, _NAMING_WORD) if are_values else found
        categories: set[str] = set()
        for plan, span in spans(examples.model):  # Pairs come after their columns.
            if isinstance(plan, CategoryPlan):
                found[span] = self._nameable_categories(plan, span)
                categories.update(compress(plan.names(), found[span]))
            elif isinstance(plan, TextPlan):
                is_word = np.arange(plan.width) < plan.words  # Pieces overlap, so a list of them can spell a rare word.
                found[span] = is_word & self._common(span, self._least_rows, _NAMING_WORD, len(plan.column))
            elif isinstance(plan, PairPlan):
                first, second = (
                    [isinstance(side, NumberPlan) or name in categories for name in side.names()]
                    for side in (plan.first, plan.second)
                )
                found[span] = np.outer(first, second).ravel() & (self._holders[span] >= self._least_rows)
        return found

    def _nameable_categories(self, plan: CategoryPlan, span: slice) -> np.ndarray:
        least = self._least_rows
        if plan.width > _MANY_VALUES:
            least = max(least, _KEYS_SHARE * len(self.examples))
        is_other_or_gap = np.arange(plan.width) >= len(plan.values)
        return is_other_or_gap | self._common(span, least, _NAMING_CATEGORY, len(plan.column))

    @property
    def _least_rows(self) -> float:
        return min(COMMON_ROWS, max(_FEWEST_ROWS, _SMALL_TABLES_SHARE * len(self.examples)))

    def _common(self, span: slice, least: float, naming: re.Pattern[str], prefix: int = 0) -> np.ndarray:
        """Which of these features enough rows hold. `prefix` is the length of their column's name."""
        found, names = self._holders[span] >= least, self.examples.units.names[span]
        for at in np.flatnonzero(found).tolist():
            found[at] = not naming.search(names[at], prefix)
        return found

    @cached_property
    def _holders(self) -> np.ndarray:
        """How many rows hold each feature. Centring may have moved the value that means "absent" off zero."""
        features = self.examples.features
        if sparse.issparse(features):
            return np.bincount(features.indices[features.data != 0], minlength=features.shape[1])
        absent = np.where(features.min(axis=0) < features.max(axis=0), features.min(axis=0), 0)
        return np.count_nonzero(features != absent, axis=0)

    @cached_property
    def safe_examples(self) -> LabelledRows:
        """The same rows, in which a feature that may not be named goes by its column."""
        examples = self.examples
        if self.shows_rows:
            return examples
        names = np.array(examples.units.names, object)
        names[~self.nameable] = HIDDEN
        for plan, span in spans(examples.model):
            names[span][~self.nameable[span]] = f"{plan.column} {HIDDEN}"
            if isinstance(plan, NumberPlan):  # A ramp is named by its knots, which are cells.
                names[span][: len(plan.centres)] = plan.column
            elif isinstance(plan, PairPlan) and NumberPlan in (type(plan.first), type(plan.second)):
                names[span] = plan.column
        return replace(examples, units=replace(examples.units, names=names.tolist()))

    @cached_property
    def _shown_names(self) -> set[str]:
        return {self.examples.units.names[at] for at in np.flatnonzero(self.nameable).tolist()}

    def may_name(self, reason: Reason) -> bool:
        """Whether a reason's word may be named, or else its column."""
        model = self.examples.model
        if reason.is_word:
            return f"{reason.column or model.needed[0]}:{reason.value}" in self._shown_names
        return bool(plans_of(model)) or reason.column in self._shown_names

    def safe_lines(self, lines: Sequence[str]) -> list[str]:
        """Lines of a summary, without the features that may not be named, or any quoted value but a name."""
        if self.is_asked_for:
            return list(lines)
        model, text = self.examples.model, "\n".join(lines)
        names, stand_ins = self.examples.units.names, self.safe_examples.units.names
        for at in np.flatnonzero(~self.nameable).tolist():
            if f"[{names[at]}]" in text:  # as a plane's equation has it
                lines = [line.replace(f"[{names[at]}]", f"[{stand_ins[at]}]") for line in lines]
        schema = model.schema
        known = [
            *schema.columns,
            *schema.feature_names(),
            *map(str, [*schema.labels, *model.classes]),
            self.examples.label,
        ]

        def masked(quote: re.Match[str]) -> str:
            start = quote[1].removesuffix("...")
            is_name = any(name == quote[1] or (start != quote[1] and name.startswith(start)) for name in known)
            return quote[0] if is_name or not any(map(str.isalnum, quote[1])) else '"…"'

        return [_QUOTED.sub(masked, line) for line in lines]

    def sentence(self) -> str:
        """What whoever sends the page should know of it."""
        if self.is_asked_for:
            return "This page holds values of single rows. Share it as you would the data."
        if self.shows_rows:
            return "Of single rows, this page holds only the plotted numbers and the class."
        held = "This page holds no row of the data, and no rare category or word."
        if self.is_textbook:
            held = "Of single rows, this page holds only the steps of the textbook run."
        return in_callers_words(f"{held} To put the rows in, give {argument('report_rows', True)}.")
