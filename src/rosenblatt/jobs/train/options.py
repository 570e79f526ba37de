"""The options of training, and the arguments that they ask for. `--help` imports this, so it is light."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from rosenblatt.errors import InputError, argument
from rosenblatt.reading.options import listed

if TYPE_CHECKING:
    from rosenblatt.fitting.start import Start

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
_BEST_ENCODING = {
    "mark_gaps": True,
    "tfidf": True,
    "char_ngrams": "auto",
    "dates": True,
    "tails": True,
    "mark_unknown": True,
}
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
    init: str | None = None
    """The first weights: one value for all, or one for each feature, separated by commas. By default 0."""
    init_intercept: str | None = None
    """The first intercept; 0 by default."""
    order: str | None = None
    """Visit these rows first, in this order, then go on in file order: positions from 1, separated by commas."""
    update: Literal["online", "batch", "random"] | None = None
    """Update at each mistake (the default), on all the mistakes at once, or on mistakes drawn at random."""
    mistake: Literal["margin", "prediction"] | None = None
    """A row is a mistake when y·score is at most the margin (the default), or when its prediction is wrong."""
    margin: str | None = None
    """A number, or auto, which scales with the data. By default chosen on held-out rows."""
    keep: Literal["auto", "last", "average", "pocket", "vote"] | None = None
    """Which weights to keep. By default the last if training converged, and else the average."""
    multiclass: Literal["ovr", "joint"] | None = None
    """Train each class against the rest, or all jointly (the default)."""
    dual: bool | None = None
    """Train the dual form. With its opposite, tuning tries no kernel."""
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
    """Move the decision so that each class counts alike. The probabilities stay true."""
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

    def arguments(self, trace: bool = False) -> dict[str, Any]:
        """Those of a new fit, of either form."""
        from rosenblatt.fitting.defaults import DualArguments, PrimalArguments

        return self._arguments(vars(DualArguments() if self.is_dual else PrimalArguments()) | _BEST, trace)

    def start(self) -> "Start":
        from rosenblatt.fitting.start import Start

        weights = None if self.init is None else _numbers("init", self.init, float)
        return Start(
            coef=weights[0] if weights and len(weights) == 1 else weights,
            intercept=None if self.init_intercept is None else _numbers("init_intercept", self.init_intercept, float),
            first_rows=[] if self.order is None else [row - 1 for row in _numbers("order", self.order, int)],
        )

    def resumed(self, stored: Mapping[str, Any], trace: bool = False) -> dict[str, Any]:
        """The arguments of a `Perceptron` that goes on from one with these."""
        for name in ("init", "init_intercept", "order"):
            if getattr(self, name) is not None:
                raise InputError(
                    f"{argument(name)} does not go with {argument('resume')}, which starts from the model's weights."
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
    def can_move_decision(self) -> bool:
        """A decision is stored in the intercept, and a vote has many."""
        return self.intercept is not False and self.keep != "vote"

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
        if self.order is not None:
            arguments["shuffle"] = False
        if self.balanced is not None and (self.textbook or not self.can_move_decision):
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
            ("init_intercept", not dual, f"{linear}: the dual form starts from zero"),
            ("order", not self.shuffle, f"does not go with {argument('shuffle', True)}"),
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
    """Search further: pairs of columns, more margins and a kernel."""
    probabilities: bool | None = None
    """Learn on held-out rows how to turn scores into probabilities. By default yes."""
    threshold: str | None = None
    """With two classes, store where to say yes: a probability, f1, recall=0.9 or precision=0.8."""


@dataclass(frozen=True)
class EncodingOptions:
    """Which features a column gets."""

    mark_gaps: bool | None = None
    """Give a column of numbers with gaps a feature that says where they are. By default yes."""
    knots: int | None = None
    """Let each column of numbers bend at up to this many of its quantiles. By default chosen on held-out rows."""
    tails: Literal["soft", "log", "none"] | None = None
    """Draw in the long tail of a column: far out only, as a logarithm, or not. By default chosen on held-out rows."""
    pairs: str | None = None
    """Give features to these pairs of columns, such as age*sex,fare*class. By default none."""
    tfidf: bool | None = None
    """Weigh each n-gram by its rarity, and give each text unit length. By default yes."""
    char_ngrams: str | None = None
    """The lengths of the pieces of words to use, such as 2-5; or none. By default 2-5, unless there is much text."""
    min_count: int | None = None
    """The fewest rows in which an n-gram must occur. By default chosen by their number."""

    def arguments(self, textbook: bool) -> dict[str, Any]:
        """Those of the encoding."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if isinstance(self.char_ngrams, str | int):
            given["char_ngrams"] = _lengths(str(self.char_ngrams).strip().lower())
        if self.tails is not None:
            given["tails"] = {"soft": True, "log": "log", "none": False}[self.tails]
        return ({} if textbook else _BEST_ENCODING) | given


def _lengths(given: str) -> tuple[int, int] | str | None:
    """A range such as 2-5, one length, None, or a word for the encoder to check."""
    if match := re.fullmatch(r"(\d{1,9})(?:\s*[-–,]\s*(\d{1,9}))?", given):
        return int(match[1]), int(match[2] or match[1])
    return None if given == "none" else given


def _numbers(name: str, given: object, kind: type) -> list[Any]:
    try:
        found = [kind(str(each).replace("−", "-")) for each in listed(given)]
    except ValueError:
        found = []
    if not found or not all(map(math.isfinite, found)):
        what = "whole" if kind is int else "finite"
        raise InputError(
            f"{argument(name)} must be a {what} number, or several separated by commas, not {given!r:.60}."
        )
    return found


def _parsed(given: str | float) -> str | float | None:
    """A number, None, or a word for the estimator to check."""
    try:
        return float(given)
    except (TypeError, ValueError):
        return None if str(given).lower() == "none" else str(given).lower()


@contextmanager
def named_as_options() -> Iterator[None]:
    """Let an estimator's error speak of `epochs` where it says `max_iter`, and so on."""
    try:
        yield
    except InputError as error:
        raise error.renamed(_OPTIONS) from None
