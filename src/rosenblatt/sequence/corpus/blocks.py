"""What every reader of sentences gives: blocks of them, each with the way to write it again."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from sys import intern
from typing import Any, NamedTuple

from rosenblatt.errors import InputError, argument

# A block ends with the sentence that brings it to this many lines, or four times as many characters.
BLOCK_SIZE = 2**16
WORD = re.compile(r"[^\s\ufeff]\S*")
NUMBER = re.compile(r"-?[0-9]{1,9}")

Token = str | tuple[str, ...]
Tagging = list[list[Any]]  # None stands for a token that is not annotated.


class SentenceBlock(NamedTuple):
    tokens: list[list[Token]]
    tags: Tagging  # empty, unless they were asked for
    written: Callable[[Tagging], str] | None = None  # the block's text, with these tags


class TagReader:
    """From a cell to its tag. Where numbers have `names`, a negative one stands for no tag."""

    def __init__(self, file: str, names: Sequence[str], special: Mapping[str, str | None] | None = None) -> None:
        self.file, self.names, self.seen = file, names, dict(special or {})

    def read(self, cell: str, line: int) -> str | None:
        if cell not in self.seen:
            self.seen[cell] = self._named(int(cell), line) if self.names and NUMBER.fullmatch(cell) else intern(cell)
        return self.seen[cell]

    def _named(self, number: int, line: int) -> str | None:
        if number >= len(self.names):
            raise InputError(
                f"{self.file}, line {line:,}: the tag {number} has no name, since {argument('tags')} names those "
                f"from 0 to {len(self.names) - 1}. List them all, in order."
            )
        return self.names[number] if number >= 0 else None


def batches(lines: Iterable[str], characters: int | None = None) -> Iterator[list[str]]:
    part, size = [], 0
    for line in lines:
        part.append(line)
        size += len(line) + 1
        if size >= (characters or 4 * BLOCK_SIZE):
            yield part
            part, size = [], 0
    yield part
