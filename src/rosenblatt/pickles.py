"""Pickles that outlive a release.

A pickle names the class of each object in it. So a public class says that it lives in `rosenblatt`, and hands its
private parts over as plain data. Release 0.1.0 did neither: for its modules that are gone there are stand-ins here.
"""

import inspect
import sys
from collections import namedtuple
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

# For each module that is gone, its classes: with the fields of a named tuple, or "" for any other.
_RELEASED = {
    "data": {},
    "data.encoder": {"TableEncoder": ""},
    "data.plans": {"NumberPlan": "", "CategoryPlan": "", "TextPlan": "", "LeftOut": ""},
    "data.schema": {"Schema": ""},
    "data.tallies": {"Tally": "", "NumberTally": ""},
    "estimators.shortcut": {"Shortcut": "checked recipe numbers planes"},
    "estimators.start": {"Resumption": "last coef intercept"},
    "estimators.trace": {"Trace": "", "UpdateLog": ""},
    "training.replay": {"Replay": ""},
    "training.votes": {"Voters": "updates clocks joint fit_intercept"},
    "training.weights": {"Weights": "coef intercept lag paid planes"},
}


def plain(value: Any) -> Any:
    """The value with each object of a private class as a dictionary of its fields, and its name under "class"."""
    if type(value) is dict:
        return {key: plain(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    if not type(value).__module__.startswith("rosenblatt."):
        return value
    fields = value._asdict() if hasattr(value, "_asdict") else vars(value)
    return {"class": type(value).__name__, **plain(fields)}


def fields_of(stored: dict[str, Any], kind: Callable[..., object]) -> dict[str, Any]:
    """Those entries of such a dictionary that this constructor takes."""
    return {name: stored[name] for name in inspect.signature(kind).parameters if name in stored}


def restored(kind: Callable[..., object], state: dict[str, Any]) -> dict[str, Any]:
    """An estimator's pickled state as plain data, with the default for each argument that it has gained since."""
    parameters = inspect.signature(kind).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty} | plain(state)


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> type:
        fields = _RELEASED[self.__name__.removeprefix("rosenblatt.")].get(name)
        if fields is None:
            raise AttributeError(name)
        if name in (package := import_module("rosenblatt")).__all__:
            return getattr(package, name)
        stand_in = type(name, (namedtuple(name, fields),) if fields else (), {"__module__": self.__name__})
        setattr(self, name, stand_in)  # To pickle an object again, `pickle` must find the very same class.
        return stand_in


def add_stand_ins() -> None:
    """Let `pickle` find the classes of 0.1.0. Nothing is imported until it asks for one."""
    sys.modules.update({f"rosenblatt.{name}": _StandIn(f"rosenblatt.{name}") for name in _RELEASED})
