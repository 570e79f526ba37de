"""Building HTML so that a plain string is always text."""

from collections.abc import Iterable, Sequence
from html import escape


class Html(str):
    """A string that is markup already."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, *children: str, **attributes: str) -> Html:
    """An element. Write `class_` for the attribute `class`."""
    written = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items() if value)
    return Html(f"<{name}{written}>{joined(children)}</{name}>")


def notes(sentences: Sequence[str]) -> Html:
    return tag("p", " ".join(sentences), class_="note") if sentences else Html()


def table(head: Sequence[str], rows: Iterable[Sequence[str]], name: str) -> Html:
    """A table whose first column names the rows. A cell is text, or a finished `td` element."""

    def line(cells: Sequence[str]) -> Html:
        values = (cell if isinstance(cell, Html) else tag("td", cell) for cell in cells[1:])
        return tag("tr", tag("th", cells[0], scope="row"), *values)

    top = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in head)))
    return tag("div", tag("table", top, tag("tbody", *map(line, rows)), class_=name), class_="scroll")
