"""Which format a file of sentences has, where the user does not say."""

import re
from collections import Counter
from itertools import chain, groupby

from rosenblatt.errors import InputError, argument
from rosenblatt.sequence.corpus.layout import CorpusLayout, is_break
from rosenblatt.sequence.corpus.options import CorpusOptions, Format
from rosenblatt.sequence.corpus.selection import Purpose, are_tags, share_of_tags
from rosenblatt.sequence.corpus.slashes import Slashes
from rosenblatt.sequence.schemes import split
from rosenblatt.wording import quoted

_MOST_TOKENS_IN_A_WORD = 1.4  # on average, by the model's own cuts, in a file with one word to a line
_STARTS_NO_TEXT = re.compile("[.,;:!?\u3001\u3002\uff01\uff0c\uff1f]")


def guessed_format(
    head: list[str], layout: CorpusLayout, slashes: Slashes | None, options: CorpusOptions, purpose: Purpose, name: str
) -> Format:
    if not layout.sample and purpose.by_line:
        return "text"
    if not layout.sample or layout.comma:
        return "columns"
    if slashes and (purpose.labelled or _joins_tags(slashes, head, purpose)):
        return "slashes"
    if options.label or options.word or options.features not in (None, "none"):
        return "columns"
    if not layout.tabs and 2 * len(layout.sample) < sum(line.strip()[:1] not in ("", "#") for line in head):
        return "text"  # Few lines have the same number of words.
    if purpose.labelled and not purpose.segment:
        return "columns"
    if purpose.segment:
        return "columns" if _is_table_of_words(layout, purpose) else "text"
    if not _is_table_to_tag(layout, purpose):
        return "text"
    replaces = layout.is_conllu or _has_tags(layout, purpose) or are_tags(layout.column(-1), purpose.tags)
    if replaces and _may_be_text(head, layout, purpose):
        raise InputError(
            f"{name} may be plain text, or a token to a line with its tag: its lines are like "
            f"{quoted([' '.join(layout.sample[0])])}. Give {argument('format', 'text')} to tag every word, or "
            f"{argument('format', 'columns')} to replace the tags."
        )
    return "columns"


def _joins_tags(slashes: Slashes, head: list[str], purpose: Purpose) -> bool:
    """To a tagger, and/or and user_id are words, and not tagged ones."""
    return slashes.sign == "/" if purpose.segment else _has_tags(slashes.layout(head), purpose)


def _has_tags(layout: CorpusLayout, purpose: Purpose) -> bool:
    """In the last column, or in the one from which the model learnt."""
    own = purpose.columns
    places = {layout.width - 1, own.label if own and own.label < own.width == layout.width else -1}
    return layout.width > 1 and any(share_of_tags(layout.column(at), purpose.tags) > 0.5 for at in places)


def _may_be_text(head: list[str], layout: CorpusLayout, purpose: Purpose) -> bool:
    """Whether lines that seem to be tagged tokens have nothing that lines of text would lack. A tag may be a word."""
    if layout.tabs or layout.heading or layout.width == 1 or purpose.inputs != 1:
        return False
    no_words = {"_", *(tag for tag in purpose.tags if split(tag)[1])}  # such as B-PER
    if no_words.intersection(chain.from_iterable(layout.sample)):
        return False
    if any(map(_STARTS_NO_TEXT.fullmatch, layout.column(1 if layout.positions else 0))):
        return False
    sentences = sum(not is_gap for is_gap, _ in groupby(head, is_break))
    usual_widths = {2 + layout.positions, purpose.columns and purpose.columns.width}
    return not (layout.grouped and sentences > 1 and layout.width in usual_widths)


def _is_table_to_tag(layout: CorpusLayout, purpose: Purpose) -> bool:
    """Whether a file that may be plain text has a token to a line."""
    if layout.heading or layout.is_conllu or _has_tags(layout, purpose):
        return True
    if layout.width == 1:
        words = layout.column(0)
        tokens = len(purpose.splitter.split(words).starts)
        return layout.regular and not purpose.by_line and tokens <= _MOST_TOKENS_IN_A_WORD * len(words)
    if layout.tabs:
        return all(
            2 * sum(" " in cell for cell in layout.column(at)) <= len(layout.sample) for at in range(layout.width)
        )
    return (layout.regular and layout.width == purpose.inputs) or _is_table_of_words(layout, purpose)


def _is_table_of_words(layout: CorpusLayout, purpose: Purpose) -> bool:
    """By its shape alone."""
    if not purpose.labelled and not (layout.grouped and layout.width > 1):  # Texts may have a number in front.
        return False
    last = Counter(layout.column(-1))
    few_values = last.total() >= max(20, 2 * len(last))
    tags = sum(n for cell, n in last.items() if cell.isascii() and (cell.isupper() or (cell.islower() and few_values)))
    has_tokens = layout.width == 1 or layout.positions or 2 * tags > last.total()
    return (layout.regular or layout.positions) and (layout.tabs or (layout.grouped and has_tokens))
