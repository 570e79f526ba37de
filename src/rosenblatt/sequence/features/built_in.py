"""The features of tokens that are words, or tuples of a word and further columns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

from rosenblatt.sequence.features import lookup
from rosenblatt.sequence.features.forms import Letters, composed, forms_of, lowered
from rosenblatt.sequence.features.lexicon import Entry, Lexicon, TagLexicon, Words
from rosenblatt.sequence.features.templates import LOWER, MOST_PARTS, REACH, TokenView, parsed
from rosenblatt.sequence.sentences import Sentences, Tags
from rosenblatt.sequence.weights import Shared, Tokens

Token = str | tuple[str, ...]
_ALL_ONES = np.empty(0)


class BuiltInFeatures:
    """The numbered features of some templates. It never changes: `learn` and `only` give a new one."""

    def __init__(
        self,
        templates: Sequence[str],
        columns: int,
        lexicon: Lexicon,
        tokens: Sequence[Token] = (),
        origins: np.ndarray | None = None,
    ) -> None:
        self.templates, self.columns, self.lexicon = list(templates), columns, lexicon
        self.tokens = list(tokens)  # the distinct ones of training, which are numbered from 1
        self.origins = np.empty((0, 1 + MOST_PARTS), np.int32) if origins is None else origins  # See `lookup`.

        numbers: dict[TokenView, int] = defaultdict(count(1).__next__, {LOWER: 0})  # The lexicon needs that one.
        self._parts = [parsed(template) for template in templates]
        self._templates = lookup.Templates.empty(len(templates))
        for at, parts in enumerate(self._parts):
            self._templates.sizes[at] = len(parts)
            for part, (view, offset) in enumerate(parts):
                if view not in lexicon.NOTES if isinstance(view, str) else view.column >= columns:
                    raise ValueError(f"the template {templates[at]} is not valid")
                self._templates.offsets[at, part] = offset
                if isinstance(view, str):
                    self._templates.rows[at, part] = 1 + lexicon.NOTES.index(view)
                else:
                    self._templates.views[at, part] = numbers[view]
        in_context = (self._templates.rows | self._templates.offsets).any(axis=1)
        self._in_context, self._alone = np.flatnonzero(in_context), np.flatnonzero(~in_context)
        forms: dict[tuple[int, str], list[tuple[int, int]]] = defaultdict(list)
        for view, number in numbers.items():
            forms[view.column, view.form].append((number, view.letters))
        self._views, self._width = {form: np.array(views) for form, views in forms.items()}, len(numbers)

    def __len__(self) -> int:
        return len(self.origins)

    def knowing(self, entries: Iterable[Entry]) -> Self:
        """With these words in the lexicon, as if training had met each once."""
        if not (entries := list(entries)):
            return self
        words, tags = zip(*entries, strict=True)
        counts = dict.fromkeys(zip(lowered(words), tags, strict=True), 1) | self.lexicon.counts
        lexicon = type(self.lexicon)(counts, self.lexicon.values)
        return type(self)(self.templates, self.columns, lexicon, self.tokens, self.origins)

    def learn(self, sentences: Sentences[Token], truth: Tags, by_fold: bool = True) -> tuple[Self, Tokens]:
        """These features followed by the new ones of the sentences, and the features of each token.

        Unless `by_fold`, a token has the lexicon's notes that it will have in prediction.
        """
        distinct, words, hashes = self._words(sentences, self.tokens)
        lexicon, notes = self.lexicon.learn(words, truth)
        notes = notes if by_fold else lexicon.notes(words)
        text = lookup.text_of(words.numbers, notes, sentences.bounds, hashes)
        x, scratch = _room(len(words.numbers), len(self.templates)), lookup.scratch_for(text, len(self.templates))
        at, origins, done = np.array([REACH, 0, len(self)]), self.origins, False
        while not done:
            known = int(at[2])
            room = 1 << (2 * known + scratch.found.size + min(3 * len(sentences.tokens), 2**19)).bit_length()
            table = lookup.new_table(origins[:known], hashes, self._templates, room)
            origins = np.concatenate([origins[:known], np.zeros((room - known, 1 + MOST_PARTS), np.int32)])
            done = lookup.learn(text, self._templates, table, scratch, x, origins, at)
        return type(self)(self.templates, self.columns, lexicon, distinct, origins[: at[2]]), x

    def find(self, sentences: Sentences[Token]) -> tuple[Tokens, Shared]:
        """The known features of each token: those that depend on its context, and those that do not."""
        distinct, words, hashes = self._words(sentences, [])
        text = lookup.text_of(words.numbers, self.lexicon.notes(words), sentences.bounds, hashes)
        alone = lookup.list_of(len(distinct), hashes)
        x, own = _room(len(words.numbers), len(self._in_context)), _room(len(distinct), len(self._alone))
        lookup.find(
            text, self._templates, self._in_context, self._table, lookup.scratch_for(text, len(self._in_context)), x
        )
        lookup.find(alone, self._templates, self._alone, self._table, lookup.scratch_for(alone, len(self._alone)), own)
        return x, Shared(own, words.numbers)

    def only(self, features: np.ndarray) -> Self:
        return type(self)(self.templates, self.columns, self.lexicon, self.tokens, self.origins[features])

    def name(self, feature: int) -> str:
        """Such as `lower[-1]=of suffix3[0]=ing`."""
        template, *numbers = self.origins[feature].tolist()
        text = self.templates[template]
        values = [self._value(view, number) for (view, _), number in zip(self._parts[template], numbers, strict=False)]
        return " ".join(f"{part}={value}" for part, value in zip(text.split(), values, strict=False)) or text

    def unknown(self, tokens: Sequence[Token]) -> np.ndarray:
        """For each token, whether training has not seen its word."""
        return np.array([word not in self._known for word in composed(_cells(token)[0] for token in tokens)], bool)

    def of_neighbours(self) -> np.ndarray:
        """For each feature of a tagger, whether it looks at other words. A character is nothing without others."""
        looks_around = (np.count_nonzero(self._templates.offsets, axis=1) > 0) & isinstance(self.lexicon, TagLexicon)
        return looks_around[self.origins[:, 0]]

    def has_valid_origins(self) -> bool:
        """Whether each feature comes from a template, tokens and notes that exist. Compiled code trusts that."""
        templates, numbers = self.origins[:, 0], self.origins[:, 1:]
        if (self.origins < 0).any() or (templates >= len(self.templates)).any():
            return False
        return bool(
            (numbers <= np.where(self._templates.rows, len(self.lexicon.values), len(self.tokens))[templates]).all()
        )

    def _value(self, view: TokenView | str, number: int) -> str:
        if number == lookup.EDGE:
            return "(edge)"
        if isinstance(view, str):
            return self.lexicon.values[number - 1]
        return view.of(self._letters[view.column, view.form].text(number - 1))

    @cached_property
    def _letters(self) -> dict[tuple[int, str], Letters]:
        return self._forms_of(self.tokens)[1]

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(composed(_cells(token)[0] for token in self.tokens))

    @cached_property
    def _table(self) -> np.ndarray:
        """At most a third full: many keys of new text are not in it, and the search for one ends at a free slot."""
        return lookup.new_table(self.origins, self._hashed(self.tokens)[1], self._templates, 3 * len(self) // 2)

    def _words(self, sentences: Sentences[Token], known: list[Token]) -> tuple[list[Token], Words, np.ndarray]:
        """The distinct tokens, after the known ones; the words; and the hashes of their views."""
        numbers = defaultdict(count(len(known)).__next__, zip(known, count()))
        numbered = np.fromiter(map(numbers.__getitem__, sentences.tokens), np.int32, len(sentences.tokens))
        distinct = list(numbers)
        lower, hashes = self._hashed(distinct)
        return distinct, Words(sentences, lower, numbered), hashes

    def _hashed(self, tokens: list[Token]) -> tuple[list[str], np.ndarray]:
        """Each token's word in lower case, and the hashes of its views, after those of the edge."""
        hashes = np.zeros((self._width, len(tokens) + 1), np.uint64)
        lower, forms = self._forms_of(tokens)
        for form, views in self._views.items():
            lookup.hash_views(*forms[form], views, hashes)
        return lower, hashes

    def _forms_of(self, tokens: list) -> tuple[list[str], dict[tuple[int, str], Letters]]:
        columns = [tokens] if self.columns == 1 else [[token[at] for token in tokens] for at in range(self.columns)]
        return forms_of(columns[0], columns[1:])


def _room(tokens: int, templates: int) -> Tokens:
    return Tokens(np.zeros(tokens + 1, np.int64), np.empty(tokens * templates, np.int32), _ALL_ONES)


def _cells(token: Token) -> tuple[str, ...]:
    return (token,) if isinstance(token, str) else token
