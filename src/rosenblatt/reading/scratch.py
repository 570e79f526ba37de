"""Rows that wait on disk between two passes.

The files have no name, so the system removes them however the process ends, and no other program can open them.
"""

import pickle
import tempfile
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Generic, TypeVar, cast

from rosenblatt.errors import InputError

Item = TypeVar("Item")


@contextmanager
def scratch_file() -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile(prefix="rosenblatt-", buffering=0) as file:
        yield file


class Spool(Generic[Item]):
    """Parsed blocks, to be read back."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._starts = file, array("q", [0])

    def add(self, block: Item) -> None:
        self._starts.append(self._starts[-1] + write_all(self._file, pickle.dumps(block, pickle.HIGHEST_PROTOCOL)))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, at: int) -> Item:
        start, end = self._starts[at], self._starts[at + 1]
        self._file.seek(start)
        return cast(Item, pickle.loads(self._file.read(end - start)))

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))


def write_all(file: IO[bytes], content: bytes) -> int:
    rest = memoryview(content)
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except OSError as error:
        raise InputError(
            f"The scratch cache cannot be written in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder on a disk with more room."
        ) from None
    return len(content)
