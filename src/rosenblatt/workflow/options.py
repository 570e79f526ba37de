"""The command's training options, and the estimator that they ask for. `--help` imports this, so it is light."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from rosenblatt.errors import InputError

_FLAGS = {"eta0": "rate", "max_iter": "epochs", "random_state": "seed", "n_jobs": "jobs", "fit_intercept": "intercept"}
# Where the command's defaults differ from the estimators': without and with `textbook`.
_BEST = {"margin": "auto", "multiclass": "joint"}
_PLAIN = {"margin": 0.0, "multiclass": "ovr", "keep": "last", "shuffle": False, "tol": None}


@dataclass(frozen=True)
class TrainingOptions:
    """None leaves a choice to the defaults, which `textbook` changes, or to the model that is resumed."""

    textbook: bool = False
    """Default to the plain algorithm: no scaling, file order, no margin, one against the rest, last weights."""
    rate: float | None = None
    """The size of a step; 1 by default."""
    epochs: int | None = None
    """Stop after this many epochs; 1000 by default."""
    max_updates: int | None = None
    """Stop after this many updates."""
    tol: str | None = None
    """When to give up: auto (the default), none, or the least fall of the mean loss that counts."""
    seed: int | None = None
    """The seed of shuffling, random updates and --cv; 0 by default."""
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
    """The kernel of the dual form. Implies --dual."""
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
    """Threads that share the classes, when each trains against the rest. With --dask local, the workers."""

    @property
    def scales(self) -> bool:
        return not self.textbook if self.scale is None else self.scale

    def estimator(self, trace: bool = False) -> Any:
        """An unfitted `Perceptron` or `DualPerceptron`."""
        from rosenblatt.estimators.dual import DualPerceptron
        from rosenblatt.estimators.primal import Perceptron

        kind = DualPerceptron if self._is_dual else Perceptron
        return kind(**self._arguments(kind().get_params() | _BEST, trace))

    def resumed(self, stored: Mapping[str, Any], trace: bool = False) -> dict[str, Any]:
        """The arguments of a `Perceptron` that goes on from one with these."""
        if self.init is not None:
            raise InputError("--init does not go with --resume, which starts from the model's weights.")
        if self._is_dual:
            raise InputError("--dual and --kernel do not go with --resume, which needs the primal form.")
        try:
            return self._arguments(stored, trace)
        except InputError as error:
            raise InputError(f"{error} With --resume, an option that is not given is as in the model.") from None

    @property
    def _is_dual(self) -> bool:
        return bool(self.dual) or self.kernel is not None

    def _arguments(self, defaults: Mapping[str, Any], trace: bool) -> dict[str, Any]:
        """A default gives way wherever a given option rules it out."""
        from rosenblatt.estimators.arguments import check_arguments

        arguments = {**defaults, **(_PLAIN if self.textbook else {}), "trace": trace}
        if self.mistake == "prediction":
            arguments["margin"] = 0.0
        if self.penalty:
            arguments["multiclass"] = "ovr"
        if self.balanced is not None:
            arguments["class_weight"] = "balanced" if self.balanced else None
        self._check_relevance(self._is_dual, self.penalty or arguments.get("penalty"))
        for name in arguments.keys() - {"trace"}:
            if (given := getattr(self, _FLAGS.get(name, name), None)) is not None:
                arguments[name] = _parsed(given) if name in ("tol", "margin", "gamma") else given
        try:
            check_arguments(arguments)
        except InputError as error:
            raise InputError(in_flags(str(error))) from None
        return arguments

    def _check_relevance(self, dual: bool, penalty: str | None) -> None:
        for given, allowed, complaint in (
            (self.init, not dual, "--init does not go with --dual or --kernel: the dual form starts from zero."),
            (self.init, math.isfinite(self.init or 0), "--init must be a finite number."),
            (self.penalty, not dual, "--penalty does not go with --dual or --kernel: it needs the primal form."),
            (self.alpha, penalty, "--alpha is the strength of a penalty. Add --penalty."),
            (self.l1_ratio, penalty == "elasticnet", "--l1-ratio needs --penalty elasticnet."),
            (self.degree, self.kernel == "poly", "--degree needs --kernel poly."),
            (self.coef0, self.kernel == "poly", "--coef0 needs --kernel poly."),
            (self.gamma, self.kernel in ("poly", "rbf"), "--gamma needs --kernel poly or --kernel rbf."),
            (self.cache_size, dual, "--cache-size needs --dual or --kernel."),
            (self.keep, dual or self.keep != "vote", "--keep vote needs --dual or --kernel."),
        ):
            if given is not None and not allowed:
                raise InputError(complaint)


def _parsed(text: str) -> Any:
    """A number, None, or a word for the estimator to judge."""
    try:
        return float(text)
    except ValueError:
        return None if text.lower() == "none" else text.lower()


def in_flags(message: str) -> str:
    """A message about arguments of an estimator, in the command's words."""

    def flag(match: re.Match[str]) -> str:
        return f"--{_FLAGS.get(match[1], match[1]).replace('_', '-')} {match[2] or match[3]}"

    message = message.replace("trace=True", "--trace or an animation").replace("use max_iter", "use --epochs")
    return re.sub(r"\b(\w+)=(?:'([^']+)'|([^\s:]+))", flag, message)
