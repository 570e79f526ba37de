"""Building HTML so that a plain string is always text."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TypeAlias

Json: TypeAlias = Mapping[str, "Json"] | Sequence["Json"] | str | float | None


class Html(str):
    """A string that is markup already."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, *children: str, **attributes: str) -> Html:
    """An element. Write `class_` for the attribute `class`, and `data_head` for `data-head`."""
    named = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items() if value}
    written = "".join(f' {key}="{escape(value)}"' for key, value in named.items())
    return Html(f"<{name}{written}>{joined(children)}</{name}>")


def notes(sentences: Sequence[str]) -> Html:
    return tag("p", " ".join(sentences), class_="note") if sentences else Html()


def table(head: Sequence[str], rows: Iterable[Sequence[str]], name: str) -> Html:
    """A table whose first column names the rows. A cell is a `td` element, or what goes in one."""

    def line(cells: Sequence[str]) -> Html:
        values = (
            cell if isinstance(cell, Html) and cell.startswith("<td") else tag("td", cell, data_head=title)
            for title, cell in zip(head[1:], cells[1:], strict=True)
        )
        return tag("tr", tag("th", cells[0], scope="row"), *values)

    top = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in head)))
    return tag("div", tag("div", tag("table", top, tag("tbody", *map(line, rows)), class_=name), class_="scroll"))


def tinted(text: str, colour: str, strength: float) -> Html:
    return tag("td", text, style=f"background: {colour}{round(130 * strength):02x}")
