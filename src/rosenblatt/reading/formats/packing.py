"""The bytes of a compressed file, whose content tells how it was packed."""

import bz2
import io
import lzma
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any

_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|.{0,60}[\0-\x08\x0e-\x1f\xff])", re.DOTALL)  # A text may start with BZh too.
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # pzstd begins with a frame that is to be skipped.


def unpacked(raw: io.BufferedReader) -> AbstractContextManager[IO[bytes]]:
    """The file itself, if it is not compressed."""
    start = raw.peek(64)
    if start.startswith(b"\xfd7zXZ\0") or _BZIP2.match(start):
        return io.BufferedReader(_Streams(raw, bz2.BZ2Decompressor if start[:1] == b"B" else lzma.LZMADecompressor))
    if start.startswith(b"\x1f\x8b") or _ZSTD.match(start):
        from xopen import xopen

        return xopen(raw, "rb", threads=0, format="gz" if start[0] == 0x1F else "zst")
    return nullcontext(raw)


class _Streams(io.RawIOBase):
    """All the streams of a file. Python's own readers stop, in silence, at padding or at damage after the first."""

    def __init__(self, raw: IO[bytes], decompressor: Callable[[], Any]) -> None:
        self._raw, self._new, self._stream = raw, decompressor, decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            packed = b""
            if self._stream.eof:
                packed = self._stream.unused_data
                while not (packed := packed.lstrip(b"\0")):
                    if not (packed := self._raw.read(2**16)):
                        return 0
                self._stream = self._new()
            elif self._stream.needs_input and not (packed := self._raw.read(2**16)):
                raise EOFError("it ends in the middle of a stream")
            if data := self._stream.decompress(packed, len(buffer)):
                buffer[: len(data)] = data
                return len(data)
