"""What a pickle may hold of the statistics: no cell of a column that is left out, and no value too rare to be used."""

from collections import Counter
from dataclasses import replace

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.guessing import guess
from rosenblatt.encoding.kinds import KINDS
from rosenblatt.encoding.ngrams.statistics import TextStatistics
from rosenblatt.encoding.plan import LeftOut, Plan
from rosenblatt.encoding.planning import chosen_kinds
from rosenblatt.encoding.statistics import ColumnStatistics, NumberStatistics
from rosenblatt.encoding.table_statistics import Days, TableStatistics
from rosenblatt.encoding.text import TextPlan
from rosenblatt.errors import without_notices


def in_use(statistics: TableStatistics, encoding: Encoding | None) -> tuple[dict[str, ColumnStatistics], Days]:
    """The columns and days that give this encoding again, and can take more rows.

    Before there is an encoding, more rows are expected, which may make a rare value common. Then only the columns that
    would be left out are forgotten.
    """
    if encoding is not None:
        plans = {plan.column: plan for plan in encoding.column_plans}
        return {name: _used(column, plans[name]) for name, column in statistics.columns.items()}, statistics.days
    chosen = chosen_kinds(statistics.column_names, statistics.settings, statistics.keep_case)
    with without_notices():
        kinds = {name: chosen.get(name) or guess(name, column) for name, column in statistics.columns.items()}
    if not any(kind in KINDS for kind in kinds.values()):  # A counter may yet be used.
        kinds = {name: kind for name, kind in kinds.items() if kind != "a row counter"}
    unused = {
        name: _used(statistics.columns[name], LeftOut(name, kind)) for name, kind in kinds.items() if kind not in KINDS
    }
    return statistics.columns | unused, statistics.days


def _used(column: ColumnStatistics, plan: Plan) -> ColumnStatistics:
    bare = replace(column, spellings=Counter(), numerals=Counter(), texts=TextStatistics(), first_word=None)
    if plan.kind == "number":
        return replace(bare, verdict=plan.kind)
    numbers = column.numbers
    bare.numbers, bare.verdict = NumberStatistics(numbers.count), plan.kind
    if isinstance(plan, LeftOut):
        bare.verdict = {"empty": None, "no common words": "text"}.get(plan.reason, plan.reason)
    elif isinstance(plan, TextPlan):
        bare.texts = column.texts.only(plan.values, plan.pieces)
    elif isinstance(plan, CategoryPlan):
        bare.spellings, bare.numerals = (
            Counter({cell: count for cell, count in cells.items() if plan.position(cell) != plan.rare})
            for cells in (column.spellings, column.numerals)
        )
        kept = np.array([plan.position(value) != plan.rare for value in numbers.values.tolist()], bool)
        bare.numbers = NumberStatistics(numbers.count, values=numbers.values[kept], counts=numbers.counts[kept])
    return bare
