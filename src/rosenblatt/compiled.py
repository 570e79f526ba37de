"""The one way in which the package compiles a function.

Some savings of time rest on private names of Numba's. Where a version lacks one, that saving is left out.
"""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pkgutil import resolve_name
from threading import RLock
from typing import Any, TypeVar, cast

from numba import config, njit, typeof

Function = TypeVar("Function", bound=Callable[..., Any])


def _private(name: str) -> Any:
    try:
        return resolve_name(f"numba.core.{name}")
    except (ImportError, AttributeError):
        return None


def _known_options(**options: bool) -> dict[str, bool]:
    return {name: value for name, value in options.items() if _private(f"cpu:CPUTargetOptions.{name}")}


# Without Numba's runtime, passing an array costs no reference count. The price: compiled code cannot allocate.
OPTIONS: dict[str, Any] = {"error_model": "numpy", **_known_options(_nrt=False, no_cfunc_wrapper=True)}
_INNER_OPTIONS = OPTIONS | _known_options(no_cpython_wrapper=True)
_COMPILER_LOCK = _private("compiler_lock:global_compiler_lock") or RLock()
_ROOT = os.path.dirname(os.path.dirname(__file__))
_IMPORT = re.compile(r"^from (rosenblatt[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def compiled(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk where that is possible."""
    # Numba notices a change to the function's own file only. The name of the cache file covers its callees too.
    function.__qualname__ += _digest(function.__module__)
    with _jit_enabled():
        try:
            dispatcher = njit(nogil=True, cache=True, **OPTIONS)(function)
        except RuntimeError:  # No folder can be written to.
            dispatcher = njit(nogil=True, **OPTIONS)(function)
    dispatcher.compile = _jit_enabled()(dispatcher.compile)
    if hasattr(dispatcher, "_cache"):
        dispatcher._cache = _ForgivingCache(dispatcher._cache)
    return cast(Function, dispatcher)


def for_these_types(function: Callable[..., Any], *arguments: object) -> Callable[..., Any]:
    """The machine code of a compiled function for arguments of these types, which it then takes on trust.

    Finding the types of many arguments takes microseconds. An array may be writable where the one given here is not.
    """
    return cast(Any, function).compile(tuple(map(typeof, arguments))) or function


def inner(function: Function) -> Function:
    """Compile a function that only compiled code calls. It is inlined there."""
    with _jit_enabled():
        return cast(Function, njit(forceinline=True, **_INNER_OPTIONS)(function))


class _ForgivingCache:
    """Numba's cache of one function. It only saves time, so no fault of its files may stop a job."""

    def __init__(self, files: Any) -> None:
        self._files = files

    def __getattr__(self, name: str) -> Any:
        return getattr(self._files, name)

    def load_overload(self, signature: object, context: Any) -> object:
        try:
            with _without_refresh(context):
                return self._files.load_overload(signature, context)
        except Exception:  # A cut-off pickle raises errors of many kinds.
            with suppress(Exception):
                self._files.flush()
            return None

    def save_overload(self, signature: object, result: object) -> None:
        with suppress(Exception):
            self._files.save_overload(signature, result)


@contextmanager
def _without_refresh(context: Any) -> Iterator[None]:
    """Before it reads the cache, Numba imports all that it could compile, which takes a third of a second.

    Machine code needs only the runtime's symbols. If the cache has nothing, the compiler refreshes for itself.
    """
    load_runtime = _private("runtime:rtsys.initialize")
    if load_runtime is None:
        yield
        return
    with _COMPILER_LOCK:
        load_runtime(context)
        context.refresh = lambda: None
        try:
            yield
        finally:
            del context.refresh


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for the user's own functions. Ours hold vector code, which Python cannot run."""
    with _COMPILER_LOCK:
        disabled, config.DISABLE_JIT = config.DISABLE_JIT, False
        try:
            yield
        finally:
            config.DISABLE_JIT = disabled


@cache
def _digest(module: str) -> str:
    """A checksum of the module, and of all the package's modules that it imports, however indirectly."""
    names, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in names:
            names.add(name)
            waiting += _source(name)[1]
    return f"_{zlib.crc32(b''.join(_source(name)[0] for name in sorted(names))):08x}"


@cache
def _source(name: str) -> tuple[bytes, list[str]]:
    """A module's text and the names that it imports from the package, any of which may be a module too."""
    try:
        with open(os.path.join(_ROOT, *name.split(".")) + ".py", "rb") as file:
            text = file.read()
    except OSError:
        return b"", []
    imported = []
    for found, items in _IMPORT.findall(text.decode()):
        imported += [found, *(f"{found}.{item}" for item in re.findall(r"\w+", items))]
    return text, imported
