"""The options for a file of sentences. The command's help imports this, so it needs nothing slow."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rosenblatt.errors import InputError, argument

Column = str | int
Format = Literal["columns", "text", "slashes", "jsonl"]


@dataclass(frozen=True)
class CorpusOptions:
    """A column is a position from 1, or a name of CoNLL-U."""

    label: str | None = None
    """The column of the tags: a position from 1, or a name such as xpos. By default upos, spans, or the last."""
    word: str | None = None
    """The column of the words. By default the first that is not a position."""
    features: str | None = None
    """Further input columns, separated by commas. Such a model cannot tag raw text. By default none."""
    format: Format | None = None
    """columns has a token to a line, slashes word/TAG, jsonl a record to a line, text no tags. By default guessed."""
    encoding: str = "utf-8"
    """The encoding of the files, such as gbk, cp1252 or utf-16."""
    tags: str | None = None
    """The names of tags that are numbers, from 0 up and separated by commas: O,B-PER,I-PER."""

    def tag_names(self) -> list[str]:
        names = [name.strip() for name in next(csv.reader([self.tags], skipinitialspace=True))] if self.tags else []
        if not all(names):
            raise InputError(f"{argument('tags', self.tags)} has an empty name. Give each number one.")
        return names

    @classmethod
    def of(
        cls,
        label: Column | None = None,
        word: Column | None = None,
        features: Column | Sequence[Column] | None = None,
        format: Format | None = None,
        encoding: str = "utf-8",
        tags: str | Sequence[str] | None = None,
    ) -> "CorpusOptions":
        """From the values that Python may give."""
        if isinstance(features, Sequence) and not isinstance(features, str):
            features = ",".join(map(str, features)) or "none"
        label, word, features = (None if each is None else str(each) for each in (label, word, features))
        return cls(label, word, features, format, encoding, tags if isinstance(tags, str | None) else _as_row(tags))


def _as_row(names: Sequence[str]) -> str:
    """In quotes, since a tag may be a comma."""
    return ",".join('"' + name.replace('"', '""') + '"' for name in names)
