"""`TableEncoder`: from raw columns to features."""

from collections.abc import Sequence
from copy import deepcopy
from threading import Lock
from typing import Any, Literal, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rosenblatt.encoding.encoding import Encoding
from rosenblatt.encoding.forgetting import in_use
from rosenblatt.encoding.frames import CachedTable, Table
from rosenblatt.encoding.kinds import entry_of, plan_of
from rosenblatt.encoding.plan import Features, Plan
from rosenblatt.encoding.settings import CharNgrams, ColumnList, Pairs, Settings
from rosenblatt.encoding.statistics import ColumnStatistics
from rosenblatt.encoding.table_statistics import TableStatistics
from rosenblatt.errors import InputError
from rosenblatt.pickles import plain, restored
from rosenblatt.reading.values import FIRST, check_units

_MERGING = Lock()


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn a table of numbers, categories, text and gaps into features.

    Numbers are standardised and their gaps filled with the mean, categories are one-hot, and free text becomes
    n-grams. Row counters are left out, and so are dates unless `dates` is given.

    A pickle holds no cell of a column that is left out, nor, once the plans are made, a value too rare to be used.

    A list or a series of strings is one column of text. A sparse matrix
    stays sparse: each column is divided by its largest size. The result is a float64 array, or a CSR matrix where
    categories or text make it wide.

    Parameters
    ----------
    scale : bool
        Whether to scale numbers. Columns of 0 and 1 are never scaled.
    numbers, categories, text : list of names or positions from 1
        Columns to treat this way, whatever they look like.
    keep_case : bool or None
        Keep apart values that differ only in case or surrounding spaces. None: only if `read` was told to.
    decimal : "point", "comma" or None
        The decimal mark of numbers that come as text. None: as `read` found it, or else guessed.
    mark_gaps : bool
        Give each column of numbers that has gaps a further feature, which is 1 in a gap.
    knots : int
        Let the effect of each column of numbers bend at up to this many of its quantiles.
    tfidf : bool
        Weigh each n-gram by its rarity, and give each text unit length. Otherwise its feature is 0 or 1.
    char_ngrams : (shortest, longest), "auto" or None
        Also use the pieces of words that have so many characters. "auto" is (2, 5) for a column of up to 10 million
        characters, and None for a larger one.
    min_count : int or "auto"
        The fewest rows in which an n-gram must occur.
    max_ngrams : int
        The most n-grams of a column that get a feature. The commonest are kept.
    mark_unknown : bool
        Give each column of text a last feature, which is 1 for a text that has no known word.
    tails : bool or "log"
        Put the far values of a long tail on a logarithmic scale before standardising; with "log", the usual ones too.
    dates : bool, or list of names or positions from 1
        Give dates features: the weekday, month and hour, and the days between two columns. A list also names columns
        to treat as dates, whatever they look like.
    pairs : list of pairs of columns, or a string such as "age*sex,fare*class"
        Give features to each pair of columns of numbers or categories, so that one's effect may depend on the other.
    ignore : list of names or positions from 1
        Columns to leave out.

    Attributes
    ----------
    plans_ : list
        For each column in order, how it becomes features, and then the same for days between dates and for pairs.
        Empty if the encoder was fitted on a sparse matrix.

    Examples
    --------
    >>> import pandas as pd
    >>> encoder = TableEncoder().fit(pd.DataFrame({"age": [20, 40, None], "sex": ["male", "female", "male"]}))
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'sex=female', 'sex=male']
    >>> encoder.transform(pd.DataFrame({"sex": ["Male"], "age": [50]}))
    array([[2., 0., 1.]])
    """

    __module__ = "rosenblatt"
    n_features_in_: int
    _statistics: TableStatistics | None  # None once loaded from a file.
    _encoding: Encoding | None  # None until it is needed.
    known_units_: dict[str, list[str]]  # Only an encoder that came with a file's schema has any.

    def __init__(
        self,
        scale: bool = Settings.scale,
        *,
        numbers: ColumnList = Settings.numbers,
        categories: ColumnList = Settings.categories,
        text: ColumnList = Settings.text,
        keep_case: bool | None = Settings.keep_case,
        decimal: str | None = Settings.decimal,
        mark_gaps: bool = Settings.mark_gaps,
        knots: int = Settings.knots,
        tfidf: bool = Settings.tfidf,
        char_ngrams: CharNgrams = Settings.char_ngrams,
        min_count: int | Literal["auto"] = Settings.min_count,
        max_ngrams: int = Settings.max_ngrams,
        mark_unknown: bool = Settings.mark_unknown,
        tails: bool | Literal["log"] = Settings.tails,
        dates: bool | ColumnList = Settings.dates,
        pairs: Pairs = Settings.pairs,
        ignore: ColumnList = Settings.ignore,
    ) -> None:
        self.scale = scale
        self.numbers = numbers
        self.categories = categories
        self.text = text
        self.keep_case = keep_case
        self.decimal = decimal
        self.mark_gaps = mark_gaps
        self.knots = knots
        self.tfidf = tfidf
        self.char_ngrams = char_ngrams
        self.min_count = min_count
        self.max_ngrams = max_ngrams
        self.mark_unknown = mark_unknown
        self.tails = tails
        self.dates = dates
        self.pairs = pairs
        self.ignore = ignore

    def fit(self, X: Table, y: object = None) -> Self:
        """Learn how to treat each column of X."""
        statistics = TableStatistics(self._settings()).add(X)
        return self._hold(statistics, statistics.encoding())

    def partial_fit(self, X: Table, y: object = None) -> Self:
        """Learn from one more block of rows. The plans, and their notices, wait until they are first needed."""
        with _MERGING:
            return self._hold(self._open_statistics().add(X), None)

    def merge(self, other: "TableEncoder") -> Self:
        """Take in what another encoder learnt from later rows of the same columns."""
        check_is_fitted(other)
        return self._hold(self._open_statistics().merge(other._open_statistics()), None)

    def transform(self, X: Table) -> Features:
        """The features of X. Named columns may come in any order, and others may stand among them."""
        check_units(X, getattr(self, "known_units_", {}))
        return self._output(self.encoding_.features(X))

    def fit_transform(self, X: Table, y: object = None) -> Features:
        """Fit to X and return its features."""
        table = CachedTable(X)
        return self._output(self.fit(table).encoding_.features(table, quiet=True))

    @property
    def encoding_(self) -> Encoding:
        check_is_fitted(self)
        if self._encoding is None:
            with _MERGING:  # Planning counts the texts that wait, which two threads must not share.
                self._encoding = self._encoding or self._open_statistics().encoding()
        return self._encoding

    @property
    def plans_(self) -> list[Plan]:
        return self.encoding_.plans

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """Names such as `age`, `sex=male` and `review:very good`. `input_features` names columns that had no names."""
        own = self.encoding_.column_names
        names = own if input_features is None else list(map(str, input_features))
        if hasattr(self, "feature_names_in_") and names != own:
            raise InputError("input_features is not equal to feature_names_in_.")
        if len(names) != len(own):
            raise InputError(f"input_features should have length equal to number of features ({len(own)}).")
        return np.array(self.encoding_.feature_names(names), dtype=object)

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        """An offset and a scale for each feature: feature = (value − offset) / scale."""
        return self.encoding_.units()

    def is_affine(self) -> bool:
        """Whether a plane over the features is one over the file's values. Curves, marks and TF-IDF end that."""
        return self.encoding_.is_affine()

    def describe(self) -> list[str]:
        """A few lines on how the columns are treated."""
        return self.encoding_.describe()

    def to_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """All that `transform` needs, as a dictionary for JSON and arrays of plain numbers."""
        return self.encoding_.to_state()

    @classmethod
    def from_state(cls, state: dict[str, Any], arrays: dict[str, np.ndarray]) -> "TableEncoder":
        """The encoder that `to_state` described. It transforms, but cannot learn from further rows."""
        try:
            return encoder_of(Encoding.from_state(state, arrays))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The model's encoder is damaged ({error!r}). Train it again.") from None

    def _settings(self) -> Settings:
        return Settings(**self.get_params())

    def _open_statistics(self) -> TableStatistics:
        """The statistics that further rows are added to, under the arguments as they are now."""
        if not self.__sklearn_is_fitted__():
            return TableStatistics(self._settings())
        if self._statistics is None:
            raise InputError("An encoder that was loaded from a file keeps its encoding. Fit a new one to change it.")
        self._statistics.settings = self._settings()
        return self._statistics

    def _hold(self, statistics: TableStatistics | None, encoding: Encoding | None) -> Self:
        fitted = encoding or statistics
        assert fitted is not None
        self._statistics, self._encoding, self.n_features_in_ = statistics, encoding, fitted.n_columns
        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.pop("known_units_", None)
        if fitted.named:
            self.feature_names_in_ = np.array(fitted.column_names, dtype=object)
        return self

    def _output(self, features: Features) -> Features:
        # scikit-learn makes the frame that `set_output` asks for, but only from an array.
        output = vars(self).get("_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return features if output == "default" or isinstance(features, np.ndarray) else features.toarray()

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if not self.__sklearn_is_fitted__():
            return state
        statistics, encoding = state.pop("_statistics"), state.pop("_encoding")
        fitted = encoding or statistics
        state["_statistics"], state["_days"] = plain(in_use(statistics, encoding)) if statistics else (None, {})
        state["_plans"] = encoding and list(map(entry_of, encoding.plans))
        spelling = {"_keep_case": fitted.keep_case, "_decimal": fitted.decimal, "_value_rule": fitted.value_rule}
        return state | spelling | {"_sizes": fitted.sizes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        own = {name: state[name] for name in ("_plans", "_statistics", "_tallies") if name in state}
        state = restored(type(self), {}) | state | plain(own)
        if "n_features_in_" not in state:
            super().__setstate__(state)
            return
        columns = state.pop("_tallies" if "_tallies" in state else "_statistics")  # The first is its name in 0.1.0.
        plans, sizes, keep_case, decimal = map(state.pop, ["_plans", "_sizes", "_keep_case", "_decimal"])
        days, value_rule = state.pop("_days", {}), state.pop("_value_rule", FIRST)
        super().__setstate__(state)
        settings, named = self._settings(), "feature_names_in_" in state
        self._statistics = self._encoding = None
        if plans is not None:
            self._encoding = Encoding(list(map(plan_of, plans)), sizes, keep_case, decimal, settings, named, value_rule)
        if columns is not None:
            statistics = self._statistics = TableStatistics(settings)
            statistics.columns = {name: ColumnStatistics.from_pickle(stored) for name, stored in columns.items()}
            statistics.days = {key: ColumnStatistics.from_pickle(stored) for key, stored in days.items()}
            statistics.sizes, statistics.named = sizes, named
            statistics.keep_case, statistics.decimal, statistics.value_rule = keep_case, decimal, value_rule

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """Unlike a pickle, a copy has all the statistics."""
        copy = memo[id(self)] = object.__new__(type(self))
        copy.__dict__.update(deepcopy(vars(self), memo))
        return copy

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def encoder_of(encoding: Encoding) -> TableEncoder:
    """A fitted encoder that has this encoding. It cannot learn from further rows, and no global setting changes it."""
    return TableEncoder(**encoding.settings.arguments()).set_output(transform="default")._hold(None, encoding)
