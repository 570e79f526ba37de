"""From the columns' statistics to their plans."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

from rosenblatt.encoding.date import DatePlan, DaysPlan, days_name
from rosenblatt.encoding.frames import Result
from rosenblatt.encoding.guessing import ID_NAME, guess
from rosenblatt.encoding.kinds import KINDS
from rosenblatt.encoding.number import stray_words
from rosenblatt.encoding.pair import PairPlan, Side, side_of
from rosenblatt.encoding.plan import LeftOut, Plan
from rosenblatt.encoding.settings import CHOSEN_KINDS, Settings
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.encoding.text import TextPlan
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.options import listed
from rosenblatt.reading.spelling import Names
from rosenblatt.reading.values import ValueRule
from rosenblatt.wording import quoted

Days = dict[tuple[str, str, str], ColumnStatistics]  # by the two columns of dates, and their order of day and month
PAIRED_KINDS = ("number", "category")
_TABLE = "the table of features"
_TWO_WAYS = "dates whose day and month could be either way round"


class Planner:
    """Makes the plans for any settings. Each kind is guessed once, each plan fitted once, each notice given once."""

    def __init__(self, columns: dict[str, ColumnStatistics], days: Days, rule: ValueRule) -> None:
        self._columns, self._days, self._rule = columns, days, rule
        self._made: dict[tuple[object, ...], Any] = {}
        self._told: set[str] = set()

    def plans(self, settings: Settings) -> list[Plan]:
        """A plan for each column, of the kind that was chosen for it or else guessed, and then the joint ones."""
        return list(self._once(("plans", repr(settings)), partial(self._all_plans, settings)))

    def _all_plans(self, settings: Settings) -> list[Plan]:
        kinds = self.kinds(settings)
        plans = [self._plan(name, kind, settings) for name, kind in kinds.items()]
        texts = [plan for plan in plans if isinstance(plan, TextPlan)]
        others = sum(plan.width > 0 for plan in plans) - len(texts)
        plans = [plan.beside(others) if isinstance(plan, TextPlan) else plan for plan in plans]
        plans += self._days_between([plan for plan in plans if isinstance(plan, DatePlan)], settings)
        plans += self._pairs(kinds, settings)
        self._tell_left_out(plans)
        return plans

    def kinds(self, settings: Settings) -> dict[str, str]:
        """The kind of each column, or the reason to leave it out."""
        chosen = chosen_kinds(list(self._columns), settings, self._rule.keep_case)
        kinds = {
            name: chosen.get(name) or self._once(("guess", name), partial(guess, name, column))
            for name, column in self._columns.items()
        }
        if settings.dates:
            kinds |= {name: "date" for name, kind in kinds.items() if kind == "dates"}
        if not any(kind in KINDS for kind in kinds.values()):
            # With nothing else to learn from, 1, 2, 3... is surely meant as a feature.
            counters = [name for name in kinds if kinds[name] == "a row counter" and not ID_NAME.fullmatch(name)]
            kinds |= dict.fromkeys(counters, "number")
        return kinds

    def order(self, name: str) -> str | None:
        """The order of day, month and year in a column of dates. Where its cells leave that open, the others tell."""
        shown = {column.calendar.order() for column in self._columns.values() if column.calendar.orders} - {None}
        return self._columns[name].calendar.order(shown.pop() if len(shown) == 1 else None)

    def side(self, name: str, kind: str, settings: Settings) -> Side:
        """The features by which a column of numbers or categories takes part in pairs."""
        work = partial(side_of, name, kind, self._columns[name], settings, self._rule)
        return self._once(("side", name, kind, settings.tails), work)

    def _once(self, key: tuple[object, ...], work: Callable[[], Result]) -> Result:
        if key not in self._made:
            self._made[key] = work()
        return self._made[key]

    def _plan(self, name: str, kind: str, settings: Settings) -> Plan:
        if kind not in KINDS:
            return LeftOut(name, kind)
        column = self._columns[name]
        if kind == "date":
            order = self.order(name)
            return DatePlan.of(name, column, order) if order else LeftOut(name, _TWO_WAYS)
        if kind == "number" and (stray := stray_words(name, column)):
            self._tell(stray)
        key = (name, kind, *(getattr(settings, setting) for setting in KINDS[kind].depends_on))
        return self._once(key, partial(KINDS[kind].fit, name, column, settings, self._rule))

    def _days_between(self, dates: list[DatePlan], settings: Settings) -> Iterator[Plan]:
        for first, second in combinations(dates, 2):
            order = first.order if self._columns[first.column].calendar.orders else second.order
            days = self._days.get((first.column, second.column, order))
            if days and not days.numbers.is_constant():
                # A block in which one column was empty has no statistics, but its rows are gaps.
                days = replace(days, gaps=self._columns[first.column].rows - days.numbers.count)
                plan = DaysPlan.fit(days_name(first.column, second.column), days, settings, self._rule)
                yield replace(plan, between=[first.column, second.column], orders=[first.order, second.order])

    def _pairs(self, kinds: dict[str, str], settings: Settings) -> list[Plan]:
        names, plans = Names(list(kinds), _TABLE, self._rule.keep_case), {}
        for item in listed(settings.pairs):
            items = [each.strip() for each in re.split("[*×]", item)] if isinstance(item, str) else item
            pair = [names.names[names.find(each, argument("pairs"))] for each in items]
            if len(pair) != 2 or pair[0] == pair[1]:
                raise InputError(f"{argument('pairs')}: {quoted([item])} is not two columns, such as age*sex.")
            if others := [name for name in pair if kinds[name] not in PAIRED_KINDS]:
                raise InputError(
                    f"{argument('pairs')}: {quoted(others[:1])} is not used as numbers or categories, so it cannot be "
                    "in a pair. Take that pair out."
                )
            plans[frozenset(pair)] = PairPlan.of(*(self.side(name, kinds[name], settings) for name in pair))
        return list(plans.values())

    def _tell_left_out(self, plans: list[Plan]) -> None:
        left_out: dict[str, list[str]] = {}
        sources = {name for plan in plans for name in plan.sources}
        for plan in plans:
            if not plan.width and plan.column not in sources:
                left_out.setdefault(plan.describe()[1], []).append(plan.column)
        left_out.pop("ignored", None)
        messages = [f"Left out {quoted(names)}: {why}.{self._advice(names[0], why)}" for why, names in left_out.items()]
        if plans and not any(plan.width for plan in plans):
            raise InputError(" ".join(["No column is left to learn from.", *messages]))
        for message in messages:
            self._tell(message)

    def _advice(self, name: str, reason: str) -> str:
        if reason == "empty":
            return ""
        if reason == _TWO_WAYS:
            return " To use them, write them as in 2024-01-31."
        options = ["numbers"] if self._columns[name].numbers.count else ["categories", "text"]
        options = ["dates"] if reason == "dates" else options
        return f" To use such a column, name it in {' or '.join(map(argument, options))}."

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            notice(message)


def chosen_kinds(columns: list[str], settings: Settings, keep_case: bool) -> dict[str, str]:
    """The kind of each column that an argument names."""
    given = {option: getattr(settings, option) for option in CHOSEN_KINDS}
    given = {option: items for option, items in given.items() if items and not isinstance(items, bool)}
    if not (columns and given):
        return {}
    names = Names(columns, _TABLE, keep_case)
    options: dict[str, str] = {}
    for option, items in given.items():
        for item in listed(items, columns):
            name = names.names[names.find(item, argument(option))]
            if options.get(name, option) != option and option != "ignore":
                raise InputError(f'"{name}" is in both {argument(options[name])} and {argument(option)}. Choose one.')
            options[name] = option
    return {name: CHOSEN_KINDS[option] for name, option in options.items()}
