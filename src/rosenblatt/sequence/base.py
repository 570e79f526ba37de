"""What the tagger and the segmenter share: the checks of their arguments, and the course of a fit."""

import os
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from sklearn import utils
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from rosenblatt.errors import InputError
from rosenblatt.fitting.arguments import ALLOWED, check_values, draw_seed, number, one_of
from rosenblatt.pickles import restored
from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.constructors import SequenceConstructor
from rosenblatt.sequence.dictionary import Dictionary, entries_of
from rosenblatt.sequence.learning import Learnt, Schedule
from rosenblatt.sequence.raw.splitter import Splitter
from rosenblatt.sequence.sentences import Sentences
from rosenblatt.threads import threads_for

_ALLOWED = ALLOWED | {
    "keep": [one_of("average", "last")],
    "dropout": [number(lambda value: 0 <= value < 1, "a number from 0 up to but not including 1")],
    "miss_cost": [number(lambda value: value > 0, "a number above 0")],
    "dictionary": [one_of(None), (lambda value: isinstance(value, os.PathLike | Iterable), "a path or phrases")],
    "learn_splitting": ALLOWED["shuffle"],
}
# The share of the sentences that a model has seen from which it learns better by the usual rule than by corrections.
_FEW = 1 / 3
_PARTS: dict[str, Any] = {"chain_": Chain, "splitter_": Splitter}  # A pickle holds these as plain data.


class SequenceEstimator(SequenceConstructor, BaseEstimator):
    has_types: ClassVar[bool]  # whether the phrases of its dictionary have

    chain_: Chain
    dictionary_: dict[str, str]  # the phrases that it was trained with
    margin_: float
    mistakes_: np.ndarray
    t_: int
    n_sentences_: int  # of all its fits
    file_columns_: dict[str, Any]  # Those that the command read, so that it can read other files alike.
    file_tags_: list[str]  # the names that it gave to tags that are numbers

    @property
    def n_iter_(self) -> int:
        return len(self.mistakes_)

    @property
    def n_updates_(self) -> int:
        return int(self.mistakes_.sum())

    @property
    def state_features_(self) -> dict[tuple[str, str | int], float]:
        """The weight of each feature with each state, where it is not 0."""
        chain, entries = self.chain_, self.chain_.coef.tocoo()
        names = [chain.features.name(feature) for feature in range(len(chain.features))]
        found = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
        return {(names[feature], chain.states.names[state]): weight for feature, state, weight in found}

    @property
    def transition_features_(self) -> dict[tuple[str | int, str | int], float]:
        """The weight of each step from one state to the next that is allowed."""
        names, weights = self.chain_.states.names, self.chain_.transitions[:-1, :-1]
        return {(names[a], names[b]): float(weights[a, b]) for a, b in np.argwhere(np.isfinite(weights)).tolist()}

    def check_arguments(self) -> None:
        """Refuse an argument that is not valid, as `fit` does."""
        check_values(self.get_params(deep=False), _ALLOWED)

    def phrases(self) -> Dictionary:
        """Those that it was trained with, and those of the argument `dictionary`, which is read once."""
        source, found = getattr(self, "_phrases", (None, None))
        if found is None or source is not self.dictionary:
            found = self._phrases_after(getattr(self, "dictionary_", {}))
            self._phrases = self.dictionary, found
        return found

    def __getstate__(self) -> dict[str, Any]:
        """A fitted model holds the phrases of its dictionary, and needs its file no more."""
        state = {name: value for name, value in super().__getstate__().items() if name != "_phrases"}
        if "chain_" in state and self.dictionary is not None:
            state["dictionary"] = self.phrases().entries
        return state | {name: state[name].to_plain() for name in _PARTS if name in state}

    def __setstate__(self, state: dict[str, Any]) -> None:
        rest = restored(type(self), {name: value for name, value in state.items() if name not in _PARTS})
        super().__setstate__(rest | {name: _PARTS[name].from_plain(state[name]) for name in _PARTS if name in state})

    def __sklearn_tags__(self) -> utils.Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _goes_on(self) -> bool:
        """Whether a fit starts from the fitted model."""
        return bool(self.warm_start) and hasattr(self, "chain_")

    def _prepared(self, sentences: Sentences) -> tuple[Schedule, Dictionary]:
        """The schedule and the phrases of a fit, whose arguments this checks."""
        self.check_arguments()
        if not sentences.tokens:
            raise InputError("There are no tokens to learn from. Give at least one sentence that is not empty.")
        goes_on = self._goes_on()
        schedule = Schedule(
            epochs=self.max_iter,
            keep=self.keep,
            margin=self.margin,
            dropout=float(self.dropout),
            miss_cost=float(self.miss_cost),
            shuffle=bool(self.shuffle),
            seed=draw_seed(self.random_state, self.t_ if goes_on else 1),
            corrects=goes_on and len(sentences.bounds) - 1 < _FEW * self._seen(),
        )
        return schedule, self._phrases_after(getattr(self, "dictionary_", {}) if goes_on else {})

    def _keep(self, learnt: Learnt, phrases: Dictionary) -> None:
        """The last step of a fit. If an earlier one fails or is interrupted, the model stays as it was."""
        t, seen = (self.t_, self._seen()) if self._goes_on() else (1, 0)
        self.t_, self.n_sentences_ = t + learnt.sentences * len(learnt.mistakes), seen + learnt.sentences
        self.chain_, self.margin_, self.mistakes_ = learnt.chain, learnt.margin, np.array(learnt.mistakes)
        self.dictionary_, self._phrases = phrases.entries, (self.dictionary, phrases)

    def _seen(self) -> int:
        return getattr(self, "n_sentences_", None) or (self.t_ - 1) // max(self.n_iter_, 1)

    def _phrases_after(self, known: dict[str, str]) -> Dictionary:
        return Dictionary(known if self.dictionary is None else known | entries_of(self.dictionary, self.has_types))

    def _fitted(self) -> Chain:
        check_is_fitted(self, "chain_")
        return self.chain_

    def _threads(self) -> int:
        check_values({"n_jobs": self.n_jobs})
        return threads_for(self.n_jobs)
