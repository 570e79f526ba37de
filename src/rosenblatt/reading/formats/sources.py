"""A file or standard input, compressed or not, as bytes or as lines."""

import codecs
import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO

from rosenblatt.errors import InputError, argument
from rosenblatt.reading import limits
from rosenblatt.reading.formats.packing import unpacked

STANDARD_INPUT = "standard input"
_FORMATS = "CSV and other delimited text, Excel, Parquet, Feather, JSON Lines, ARFF, LIBSVM and fastText"
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]|\0{4}")


class Source:
    """A file that can be read more than once. `start` and `size` are of it unpacked; the size is then an estimate."""

    def __init__(self, name: str, path: Path, encoding: str) -> None:
        self.name, self.path = name, path
        self.partition: dict[str, str] = {}  # Columns that its folders give it, as year=2024 does.
        try:
            self.encoding = codecs.lookup(encoding).name
            "".encode(encoding)
        except LookupError:
            raise InputError(
                f"{argument('encoding', encoding)} is unknown. Try utf-8, gbk, cp1252 or utf-16."
            ) from None
        with self._unpacking() as (raw, file):
            self.packed, self.start, self.size = file is not raw, file.read(2**13), path.stat().st_size
            if self.packed:
                self.size = self._unpacked_size(raw, file)

    @contextmanager
    def _unpacking(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        with self.path.open("rb") as raw, unpacked(raw) as file:
            try:
                yield raw, file
            except Exception as error:  # Each decompressor has errors of its own.
                if file is raw or isinstance(error, ValueError | MemoryError | Warning):
                    raise
                raise InputError(f"{self.name} is cut off or damaged ({error}). Copy or pack it again.") from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes."""
        with self._unpacking() as (_, file):
            yield file

    def lines(self, verbatim: bool = False) -> Generator[str, None, None]:
        """The lines, each but perhaps the last ending in a line feed. If `verbatim`, with their own ends and marks."""
        number = 0
        with self.open() as file, TextIOWrapper(file, self.encoding, newline="" if verbatim else None) as text:
            try:
                for number, line in enumerate(iter(partial(text.readline, limits.MAX_LINE + 1), ""), 1):
                    if len(line) > limits.MAX_LINE:
                        raise limits.long_line(self.name, number)
                    yield line if verbatim else line.removeprefix("\ufeff")
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    number += error.object[: error.start].count(b"\n")
                raise self._not_text(number + 1) from None

    def chunks(self, size: int, errors: str = "replace") -> Generator[bytes, None, None]:
        """Pieces of about `size` bytes, in UTF-8, that end in a line feed. One is cut short if its line is too long."""
        with self.open() as file:
            stream = file if self.encoding == "utf-8" else codecs.EncodedFile(file, "utf-8", self.encoding, errors)
            rest = stream.read(3).removeprefix(codecs.BOM_UTF8)
            following = stream.read(size)
            while more := following:
                if not (following := stream.read(size)):  # A last line with no end stays with the lines above it.
                    yield b"".join([rest, more, b"" if more[-1] == 10 else b"\n"])
                    return
                # A carriage return at the very end may be half of a line end.
                end = more.rfind(b"\n") + 1 or more.rfind(b"\r", 0, -1) + 1
                if end:
                    yield b"".join([rest, memoryview(more)[:end], b"" if more[end - 1] == 10 else b"\n"])
                    rest = more[end:]
                elif len(rest := rest + more) > limits.MAX_LINE:
                    break
            if rest:
                yield rest + b"\n"

    def texts(self, size: int, skip: int = 0) -> Iterator[bytes]:
        """As `chunks`, without the first `skip` lines, checked to be text, and with line feeds for all line ends."""
        try:
            for text in self.chunks(size, "strict"):
                if b"\r" in text:
                    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                if not text.isascii() and "\ufeff" in text.decode():  # Files were joined, each with its mark.
                    text = text.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
                if skip:
                    *skipped, text = text.split(b"\n", skip)
                    skip -= len(skipped)
                if text:
                    yield text
        except UnicodeError:
            raise self._not_text(sum(1 for _ in self.lines())) from None  # Going by lines finds the faulty one.

    @cached_property
    def head(self) -> list[str]:
        """The first lines: enough to work out how the file is laid out."""
        head: list[str] = []
        size = 0
        if self.start.startswith(b"%PDF-"):
            raise self._unknown_format()
        with closing(self.lines()) as lines:
            for line in islice(lines, 1000):
                head.append(line)
                size += len(line)
                if size > 2**22 or (size > 2**17 and len(head) >= 30):
                    break
        if 3 * "".join(head).count("\0") > size > 3:
            raise self._not_text(1)
        return head

    def first_lines(self) -> list[str]:
        """The first few lines that are neither empty nor comments."""
        return list(islice((line for line in self.head if line.strip() and line.lstrip()[0] not in "#%"), 50)) or [""]

    def _unknown_format(self) -> InputError:
        return InputError(f"{self.name} is not a format that we read. Save it as one of these: {_FORMATS}.")

    def _not_text(self, line: int) -> InputError:
        marked = self.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if 200 * len(_CONTROL.findall(self.start)) > len(self.start) and not marked:
            return self._unknown_format()
        advice = (
            f"Name its encoding, such as {argument('encoding', 'gbk')} (Chinese), {argument('encoding', 'cp1252')} "
            f"(Western European) or {argument('encoding', 'utf-16')}."
        )
        if marked and "16" not in self.encoding:
            advice = f"It begins as UTF-16 does: pass {argument('encoding', 'utf-16')}."
        return InputError(f"{self.name}, line {line}: this is not {self.encoding.upper()} text. {advice}")

    def _unpacked_size(self, raw: IO[bytes], file: IO[bytes]) -> int:
        limit, sample = max(limits.MAX_UNPACKED, limits.MAX_PACKING * self.size), len(self.start)
        # A decompressor reads ahead, so the estimate is too low until the sample is much larger than its buffer.
        while sample <= limit and raw.tell() < 2**21 and (more := len(file.read(2**22))):
            sample += more
        size = sample * self.size // raw.tell()
        if size > limit:
            raise InputError(
                f"{self.name} unpacks to about {size / 1e9:,.1f} GB or more. The limit is 1 GiB or "
                f"{limits.MAX_PACKING} times the packed size, whichever is more. If the file is sound, unpack it first."
            )
        return size


def expanded(source: str | os.PathLike[str]) -> list[str]:
    """The files that match a pattern such as part-*.csv, which not every shell expands; or else the name itself."""
    name = os.fspath(source)
    found = [] if os.path.lexists(name) else sorted(glob.glob(os.path.expanduser(name)))
    return found if found and glob.escape(name) != name else [name]


@contextmanager
def opened(source: str | os.PathLike[str], encoding: str) -> Iterator[Source]:
    """The source at a path, or `-`. A pipe is copied to a scratch file, since it can be read only once."""
    name, path = os.fspath(source), Path(source).expanduser()
    with ExitStack() as stack:
        try:
            if name == "-" or not path.is_file():
                pipe = sys.stdin.buffer if name == "-" else stack.enter_context(path.open("rb"))
                path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rosenblatt-"))) / "input"
                with path.open("wb") as copy:
                    shutil.copyfileobj(pipe, copy)
            found = Source(STANDARD_INPUT if name == "-" else name, path, encoding)
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
        yield found
