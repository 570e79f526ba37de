"""`read_sentences`, and the file of sentences behind it."""

import os
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import get_args

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.formats.sources import Source, expanded, opened
from rosenblatt.reading.spelling import fold
from rosenblatt.sequence.corpus import records
from rosenblatt.sequence.corpus.blocks import WORD, SentenceBlock, Tagging, TagReader, Token, batches
from rosenblatt.sequence.corpus.columns import column_blocks, tag_reader_for
from rosenblatt.sequence.corpus.guessing import guessed_format
from rosenblatt.sequence.corpus.layout import CorpusLayout, layout_of
from rosenblatt.sequence.corpus.options import Column, CorpusOptions, Format
from rosenblatt.sequence.corpus.selection import ChosenColumns, Purpose, chosen, title
from rosenblatt.sequence.corpus.slashes import Slashes, joined_sentences, slash_blocks, slashes_in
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
    tags: str | Sequence[str] | None = None,
) -> tuple[list[list[Token]], Tagging]:
    """The tokens and the tags of each sentence of a file, or of several: columns, word/TAG or JSON Lines.

    A column is a position from 1, or a name of CoNLL-U. With `features`, a token is a tuple of the word and those.
    `tags` names tags that are numbers. A token that is not annotated has the tag None.

    >>> X, y = read_sentences("example:english")
    >>> X[0], y[0]
    (['Time', 'flies', '.'], ['NOUN', 'VERB', 'PUNCT'])
    """
    sources = [source] if isinstance(source, str | os.PathLike) else source
    corpus = Corpus(sources, CorpusOptions.of(label, word, features, format, encoding, tags), Purpose())
    return corpus.whole()


class SentenceFile:
    """An open file, and how it is read for a purpose."""

    def __init__(self, source: Source, options: CorpusOptions, purpose: Purpose) -> None:
        self.source, self.options, self.purpose = source, options, purpose
        with closing(self.lines()) as lines:
            head = next(batches(islice(lines, _HEAD_LINES), _HEAD_CHARACTERS))
        if any(line.count("\0") * 3 > len(line) > 3 for line in head):
            raise InputError(f"{source.name} is not {source.encoding.upper()} text. Check {argument('encoding')}.")
        self.format: Format = options.format or ("jsonl" if records.recognises(head) else "columns")
        self.layout, self.slashes = CorpusLayout(True, []), Slashes()
        self.is_upright = False  # whether a file of slashes has a token to a line
        self.columns: ChosenColumns | None = None
        if self.format in ("columns", "slashes"):
            self._find_columns([line if len(line) <= _HEAD_CHARACTERS else _start_of(line) for line in head])
        self.records = records.RecordFile(source, options, purpose) if self.format == "jsonl" else None
        if self.format == "text" and purpose.labelled and not purpose.segment:
            raise InputError(
                f"{source.name} is plain text, without tags. Give each line a word and its tag; or, to learn where "
                "words end, train a segmenter on it."
            )
        if self.format in ("text", "jsonl") and (purpose.inputs or 1) > 1 and head:
            raise InputError(
                f"The model takes {purpose.inputs} columns for each token, but {source.name} has a sentence to a line. "
                "Give it a token to a line, with the columns of the training file."
            )
        if self.records and options.features not in (None, "none"):
            raise InputError(f"{argument('features')} needs a file with columns, and {source.name} is JSON Lines.")

    @property
    def inputs(self) -> int:
        """How many columns a token has."""
        return 1 + len(self.columns.features) if self.columns else 1

    @property
    def has_tokens(self) -> bool:
        """Otherwise its spans are given by offset, and the tokens and sentences are ours."""
        return self.records is None or self.records.tokens is not None

    def lines(self) -> Generator[str, None, None]:
        return self.source.lines(verbatim=True)

    def blocks(self) -> Iterator[SentenceBlock]:
        name, columns, names = self.source.name, self.columns, self.options.tag_names()
        needs_tags = self.purpose.labelled and not self.purpose.segment
        if self.records:
            return self.records.blocks()
        if self.format == "text":
            cut = ([words for line in part if (words := WORD.findall(line))] for part in batches(self.lines()))
            return (SentenceBlock(tokens, []) for tokens in cut)
        if columns is None:  # It has nothing but comments.
            return iter([SentenceBlock([], [], lambda _: "".join(self.lines()))])
        if self.format == "slashes":
            lines = joined_sentences(self.lines()) if self.is_upright else self.lines()
            return slash_blocks(lines, self.slashes, columns, TagReader(name, names) if needs_tags else None, name)
        tag_reader = tag_reader_for(self.layout, columns.label, names, name) if needs_tags else None
        return column_blocks(self.layout.rows(self.source), self.layout, columns, tag_reader, name)

    def describe(self) -> str:
        """Where the words and the tags were found."""
        if self.records:
            return self.records.describe()
        if self.columns is None:
            return "a sentence to a line"
        if self.format == "slashes" and self.slashes.width == 2:
            return self.slashes.spelled()
        _, word, features, label, *_ = self.columns
        inputs = ", ".join(title(position, self.layout) for position in (word, *features))
        return (
            f"words from {inputs}"
            if self.purpose.segment
            else f"tags from {title(label, self.layout)}, input from {inputs}"
        )

    def _find_columns(self, head: list[str]) -> None:
        self.layout, slashes = layout_of(self.source, head), slashes_in(head)
        self.format = self.options.format or guessed_format(
            head, self.layout, slashes, self.options, self.purpose, self.source.name
        )
        if self.format == "slashes":
            self.slashes = slashes or Slashes()
            self.is_upright = self.layout.width == 1 and self.layout.regular and self.layout.grouped
            self.layout = self.slashes.layout(head)
            if self.slashes.width == 2 and not self.options.label and (self.purpose.inputs or 1) == 1:
                self.columns = ChosenColumns(2, 0, [], 1, False)
                return
        if self.format != "text" and self.layout.sample:
            self.columns = chosen(self.layout, self.options, self.purpose, self.source.name)


class Corpus:
    """Several files, read one after the other."""

    first: SentenceFile  # These two are set as the files are opened.
    current: SentenceFile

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
                file = self.current = SentenceFile(found, self.options, purpose)
                if number == 0:
                    self.first = file
                    purpose = purpose._replace(inputs=purpose.inputs or file.inputs)
                yield file

    def labelled_blocks(self) -> Iterator[SentenceBlock]:
        """The blocks of all files, of which each must have a sentence."""
        tags: Counter[str | None] = Counter()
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
        _point_out_misspellings(Counter({tag: count for tag, count in tags.items() if tag is not None}))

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


def _start_of(line: str) -> str:
    """As much of a long line as tells its format, up to a space if it has one."""
    return line[:_HEAD_CHARACTERS].rsplit(" ", 1)[0]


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
