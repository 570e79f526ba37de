"""From the columns' statistics to their plans."""

from rosenblatt.encoding.guessing import ID_NAME, guess
from rosenblatt.encoding.kinds import KINDS
from rosenblatt.encoding.number import stray_words
from rosenblatt.encoding.plan import LeftOut, Plan
from rosenblatt.encoding.settings import CHOSEN_KINDS, Settings
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.encoding.text import TextPlan
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.options import listed
from rosenblatt.reading.spelling import Names
from rosenblatt.wording import quoted


class Planner:
    """Makes the plans for any settings. Each kind is guessed once, each plan fitted once, each notice given once."""

    def __init__(self, columns: dict[str, ColumnStatistics]) -> None:
        self._columns = columns
        self._guesses: dict[str, str] = {}
        self._plans: dict[tuple[object, ...], Plan] = {}
        self._told: set[str] = set()

    def plans(self, settings: Settings) -> list[Plan]:
        """A plan for each column, of the kind that was chosen for it or else guessed."""
        chosen = self._chosen(settings)
        kinds = {name: chosen.get(name) or self.guess(name) for name in self._columns}
        if not any(kind in KINDS for kind in kinds.values()):
            # With nothing else to learn from, 1, 2, 3... is surely meant as a feature.
            counters = [name for name in kinds if kinds[name] == "a row counter" and not ID_NAME.fullmatch(name)]
            kinds |= dict.fromkeys(counters, "number")
        plans = [self._plan(name, kind, settings) for name, kind in kinds.items()]
        texts = [plan for plan in plans if isinstance(plan, TextPlan)]
        others = sum(plan.width > 0 for plan in plans) - len(texts)
        plans = [plan.beside(others) if isinstance(plan, TextPlan) else plan for plan in plans]
        self._tell_left_out(plans)
        return plans

    def guess(self, name: str) -> str:
        """The kind of a column, or the reason to leave it out."""
        if name not in self._guesses:
            self._guesses[name] = guess(name, self._columns[name])
        return self._guesses[name]

    def _chosen(self, settings: Settings) -> dict[str, str]:
        """The kind of each column that an argument names."""
        names = Names(list(self._columns), "the table of features", bool(settings.keep_case))
        options: dict[str, str] = {}
        for option in CHOSEN_KINDS if self._columns else ():
            for item in listed(getattr(settings, option), self._columns):
                name = names.names[names.find(item, argument(option))]
                if options.setdefault(name, option) != option:
                    raise InputError(
                        f'"{name}" is in both {argument(options[name])} and {argument(option)}. Choose one.'
                    )
        return {name: CHOSEN_KINDS[option] for name, option in options.items()}

    def _plan(self, name: str, kind: str, settings: Settings) -> Plan:
        if kind not in KINDS:
            return LeftOut(name, kind)
        key = (name, kind, *(getattr(settings, setting) for setting in KINDS[kind].depends_on))
        if key not in self._plans:
            self._plans[key] = KINDS[kind].fit(name, self._columns[name], settings)
            if kind == "number" and (stray := stray_words(name, self._columns[name])):
                self._tell(stray)
        return self._plans[key]

    def _tell_left_out(self, plans: list[Plan]) -> None:
        left_out: dict[str, list[str]] = {}
        for plan in plans:
            if not plan.width:
                left_out.setdefault(plan.describe()[1], []).append(plan.column)
        messages = []
        for reason, names in left_out.items():
            options = ["numbers"] if self._columns[names[0]].numbers.count else ["categories", "text"]
            advice = f" To use such a column, name it in {' or '.join(map(argument, options))}."
            messages.append(f"Left out {quoted(names)}: {reason}.{'' if reason == 'empty' else advice}")
        if plans and not any(plan.width for plan in plans):
            raise InputError(" ".join(["No column is left to learn from.", *messages]))
        for message in messages:
            self._tell(message)

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            notice(message)
