"""The kinds of column, and their plans as JSON and plain arrays."""

from itertools import pairwise
from typing import Any

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.date import DatePlan, DaysPlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.pair import PairPlan
from rosenblatt.encoding.plan import LeftOut, Plan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.pickles import fields_of

KINDS: dict[str, type[Plan]] = {
    plan.kind: plan for plan in (NumberPlan, CategoryPlan, TextPlan, DatePlan, DaysPlan, PairPlan, LeftOut)
}
LISTS = ("values", "counts")  # The fields that may be too long for JSON.


def entry_of(plan: Plan) -> dict[str, Any]:
    entry = {"kind": plan.kind} | plan.__getstate__()
    return {name: entry_of(value) if isinstance(value, Plan) else value for name, value in entry.items()}


def plan_of(entry: dict[str, Any]) -> Plan:
    """The plan that an entry describes. A pickle of 0.1.0 names its class instead of its kind."""
    if "class" in entry:
        kind = next(kind for kind in KINDS.values() if kind.__name__ == entry["class"])
        return kind(**fields_of(entry, kind))
    kind, own = KINDS[entry["kind"]], {name: value for name, value in entry.items() if name != "kind"}
    if kind is PairPlan:
        own |= {side: plan_of(dict(own[side])) for side in ("first", "second")}
    return kind(**own)


def store_plans(plans: list[Plan]) -> tuple[list[dict[str, Any]], dict[str, np.ndarray]]:
    """An entry for each plan, with only the length of each of its `LISTS`, and arrays that hold those end to end.

    The categories and n-grams are UTF-8, with where each ends.
    """
    entries = list(map(entry_of, plans))
    values, counts = ([item for entry in entries for item in entry.get(name, ())] for name in LISTS)
    for entry in entries:
        entry |= {name: len(entry[name]) for name in LISTS if name in entry}
    text = np.frombuffer("".join(values).encode(errors="surrogatepass"), np.uint8)
    ends = np.cumsum([len(value) for value in values], dtype=np.int64)
    return entries, {"values": text, "value_ends": ends, "value_counts": np.array(counts, np.int64)}


def restore_plans(entries: list[dict[str, Any]], arrays: dict[str, np.ndarray]) -> list[Plan]:
    """The plans that `store_plans` stored. Anything amiss raises KeyError, TypeError or ValueError."""
    text = arrays["values"].tobytes().decode(errors="surrogatepass")
    values = [text[start:end] for start, end in pairwise([0, *arrays["value_ends"].tolist()])]
    counts = arrays["value_counts"].tolist() if "value_counts" in arrays else []
    entries = list(map(dict, entries))
    for name, items in zip(LISTS, (values, counts), strict=True):
        used = 0
        for entry in entries:
            if name in entry:
                entry[name], used = items[used : used + entry[name]], used + entry[name]
        if used != len(items):
            raise ValueError("the categories do not match their columns")
    plans = list(map(plan_of, entries))
    columns = {plan.column for plan in plans if not plan.sources}
    for plan in plans:
        if not (plan.is_sound() and columns.issuperset(plan.sources)):
            raise ValueError(f"the plan of {plan.column} contradicts itself")
    return plans
