"""Writing for a person: results to standard output, notices to standard error, and users' text as mere text."""

import json
import re
import sys
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# Control characters, and those that reverse the direction of the text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MOST_OF_A_KIND = 3


def inert(text: Any) -> str:
    """Text that can neither steer a terminal nor start a new line."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(inert(line))


def say_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)))


def tell(message: str) -> None:
    print(inert(message), file=sys.stderr)


@contextmanager
def notices() -> Iterator[None]:
    """Show each distinct warning once, as a plain line, and only the first few of one kind."""
    told = set()
    kinds: Counter[str] = Counter()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        kind = getattr(message, "kind", None) or str(message)
        if str(message) not in told and kinds[kind] < _MOST_OF_A_KIND:
            told.add(str(message))
            kinds[kind] += 1
            tell(f"Note: {message}" + " Further notes like this are not shown." * (kinds[kind] == _MOST_OF_A_KIND))

    with warnings.catch_warnings():
        warnings.filterwarnings("always", category=UserWarning)
        warnings.showwarning = show
        yield


def table(rows: Sequence[Sequence[Any]], left: int = 1) -> list[str]:
    """Lines of aligned columns. The first `left` of them are flush left, and the others flush right."""
    cells = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (cell + gaps[at] if at < left else gaps[at] + cell for at, cell in enumerate(row))
        lines.append("  ".join(padded).rstrip())
    return lines


def figure(value: float) -> str:
    """Six significant digits, and no negative zero."""
    return f"{value + 0.0:.6g}"


def percent(share: float | None) -> str:
    """Rounding never turns a few errors into 100.0%."""
    return "-" if share is None else f"{min(share, 0.999) if share < 1 else share:.1%}"


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in text)
