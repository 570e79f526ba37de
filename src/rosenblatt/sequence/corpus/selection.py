"""Which columns of a file are the word, the further inputs and the tag."""

from collections import Counter
from collections.abc import Sequence
from string import punctuation
from typing import NamedTuple

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.options import listed
from rosenblatt.sequence.corpus.layout import TAG_HEADINGS, WORD_HEADINGS, CorpusLayout
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.raw.splitter import Splitter
from rosenblatt.sequence.schemes import OUTSIDE, States, look_like_spans, notation_of, prefixed, split
from rosenblatt.wording import counted, quoted

_BLANKS = ("", "_", "-", "?", "*")  # what people put where a tag is to go


class ChosenColumns(NamedTuple):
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
    columns: ChosenColumns | None = None  # those that the model was trained on
    tags: frozenset[str] = frozenset()  # those that the model knows
    states: States | None = None  # the model's
    splitter: Splitter = Splitter()  # how the model cuts text
    raw: bool = False  # whether a text with spans by offset stays one sentence
    by_line: bool = False  # whether each line without tags is a text, even if it is one word


def chosen(layout: CorpusLayout, options: CorpusOptions, purpose: Purpose, name: str) -> ChosenColumns:
    """An option wins; then come the model's own columns, if the file is laid out like the one that it learnt from."""
    label, word = (_find(getattr(options, each), each, layout, purpose, name) for each in ("label", "word"))
    items = [] if options.features == "none" else listed(options.features)
    features = [position for item in items if (position := _find(item, "features", layout, purpose, name)) is not None]
    own = _models_columns(layout, purpose)

    counters = layout.counters()
    free = [at for at in range(layout.width) if at not in counters and any(layout.column(at))]
    if word is None:
        named = [at for at, name in enumerate(layout.names) if name in WORD_HEADINGS]
        unlike_tags = [at for at in free if not _has_prefixed_tags(layout.column(at))]
        word = own.word if own else next((at for at in named + unlike_tags + free if at != label), layout.width - 1)
    if purpose.segment:
        return ChosenColumns(layout.width, word, [], layout.width, layout.positions, list(layout.names))
    if label is None:
        others = [at for at in range(layout.width) if at not in {word, *features, *counters}]
        needed = 0 if purpose.labelled or features else (purpose.inputs or 1) - 1
        if own:
            label = own.label
        elif "form" in layout.names and "upos" in layout.names:
            label = layout.names.index("upos")
        else:
            label = _likely_label(others, layout, purpose, name) if len(others) > needed else layout.width
    if options.features is None and purpose.inputs not in (None, 1):
        features = own.features if own else [at for at in free if word < at < label][: (purpose.inputs or 1) - 1]
    if not purpose.labelled and options.label is None and _holds_words(label, layout, purpose):
        notice(
            f"{name}: {title(label, layout)} does not hold the model's tags, so it stays, and they go into a new "
            f"column. To replace it, give {argument('label', label + 1)}."
        )
        label = layout.width

    columns = ChosenColumns(layout.width, word, features, label, layout.positions, list(layout.names))
    _check(columns, layout, purpose, name)
    return columns


def share_of_tags(cells: list[str], tags: frozenset[str]) -> float:
    """The share of these cells that are known tags, span tags or blanks.

    Signs are not counted, since a line of text may end in a full stop, which is also a tag.
    """
    counts = Counter(cell for cell in cells if cell in ("", "_") or cell.strip(punctuation))
    return sum(n for cell, n in counts.items() if cell in tags or cell in _BLANKS or _is_typed(cell, tags)) / max(
        counts.total(), 1
    )


def are_tags(cells: list[str], tags: frozenset[str]) -> bool:
    """Whether predicted tags may take the place of these cells."""
    return set(cells) <= tags.union(_BLANKS) or share_of_tags(cells, tags) >= 0.95


def _is_typed(cell: str, tags: frozenset[str]) -> bool:
    """Whether a cell is like B-ORG, for a model of such tags. E-mail is a word."""
    return OUTSIDE in tags and cell[:2] in {tag[:2] for tag in tags if split(tag)[1]} and cell.isupper()


def _holds_words(label: int, layout: CorpusLayout, purpose: Purpose) -> bool:
    """Whether predicting into this column might overwrite something of the user's."""
    if label == layout.width or (layout.names and layout.names[label] not in WORD_HEADINGS):
        return False
    return not are_tags(layout.column(label), purpose.tags)


def _likely_label(others: list[int], layout: CorpusLayout, purpose: Purpose, name: str) -> int:
    """The last with a fitting heading, or with span tags, or else the last of all.

    A later column with the same types holds a prediction or nested spans, and then the earlier is taken.
    """
    if named := [at for at in others if layout.names and layout.names[at] in TAG_HEADINGS]:
        return named[-1]
    if not purpose.labelled:
        return next((at for at in others if share_of_tags(layout.column(at), purpose.tags) > 0.5), others[-1])
    types = {at: found for at in others if (found := _span_types(layout.column(at))) is not None}
    typed = [at for at, found in types.items() if found]
    if not typed:
        return max(types, default=others[-1])
    label = next(at for at in typed if types[at] & types[typed[-1]] or _nests(at, typed[-1], layout))
    if purpose.inputs is None and (later := [at for at in types if at > label]):
        notice(
            f"{name}: the tags are taken from {title(label, layout)}. For the spans of {title(later[-1], layout)}, "
            f"give {argument('label', later[-1] + 1)}."
        )
    return label


def _has_prefixed_tags(cells: list[str]) -> bool:
    """Such as B-PER and O, which some corpora put before the word."""
    return OUTSIDE in cells and look_like_spans(cells) and any(split(cell)[1] for cell in cells)


def _nests(outer: int, inner: int, layout: CorpusLayout) -> bool:
    """Whether the spans of one column lie in those of the one before. Names lie in noun phrases, but do not nest."""
    around = {fields[outer] for fields in layout.sample if fields[inner] != OUTSIDE}
    return inner == outer + 1 and OUTSIDE not in around and not any(tag.endswith("NP") for tag in around)


def _span_types(cells: list[str]) -> set[str] | None:
    """Those of a column, or None if it does not mark spans."""
    counts = Counter(cells)
    if (notation := notation_of(counts)) is None:
        return None
    types = {split(tag)[1] for tag in prefixed(counts, notation) if tag != OUTSIDE}
    return None if types == {""} else types


def title(position: int, layout: CorpusLayout) -> str:
    return layout.names[position] if position < len(layout.names) else f"column {position + 1}"


def _models_columns(layout: CorpusLayout, purpose: Purpose) -> ChosenColumns | None:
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


def _fits(own: ChosenColumns, layout: CorpusLayout, purpose: Purpose) -> bool:
    has_words_for_tags = WORD_HEADINGS.intersection(layout.names[own.label : own.label + 1])
    if own.counted != layout.positions or (has_words_for_tags and list(own.names) != list(layout.names)):
        return False
    lacks_tags = not purpose.labelled and layout.width == own.label > max([own.word, *own.features])
    return layout.width == own.width or lacks_tags


def _find(item: str | None, option: str, layout: CorpusLayout, purpose: Purpose, name: str) -> int | None:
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


def _check(columns: ChosenColumns, layout: CorpusLayout, purpose: Purpose, name: str) -> None:
    inputs = [columns.word, *columns.features]
    if purpose.labelled and columns.label == layout.width:
        raise InputError(
            f"{name} has no column of tags: its lines are like {quoted([' '.join(layout.sample[0])])}. Give each "
            "line a word and its tag, with a tab or a space between them."
            + (f" If the numbers are the words, give {argument('word', 1)}." if layout.positions else "")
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
