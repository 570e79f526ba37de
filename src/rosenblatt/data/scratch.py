"""Rows that wait on disk between two passes.

The files have no name, so the system removes them however the process ends, and no other program can open them.
"""

import pickle
import tempfile
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from rosenblatt.errors import InputError


@contextmanager
def scratch_file() -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile(prefix="rosenblatt-", buffering=0) as file:
        yield file


class Spool:
    """Parsed blocks, to be read back in their order."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._sizes = file, array("q")

    def add(self, block: Any) -> Any:
        """Store the block, and pass it on."""
        self._sizes.append(write_all(self._file, pickle.dumps(block, pickle.HIGHEST_PROTOCOL)))
        return block

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.loads(self._file.read(size)) for size in self._sizes)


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
