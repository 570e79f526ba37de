"""The arguments of an encoding, with their defaults."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.reading.options import listed

CharNgrams: TypeAlias = Sequence[int] | Literal["auto"] | None
ColumnList: TypeAlias = str | Sequence[str | int] | None
Pairs: TypeAlias = str | Sequence[str | Sequence[str | int]] | None

MAX_KNOTS = 255
MAX_PIECE = 10  # characters
# Each argument that names columns, and the kind that it gives them.
CHOSEN_KINDS = {"numbers": "number", "categories": "category", "text": "text", "dates": "date", "ignore": "ignored"}


@dataclass(frozen=True)
class Settings:
    """`TableEncoder` tells what each means. They are checked, and turned into the types of JSON."""

    scale: bool = True
    numbers: ColumnList = None
    categories: ColumnList = None
    text: ColumnList = None
    keep_case: bool | None = None
    decimal: str | None = None
    mark_gaps: bool = False
    knots: int = 0
    tfidf: bool = False
    char_ngrams: CharNgrams = None
    min_count: int | Literal["auto"] = "auto"
    max_ngrams: int = 200_000
    mark_unknown: bool = False
    tails: bool | Literal["log"] = False
    dates: bool | ColumnList = False
    pairs: Pairs = None
    ignore: ColumnList = None

    def __post_init__(self) -> None:
        knots, least = self.knots, self.min_count
        if self.decimal not in (None, "point", "comma"):
            raise InputError(f'decimal must be "point", "comma" or None, not {self.decimal!r}.')
        if not (_is_whole(knots) and 0 <= knots <= MAX_KNOTS):
            raise InputError(f"{argument('knots')} must be a whole number from 0 to {MAX_KNOTS}, not {knots!r}.")
        if not (_is_auto(least) or (_is_whole(least) and int(least) >= 1)):
            raise InputError(f'{argument("min_count")} must be a whole number from 1, or "auto", not {least!r}.')
        if not (_is_whole(self.max_ngrams) and self.max_ngrams >= 1):
            raise InputError(f"max_ngrams must be a whole number from 1, not {self.max_ngrams!r}.")
        if self.tails not in (False, True, "log"):
            raise InputError(f'{argument("tails")} must be True, False or "log", not {self.tails!r}.')
        vars(self).update(
            {name: bool(getattr(self, name)) for name in ("scale", "mark_gaps", "tfidf", "mark_unknown")},
            **{name: _columns(getattr(self, name)) for name in CHOSEN_KINDS},
            keep_case=None if self.keep_case is None else bool(self.keep_case),
            knots=int(knots),
            tails="log" if self.tails == "log" else bool(self.tails),
            max_ngrams=int(self.max_ngrams),
            pairs=_pairs(self.pairs),
            char_ngrams=_sizes(self.char_ngrams),
            min_count=least if _is_auto(least) else int(least),
        )

    def arguments(self) -> dict[str, Any]:
        """The arguments of a `TableEncoder` that has these settings."""
        return asdict(self)


def _pairs(pairs: Pairs) -> Pairs:
    if isinstance(pairs, str | None):
        return pairs
    return [item if isinstance(item, str) else _columns(item) for item in listed(pairs)]


def _columns(columns: Any) -> Any:
    if isinstance(columns, bool | np.bool_):
        return bool(columns)
    if isinstance(columns, str | None):
        return columns
    return [int(item) if _is_whole(item) else str(item) for item in listed(columns)]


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
    return int(sizes[0]), int(sizes[1])


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"
