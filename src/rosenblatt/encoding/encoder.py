"""`TableEncoder`: from raw columns to features."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rosenblatt.encoding import frames
from rosenblatt.encoding.category import MAX_CATEGORIES
from rosenblatt.encoding.features import as_csr, describe_plans, largest_sizes
from rosenblatt.encoding.frames import Column, Table
from rosenblatt.encoding.kinds import entry_of, plan_of, store_plans
from rosenblatt.encoding.ngrams.statistics import CharNgrams
from rosenblatt.encoding.plan import Features, Plan
from rosenblatt.encoding.planning import make_plans
from rosenblatt.encoding.settings import Settings
from rosenblatt.encoding.settled import Encoding
from rosenblatt.encoding.statistics import ColumnStatistics, Scope
from rosenblatt.errors import InputError, argument
from rosenblatt.pickles import plain, restored
from rosenblatt.reading.dataset import place_in
from rosenblatt.reading.numerals import decimal_mark
from rosenblatt.reading.options import listed
from rosenblatt.reading.spelling import Names, unnamed
from rosenblatt.threads import in_threads
from rosenblatt.wording import counted

Columns = str | Sequence[str | int] | None
_CHOICES = {"numbers": "number", "categories": "category", "text": "text"}  # An argument, and the kind that it sets.
_MERGING = Lock()
_ROWS_FOR_THREADS = 50_000


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn a table of numbers, categories, text and gaps into features.

    Numbers are standardised and their gaps filled with the mean, categories are one-hot, and free text becomes
    n-grams. Row counters and dates are left out. A list or a series of strings is one column of text. A sparse matrix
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

    Attributes
    ----------
    plans_ : list
        For each column in order, how it becomes features. Empty if the encoder was fitted on a sparse matrix.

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
    _statistics: dict[str, ColumnStatistics] | None  # None once loaded from a file; empty for a sparse matrix.
    _sizes: np.ndarray  # The largest size in each column of a sparse matrix.
    _plans: list[Plan] | None  # None until they are needed.
    _keep_case: bool
    _decimal: str | None

    def __init__(
        self,
        scale: bool = True,
        *,
        numbers: Columns = None,
        categories: Columns = None,
        text: Columns = None,
        keep_case: bool | None = None,
        decimal: str | None = None,
        mark_gaps: bool = False,
        knots: int = 0,
        tfidf: bool = False,
        char_ngrams: CharNgrams = None,
        min_count: int | Literal["auto"] = "auto",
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

    def fit(self, X: Table, y: object = None) -> Self:
        """Learn how to treat each column of X."""
        fitted = self._counted(X, None)
        fitted._settle()
        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update(vars(fitted))
        return self

    def partial_fit(self, X: Table, y: object = None) -> Self:
        """Learn from one more block of rows. The plans, and their notices, wait until they are first needed."""
        with _MERGING:
            return self.merge(self._counted(X, self if self.__sklearn_is_fitted__() else None))

    def merge(self, other: "TableEncoder") -> Self:
        """Take in what another encoder learnt from later rows of the same columns."""
        check_is_fitted(other)
        if not self.__sklearn_is_fitted__():
            self._start(list(other._statistics or {}), hasattr(other, "feature_names_in_"), other.n_features_in_)
            self._keep_case, self._decimal = other._keep_case, other._decimal
        if self._statistics is None or other._statistics is None:
            raise InputError("An encoder that was loaded from a file keeps its encoding. Fit a new one to change it.")
        if self._statistics.keys() != other._statistics.keys():
            raise InputError("The two encoders were fitted on different columns, so they cannot be merged.")
        if other.n_features_in_ != self.n_features_in_:
            raise frames.wrong_width(other.n_features_in_, self.n_features_in_)
        if (sizes := self._settings().char_ngrams) != other._settings().char_ngrams:
            raise InputError(f"The two encoders differ in {argument('char_ngrams')}, so they cannot be merged.")
        for name, statistics in self._statistics.items():
            statistics.add(other._statistics[name], self._room(), sizes)
        self._sizes = np.maximum(self._sizes, other._sizes)
        self._decimal = self._decimal or other._decimal
        self._plans = None
        return self

    def transform(self, X: Table) -> Features:
        """The features of X. Named columns may come in any order, and others may stand among them."""
        return self._transform(X, quiet=False)

    def fit_transform(self, X: Table, y: object = None) -> Features:
        """Fit to X and return its features."""
        return self.fit(X)._transform(X, quiet=True)

    @property
    def plans_(self) -> list[Plan]:
        check_is_fitted(self)
        if self._plans is None:
            with _MERGING:  # Settling counts the texts that wait, which two threads must not share.
                return self._settle() if self._plans is None else self._plans
        return self._plans

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """Names such as `age`, `sex=male` and `review:very good`. `input_features` names columns that had no names."""
        plans = self.plans_
        own = [plan.column for plan in plans] or unnamed(self.n_features_in_)
        names = own if input_features is None else list(map(str, input_features))
        if hasattr(self, "feature_names_in_") and names != own:
            raise InputError("input_features is not equal to feature_names_in_.")
        if len(names) != len(own):
            raise InputError(f"input_features should have length equal to number of features ({len(own)}).")
        if plans:
            names = [
                each for plan, name in zip(plans, names, strict=True) for each in replace(plan, column=name).names()
            ]
        return np.array(names, dtype=object)

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        """An offset and a scale for each feature: feature = (value − offset) / scale."""
        if not self.plans_:
            return np.zeros(len(self._sizes)), np.where(self._sizes > 0, self._sizes, 1.0)
        offset, scale = np.concatenate([plan.units() for plan in self.plans_]).T
        return offset, scale

    def is_affine(self) -> bool:
        """Whether a plane over the features is one over the file's values. Knots, gap marks and TF-IDF end that."""
        return all(plan.is_affine for plan in self.plans_)

    def columns(self, X: Table, quiet: bool = True) -> list[tuple[Plan, Column]]:
        """Each plan that gives features, with its column of the table X."""
        return self._encoding().columns(X, quiet)

    def describe(self) -> list[str]:
        """A few lines on how the columns are treated."""
        if self.plans_:
            return describe_plans(self.plans_)
        how = "each divided by its largest size" if (self.units()[1] != 1).any() else "as they are"
        return [f"{counted(self.n_features_in_, 'sparse column')}, {how}"]

    def to_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """All that `transform` needs, as a dictionary for JSON and arrays of plain numbers."""
        plans, arrays = store_plans(self.plans_)
        parameters = self.get_params()
        for kind in _CHOICES:
            if not isinstance(parameters[kind], str | None):
                parameters[kind] = [item if isinstance(item, str) else int(item) for item in listed(parameters[kind])]
        state = {
            "parameters": parameters | self._settings().stored(),
            "named": hasattr(self, "feature_names_in_"),
            "keep_case": self._keep_case,
            "decimal": self._decimal,
            "plans": plans,
        }
        return state, arrays | {"sizes": self._sizes}

    @classmethod
    def from_state(cls, state: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        """The encoder that `to_state` described. It transforms, but cannot learn from further rows."""
        try:
            return cls.from_encoding(state, Encoding.from_state(state, arrays))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The model's encoder is damaged ({error!r}). Train it again.") from None

    @classmethod
    def from_encoding(cls, state: dict[str, Any], encoding: Encoding) -> Self:
        """`from_state`, where the encoding has been restored already."""
        encoder = cls(**state["parameters"])
        if isinstance(encoder.char_ngrams, list):
            encoder.char_ngrams = tuple(encoder.char_ngrams)
        encoder._start([plan.column for plan in encoding.plans], state["named"], encoding.n_columns)
        encoder._plans, encoder._sizes, encoder._keep_case, encoder._decimal = encoding
        encoder._statistics = None
        return encoder

    def _encoding(self) -> Encoding:
        return Encoding(self.plans_, self._sizes, self._keep_case, self._decimal)

    def _start(self, names: list[str], named: bool, width: int) -> None:
        """Be an encoder of these columns that has seen no rows. A sparse matrix has no names."""
        self._statistics = {name: ColumnStatistics() for name in names}
        self._sizes = np.zeros(0 if names else width)
        self._plans, self._keep_case, self._decimal = None, False, None
        self.n_features_in_ = width
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _room(self) -> int:
        """How many distinct numbers are counted in each column, in case it turns out to hold categories."""
        return max(64, min(MAX_CATEGORIES, 1_000_000 // self.n_features_in_))

    def _settings(self) -> Settings:
        return replace(Settings.of(self.get_params()), keep_case=self._keep_case, decimal=self._decimal)

    def _counted(self, X: Table, earlier: "TableEncoder | None") -> "TableEncoder":
        """A new encoder that has seen only X, with its columns matched to those of an earlier one."""
        settings = Settings.of(self.get_params())
        block = type(self)(**self.get_params())
        if sparse.issparse(X):
            if listed(self.categories) or listed(self.text):
                raise InputError(f"{argument('categories')} and {argument('text')} are for tables, not sparse data.")
            if self.knots:
                raise InputError(f"{argument('knots')} is for tables, not sparse data.")
            matrix = as_csr(X)
            block._start([], False, matrix.shape[1])
            if self.scale:
                block._sizes = largest_sizes(matrix)
            return block
        frame, are_texts = frames.to_frame(X), frames.is_texts(X)
        names, named = frames.column_names(frame), frames.has_names(frame)
        if earlier is not None and earlier._statistics:
            names, named = list(earlier._statistics), hasattr(earlier, "feature_names_in_")
        if len(set(names)) < len(names):
            raise InputError("Two columns of X have the same name. Rename one of them.")
        block._start(names, named, len(names))
        as_read = frame.attrs  # A frame from `read` tells how its file was spelled.
        block._keep_case = bool(as_read.get("keep_case") if self.keep_case is None else self.keep_case)
        positions = frames.locate(X, frame, names, names, block._keep_case) if earlier else range(len(names))
        columns, place = frames.cells_of(frame, positions), partial(place_in, frame)
        block._decimal = self.decimal or as_read.get("decimal") or (earlier._decimal if earlier else None)
        block._decimal = block._decimal or decimal_mark(
            (cells for cells in columns if cells.dtype == object and frames.may_hold_numbers(cells)), place
        )
        types, room, known = frame.dtypes.tolist(), block._room(), (earlier and earlier._statistics) or {}

        def count(at: int) -> ColumnStatistics:
            declared = isinstance(types[positions[at]], pd.CategoricalDtype)
            column = Column(names[at], columns[at], block._decimal, place)
            ceiling = known[names[at]].numbers.ceiling(room) if known else math.inf
            scope = Scope(room, ceiling, settings.knots > 0, settings.char_ngrams, declared)
            statistics = ColumnStatistics.of(column, scope)
            statistics.declared_category, statistics.declared_text = declared, are_texts
            return statistics

        found = (in_threads if len(frame) >= _ROWS_FOR_THREADS else map)(count, range(len(names)))
        block._statistics = dict(zip(names, found, strict=True))
        return block

    def _settle(self) -> list[Plan]:
        """Make the plans from the statistics, and give the notices."""
        columns = self._statistics or {}
        names = Names(list(columns), "the table of features", self._keep_case)
        options: dict[str, str] = {}
        for option in _CHOICES if columns else ():
            for item in listed(getattr(self, option), columns):
                name = names.names[names.find(item, argument(option))]
                if options.setdefault(name, option) != option:
                    raise InputError(
                        f'"{name}" is in both {argument(options[name])} and {argument(option)}. Choose one.'
                    )
        chosen = {name: _CHOICES[option] for name, option in options.items()}
        self._plans = make_plans(columns, chosen, self._settings())
        return self._plans

    def _transform(self, X: Table, quiet: bool) -> Features:
        features = self._encoding().features(X, quiet)
        # scikit-learn makes the frame that `set_output` asks for, but only from an array.
        output = vars(self).get("_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return features if output == "default" or isinstance(features, np.ndarray) else features.toarray()

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return plain(state | {"_plans": list(map(entry_of, state["_plans"]))} if state.get("_plans") else state)

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = restored(type(self), state)
        if "_tallies" in state:  # Its name in 0.1.0.
            state["_statistics"] = state.pop("_tallies")
        if state.get("_plans"):
            state["_plans"] = list(map(plan_of, state["_plans"]))
        for name, stored in (state.get("_statistics") or {}).items():
            state["_statistics"][name] = ColumnStatistics.from_pickle(stored)
        super().__setstate__(state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags
