"""The options of training, and the estimator that they ask for. `--help` imports this, so it is light."""

import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from difflib import get_close_matches
from itertools import chain
from numbers import Integral, Real
from os import PathLike
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, Union, get_args, get_origin

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.options import ReadOptions

if TYPE_CHECKING:
    from rosenblatt.estimators.base import BasePerceptron

_ONLY_TEXT = ("delimiter", "encoding", "dask")
_WRITTEN = (Real, Iterable, SupportsFloat)
DUAL = f"{argument('dual')} or {argument('kernel')}"
_OPTIONS = {
    "eta0": "rate",
    "max_iter": "epochs",
    "random_state": "seed",
    "n_jobs": "jobs",
    "fit_intercept": "intercept",
}
# Where the command's defaults differ from the estimators': without and with `textbook`.
_BEST = {"margin": "auto", "multiclass": "joint"}
_BEST_ENCODING = {"mark_gaps": True, "tfidf": True, "char_ngrams": "auto"}
_PLAIN = {"margin": 0.0, "multiclass": "ovr", "keep": "last", "shuffle": False, "tol": None}


@dataclass(frozen=True)
class TrainingOptions:
    """None leaves a choice to the defaults, which `textbook` changes, or to the model that is resumed."""

    textbook: bool = False
    """Default to the plain algorithm: no scaling, file order, no margin, last weights, nothing held out."""
    rate: float | None = None
    """The size of a step; 1 by default."""
    epochs: int | None = None
    """Stop after this many epochs. By default chosen on held-out rows, or else 1000."""
    max_updates: int | None = None
    """Stop after this many updates."""
    tol: str | None = None
    """When to give up: auto (the default), none, or the least fall of the mean loss that counts."""
    seed: int | None = None
    """The seed of shuffling, random updates and the folds; 0 by default."""
    init: float | None = None
    """Start every weight at this value, and the intercept at 0."""
    update: Literal["online", "batch", "random"] | None = None
    """Update at each mistake (the default), on all the mistakes at once, or on mistakes drawn at random."""
    mistake: Literal["margin", "prediction"] | None = None
    """A row is a mistake when y·score is at most the margin (the default), or when its prediction is wrong."""
    margin: str | None = None
    """A number, or auto (the default), which scales with the data."""
    keep: Literal["auto", "last", "average", "pocket", "vote"] | None = None
    """Which weights to keep. By default the last if training converged, and else the average."""
    multiclass: Literal["ovr", "joint"] | None = None
    """Train each class against the rest, or all jointly (the default)."""
    dual: bool = False
    """Train the dual form."""
    kernel: Literal["linear", "poly", "rbf"] | None = None
    """The kernel of the dual form. It implies the dual form."""
    degree: int | None = None
    """The degree of the poly kernel; 3 by default."""
    gamma: str | None = None
    """The factor in the poly or rbf kernel: scale (the default), auto or a number."""
    coef0: float | None = None
    """The constant in the poly kernel; 1 by default."""
    cache_size: float | None = None
    """Megabytes for the Gram matrix; 200 by default."""
    penalty: Literal["l2", "l1", "elasticnet"] | None = None
    """Pull the weights towards zero."""
    alpha: float | None = None
    """The strength of the penalty; 0.0001 by default."""
    l1_ratio: float | None = None
    """The share of L1 in elasticnet; 0.15 by default."""
    balanced: bool | None = None
    """Give each class the same total weight."""
    intercept: bool | None = None
    """Whether to learn an intercept. By default yes."""
    scale: bool | None = None
    """Whether to scale numbers. By default yes."""
    shuffle: bool | None = None
    """Whether to shuffle the rows in each epoch. By default yes."""
    jobs: int | None = None
    """Threads that share the classes, when each trains against the rest. On a local cluster, the workers."""

    @property
    def scales(self) -> bool:
        return not self.textbook if self.scale is None else self.scale

    def estimator(self, trace: bool = False) -> "BasePerceptron":
        """An unfitted `Perceptron` or `DualPerceptron`."""
        from rosenblatt.estimators.dual import DualPerceptron
        from rosenblatt.estimators.primal import Perceptron

        kind = DualPerceptron if self.is_dual else Perceptron
        return kind(**self._arguments(kind().get_params() | _BEST, trace))

    def resumed(self, stored: Mapping[str, Any], trace: bool = False) -> dict[str, Any]:
        """The arguments of a `Perceptron` that goes on from one with these."""
        if self.init is not None:
            raise InputError(
                f"{argument('init')} does not go with {argument('resume')}, which starts from the model's weights."
            )
        if self.is_dual:
            raise InputError(f"{DUAL} does not go with {argument('resume')}, which needs the primal form.")
        try:
            return self._arguments(stored, trace)
        except InputError as error:
            raise InputError(
                f"{error.message} With {argument('resume')}, an option that is not given is as in the model."
            ) from None

    @property
    def is_dual(self) -> bool:
        return bool(self.dual) or self.kernel is not None

    def _arguments(self, defaults: Mapping[str, Any], trace: bool) -> dict[str, Any]:
        """A default gives way wherever a given option rules it out."""
        from rosenblatt.fitting.arguments import check_arguments

        arguments = {**defaults, **(_PLAIN if self.textbook else {}), "trace": trace}
        if self.mistake == "prediction":
            arguments["margin"] = 0.0
        if self.penalty:
            arguments["multiclass"] = "ovr"
        if self.balanced is not None:
            arguments["class_weight"] = "balanced" if self.balanced else None
        self._check_relevance(self.is_dual, self.penalty or arguments.get("penalty"))
        for name in arguments.keys() - {"trace"}:
            if (given := getattr(self, _OPTIONS.get(name, name), None)) is not None:
                arguments[name] = _parsed(given) if name in ("tol", "margin", "gamma") else given
        check_arguments(arguments)
        return arguments

    def _check_relevance(self, dual: bool, penalty: str | None) -> None:
        poly, rbf, linear = argument("kernel", "poly"), argument("kernel", "rbf"), f"does not go with {DUAL}"
        for name, allowed, complaint in (
            ("init", not dual, f"{linear}: the dual form starts from zero"),
            ("init", isinstance(self.init, Real) and math.isfinite(self.init), "must be a finite number"),
            ("penalty", not dual, f"{linear}: it needs the primal form"),
            ("alpha", penalty, f"is the strength of a penalty. Add {argument('penalty')}"),
            ("l1_ratio", penalty == "elasticnet", f"needs {argument('penalty', 'elasticnet')}"),
            ("degree", self.kernel == "poly", f"needs {poly}"),
            ("coef0", self.kernel == "poly", f"needs {poly}"),
            ("gamma", self.kernel in ("poly", "rbf"), f"needs {poly} or {rbf}"),
            ("cache_size", dual, f"needs {DUAL}"),
        ):
            if getattr(self, name) is not None and not allowed:
                raise InputError(f"{argument(name)} {complaint}.")
        if self.keep == "vote" and not dual:
            raise InputError(f"{argument('keep', 'vote')} needs {DUAL}.")


@dataclass(frozen=True)
class ChoiceOptions:
    """What held-out rows are used for."""

    holdout: bool | None = None
    """Hold rows out to choose the epochs and to measure the model, then train on all. By default yes, from 50 rows."""
    tune: bool = False
    """Also choose among a plane, knots and a kernel, with their settings."""
    probabilities: bool | None = None
    """Learn on held-out rows how to turn scores into probabilities. By default yes."""


@dataclass(frozen=True)
class EncodingOptions:
    """Which features a column gets."""

    mark_gaps: bool | None = None
    """Give a column of numbers with gaps a feature that says where they are. By default yes."""
    knots: int | None = None
    """Let each column of numbers bend at up to this many of its quantiles. By default none."""
    tfidf: bool | None = None
    """Weigh each n-gram by its rarity, and give each text unit length. By default yes."""
    char_ngrams: str | None = None
    """The lengths of the pieces of words to use, such as 2-5; or none. By default 2-5, unless there is much text."""
    min_count: int | None = None
    """The fewest rows in which an n-gram must occur. By default chosen by their number."""

    def arguments(self, textbook: bool) -> dict[str, Any]:
        """Those of `TableEncoder`."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if isinstance(self.char_ngrams, str | int):
            given["char_ngrams"] = _lengths(str(self.char_ngrams).strip().lower())
        return ({} if textbook else _BEST_ENCODING) | given


def _lengths(given: str) -> tuple[int, int] | str | None:
    """A range such as 2-5, one length, None, or a word for the encoder to check."""
    if match := re.fullmatch(r"(\d{1,9})(?:\s*[-–,]\s*(\d{1,9}))?", given):
        return int(match[1]), int(match[2] or match[1])
    return None if given == "none" else given


def _parsed(given: str | float) -> str | float | None:
    """A number, None, or a word for the estimator to check."""
    try:
        return float(given)
    except ValueError:
        return None if str(given).lower() == "none" else str(given).lower()


@contextmanager
def named_as_options() -> Iterator[None]:
    """Let an estimator's error speak of `epochs` where it says `max_iter`, and so on."""
    try:
        yield
    except InputError as error:
        raise error.renamed(_OPTIONS) from None


def sorted_out(job: str, options: dict[str, Any], *kinds: type) -> list[Any]:
    """One of each of these dataclasses, from the keywords that a job was called with."""
    names = [[field.name for field in fields(kind)] for kind in kinds]
    for name in options.keys() - set(known := list(chain(*names))):
        advice = "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, known, 1))
        raise TypeError(f"{job}() got an unexpected keyword argument {name!r}.{advice}")
    for kind in kinds:
        check_types(kind, options)
    return [
        kind(**{name: options[name] for name in own if name in options}) for kind, own in zip(kinds, names, strict=True)
    ]


def check_types(declared: Any, given: Mapping[str, object]) -> None:
    """Refuse by name a value that is not of the type which a function or a dataclass declares for it.

    Where the command takes text, Python may also give a number or a list, and the code that reads it checks further.
    """
    for name, hint in declared.__annotations__.items():
        if (value := given.get(name)) is None:
            continue
        kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        kind, words = kinds[0], ""
        if get_origin(kind) is Literal:
            words = "" if isinstance(value, str) and value in get_args(kind) else f"one of {', '.join(get_args(kind))}"
        elif kind is bool:
            words = "" if isinstance(value, Hashable) and value in (True, False) else "True or False"
        elif kind in (int, float) and not isinstance(value, Integral if kind is int else Real):
            words = "a whole number" if kind is int else "a number"
        elif kind is str and PathLike in map(get_origin, kinds):
            words = "" if isinstance(value, str | PathLike) else "a path"
        elif kind is str and name in _ONLY_TEXT:
            words = "" if isinstance(value, str) else "text"
        elif kind is str and (isinstance(value, bytes | Mapping) or not isinstance(value, _WRITTEN)):
            words = "text, a number or a list"
        if words:
            raise InputError(f"{argument(name)} must be {words}, not {value!r:.60}.")


def without(reading: ReadOptions, *names: str) -> ReadOptions:
    """The options but those that a trained model has settled. One that was given gets a notice."""
    given: dict[str, Any] = {name: None for name in names if getattr(reading, name) is not None}
    for name in given:
        notice(f"{argument(name)} has no effect here: the model goes by what it was trained with.")
    return replace(reading, **given)
