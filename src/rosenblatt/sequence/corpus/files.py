"""`read_sentences`, and the file of sentences behind it."""

import os
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from string import punctuation
from typing import get_args

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.formats.sources import Source, expanded, opened
from rosenblatt.reading.spelling import fold
from rosenblatt.sequence.corpus import blocks
from rosenblatt.sequence.corpus.blocks import Block, Tagging, Token
from rosenblatt.sequence.corpus.layout import Layout, layout_of
from rosenblatt.sequence.corpus.options import Column, CorpusOptions, Format
from rosenblatt.sequence.corpus.selection import Columns, Purpose, chosen, title
from rosenblatt.sequence.schemes import MAX_TAGS
from rosenblatt.wording import counted, quoted

Location = str | os.PathLike[str]
_EXAMPLES = {f"example:{path.stem}": path for path in sorted(Path(__file__).with_name("examples").glob("*.txt"))}
_FEW_TAGS = 20
_HEAD_LINES, _HEAD_CHARACTERS = 2000, 2**18  # the most from which the layout is told


def read_sentences(
    source: Location | Sequence[Location],
    *,
    label: Column | None = None,
    word: Column | None = None,
    features: Column | Sequence[Column] | None = None,
    format: Format | None = None,
    encoding: str = "utf-8",
) -> tuple[list[list[Token]], Tagging]:
    """The tokens and the tags of each sentence of a file, or of several: CoNLL-U, other columns, or word/TAG.

    A column is a position from 1, or a name of CoNLL-U. With `features`, a token is a tuple of the word and those.

    >>> X, y = read_sentences("example:english")
    >>> X[0], y[0]
    (['Time', 'flies', '.'], ['NOUN', 'VERB', 'PUNCT'])
    """
    sources = [source] if isinstance(source, str | os.PathLike) else source
    corpus = Corpus(sources, CorpusOptions.of(label, word, features, format, encoding), Purpose())
    return corpus.whole()


class SentenceFile:
    """An open file, and how it is read for a purpose."""

    def __init__(self, source: Source, options: CorpusOptions, purpose: Purpose) -> None:
        self.source, self.purpose = source, purpose
        with closing(self.lines()) as lines:
            head = next(blocks.batches(islice(lines, _HEAD_LINES), _HEAD_CHARACTERS))
        if any(line.count("\0") * 3 > len(line) > 3 for line in head):
            raise InputError(f"{source.name} is not {source.encoding.upper()} text. Check {argument('encoding')}.")
        self.layout, self.slash = layout_of(head), blocks.slash_in(head)
        self.format = options.format or self._guess(head, options)
        self.columns: Columns | None = None
        if self.format == "columns" and self.layout.sample:
            self.columns = chosen(self.layout, options, purpose, source.name)
        elif self.format == "text" and purpose.labelled and not purpose.segment:
            raise InputError(
                f"{source.name} is plain text, without tags. Give each line a word and its tag; or, to learn where "
                "words end, train a segmenter on it."
            )
        elif self.layout.sample and (purpose.inputs or 1) > 1:
            raise InputError(
                f"The model takes {purpose.inputs} columns for each token, but {source.name} has a sentence to a line. "
                "Give it a token to a line, with the columns of the training file."
            )

    @property
    def inputs(self) -> int:
        """How many columns a token has."""
        return 1 + len(self.columns.features) if self.columns else 1

    def lines(self) -> Generator[str, None, None]:
        return self.source.lines(verbatim=True)

    def blocks(self) -> Iterator[Block]:
        name, labelled = self.source.name, self.purpose.labelled and not self.purpose.segment
        if self.format == "text":
            return blocks.text_blocks(self.lines())
        if self.format == "slashes":
            return blocks.slash_blocks(self.lines(), self.slash or "/", name)
        if self.columns is None:  # It has nothing but comments.
            return iter([Block([], [], lambda _: "".join(self.lines()))])
        return blocks.column_blocks(self.lines(), self.layout, self.columns, labelled, name)

    def describe(self) -> str:
        """Where the words and the tags were found."""
        if self.columns is None:
            return f"word{self.slash or '/'}TAG" if self.format == "slashes" else "a sentence to a line"
        _, word, features, label, *_ = self.columns
        inputs = ", ".join(title(position, self.layout) for position in (word, *features))
        return (
            f"words from {inputs}"
            if self.purpose.segment
            else f"tags from {title(label, self.layout)}, input from {inputs}"
        )

    def _guess(self, head: list[str], options: CorpusOptions) -> Format:
        layout, purpose = self.layout, self.purpose
        if options.label or options.word or options.features not in (None, "none") or not layout.sample or layout.comma:
            return "columns"
        # To a model, user_id is a word and no tagged one.
        ends = {word.rpartition("_")[2] for line in head[:20] for word in line.split()}
        if self.slash == "/" or (self.slash and (purpose.labelled or ends & purpose.tags)):
            return "slashes"
        if purpose.labelled and not purpose.segment:
            is_ragged = 2 * len(layout.sample) < sum(line.strip()[:1] not in ("", "#") for line in head)
            return "text" if is_ragged and not layout.tabs else "columns"
        return "columns" if _is_table(layout, purpose) else "text"


def _is_table(layout: Layout, purpose: Purpose) -> bool:
    """Whether a file that may be plain text has a token to a line."""
    last = Counter(layout.column(-1))
    if not purpose.segment:
        # Only tags with letters count, since a line of text may end in a full stop, which is also a tag.
        known = sum(n for cell, n in last.items() if cell == "_" or (cell in purpose.tags and cell.strip(punctuation)))
        if layout.tabs or 2 * known > last.total() or (layout.regular and (layout.width == 1 or purpose.inputs != 1)):
            return True
    elif not purpose.labelled and not (layout.grouped and layout.width > 1):  # Texts may have a number in front.
        return False
    few_values = last.total() >= max(20, 2 * len(last))
    tags = sum(n for cell, n in last.items() if cell.isascii() and (cell.isupper() or (cell.islower() and few_values)))
    has_tokens = layout.width == 1 or layout.positions or 2 * tags > last.total()
    return (layout.regular or layout.positions) and (layout.tabs or (layout.grouped and has_tokens))


class Corpus:
    """Several files, read one after the other. `first` is the first of them, once it has been opened."""

    first: SentenceFile

    def __init__(self, sources: Sequence[Location], options: CorpusOptions, purpose: Purpose) -> None:
        if options.format not in (None, *get_args(Format)):
            raise InputError(f"{argument('format', options.format)} is unknown. Give {', '.join(get_args(Format))}.")
        if not sources:
            raise InputError("There is no file to read. Name at least one.")
        self.sources = [name for source in sources for name in expanded(source)]
        self.options, self.purpose = options, purpose

    def files(self) -> Iterator[SentenceFile]:
        purpose = self.purpose
        for number, source in enumerate(self.sources):
            with opened(_located(source), self.options.encoding) as found:
                file = SentenceFile(found, self.options, purpose)
                if number == 0:
                    self.first = file
                    purpose = purpose._replace(inputs=purpose.inputs or file.inputs)
                yield file

    def labelled_blocks(self) -> Iterator[Block]:
        """The blocks of all files, of which each must have a sentence."""
        tags: Counter[str] = Counter()
        for file in self.files():
            sentences = 0
            for block in file.blocks():
                sentences += len(block.tokens)
                tags.update(chain.from_iterable(block.tags))
                if len(tags) > MAX_TAGS:
                    raise InputError(
                        f"{file.source.name} has more than the limit of {MAX_TAGS:,} different tags, such as "
                        f"{quoted(islice(tags, 3))} ({file.describe()}). Choose the column with {argument('label')}."
                    )
                yield block
            if not sentences:
                raise InputError(f"{file.source.name} has no sentences. Check that it was saved in full.")
        _point_out_misspellings(tags)

    def whole(self) -> tuple[list[list[Token]], Tagging]:
        X, y = [], []
        for block in self.labelled_blocks():
            X += block.tokens
            y += block.tags
        tags = len(set(chain.from_iterable(y)))
        if tags > _FEW_TAGS and tags > (words := len(set(chain.from_iterable(X)))):
            notice(
                f"There are {tags:,} different tags, but only {counted(words, 'word')} ({self.first.describe()}). "
                f"If the two are swapped, give {argument('label')}."
            )
        return X, y


def _located(source: Location) -> Location:
    if not isinstance(source, str) or not source.startswith("example:"):
        return source
    if source not in _EXAMPLES:
        raise InputError(f"There is no {source} with sentences. The examples are {', '.join(_EXAMPLES)}.")
    return _EXAMPLES[source]


def _point_out_misspellings(tags: Counter[str]) -> None:
    """Some tag sets tell tags apart by case, so they are never merged."""
    commonest: dict[str, str] = {}
    for tag, count in tags.most_common():
        other = commonest.setdefault(fold(tag), tag)
        if other != tag and count <= 3:
            notice(
                f"The tag {quoted([tag])} ({counted(count, 'token')}) is kept apart from {quoted([other])} "
                f"({tags[other]:,}). If they are one tag, correct its spelling.",
                "misspelt tag",
            )
