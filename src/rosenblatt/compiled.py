"""The one way in which the package compiles a function."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime, passing an array costs no reference count. The price: compiled code cannot allocate.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk where that is possible."""
    # Numba notices a change to the function's own file only. The name of the cache file covers its callees too.
    function.__qualname__ += _folder_digest(Path(function.__code__.co_filename).parent)
    try:
        return cast(Function, njit(nogil=True, cache=True, **OPTIONS)(function))
    except RuntimeError:  # No folder can be written to.
        return cast(Function, njit(nogil=True, **OPTIONS)(function))


def inner(function: Function) -> Function:
    """Compile a function that only compiled code in the same folder calls. It is inlined there."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function))


@cache
def _folder_digest(folder: Path) -> str:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return f"_{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"
