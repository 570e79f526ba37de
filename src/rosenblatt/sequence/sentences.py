"""Sentences as the user gives them, laid end to end and checked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, pairwise
from numbers import Integral
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.sequence.schemes import MAX_TAGS, Tag
from rosenblatt.wording import counted, quoted

Item = TypeVar("Item")


class Sentences(NamedTuple, Generic[Item]):
    """Sentence i has the tokens from bounds[i] up to bounds[i + 1]."""

    tokens: list[Item]
    bounds: np.ndarray
    before: int = 0  # how many sentences of the corpus come before these

    def place(self, token: int) -> str:
        sentence = int(np.searchsorted(self.bounds, token, "right"))
        return f"Sentence {self.before + sentence:,}, token {token - self.bounds[sentence - 1] + 1:,}"

    def nested(self) -> list[list[Item]]:
        return [self.tokens[start:stop] for start, stop in pairwise(self.bounds.tolist())]


class Tags(NamedTuple):
    """Token t has the tag names[numbers[t]]. If it is not annotated, its number is -1."""

    names: list[Tag]
    numbers: np.ndarray


def end_to_end(sentences: Iterable[Iterable[Item]], things: str = "tokens") -> Sentences[Item]:
    lists = as_lists(sentences, things)
    return Sentences(list(chain.from_iterable(lists)), bounds_of(lists))


def as_lists(sentences: Iterable[Iterable[Item]], things: str = "tokens") -> list[list[Item]]:
    return [
        sentence if isinstance(sentence, list) else _as_list(sentence, number, things)
        for number, sentence in enumerate(each_of(sentences, f"lists of {things}"), 1)
    ]


def each_of(sentences: Iterable[Item], things: str) -> Iterator[Item]:
    if isinstance(sentences, str | bytes | Mapping) or not isinstance(sentences, Iterable):
        raise InputError(f"Expected a list of {things}, one for each sentence, but got {quoted([sentences])}.")
    return iter(sentences)


def bounds_of(parts: Sequence[Sequence[object]]) -> np.ndarray:
    return np.fromiter(chain([0], map(len, parts)), np.int64, len(parts) + 1).cumsum()


def tags_of(sentences: Sentences, y: Iterable[Iterable[Tag | None]]) -> Tags:
    """The tags of these sentences, in order."""
    tags = end_to_end(y, "tags")
    if len(tags.bounds) != len(sentences.bounds):
        raise InputError(
            f"There are tokens for {counted(len(sentences.bounds) - 1, 'sentence')}, but tags for "
            f"{len(tags.bounds) - 1:,}. Give a list of tags for each sentence."
        )
    if len(unequal := np.flatnonzero(tags.bounds != sentences.bounds)):
        i = int(unequal[0])
        tokens, given = (int(each.bounds[i] - each.bounds[i - 1]) for each in (sentences, tags))
        raise InputError(
            f"Sentence {i:,} (index {i - 1}) has {counted(tokens, 'token')}, but {counted(given, 'tag')}. "
            "Give each token one tag."
        )
    return numbered(tags)


def numbered(tags: Sentences[Tag | None]) -> Tags:
    kind = str if isinstance(next((tag for tag in tags.tokens if tag is not None), ""), str) else Integral
    if not all(issubclass(each, kind | None) for each in set(map(type, tags.tokens))):
        at = next(at for at, tag in enumerate(tags.tokens) if not isinstance(tag, kind | None))
        raise InputError(
            f"{tags.place(at)} has the tag {quoted([tags.tokens[at]])}, of type {type(tags.tokens[at]).__name__}. "
            "Tags must be all strings, or all whole numbers, with None for a token that is not annotated."
        )
    seen: dict[Any, int] = defaultdict(count().__next__, {None: -1})
    numbers = np.fromiter(map(seen.__getitem__, tags.tokens), np.int64, len(tags.tokens))
    del seen[None]
    check_tag_count(list(seen))
    names: list[Tag] = sorted(map(str, seen) if kind is str else map(int, seen))
    return Tags(names, np.append(np.argsort([seen[name] for name in names]), -1)[numbers])


def check_tag_count(names: Sequence[Tag]) -> None:
    if len(names) > MAX_TAGS:
        raise InputError(
            f"There are {len(names):,} different tags, such as {quoted(names[:3])}, but the limit is {MAX_TAGS:,}. "
            "Check that the words were not given as the tags."
        )


def _as_list(sentence: Iterable[Item], number: int, things: str) -> list[Item]:
    if type(sentence).__name__ == "ItemSequence":  # python-crfsuite's, which cannot be iterated over
        return sentence.items()  # type: ignore[attr-defined]
    if isinstance(sentence, str | bytes | Mapping) or not isinstance(sentence, Iterable):
        raise InputError(
            f"Sentence {number:,} is {quoted([sentence])}, but must be a list of {things}. "
            "Split a text first, and put even a single sentence into a list of sentences."
        )
    return sentence.tolist() if isinstance(sentence, np.ndarray) else list(sentence)
