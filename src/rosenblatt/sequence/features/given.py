"""Features that the user works out, in the forms that CRFsuite takes."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.sequence.sentences import Sentences, Tags
from rosenblatt.sequence.weights import Shared, Tokens
from rosenblatt.wording import quoted

MAX_VALUE = 1e18  # Sums of such values stay within the float32 of the kept weights.
VECTOR_ADVICE = "Give each number of a vector a key: dict(enumerate(vector))."
_NUMBERS = (int, float, np.bool_, np.integer, np.floating)
Given = Mapping[str, object] | Iterable[str | bytes]
Spelling = Callable[[object], str]


class GivenFeatures:
    """Features by name. It never changes: `learn` and `only` give a new one."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.names = list(names)

    def __len__(self) -> int:
        return len(self.names)

    def learn(self, sentences: Sentences[Given], truth: Tags, by_fold: bool = True) -> tuple[Self, Tokens]:
        """These features followed by the new ones of the sentences, and the features of each token."""
        numbers = defaultdict(count(len(self)).__next__, self._numbers)
        x = _tokens(sentences, numbers.__getitem__, self._key_text)
        return type(self)(list(numbers)), x

    def find(self, sentences: Sentences[Given]) -> tuple[Tokens, Shared]:
        """The known features of each token. They share none."""
        return _tokens(sentences, self._numbers.get, self._key_text), Shared.nothing(len(sentences.tokens))

    def only(self, features: np.ndarray) -> Self:
        return type(self)([self.names[feature] for feature in features.tolist()])

    def name(self, feature: int) -> str:
        return self.names[feature]

    @cached_property
    def _key_text(self) -> Spelling:
        """A stored model may have named a key of bytes as Python prints it."""
        return format if any(name.startswith("b'") for name in self.names) else _as_text

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.names, count()))


def _tokens(sentences: Sentences[Given], number_of: Callable[[str], int | None], key_text: Spelling) -> Tokens:
    starts, features, values = array("q", [0]), array("i"), array("d")
    for at, token in enumerate(sentences.tokens):
        try:
            for name, value in _named_values(token, "", key_text):
                if value and (number := number_of(name)) is not None:
                    features.append(number)
                    values.append(value)
        except InputError as error:
            raise InputError(f"{sentences.place(at)}: {error.message}") from None
        starts.append(len(features))
    x = Tokens(np.array(starts, np.int64), np.array(features, np.int32), np.array(values))
    return x._replace(values=np.empty(0)) if (x.values == 1).all() else x


def _named_values(token: Given, prefix: str, key_text: Spelling) -> Iterator[tuple[str, float]]:
    """{"word": "a", "length": 1, "next": {"word": "cat"}} gives word:a, length and next:word:cat."""
    if not isinstance(token, dict | Mapping):
        for name in sorted(token, key=str) if isinstance(token, set | frozenset) else token:
            if not isinstance(name, str | bytes):
                raise InputError(f"a list holds names of features, not {quoted([name])}. {VECTOR_ADVICE}")
            yield prefix + _as_text(name), 1.0
        return
    for given_key, value in token.items():
        key = given_key if type(given_key) is str else key_text(given_key)
        if isinstance(value, str):
            yield f"{prefix}{key}:{value}", 1.0
        elif isinstance(value, bytes):
            yield f"{prefix}{key}:{_as_text(value)}", 1.0
        elif isinstance(value, _NUMBERS) and -MAX_VALUE <= value <= MAX_VALUE:
            yield f"{prefix}{key}", float(value)
        elif isinstance(value, Mapping | list | tuple | set | frozenset | np.ndarray):
            yield from _named_values(value, f"{prefix}{key}:", key_text)
        else:
            raise InputError(
                f"the feature {quoted([f'{prefix}{key}'])} has the value {quoted([value])}. Give a string, or a number "
                f"between -{MAX_VALUE:g} and {MAX_VALUE:g}, or leave the feature out."
            )


def _as_text(name: object) -> str:
    return name.decode("utf-8", "surrogateescape") if isinstance(name, bytes) else f"{name}"
