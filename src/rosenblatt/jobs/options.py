"""From the keywords that a job was called with to its options, checked."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from itertools import chain
from numbers import Integral, Real
from os import PathLike
from types import UnionType
from typing import Any, Literal, SupportsFloat, Union, get_args, get_origin

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.reading.options import ReadOptions

_ONLY_TEXT = ("delimiter", "encoding", "dask")
_WRITTEN = (Real, Iterable, SupportsFloat)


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
        elif kind is str and PathLike[str] in kinds:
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
