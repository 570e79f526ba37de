"""The encoder's arguments for the columns' plans, checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from rosenblatt.encoding.ngrams.statistics import CharNgrams
from rosenblatt.errors import InputError, argument

MAX_KNOTS = 255
MAX_PIECE = 10  # characters


@dataclass(frozen=True)
class Settings:
    """Each has the value of the argument of its name, in a plain type."""

    scale: bool
    keep_case: bool
    decimal: str | None
    mark_gaps: bool
    knots: int
    tfidf: bool
    char_ngrams: CharNgrams
    min_count: int | None  # None for "auto"

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Settings":
        decimal, knots, least = arguments["decimal"], arguments["knots"], arguments["min_count"]
        if decimal not in (None, "point", "comma"):
            raise InputError(f'decimal must be "point", "comma" or None, not {decimal!r}.')
        if not (_is_whole(knots) and 0 <= knots <= MAX_KNOTS):
            raise InputError(f"{argument('knots')} must be a whole number from 0 to {MAX_KNOTS}, not {knots!r}.")
        if not (_is_auto(least) or (_is_whole(least) and least >= 1)):
            raise InputError(f'{argument("min_count")} must be a whole number from 1, or "auto", not {least!r}.')
        return cls(
            **{name: bool(arguments[name]) for name in ("scale", "keep_case", "mark_gaps", "tfidf")},
            decimal=decimal,
            knots=int(knots),
            char_ngrams=_sizes(arguments["char_ngrams"]),
            min_count=None if _is_auto(least) else int(least),
        )

    def stored(self) -> dict[str, Any]:
        """The arguments for JSON, but for those that `read` may have decided."""
        stored = {name: value for name, value in vars(self).items() if name not in ("keep_case", "decimal")}
        return stored | {"min_count": self.min_count or "auto"}


def are_sizes(sizes: Any) -> bool:
    """Whether these are the lengths of a shortest and a longest piece."""
    is_pair = isinstance(sizes, tuple | list | np.ndarray) and len(sizes) == 2 and all(map(_is_whole, sizes))
    return is_pair and 1 <= sizes[0] <= sizes[1] <= MAX_PIECE


def _sizes(sizes: Any) -> CharNgrams:
    if sizes is None or _is_auto(sizes):
        return sizes
    if not are_sizes(sizes):
        raise InputError(
            f"{argument('char_ngrams')} must give the shortest and the longest piece of a word, such as 2 and 5, each "
            f"from 1 to {MAX_PIECE} characters, but is {sizes!r}."
        )
    return list(map(int, sizes))


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"
