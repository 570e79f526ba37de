"""The perceptron in primal and dual form: exact to the book, and fast."""

from importlib import import_module
from typing import Any

import lazy_loader

from rosenblatt.pickles import add_stand_ins

# The public names are those of __init__.pyi. Each is imported on first use, so `--help` needs no slow library.
_public, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name not in ("distributed", "plot")]  # `import *` must not need an extra.

add_stand_ins()


def __getattr__(name: str) -> Any:
    return import_module("importlib.metadata").version("rosenblatt") if name == "__version__" else _public(name)
