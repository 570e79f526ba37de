"""The one way in which the package shares work among threads. No result depends on how many there are."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 4  # Part of most work holds the GIL, so more would only take memory.


def usual_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def threads_for(n_jobs: int | None) -> int:
    """What scikit-learn makes of `n_jobs`. joblib is slow to import, and until then no one has set its default."""
    if n_jobs == 1 or (n_jobs is None and "joblib" not in sys.modules):
        return 1
    from joblib import effective_n_jobs

    return effective_n_jobs(n_jobs)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None) -> Iterator[Result]:
    """As `map`. The threads stay only a few results ahead of the caller, and one item needs none.

    The work sees the caller's context variables. After an error or Ctrl-C, work that has not begun is dropped, and work
    that has is not waited for.
    """
    items = iter(items)
    first = list(islice(items, 2))
    threads = threads or usual_threads()
    if len(first) < 2 or threads == 1:
        yield from map(work, chain(first, items))
        return
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in chain(iter([first.pop(0), first.pop()]), items):
            waiting.append(pool.submit(copy_context().run, work, item))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
