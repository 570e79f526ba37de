"""Cutting text into words, by tagging each character with its place in its word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Self, cast

import numpy as np

from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.features.built_in import BuiltInFeatures
from rosenblatt.sequence.features.hashing import code_points
from rosenblatt.sequence.features.lexicon import WordLexicon
from rosenblatt.sequence.features.templates import for_characters
from rosenblatt.sequence.learning import Learnt, Schedule, learn
from rosenblatt.sequence.raw import plain_rule
from rosenblatt.sequence.raw.characters import (
    CHARACTER,
    SPACES,
    STRETCH,
    characters_of,
    loose_linkers,
    starts_between_spaces,
    starts_in,
)
from rosenblatt.sequence.raw.running_text import words_of
from rosenblatt.sequence.schemes import States
from rosenblatt.sequence.sentences import Sentences, bounds_of

# A character's state is 2 if it ends a word, plus 1 if it starts one.
STATES = States("BMES", ["I", "B", "E", "S"])
_CUES = np.array([*STATES.names, "address"], object)


@dataclass(frozen=True, eq=False)
class WordCutter:
    """Without a chain it follows the plain rule."""

    chain: Chain | None = None
    keeps_clusters: bool = False  # whether white space that bears a mark is a character. Otherwise it always cuts.

    def learn(
        self,
        texts: list[str],
        cuts: np.ndarray,
        schedule: Schedule,
        known: Iterable[str] = (),
        more_templates: Sequence[str] = (),
    ) -> tuple[Self, Learnt]:
        """The cutter after these texts, whose words start at the `cuts` of the joined texts, and some `known` words."""
        codes = code_points("".join(texts))
        starts = self._stretch_starts(codes, texts)
        is_cut = starts >= STRETCH
        is_cut[cuts[cuts < len(codes)]] = True
        in_stretch = _in_stretches(starts)
        characters = self._characters(codes[in_stretch], starts[in_stretch])
        path = _states(is_cut[in_stretch & (starts > 0)])
        start = self.chain or Chain.following(
            (*for_characters(len(path)), *more_templates), WordLexicon(), STATES, {"address": "I"}
        )
        learnt = learn(start.knowing((word, "") for word in known), characters, STATES, path, schedule)
        return replace(self, chain=learnt.chain), learnt

    def starts(self, texts: list[str], threads: int = 1) -> np.ndarray:
        """For each code point of the joined texts: as `starts_in`, but with STRETCH wherever a word starts."""
        whole = "".join(texts)
        codes = code_points(whole)
        starts = self._stretch_starts(codes, texts)
        # A stretch is cut alike wherever it stands, so only its first occurrence is looked at.
        bounds = np.append(np.flatnonzero(starts >= STRETCH), len(codes))
        firsts: dict[str, int] = {}
        originals = [firsts.setdefault(whole[start:stop], start) for start, stop in pairwise(bounds.tolist())]
        shifts = np.repeat(np.array(originals, np.int64) - bounds[:-1], np.diff(bounds))
        chosen = (shifts == 0) & _in_stretches(starts)
        if self.chain is None:
            is_start = _by_rule(codes[chosen], starts[chosen])
        else:
            is_start = self.chain.best_states(self._characters(codes[chosen], starts[chosen]), threads) % 2 == 1
        starts[np.flatnonzero(chosen & (starts > 0))[is_start]] = STRETCH
        copies = np.flatnonzero((shifts != 0) & (starts == CHARACTER))
        starts[copies] = starts[copies + shifts[copies]]
        return starts

    @property
    def features(self) -> BuiltInFeatures:
        return cast(BuiltInFeatures, cast(Chain, self.chain).features)

    @property
    def alphabet(self) -> list[str]:
        """The characters of training."""
        return list(words_of(self.features.tokens))

    @property
    def _has_cues(self) -> bool:
        """Whether the plain rule is among its features. A stored segmenter may be without."""
        return self.chain is None or self.features.columns > 1

    def _stretch_starts(self, codes: np.ndarray, texts: list[str]) -> np.ndarray:
        """A wide full stop ends a stretch too: training, which has one sentence at a time, sees nothing follow it."""
        if not self._has_cues:
            return starts_in(codes, bounds_of(texts), _loose_linkers_of(self.features))
        starts = (starts_in if self.keeps_clusters else starts_between_spaces)(codes, bounds_of(texts))
        starts[1:][(codes[:-1] == ord("。")) & (starts[1:] == CHARACTER)] = STRETCH
        return starts

    def _characters(self, codes: np.ndarray, starts: np.ndarray) -> Sentences:
        """Each stretch is a sentence. A character's second column is what the plain rule says of it."""
        characters, bounds = characters_of(codes, starts), _bounds(starts)
        if not self._has_cues:
            return Sentences(characters, bounds)
        is_start = _by_rule(codes, starts)
        cues = _states(is_start)
        cues[(cues == 0) & plain_rule.in_addresses(codes[starts > 0], is_start)] = len(STATES.names)
        return Sentences(list(zip(characters, _CUES[cues].tolist(), strict=True)), bounds)


@lru_cache(maxsize=4)
def _loose_linkers_of(features: BuiltInFeatures) -> str:
    return loose_linkers((word for word, _ in features.lexicon.counts), words_of(features.tokens))


def _in_stretches(starts: np.ndarray) -> np.ndarray:
    """Whether each code point lies outside the runs of white space."""
    firsts = np.flatnonzero(starts >= STRETCH)
    return np.repeat(starts[firsts] != SPACES, np.diff(firsts, append=len(starts)))


def _bounds(starts: np.ndarray) -> np.ndarray:
    """Of the stretches, among the characters."""
    return np.flatnonzero(np.append(starts[starts > 0] == STRETCH, True))


def _by_rule(codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return plain_rule.token_starts(codes[starts > 0], _bounds(starts))


def _states(is_start: np.ndarray) -> np.ndarray:
    return (is_start + 2 * np.append(is_start[1:], True)).astype(np.int16)
