"""The command's training options, and the estimator that they ask for. `--help` imports this, so it is light."""

import math
import re
from dataclasses import dataclass
from typing import Any, Literal

from rosenblatt.errors import InputError

_FLAGS = {"eta0": "rate", "max_iter": "epochs", "random_state": "seed", "n_jobs": "jobs"}


@dataclass(frozen=True)
class TrainingOptions:
    """None leaves a choice to the defaults, which `textbook` changes."""

    textbook: bool = False
    """Default to the plain algorithm: no scaling, file order, no margin, one against the rest, last weights."""
    rate: float = 1.0
    """The size of a step."""
    epochs: int = 1000
    """Stop after this many epochs."""
    max_updates: int | None = None
    """Stop after this many updates."""
    tol: str | None = None
    """When to give up: auto (the default), none, or the least fall of the mean loss that counts."""
    seed: int = 0
    """The seed of shuffling, random updates and --cv."""
    init: float | None = None
    """Start every weight at this value, and the intercept at 0."""
    update: Literal["online", "batch", "random"] = "online"
    """Update at each mistake, on all the mistakes at once, or on mistakes drawn at random."""
    mistake: Literal["margin", "prediction"] = "margin"
    """A row is a mistake when y·score is at most the margin, or when its prediction is wrong."""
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
    balanced: bool = False
    """Give each class the same total weight."""
    intercept: bool = True
    """Whether to learn an intercept."""
    scale: bool | None = None
    """Whether to scale numbers. By default yes."""
    shuffle: bool | None = None
    """Whether to shuffle the rows in each epoch. By default yes."""
    jobs: int | None = None
    """Threads that share the classes, when each trains against the rest."""

    @property
    def scales(self) -> bool:
        return not self.textbook if self.scale is None else self.scale

    def estimator(self, trace: bool = False) -> Any:
        """An unfitted `Perceptron` or `DualPerceptron`. A default gives way wherever a given option rules it out."""
        from rosenblatt.estimators.arguments import check_arguments

        plain, dual = self.textbook, self.dual or self.kernel is not None
        self._check_relevance(dual)
        arguments = {
            "eta0": self.rate,
            "max_iter": self.epochs,
            "max_updates": self.max_updates,
            "tol": _parsed(self.tol, None if plain else "auto"),
            "random_state": self.seed,
            "update": self.update,
            "mistake": self.mistake,
            "margin": _parsed(self.margin, 0.0 if plain or self.mistake == "prediction" else "auto"),
            "keep": self.keep or ("last" if plain else "auto"),
            "multiclass": self.multiclass or ("ovr" if plain or self.penalty else "joint"),
            "class_weight": "balanced" if self.balanced else None,
            "fit_intercept": self.intercept,
            "shuffle": not plain if self.shuffle is None else self.shuffle,
            "n_jobs": self.jobs,
            "trace": trace,
        }
        for name in ("kernel", "degree", "coef0", "cache_size", "penalty", "alpha", "l1_ratio"):
            if getattr(self, name) is not None:
                arguments[name] = getattr(self, name)
        if dual:
            from rosenblatt.estimators.dual import DualPerceptron

            estimator: Any = DualPerceptron(gamma=_parsed(self.gamma, "scale")).set_params(**arguments)
        else:
            from rosenblatt.estimators.primal import Perceptron

            estimator = Perceptron().set_params(**arguments)
        try:
            check_arguments(estimator.get_params())
        except InputError as error:
            raise InputError(_in_flags(str(error))) from None
        return estimator

    def _check_relevance(self, dual: bool) -> None:
        for given, allowed, complaint in (
            (self.init, not dual, "--init does not go with --dual or --kernel: the dual form starts from zero."),
            (self.init, math.isfinite(self.init or 0), "--init must be a finite number."),
            (self.penalty, not dual, "--penalty does not go with --dual or --kernel: it needs the primal form."),
            (self.alpha, self.penalty, "--alpha is the strength of a penalty. Add --penalty."),
            (self.l1_ratio, self.penalty == "elasticnet", "--l1-ratio needs --penalty elasticnet."),
            (self.degree, self.kernel == "poly", "--degree needs --kernel poly."),
            (self.coef0, self.kernel == "poly", "--coef0 needs --kernel poly."),
            (self.gamma, self.kernel in ("poly", "rbf"), "--gamma needs --kernel poly or --kernel rbf."),
            (self.cache_size, dual, "--cache-size needs --dual or --kernel."),
            (self.keep, dual or self.keep != "vote", "--keep vote needs --dual or --kernel."),
        ):
            if given is not None and not allowed:
                raise InputError(complaint)


def _parsed(text: str | None, default: Any) -> Any:
    """A number, None, or a word for the estimator to judge."""
    if text is None:
        return default
    try:
        return float(text)
    except ValueError:
        return None if text.lower() == "none" else text.lower()


def _in_flags(message: str) -> str:
    def flag(match: re.Match[str]) -> str:
        return f"--{_FLAGS.get(match[1], match[1]).replace('_', '-')} {match[2] or match[3]}"

    message = message.replace("trace=True", "--trace or an animation").replace("use max_iter", "use --epochs")
    return re.sub(r"\b(\w+)=(?:'([^']+)'|([^\s:]+))", flag, message)
