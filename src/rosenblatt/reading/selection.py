"""Which columns of a table are the features, the label, the weight and so on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.formats.table import Table
from rosenblatt.reading.options import ColumnOptions, ReadOptions, listed
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.spelling import Names
from rosenblatt.wording import counted, quoted


@dataclass
class ColumnRoles:
    """The positions of the columns to use."""

    features: dict[str, int]
    """By the name that training had for each."""
    label: int | None
    ids: int | None = None
    weight: int | None = None
    group: int | None = None
    time: int | None = None


def choose(table: Table, options: ReadOptions, kinds: ColumnOptions) -> tuple[ColumnRoles, Schema]:
    """The columns that the options choose for training."""
    names = Names(table.names, table.name, options.keep_case, table.keys)
    ignored, chosen = (_listed(names, getattr(options, option), option) for option in ("ignore", "features"))
    roles, time = _roles(names, options), _time(names, options)
    usable = [at for at, name in enumerate(table.names) if at not in roles.values() and name not in table.row_names]
    label = max((at for at in usable if at != time), default=0)
    if (named := table.label if options.label is None else options.label) is not None:
        label = (names.parts(named) or [names.find(named, argument("label"))])[0]
    if label in chosen or (label in ignored and options.label is None):
        raise InputError(
            f"{table.name}: {quoted([table.names[label]])} is the label, so it cannot be in "
            f"{argument('features') if label in chosen else argument('ignore')}. "
            f"Name another label with {argument('label')}."
        )
    for role, at in [*roles.items(), ("time", time)]:
        if at is not None and (at == label or (at in chosen and role != "time")):
            raise InputError(
                f"{table.name}: {quoted([table.names[at]])} cannot be both the {argument(role)} and "
                f"{'the label' if at == label else 'in ' + argument('features')}. Choose one."
            )
    _check_single(table, table.names[label])
    left_out = {label, *ignored}
    features = {table.names[at]: at for at in chosen or usable if at not in left_out}
    for name in [] if chosen else [name for name in features if name in table.odd]:
        notice(
            f"{table.name}: left out {quoted([name])}, which holds {table.odd[name]}. To use it all the same, name "
            f"it in {argument('features')}."
        )
        del features[name]
    if not features:
        raise InputError(
            f"{table.name}: no column is left to learn from. Check {argument('features')} and {argument('ignore')}."
        )
    among = Names(list(features), "the table of features", options.keep_case)
    given = {kind: {among.names[at] for at in _listed(among, items, kind)} for kind, items in asdict(kinds).items()}
    spelled = table.categories | table.texts | given["categories"] | given["text"]
    spelled -= given["numbers"] | given["dates"]
    schema = Schema(
        features=list(features),
        width=len(features),
        columns=table.names,
        spelled=[name for name in features if name in spelled],
        categories=[name for name in features if name in table.categories],
        label=table.names[label],
        time=None if time is None else table.names[time],
        weight=table.names[roles["weight"]] if "weight" in roles else None,
        group=table.names[roles["group"]] if "group" in roles else None,
        header=table.header,
        delimiter=table.delimiter,
        thousands=False,
        keep_case=options.keep_case,
    )
    if table.sparse:  # Its features are found as the rows go by.
        others = [name for name in table.names if name not in features]
        schema = replace(schema, sparse=True, features=[], width=0, spelled=[], columns=others)
    return ColumnRoles(features, label, time=time, **roles), schema


def _listed(names: Names, items: object, option: str) -> list[int]:
    """The positions of an option's columns. A nested column stands for all its parts."""
    return [
        at for item in listed(items, names.names) for at in names.parts(item) or [names.find(item, argument(option))]
    ]


def _check_single(table: Table, label: str) -> None:
    if label in table.odd or label.removesuffix("]").rpartition("[")[0] in table.odd:
        raise InputError(
            f"{table.name}: the label {quoted([label])} holds {table.odd.get(label, 'lists')}, but a label is a "
            f"class, and a row may have only one label. Choose another column with {argument('label')}."
        )


def _roles(names: Names, options: ReadOptions) -> dict[str, int]:
    """The positions of the columns that the options name as the weight and the group."""
    given = {"weight": options.weight, "group": options.group}
    return {role: names.find(item, argument(role)) for role, item in given.items() if item is not None}


def _time(names: Names, options: ReadOptions) -> int | None:
    return None if str(options.time).lower() == "none" else names.find(str(options.time), argument("time"))


def add_new_columns(table: Table, selection: ColumnRoles, schema: Schema, options: ReadOptions) -> list[str]:
    """Make features of the named columns that training did not have, and return their names."""
    names = Names(table.names, table.name, schema.keep_case)
    taken = {*selection.features.values(), selection.label, selection.ids, selection.weight, selection.group}
    taken |= {*map(names.get, schema.columns), *_listed(names, options.ignore, "ignore")}
    unfit = table.row_names | table.odd.keys()
    new = {name: at for at, name in enumerate(table.names) if at not in taken and name not in unfit}
    if schema.sparse or not table.header:
        return []
    selection.features |= new
    schema.features, schema.columns, schema.width = (
        [*schema.feature_names(), *new],
        [*schema.columns, *new],
        schema.width + len(new),
    )
    schema.spelled += [name for name in new if name in table.categories | table.texts]
    schema.categories += [name for name in new if name in table.categories]
    return list(new)


def match(
    table: Table, schema: Schema, options: ReadOptions, labelled: bool, id_column: str | None, needed: Sequence[str]
) -> ColumnRoles:
    """The columns that training used: by name where both have names, and otherwise by position."""
    names = Names(table.names, table.name, schema.keep_case or options.keep_case, table.keys)
    wanted, optional = schema.feature_names(), set(schema.optional)
    needed = [name for name in needed if name not in optional]
    label = None if options.label is None else names.find(options.label, argument("label"))
    ids = None if id_column is None else names.find(id_column, "the id column")
    roles, time = _roles(names, options), _time(names, options)
    if schema.sparse and table.header:
        features, label = dict[str, int](), names.get(schema.label or "") if label is None else label
    elif table.header and (schema.header or all(names.get(name) is not None for name in needed or wanted)):
        features = names.present(wanted)
        # The model may do without a column, such as a row counter.
        required = needed or (() if features and schema.columns else [name for name in wanted if name not in optional])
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
        called = f" {quoted([schema.label])}" if schema.label and table.header else ""
        raise InputError(
            f"{table.name} has no label column{called}, "
            f"and the true labels are needed here. Add it, or name it with {argument('label')}."
        )
    if labelled and label is not None:
        _check_single(table, table.names[label])
    return ColumnRoles(features, label if labelled else None, ids, time=time, **roles)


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
