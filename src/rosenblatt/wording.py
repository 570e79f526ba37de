"""Values, counts and tables as a person reads them, with users' text as mere text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Control characters, and those that reverse the direction of the text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def inert(text: object) -> str:
    """Text that can neither steer a terminal nor start a new line."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def spell(value: object) -> str:
    """A cell as text. A whole number has no decimal point, so that 3 and 3.0 are one value."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(float(value))
    return str(value)


def quoted(values: Iterable[object], most: int = 6) -> str:
    """Values for a message: in quotes, cut short, with control characters made visible."""
    texts = [spell(value) for value in values]
    shown = [text if len(text) <= 40 else text[:37] + "..." for text in texts[:most]]
    shown = ["".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text) for text in shown]
    return ", ".join(f'"{text}"' for text in shown) + and_more(len(texts) - most)


def counted(count: int, thing: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def and_more(count: int) -> str:
    """The end of a list that leaves out this many items: " and 3 more", or nothing."""
    return f" and {count:,} more" if count > 0 else ""


def like_others(count: int, thing: str, where: str = "") -> str:
    """After the first case of a fault, the further ones: ", like 3 other cells there", or nothing."""
    return f", like {counted(count, f'other {thing}')} {where}".rstrip() if count > 0 else ""


def shortened(items: Sequence[str], most: int = 10) -> str:
    shown = items if len(items) <= most else items[: most - 2]
    return ", ".join(shown) + and_more(len(items) - len(shown))


def table(rows: Sequence[Sequence[object]], left: int = 1) -> list[str]:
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
