"""Which columns of a table are the features and the label, and their cells as typed columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.columns import Typer
from rosenblatt.reading.dataset import Places
from rosenblatt.reading.formats.table import Cells, Table
from rosenblatt.reading.numerals import distinct, is_gap, number, plain_numbers
from rosenblatt.reading.options import ColumnOptions, ReadOptions, listed
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import Names, fold
from rosenblatt.wording import counted, quoted, spell

_TOTAL = re.compile(r"\s*((grand )?totals?|sum|summe|gesamt|合计|总计)\s*:?\s*", re.IGNORECASE)


@dataclass
class Piece:
    """A block of a table: its typed features, and its labels and ids as they were spelled."""

    features: dict[str, np.ndarray]
    labels: np.ndarray | None
    ids: np.ndarray | None
    places: Places
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None


@dataclass
class Selection:
    """The positions of the columns to use."""

    features: dict[str, int]
    """By the name that training had for each."""
    label: int | None
    ids: int | None = None
    weight: int | None = None
    group: int | None = None


def choose(table: Table, options: ReadOptions, kinds: ColumnOptions) -> tuple[Selection, Schema]:
    """The columns that the options choose for training."""
    names = Names(table.names, table.name, options.keep_case, table.keys)
    ignored, chosen = (_listed(names, getattr(options, option), option) for option in ("ignore", "features"))
    roles = _roles(names, options)
    usable = [at for at, name in enumerate(table.names) if at not in roles.values() and name not in table.row_names]
    label = max(usable, default=0)
    if (named := table.label if options.label is None else options.label) is not None:
        label = (names.parts(named) or [names.find(named, argument("label"))])[0]
    if label in chosen or (label in ignored and options.label is None):
        raise InputError(
            f"{table.name}: {quoted([table.names[label]])} is the label, so it cannot be in "
            f"{argument('features') if label in chosen else argument('ignore')}. "
            f"Name another label with {argument('label')}."
        )
    for role, at in roles.items():
        if at == label or at in chosen:
            raise InputError(
                f"{table.name}: {quoted([table.names[at]])} cannot be both the {argument(role)} and "
                f"{'the label' if at == label else 'in ' + argument('features')}. Choose one."
            )
    _check_single(table, table.names[label])
    left_out = {label, *ignored}
    features = {table.names[at]: at for at in chosen or usable if at not in left_out}
    for name in [] if chosen else [name for name in features if name in table.odd]:
        notice(
            f"{table.name}: left out {quoted([name])}, which holds {table.odd[name]}. To have them read as text, name "
            f"it in {argument('features')}."
        )
        del features[name]
    if not features:
        raise InputError(
            f"{table.name}: no column is left to learn from. Check {argument('features')} and {argument('ignore')}."
        )
    among = Names(list(features), "the table of features", options.keep_case)
    given = {kind: {among.names[at] for at in _listed(among, items, kind)} for kind, items in asdict(kinds).items()}
    spelled = (table.categories | table.texts | given["categories"] | given["text"]) - given["numbers"] - given["dates"]
    schema = Schema(
        features=list(features),
        width=len(features),
        columns=table.names,
        spelled=[name for name in features if name in spelled],
        label=table.names[label],
        weight=table.names[roles["weight"]] if "weight" in roles else None,
        group=table.names[roles["group"]] if "group" in roles else None,
        header=table.header,
        delimiter=table.delimiter,
        thousands=False,
        keep_case=options.keep_case,
    )
    return Selection(features, label, **roles), schema


def _listed(names: Names, items: object, option: str) -> list[int]:
    """The positions of an option's columns. A nested column stands for all its parts."""
    return [
        at for item in listed(items, names.names) for at in names.parts(item) or [names.find(item, argument(option))]
    ]


def _check_single(table: Table, label: str) -> None:
    if label in table.odd or label.removesuffix("]").rpartition("[")[0] in table.odd:
        raise InputError(
            f"{table.name}: the label {quoted([label])} holds lists or the like, but a row may have only one label. "
            f"Keep one in each row, or choose another column with {argument('label')}."
        )


def _roles(names: Names, options: ReadOptions) -> dict[str, int]:
    """The positions of the columns that the options name as the weight and the group."""
    given = {"weight": options.weight, "group": options.group}
    return {role: names.find(item, argument(role)) for role, item in given.items() if item is not None}


def match(
    table: Table, schema: Schema, options: ReadOptions, labelled: bool, id_column: str | None, needed: Sequence[str]
) -> Selection:
    """The columns that training used: by name where both have names, and otherwise by position."""
    names = Names(table.names, table.name, schema.keep_case or options.keep_case, table.keys)
    wanted = schema.feature_names()
    label = None if options.label is None else names.find(options.label, argument("label"))
    ids = None if id_column is None else names.find(id_column, "the id column")
    roles = _roles(names, options)
    if table.header and (schema.header or all(names.get(name) is not None for name in needed or wanted)):
        features = names.present(wanted)
        # The model may do without a column, such as a row counter.
        required = needed or (() if features and schema.columns else wanted)
        if any(name not in features for name in required):
            names.require(required)
        if label is None and schema.label is not None:
            label = names.get(schema.label)
        if label is None and not (schema.label and schema.header):
            others = sorted(set(range(len(table.names))) - {*features.values(), ids, *roles.values()})
            label = others[-1] if others else None
    else:
        features, label = _by_position(table, schema, label, ids, set(roles.values()), labelled)
    if labelled and label is None:
        raise InputError(
            f"{table.name} has no label column{f' {quoted([schema.label])}' * bool(schema.label and table.header)}, "
            f"and the true labels are needed here. Add it, or name it with {argument('label')}."
        )
    if labelled and label is not None:
        _check_single(table, table.names[label])
    return Selection(features, label if labelled else None, ids, **roles)


def _by_position(
    table: Table, schema: Schema, label: int | None, ids: int | None, aside: set[int], labelled: bool
) -> tuple[dict[str, int], int | None]:
    wanted = schema.feature_names()
    label_name = schema.label or ""
    full = schema.columns or [*wanted, label_name]
    bare = [name for name in full if name not in (schema.weight, schema.group)]
    unlabelled = [name for name in bare if name != label_name]
    chosen = set(wanted)
    # One column short of training's, a file lacks its label rather than its weights, unless labels are asked for.
    short = [[name for name in full if name != label_name], bare]
    orders = [full, *(short[::-1] if labelled else short), unlabelled, [name for name in unlabelled if name in chosen]]
    everything = [at for at in range(len(table.names)) if at != label]
    # An id column that training did not have is one more column.
    trials = [everything] if ids is None else [everything, [at for at in everything if at != ids]]
    if ids is not None and ids < len(full) and (full[ids] in chosen or full[ids] == label_name):
        trials.reverse()
    for present in [*trials, [at for at in everything if at not in aside]]:
        for order in orders:
            if len(order) == len(present) and (label is None or label_name not in order):
                position = dict(zip(order, present, strict=True))
                return {name: position[name] for name in wanted}, position.get(label_name, label)
    raise InputError(
        f"{table.name} has {counted(len(table.names), 'column')}, but training had {len(unlabelled)} and a label. "
        "Without names to match, the columns must be the same and in the same order."
    )


def pieces(table: Table, selection: Selection, schema: Schema, options: ReadOptions, training: bool) -> Iterator[Piece]:
    """The table's blocks, typed."""
    typer = Typer(table, schema, options, training)
    for block in _minding_total(table, skip=selection.label is not None):
        places, columns = Places.within(f"{table.name}, {table.unit}", block.lines), block.columns
        features = typer(block, selection.features, places, [] if selection.weight is None else [selection.weight])
        labels, ids = (None if at is None else _shared(block, at) for at in (selection.label, selection.ids))
        piece = Piece(features, labels, ids, places)
        if selection.weight is not None:
            piece.weights = _weights(columns[selection.weight], typer.decimal, places)
        elif table.weighted and (columns[-1] != "1").any():
            piece.weights = _weights(columns[-1], typer.decimal, places)
        if selection.group is not None:
            piece.groups = _groups(columns[selection.group], schema.keep_case, places)
        del block, columns
        yield piece


def _weights(cells: np.ndarray, decimal: str | None, places: Places) -> np.ndarray:
    if (weights := plain_numbers(cells, decimal)) is None:
        weights = np.array([number(cell, decimal) for cell in cells.tolist()])
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(np.argmax(bad))
        found = "is missing" if is_gap(cells[row]) else f"{quoted([cells[row]])} is not a number of 0 or more"
        raise InputError(f"{places(row)}: the weight {found}. Give each row one, such as 1.")
    return weights


def _groups(cells: np.ndarray, keep_case: bool, places: Places) -> np.ndarray:
    codes, values = distinct(cells)
    groups = np.array([fold(spell(cell), keep_case) for cell in values], dtype=object)[codes]
    for row in np.flatnonzero(np.array([is_gap(cell) for cell in values])[codes]).tolist():
        groups[row] = places(row)
    return groups


def _shared(block: Cells, at: int) -> np.ndarray:
    """A column that does not keep its block alive, and holds each spelling once."""
    cells = block.columns[at]
    if cells.dtype != object or block.coded:
        return cells
    codes, values = distinct(cells)
    return np.fromiter(values, dtype=object, count=len(values))[codes]


def _minding_total(table: Table, skip: bool) -> Iterator[Cells]:
    """The blocks, with a notice of a last row that sums up the others, and without that row if `skip`."""
    held: Cells | None = None
    for block in table.blocks:
        if held:
            yield held
        held = None
        columns = (
            block.numbers[at].values if at in block.numbers else block.columns[at] for at in range(len(table.names))
        )
        first = next((cells for cells in columns if not is_gap(cells[-1])), block.lines)
        if _TOTAL.fullmatch(str(first[-1])) and (first == first[-1]).sum() == 1 < len(first):
            held = block
        else:
            yield block
    if held and not skip:
        notice(f"{table.name}, {table.unit} {held.lines[-1]}: this looks like a row of totals, yet it is predicted.")
        yield held
    elif held:
        notice(f"{table.name}, {table.unit} {held.lines[-1]}: skipped a row of totals. If it is data, move it up.")
        yield Cells([cells[:-1] for cells in held.columns], held.lines[:-1])
