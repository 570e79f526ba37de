"""The lines at the top of the report."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from rosenblatt.pages.report.markup import Html, joined, tag
from rosenblatt.plot.examples import Examples
from rosenblatt.plot.words import kept, number, outcome
from rosenblatt.wording import counted

_FLAG = re.compile(r"(?<![\w-])(--[a-z][a-z-]{0,24})")


def summary_lines(examples: Examples) -> list[str]:
    model, perceptron = examples.model, examples.model.perceptron
    sizes = np.bincount(examples.labels, minlength=len(model.classes))
    shares = ", ".join(f"{name} ({counted(int(n), 'row')})" for name, n in zip(model.classes[:10], sizes, strict=False))
    shares += f" and {len(sizes) - 10:,} more" * (len(sizes) > 10)
    classes = f'classes of "{examples.label}"' if examples.label else "classes"
    lines = [f"{counted(len(examples), 'row')}, {counted(model.width, 'feature')}; {classes}: {shares}"]
    form = "Primal form"
    if model.kernel is not None:
        form = f"Dual form with {'a custom' if callable(model.kernel) else f'the {model.kernel}'} kernel"
    lines.append(f"{form}, {perceptron.update} updates, learning rate {number(perceptron.eta0)}")
    if hasattr(perceptron, "converged_"):
        lines.append(f"{outcome(perceptron)}; the model keeps {kept(perceptron)}")
    return lines


def summary_list(lines: Sequence[str]) -> Html:
    """An item for each line. An indented one is a detail, and details that spaces lay out in columns keep them."""
    return joined(_items(lines))


def _items(lines: Sequence[str]) -> Iterator[Html]:
    for in_columns, group in groupby(lines, lambda line: line.startswith(" ") and "  " in line.strip()):
        if in_columns:
            yield tag("li", tag("div", tag("div", tag("pre", "\n".join(group)), class_="scroll")))
        else:
            yield from (tag("li", _with_flags(line.strip()), class_="note" * line.startswith(" ")) for line in group)


def _with_flags(line: str) -> Html:
    """A browser would break a flag at any of its hyphens."""
    return joined(tag("code", part) if at % 2 else part for at, part in enumerate(_FLAG.split(line)))
