"""What is suspicious about a table: a label that is no class, or rows with nothing in."""

import re
from collections import Counter

import numpy as np

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.blocks import TypedBlock
from rosenblatt.reading.labels import Labeller, unlike_classes
from rosenblatt.reading.numerals import GAPS, NUMBER_GAPS, distinct, is_gap, is_number
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import fold
from rosenblatt.wording import like_others, quoted

_EMPTY_ROWS = 10  # In fewer rows, a column may well have only gaps.


def check_label(labeller: Labeller, sample: dict[str, np.ndarray], name: str) -> None:
    """Refuse a label that does not hold classes, and list the columns of the sample that may."""
    schema, options = labeller.schema, labeller.options
    if options.trust_label or options.classes is not None:
        return
    trust = f"If its values really are classes, pass {argument('trust_label', True)}."
    label = f"the label {quoted([schema.label])}" if schema.label else "the label"
    if (looks := unlike_classes(labeller.rows, schema.decimal)) is None:
        if several := _several_labels([cell for cell in labeller.rows if isinstance(cell, str)]):
            raise InputError(
                f"{labeller.first[several]}: {label} holds several labels, {quoted([several])}, but a row may have "
                f"only one label. Keep one in each row, or train a model for each. {trust}"
            )
        return
    likelier = []
    for position, (feature, cells) in enumerate(sample.items()):
        rows = Counter(cell for cell in cells.tolist() if not is_gap(cell))
        if 2 <= len(rows) <= min(50, len(cells) / 2) and not unlike_classes(rows, schema.decimal):
            # Labels tend to come first or last, and to be few.
            likelier.append((position not in (0, schema.width - 1), len(rows), feature))
    choices = ", ".join(f"{quoted([feature])} ({count} values)" for _, count, feature in sorted(likelier)[:6])
    raise InputError(
        f"{name}: {label} looks like {looks}. "
        "A perceptron predicts classes. "
        + (f"Choose a likelier column with {argument('label')}: {choices}. " if choices else "")
        + trust
    )


def _several_labels(cells: list[str]) -> str | None:
    """A cell that lists labels: each of its parts is a label too, or another cell has them in another order."""
    parts = {cell: _listed_labels(cell) for cell in cells if not is_number(cell)}
    orders = Counter(frozenset(each) for each in set(parts.values()))
    alone = {fold(cell) for cell in cells} | {each[0] for each in parts.values() if len(each) == 1}
    lists = (cell for cell, each in parts.items() if len(set(each) - {""}) > 1)
    return next((cell for cell in lists if orders[frozenset(parts[cell])] > 1 or alone.issuperset(parts[cell])), None)


def _listed_labels(cell: str) -> tuple[str, ...]:
    """The parts of a;b, or of a list as pandas saves it."""
    return tuple(fold(part.strip(" '\"")) for part in re.split("[;,|]", cell.strip("[]{}")))


def notice_empty_rows(block: TypedBlock, schema: Schema, first: bool) -> None:
    """Point out predictions that rest on nothing. With no labels to measure them by, they look like any others."""
    numeric = set(schema.numeric)
    hollow, empty = np.ones(len(block.places.lines), bool), []
    for name, cells in block.features.items():
        if cells.dtype != object:
            gaps = np.isnan(cells)
        elif hollow.any():
            known = NUMBER_GAPS if name in numeric else GAPS
            longest = max(map(len, known))  # Texts are told from gaps by their length alone, which is quicker.
            short = [
                at for at, cell in enumerate(cells.tolist()) if type(cell) is not str or len(cell.strip()) <= longest
            ]
            codes, values = distinct(cells[short])
            gaps = np.zeros(len(cells), bool)
            gaps[short] = np.array([is_gap(cell, known) for cell in values], bool)[codes]
        else:
            continue
        hollow &= gaps
        if gaps.all():
            empty.append(name)
    if hollow.any():
        others = like_others(int(hollow.sum()) - 1, "row")
        notice(
            f"{block.places(int(np.argmax(hollow)))}: this row has only gaps{others}. Its prediction is a mere guess.",
            kind="only gaps",
        )
    elif first and empty and len(hollow) >= _EMPTY_ROWS:
        notice(f"{block.places(0)}: {len(hollow):,} rows from here on have no value for {quoted(empty)}.")
    if first and schema.width == 1 and not schema.header:
        (cells,) = block.features.values()
        if cells.dtype == object and set(cells.tolist()) <= set(schema.labels):
            notice(
                f"{block.places(0)}: the column to predict from holds labels. Name the label's "
                f"column with {argument('label')}."
            )
