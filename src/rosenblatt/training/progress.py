"""A way for a caller far above, such as a progress bar, to follow training."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float, int], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Inside this block, training often calls `watcher(epochs done, with the fraction; most epochs)`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(epochs: float, max_epochs: int) -> None:
    if watcher := _watcher.get():
        watcher(epochs, max_epochs)
