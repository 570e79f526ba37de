"""A folder: the parts of one Parquet table, or a folder for each class with a text in each file."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from rosenblatt.errors import InputError, notice
from rosenblatt.reading import limits
from rosenblatt.reading.formats import arrow
from rosenblatt.reading.formats.sources import Source, opened
from rosenblatt.reading.formats.table import Record, Table, text_table
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import quoted

_SYSTEM_FILES = ("Thumbs.db", "desktop.ini")


class Folder:
    """The files under a folder, in order, without the hidden ones."""

    def __init__(self, name: str) -> None:
        self.name, self.root = name, Path(name).expanduser()
        found = []
        for parent, folders, files in os.walk(self.root, onerror=self._unreadable, followlinks=True):
            folders[:] = [each for each in folders if not each.startswith((".", "__MACOSX", "_temporary"))]
            inside = Path(parent).relative_to(self.root)
            found += [inside / each for each in files if not each.startswith(".") and each not in _SYSTEM_FILES]
        self.files = sorted(found)

    def _unreadable(self, error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check the path.")

    def _source(self, file: Path, encoding: str) -> Source:
        with opened(os.path.join(self.name, file), encoding) as source:
            return source

    def parquet_parts(self) -> list[Source]:
        """The parts that have rows, if it holds Parquet. A folder such as year=2024 gives its files a column."""
        parts = []
        for file in self.files:
            if any(step.startswith("_") and "=" not in step for step in file.parts):
                continue
            source = self._source(file, "utf-8")
            if source.start.startswith(arrow.PARQUET):
                pairs = (map(unquote, step.split("=", 1)) for step in file.parts[:-1] if "=" in step)
                source.partition = {key: "" if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}
                parts.append(source)
            elif parts and source.size:
                raise InputError(
                    f"{source.name} is not Parquet, unlike the files before it. Move it out of the folder."
                )
            elif source.size and file.stem.upper() != "README":
                return []
        return [part for part in parts if not arrow.is_empty(part)] or parts[:1]

    def open_table(self, options: ReadOptions, like: Schema | None) -> Table:
        """The texts, each with the name of its file, and that of its folder as its label."""
        files = [file for file in self.files if len(file.parts) > 1] or (self.files if like and like.width == 1 else [])
        if not files:
            raise InputError(
                f"Cannot read {self.name}: a folder must hold Parquet files, or a folder of texts for each class. To "
                f"read its files as one table, give a pattern such as {os.path.join(self.name, '*.csv')}."
            )
        if deep := next((file for file in files if len(file.parts) > 2), None):
            raise InputError(
                f"{self.name} has folders within folders, such as {deep.parent}. Name the one whose folders are the "
                f"classes, such as {os.path.join(self.name, deep.parent.parent)}."
            )
        if loose := [file.name for file in self.files if len(file.parts) < len(files[0].parts)]:
            notice(f"{self.name}: left out {quoted(loose)}, in no folder of a class.")
        return text_table(self.name, self._records(files, options.encoding), "a text in each file", like, named=True)

    def _records(self, files: list[Path], encoding: str) -> Iterator[Record]:
        for number, file in enumerate(files, 1):
            source = self._source(file, encoding)
            if source.size > limits.MAX_LINE:
                raise InputError(f"{source.name} is past the limit of {limits.MAX_LINE:,} bytes for a text. Split it.")
            yield number, [file.as_posix(), "".join(source.lines()).strip(), file.parent.name]
