"""Files with a sentence to a line, in which each token is word/TAG, word_TAG or word|POS|TAG."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from sys import intern
from typing import NamedTuple

from rosenblatt.errors import InputError
from rosenblatt.sequence.corpus.blocks import WORD, SentenceBlock, Tagging, TagReader, batches
from rosenblatt.sequence.corpus.layout import CorpusLayout
from rosenblatt.sequence.corpus.selection import ChosenColumns
from rosenblatt.wording import quoted

# The People's Daily corpus starts each line with its number, and puts brackets around a name: [中央/n 电视台/n]nt
_LINE_NUMBER = re.compile(r"[\s\ufeff]*\d{8}-\d\d-\d{3}-\d{3}/m(?!\S)")
_CLOSES_NAME = re.compile(r"/[A-Za-z]+\]/?[A-Za-z]+(?!\S)")
_WORD_IN_NAME = re.compile(r"(?<!\S)\[*?(\[/\S+?|[^\s\[]\S*?)(?:(?<=[A-Za-z])(?:\]/?[A-Za-z]+)+)?(?!\S)")


class Slashes(NamedTuple):
    sign: str = "/"
    width: int = 2  # how many fields a token has

    def spelled(self) -> str:
        return self.sign.join(["word", *["..."] * (self.width - 2), "TAG"])

    def fields(self, token: str) -> list[str]:
        return token.rsplit(self.sign, self.width - 1)

    def layout(self, head: list[str]) -> CorpusLayout:
        """The tokens of the first lines, as if each had a line of columns."""
        found = (self.fields(line[start:stop]) for line in head for start, stop in _tokens_in(line))
        return CorpusLayout(False, [fields for fields in found if len(fields) == self.width], self.width)


def slashes_in(head: list[str]) -> Slashes | None:
    """What joins nearly every word to a tag, if anything does."""
    words = [word for line in head for word in WORD.findall(line)]
    for sign in "|/_":
        if sum(all(word.rpartition(sign)) and "://" not in word for word in words) > 0.9 * len(words) > 1:
            signs = sorted(word.count(sign) for word in words)  # A word may have further ones of its own.
            return Slashes(sign, 1 + max(1, signs[len(signs) // 10]))
    return None


def slash_blocks(
    lines: Iterable[str], slashes: Slashes, columns: ChosenColumns, tag_reader: TagReader | None, name: str
) -> Iterator[SentenceBlock]:
    number, inputs = 1, [columns.word, *columns.features]
    for part in batches(lines):
        block = SentenceBlock([], [], partial(_with_tags, part, slashes, columns.label))
        for line in part:
            tokens = [slashes.fields(line[start:stop]) for start, stop in _tokens_in(line)]
            if faults := [slashes.sign.join(each) for each in tokens if len(each) < slashes.width or not all(each)]:
                raise InputError(
                    f"{name}, line {number:,}: {quoted(faults[:1])} is not {slashes.spelled()}. Give it a tag."
                )
            if tokens:
                cells = [tuple(intern(fields[at]) for at in inputs) for fields in tokens]
                block.tokens.append([each if columns.features else each[0] for each in cells])
                if tag_reader:
                    block.tags.append([tag_reader.read(fields[columns.label], number) for fields in tokens])
            number += line.count("\n") or 1
        yield block


def joined_sentences(lines: Iterable[str]) -> Iterator[str]:
    """Of a file with a token to a line, each sentence as if it were one line."""
    return ("".join(group) for _, group in groupby(lines, str.isspace))


def _tokens_in(line: str) -> list[tuple[int, int]]:
    """By their offsets."""
    start = match.end() if (match := _LINE_NUMBER.match(line)) else int(line.startswith("\ufeff"))
    if _CLOSES_NAME.search(line):
        return [(start + each.start(1), start + each.end(1)) for each in _WORD_IN_NAME.finditer(line[start:])]
    return [each.span() for each in WORD.finditer(line, start)]


def _with_tags(lines: list[str], slashes: Slashes, label: int, tagging: Tagging) -> str:
    tags, pieces = (tag for tags in tagging for tag in tags), []
    for line in lines:
        done = 0
        for start, stop in _tokens_in(line):
            fields = slashes.fields(line[start:stop])
            fields[label : label + 1] = [next(tags)]
            pieces += [line[done:start], slashes.sign.join(fields)]
            done = stop
        pieces.append(line[done:])
    return "".join(pieces)
