"""The estimators' arguments: what each may be, and which go together."""

import inspect
import math
from collections.abc import Callable, Mapping
from functools import cache
from numbers import Integral, Real
from typing import Any, cast

import numpy as np

from rosenblatt.errors import InputError, argument

Arguments = Mapping[str, Any]
Limits = Mapping[
    str, tuple[tuple[object, ...], str]
]  # For an argument: the values that are supported, and why no other.
Kind = tuple[Callable[[Any], bool], str]


def number(test: Callable[[Any], bool], words: str, kind: type = Real) -> Kind:
    def accepts(value: Any) -> bool:
        return (
            isinstance(value, kind)
            and not isinstance(value, bool)
            and -math.inf < cast(float, value) < math.inf
            and test(value)
        )

    return accepts, words


def one_of(*values: str | None) -> Kind:
    return lambda value: isinstance(value, str | None) and value in values, ", ".join(map(repr, values))


_FLAG: Kind = (lambda value: isinstance(value, bool | np.bool_), "True or False")
_POSITIVE = number(lambda value: value > 0, "a number above 0")
_NOT_NEGATIVE = number(lambda value: value >= 0, "a number from 0 up")
_COUNT = number(lambda value: value >= 1, "a whole number from 1 up", Integral)
_WHOLE = number(lambda value: value >= 0, "a whole number from 0 up", Integral)

ALLOWED: dict[str, list[Kind]] = {
    "alpha": [_NOT_NEGATIVE],
    "cache_size": [_POSITIVE],
    "class_weight": [one_of(None, "balanced"), (lambda value: isinstance(value, Mapping), "a dict")],
    "coef0": [number(lambda value: True, "a number")],
    "degree": [_WHOLE],
    "early_stopping": [_FLAG],
    "eta0": [_POSITIVE],
    "fit_intercept": [_FLAG],
    "gamma": [one_of("scale", "auto"), _NOT_NEGATIVE],
    "keep": [one_of("auto", "last", "average", "pocket", "vote")],
    "kernel": [one_of("linear", "poly", "rbf", "precomputed"), (callable, "a callable")],
    "l1_ratio": [number(lambda value: 0 <= value <= 1, "a number from 0 to 1")],
    "margin": [one_of("auto"), _NOT_NEGATIVE],
    "max_iter": [_COUNT],
    "max_updates": [one_of(None), _COUNT],
    "mistake": [one_of("margin", "prediction")],
    "multiclass": [one_of("ovr", "joint")],
    "n_iter_no_change": [_COUNT],
    "n_jobs": [one_of(None), number(lambda value: value != 0, "a whole number other than 0", Integral)],
    "penalty": [one_of(None, "l2", "l1", "elasticnet")],
    "probability": [_FLAG],
    "random_state": [
        one_of(None),
        number(lambda value: 0 <= value < 2**32, "a whole number from 0 to 2**32 - 1", Integral),
        (lambda value: isinstance(value, np.random.RandomState), "a RandomState"),
    ],
    "shuffle": [_FLAG],
    "tol": [one_of("auto", None), _NOT_NEGATIVE],
    "trace": [_FLAG],
    "update": [one_of("online", "batch", "random")],
    "validation_fraction": [number(lambda value: 0 < value < 1, "a number between 0 and 1")],
    "verbose": [_FLAG, _WHOLE],
    "warm_start": [_FLAG],
}

# Two arguments, when they clash, and why.
_CLASHES: list[tuple[str, str, Callable[[Any, Any], bool], str]] = [
    ("margin", "mistake", lambda a, b: a != 0 and b == "prediction", "a right prediction is never a mistake"),
    (
        "max_updates",
        "update",
        lambda a, b: a and b == "batch",
        f"a batch cannot be cut short; use {argument('max_iter')}",
    ),
    ("tol", "update", lambda a, b: a not in ("auto", None) and b != "online", "only online training gives up early"),
    ("early_stopping", "update", lambda a, b: a and b != "online", "only online training gives up early"),
    ("penalty", "update", lambda a, b: a and b != "online", "a penalty needs online updates"),
    ("penalty", "multiclass", lambda a, b: a and b == "joint", "a penalty needs one class against the rest"),
    ("penalty", "keep", lambda a, b: a and b not in ("auto", "last"), "a penalised fit keeps its last weights"),
    ("penalty", "trace", lambda a, b: a and b, "a penalty moves the weights between the updates of a trace"),
]


def arguments_of(estimator: object) -> dict[str, Any]:
    """What `get_params(deep=False)` gives, without reading the constructor's signature each time."""
    return {name: getattr(estimator, name) for name in _argument_names(type(estimator).__init__)}


@cache
def _argument_names(constructor: Callable[..., None]) -> list[str]:
    parameters = list(inspect.signature(constructor).parameters.values())[1:]
    return sorted(each.name for each in parameters if each.kind != each.VAR_KEYWORD)


def check_values(arguments: Arguments, allowed: Mapping[str, list[Kind]] = ALLOWED) -> None:
    for name, value in arguments.items():
        kinds = allowed.get(name)  # A subclass may have arguments of its own.
        if kinds and not any(accepts(value) for accepts, _ in kinds):
            choices = " or ".join(words for _, words in kinds)
            raise InputError(f"{argument(name, value)} is not valid. It must be {choices}.")


def check_arguments(arguments: Arguments) -> None:
    check_values(arguments)
    for first, second, clash, reason in _CLASHES:
        if first in arguments and clash(arguments[first], arguments[second]):
            one, other = (argument(name, arguments[name]) for name in (first, second))
            raise InputError(f"{one} does not go with {other}: {reason}.")
    if arguments["keep"] == "vote" and "kernel" not in arguments:
        raise InputError("keep='vote' needs the dual form. Use DualPerceptron, or keep='average', which comes close.")


def check_limits(arguments: Arguments, limits: Limits, way: str) -> None:
    """Refuse by name an argument that this way of training lacks."""
    check_arguments(arguments)
    for name, (supported, reason) in limits.items():
        if arguments[name] not in supported:
            raise InputError(f"{argument(name, arguments[name])} does not go with {way}: {reason}.")


def draw_seed(random_state: int | np.random.RandomState | None, t: float = 1.0) -> int:
    """A whole number is its own seed. None draws from NumPy's global generator, as in scikit-learn.

    `t` is 1 more than the rows visited so far, so that each call that goes on from a model has its own order.
    """
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = (random_state or np.random).randint(2**31)
    return int(random_state) + (int(t - 1) << 32) % 2**63
