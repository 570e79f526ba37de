"""The title of the report, and the lines at its top."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rosenblatt.plot.rows import LabelledRows
from rosenblatt.plot.words import kept, number, outcome, shortened
from rosenblatt.wording import and_more, counted

_FLAG = re.compile(r"(?<![\w-])(--[a-z][a-z-]{0,24})")
_MOST_CLASSES = 10


class SummaryItem(NamedTuple):
    text: str
    is_detail: bool = False
    is_table: bool = False

    @property
    def pieces(self) -> list[str]:
        """Every second one is a flag of the command."""
        return _FLAG.split(self.text)


def title_of(examples: LabelledRows, files: Sequence[str]) -> str:
    """The data comes first, since a tab shows only the start."""
    source = shortened(files[0], 40) + and_more(len(files) - 1) if files else counted(len(examples), "row")
    classes = examples.class_names
    target = examples.label or (" or ".join(classes) if len(classes) < 4 else f"{len(classes):,} classes")
    form = "primal form" if examples.kernel is None else "dual form"
    if examples.kernel in ("rbf", "poly"):
        form = f"{examples.kernel} kernel"
    return f"{source}: {shortened(target, 40)}, {form}"


def fingerprint_of(examples: LabelledRows) -> str:
    """Four digits that tell the reports on two files of one name apart. They are too few to give a value away."""
    sums = np.asarray(abs(examples.features).sum(axis=1), np.float32)
    return f"{zlib.crc32(sums.tobytes() + examples.labels.astype(np.int64).tobytes()) % 2**16:04X}"


def own_summary(examples: LabelledRows) -> list[str]:
    classifier, names = examples.model.classifier, examples.class_names
    sizes = np.bincount(examples.labels, minlength=len(names)).tolist()
    shares = [f"{name} ({counted(size, 'row')})" for name, size in zip(names, sizes, strict=True)]
    listed = ", ".join(shares[:_MOST_CLASSES]) + and_more(len(shares[_MOST_CLASSES:]))
    classes = f'classes of "{examples.label}"' if examples.label else "classes"
    lines = [f"{counted(len(examples), 'row')}, {counted(examples.units.width, 'feature')}; {classes}: {listed}"]
    form = "Primal form"
    if (kernel := examples.kernel) is not None:
        form = f"Dual form with {'a custom' if callable(kernel) else f'the {kernel}'} kernel"
    lines.append(
        f"{form}, {classifier.arguments['update']} updates, learning rate {number(classifier.arguments['eta0'])}"
    )
    if "converged_" in classifier.attributes:
        lines.append(f"{outcome(classifier)}; the model keeps {kept(classifier)}")
    return lines


def summary_items(lines: Sequence[str]) -> Iterator[SummaryItem]:
    """An indented line is a detail, and details that spaces lay out in columns keep them."""
    for in_columns, group in groupby(lines, lambda line: line.startswith(" ") and "  " in line.strip()):
        if in_columns:
            yield SummaryItem("\n".join(group), is_table=True)
        else:
            yield from (SummaryItem(line.strip(), line.startswith(" ")) for line in group)
