"""A trained model of a chain of tags: its features, its states and their weights."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse

from rosenblatt.sequence.features.built_in import BuiltInFeatures
from rosenblatt.sequence.features.given import GivenFeatures
from rosenblatt.sequence.features.kinds import Features
from rosenblatt.sequence.features.lexicon import Entry, Lexicon, TagLexicon, WordLexicon
from rosenblatt.sequence.features.templates import CUE, MOST_PARTS
from rosenblatt.sequence.lanes import padded
from rosenblatt.sequence.schemes import States, split
from rosenblatt.sequence.sentences import Sentences
from rosenblatt.sequence.viterbi import best_paths
from rosenblatt.sequence.weights import Shared, TagWeights, Tokens, laid_out
from rosenblatt.threads import in_threads

BLOCK_TOKENS = 2**16  # about how many are tagged at once
_CUE_WEIGHT = 80.0  # about four updates' worth


@dataclass(frozen=True, eq=False)
class Chain:
    features: Features
    states: States
    coef: sparse.csr_array  # a row for each feature, and a column for each state
    transitions: np.ndarray  # See `viterbi`.

    @classmethod
    def untrained(cls, features: Features) -> Self:
        return cls(features, States(None, []), sparse.csr_array((0, 0)), np.zeros((1, 1)))

    @classmethod
    def following(cls, templates: Sequence[str], lexicon: Lexicon, states: States, cues: Mapping[str, str]) -> Self:
        """A start for training. It gives each token the state that its second column names, or is a cue for."""
        wanted = {str(name): str(name) for name in states.names} | dict(cues)
        origins = np.zeros((len(wanted), 1 + MOST_PARTS), np.int32)
        origins[:, 0], origins[:, 1] = templates.index(CUE), np.arange(1, len(wanted) + 1)
        features = BuiltInFeatures(templates, 2, lexicon, [("", cue) for cue in wanted], origins)
        coef = _CUE_WEIGHT * (np.array([*wanted.values()])[:, None] == np.array(states.names))
        return cls(features, states, sparse.csr_array(coef), np.zeros((len(states.names) + 1,) * 2))

    def knowing(self, entries: Iterable[Entry]) -> Self:
        """With these words in its lexicon, as if training had met each once."""
        if not isinstance(self.features, BuiltInFeatures):
            return self
        return type(self)(self.features.knowing(entries), self.states, self.coef, self.transitions)

    def widened(self, features: Features, states: States, units: np.ndarray) -> TagWeights:
        """The weights to go on from, for features in these units.

        A new feature gets zeros. A new state gets the mean of those with its role, so it wins only once it is taught.
        """
        n_known, n_states = len(self.states.names), len(states.names)
        roles = np.array([split(name)[0] if states.scheme else "" for name in states.names])
        shares = np.zeros((n_known + 1, n_states + 1))
        if states.scheme:
            shares[:-1, n_known:-1] = roles[:n_known, None] == roles[n_known:]
            shares /= np.maximum(shares.sum(axis=0), 1)
        shares[np.arange(n_known + 1), [*range(n_known), -1]] = 1
        blend = sparse.csr_array(shares)
        coef = self.coef @ blend[:-1, :-1]
        starts = np.pad(coef.indptr, (0, len(features) - coef.shape[0]), "edge")
        weights = coef.data * np.repeat(units, np.diff(starts))
        allowed = np.isfinite(self.transitions)
        total, count = (blend.T @ each @ blend for each in (np.where(allowed, self.transitions, 0), allowed))
        transitions = np.where(states.allowed(), total / np.where(count, count, 1), -np.inf)
        return laid_out(sparse.csr_array((weights, coef.indices, starts), (len(features), n_states)), transitions)

    def pruned(self) -> Self:
        """Without the features that have no weight."""
        used = np.flatnonzero(np.diff(self.coef.indptr))
        return type(self)(self.features.only(used), self.states, self.coef[used], self.transitions)

    def best_states(self, sentences: Sentences, threads: int = 1) -> np.ndarray:
        """The state of each token on its sentence's best path."""
        paths = in_threads(
            lambda block: self.decode(*self.features.find(block), block.bounds)[0], blocks_of(sentences), threads
        )
        return np.concatenate([np.empty(0, np.int16), *paths])

    def decode(
        self, x: Tokens, shared: Shared, bounds: np.ndarray, with_scores: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best path of sentences with these features, and perhaps each token's score for each state."""
        n_states = len(self.states.names)
        path, all_scores = np.empty(bounds[-1], np.int16), np.empty((bounds[-1] if with_scores else 0, n_states))
        own = np.zeros((len(shared.x.starts) - 1, padded(n_states)))
        scores = np.empty((np.diff(bounds).max() + 1, padded(n_states)))
        best_paths(x, shared, bounds, self._weights, own, scores, path, all_scores)
        return path, all_scores

    @cached_property
    def _weights(self) -> TagWeights:
        return laid_out(self.coef, self.transitions)

    def to_plain(self) -> dict[str, Any]:
        """All that a pickle or a model file needs, with no class of this package."""
        coef, features = self.coef, self.features
        weights = {"starts": coef.indptr, "states": coef.indices, "coef": coef.data, "transitions": self.transitions}
        if isinstance(features, GivenFeatures):
            return self.states._asdict() | weights | {"features": features.names}
        own = {name: getattr(features, name) for name in ("templates", "columns", "tokens", "origins")}
        lexicon = {"segments": isinstance(features.lexicon, WordLexicon), "notes": features.lexicon.values}
        return self.states._asdict() | weights | own | lexicon | {"lexicon": features.lexicon.counts}

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> Self:
        states = States(stored["scheme"], stored["names"], stored["lower_case"], stored.get("notation", "prefix"))
        features: Features
        if "features" in stored:
            features = GivenFeatures(stored["features"])
        else:
            kind = WordLexicon if stored["segments"] else TagLexicon if stored["notes"] else Lexicon
            lexicon = kind(stored["lexicon"], stored["notes"])
            features = BuiltInFeatures(
                stored["templates"], stored["columns"], lexicon, stored["tokens"], stored["origins"]
            )
        coef = sparse.csr_array(
            (stored["coef"], stored["states"], stored["starts"]), (len(features), len(states.names))
        )
        return cls(features, states, coef, stored["transitions"])


def blocks_of(sentences: Sentences) -> Iterator[Sentences]:
    """Whole sentences, so many at a time that the work on them stays in the cache."""
    tokens, bounds = sentences.tokens, sentences.bounds
    cuts = np.searchsorted(bounds, range(0, len(tokens), BLOCK_TOKENS)).tolist()
    for start, stop in pairwise(dict.fromkeys([*cuts, len(bounds) - 1])):
        own = bounds[start : stop + 1]
        yield Sentences(tokens[own[0] : own[-1]], own - own[0], sentences.before + start)
