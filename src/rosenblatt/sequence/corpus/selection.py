"""Which columns of a file are the word, the further inputs and the tag."""

from collections.abc import Sequence
from typing import NamedTuple

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.options import listed
from rosenblatt.sequence.corpus.layout import TAG_HEADINGS, WORD_HEADINGS, Layout
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.schemes import look_like_spans, split
from rosenblatt.wording import counted, quoted


class Columns(NamedTuple):
    """Positions from 0, in a file of `width` columns. A label at `width` is one that the file lacks."""

    width: int
    word: int
    features: list[int]
    label: int
    counted: bool  # whether the first column counts the tokens
    names: Sequence[str] = ()  # of all columns, if the file gives them


class Purpose(NamedTuple):
    """What a file is read for."""

    labelled: bool = True  # whether it must hold the truth
    segment: bool = False  # whether only its words count
    inputs: int | None = None  # how many columns the model's tokens have
    columns: Columns | None = None  # those that the model was trained on
    tags: frozenset[str] = frozenset()  # those that the model knows


def chosen(layout: Layout, options: CorpusOptions, purpose: Purpose, name: str) -> Columns:
    """An option wins; then come the model's own columns, if the file is laid out like the one that it learnt from."""
    label, word = (_find(getattr(options, each), each, layout, purpose, name) for each in ("label", "word"))
    items = [] if options.features == "none" else listed(options.features)
    features = [position for item in items if (position := _find(item, "features", layout, purpose, name)) is not None]
    own = _models_columns(layout, purpose)

    counters = layout.counters()
    free = [at for at in range(layout.width) if at not in counters and any(layout.column(at))]
    is_conllu = "form" in layout.names and "upos" in layout.names
    if word is None:
        named = [at for at, name in enumerate(layout.names) if name in WORD_HEADINGS]
        word = own.word if own else next((at for at in named + free if at != label), layout.width - 1)
    if purpose.segment:
        return Columns(layout.width, word, [], layout.width, layout.positions, list(layout.names))
    if label is None:
        others = [at for at in range(layout.width) if at not in {word, *features, *counters}]
        named = [at for at in others if layout.names and layout.names[at] in TAG_HEADINGS]
        needed = 0 if purpose.labelled or features else (purpose.inputs or 1) - 1
        last = (named or others)[-1] if len(others) > needed else layout.width
        label = own.label if own else layout.names.index("upos") if is_conllu else last
    if options.features is None and purpose.inputs != 1:
        features = own.features if own else [] if is_conllu else [at for at in free if word < at < label]

    columns = Columns(layout.width, word, features, label, layout.positions, list(layout.names))
    _check(columns, layout, purpose, name)
    if options.label is None and purpose.inputs is None:
        _point_out_spans(columns, layout, name)
    return columns


def title(position: int, layout: Layout) -> str:
    return layout.names[position] if position < len(layout.names) else f"column {position + 1}"


def _models_columns(layout: Layout, purpose: Purpose) -> Columns | None:
    """Where this file has the columns that the model was trained on: by name if it can, or else by position."""
    own = purpose.columns
    if own is None:
        return None
    wanted = [own.word, *own.features, own.label]
    names = [own.names[at] for at in wanted if at < len(own.names)]
    if len(names) == len(wanted) and set(names) <= set(layout.names) and list(own.names) != list(layout.names):
        word, *features, label = map(layout.names.index, names)
        return own._replace(word=word, features=features, label=label)
    return own if _fits(own, layout, purpose) else None


def _fits(own: Columns, layout: Layout, purpose: Purpose) -> bool:
    has_words_for_tags = WORD_HEADINGS.intersection(layout.names[own.label : own.label + 1])
    if own.counted != layout.positions or (has_words_for_tags and list(own.names) != list(layout.names)):
        return False
    lacks_tags = not purpose.labelled and layout.width == own.label > max([own.word, *own.features])
    return layout.width == own.width or lacks_tags


def _find(item: str | None, option: str, layout: Layout, purpose: Purpose, name: str) -> int | None:
    if item is None:
        return None
    if item.lower() in layout.names:
        return layout.names.index(item.lower())
    may_be_new = option == "label" and not purpose.labelled
    if item.isdecimal() and len(item) < 9 and 1 <= int(item) <= layout.width + may_be_new:
        return int(item) - 1
    names = f", or one of {', '.join(layout.names)}" if layout.names else ""
    raise InputError(
        f"{name} has no column for {argument(option, item)}. Give a position from 1 to {layout.width}{names}."
    )


def _check(columns: Columns, layout: Layout, purpose: Purpose, name: str) -> None:
    inputs = [columns.word, *columns.features]
    if purpose.labelled and columns.label == layout.width:
        raise InputError(
            f"{name} has no column of tags: its lines are like {quoted([' '.join(layout.sample[0])])}. Give each "
            "line a word and its tag, with a tab or a space between them."
            + f" If the numbers are the words, give {argument('word', 1)}."
            * layout.positions
        )
    if layout.comma and 2 * sum(" " in word for word in layout.column(columns.word)) > len(layout.sample):
        raise InputError(
            f"{name} has a sentence in each row, such as {quoted(layout.column(columns.word)[:1])}. Give each token a "
            "row, as pandas.DataFrame.explode does, with the sentence's number in a column headed sentence_id."
        )
    if columns.label in inputs:
        raise InputError(
            f"{name}: {title(columns.label, layout)} cannot be both the tag and an input. "
            f"Check {argument('label')}, {argument('word')} and {argument('features')}."
        )
    if purpose.inputs not in (None, len(inputs)):
        raise InputError(
            f"The model takes a word and {counted((purpose.inputs or 1) - 1, 'further column')}, but {name} gives "
            f"{len(inputs) - 1}. Choose the columns with {argument('features')} and {argument('label')}."
        )


def _point_out_spans(columns: Columns, layout: Layout, name: str) -> None:
    """Tags that are followed by other columns, such as the annotator's name, would silently be an input."""
    if look_like_spans(set(layout.column(columns.label))):
        return
    for position in columns.features:
        values = sorted(set(layout.column(position)))
        if look_like_spans(values) and any(split(value)[1] for value in values):
            notice(
                f"{name}: the tags are taken from {title(columns.label, layout)}, and {title(position, layout)} "
                f"({quoted(values, 3)}) is an input. To learn that one, give {argument('label', position + 1)}."
            )
