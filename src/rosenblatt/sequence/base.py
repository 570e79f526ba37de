"""What the tagger and the segmenter share: their arguments, and the course of a fit."""

from typing import Any, Literal

import numpy as np
from joblib import effective_n_jobs
from sklearn import utils
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from rosenblatt.errors import InputError
from rosenblatt.fitting.arguments import ALLOWED, check_values, draw_seed, number, one_of
from rosenblatt.pickles import restored
from rosenblatt.sequence import epochs
from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.rule import Examples, Settings
from rosenblatt.sequence.schemes import States
from rosenblatt.sequence.sentences import Sentences, Tags
from rosenblatt.sequence.weights import Tokens, kept

_ALLOWED = ALLOWED | {
    "keep": [one_of("average", "last")],
    "dropout": [number(lambda value: 0 <= value < 1, "a number from 0 up to but not including 1")],
    "miss_cost": [number(lambda value: value > 0, "a number above 0")],
}
_AUTO_MARGIN = 0.5  # times the mean squared length of a token's features, which is how far an update moves its score


class SequenceEstimator(BaseEstimator):
    chain_: Chain
    margin_: float
    mistakes_: np.ndarray
    t_: int
    file_columns_: dict[str, Any]  # Those that the command read, so that it can read other files alike.

    def __init__(
        self,
        *,
        max_iter: int = 10,
        keep: Literal["average", "last"] = "average",
        margin: float | Literal["auto"] = "auto",
        dropout: float = 0.125,
        miss_cost: float = 4.0,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.max_iter = max_iter
        self.keep = keep
        self.margin = margin
        self.dropout = dropout
        self.miss_cost = miss_cost
        self.shuffle = shuffle
        self.random_state = random_state
        self.warm_start = warm_start
        self.n_jobs = n_jobs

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

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {"chain_": state["chain_"].to_plain()} if "chain_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        rest = restored(type(self), {name: value for name, value in state.items() if name != "chain_"})
        super().__setstate__(rest | {"chain_": Chain.from_plain(state["chain_"])} if "chain_" in state else rest)

    def __sklearn_tags__(self) -> utils.Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _goes_on(self, sentences: Sentences) -> bool:
        """Whether a fit on these sentences, which it checks with the arguments, starts from the fitted model."""
        self.check_arguments()
        if not sentences.tokens:
            raise InputError("There are no tokens to learn from. Give at least one sentence that is not empty.")
        return bool(self.warm_start) and hasattr(self, "chain_")

    def _train(self, start: Chain, sentences: Sentences, states: States, path: np.ndarray) -> None:
        """Learn the true `path` through the states. If that fails or is interrupted, the model stays as it was."""
        features, x = start.features.learn(sentences, Tags(states.names, path))
        order = np.flatnonzero(np.diff(sentences.bounds))
        units = np.ones(len(features))
        if self.margin == "auto" and len(x.values):
            units = _units(x, len(features))
            x = x._replace(values=x.values / units[x.features])
        margin = _AUTO_MARGIN * _mean_square(x) if self.margin == "auto" else float(self.margin)
        settings = Settings(margin, float(self.dropout), float(self.miss_cost), states.outside(), bool(self.shuffle))
        t = self.t_ if start.states.names else 1
        examples, seed = Examples(x, path, sentences.bounds, order), draw_seed(self.random_state, t)
        w, mistakes = epochs.train(examples, start.widened(features, states, units), settings, self.max_iter, seed)
        visits = len(order) * len(mistakes)
        coef, transitions = kept(w, visits if self.keep == "average" else None)
        coef.data /= np.repeat(units, np.diff(coef.indptr))
        chain = Chain(features, states, coef, transitions).pruned()
        self.chain_, self.margin_, self.mistakes_, self.t_ = chain, margin, np.array(mistakes), t + visits

    def _fitted(self) -> Chain:
        check_is_fitted(self, "chain_")
        return self.chain_

    def _best_states(self, sentences: Sentences) -> np.ndarray:
        check_values({"n_jobs": self.n_jobs})
        return self._fitted().best_states(sentences, effective_n_jobs(self.n_jobs))


def _units(x: Tokens, n_features: int) -> np.ndarray:
    """The power of 2 that brings each feature's values under 2, so that a large one does not drown the others."""
    largest = np.ones(n_features)
    np.maximum.at(largest, x.features, np.abs(x.values))
    return np.ldexp(1.0, np.frexp(largest)[1] - 1)


def _mean_square(x: Tokens) -> float:
    total = np.cumsum(x.values**2)[-1] if len(x.values) else len(x.features)  # `sum` has no fixed order.
    return float(total) / (len(x.starts) - 1)
