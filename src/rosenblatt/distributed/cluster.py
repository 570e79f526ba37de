"""All that is said to Dask's scheduler: connecting, and running tasks where their rows are."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeAlias

from rosenblatt.errors import InputError, argument
from rosenblatt.threads import threads_for

Client: TypeAlias = Any  # These two are Dask's, which is an extra.
Future: TypeAlias = Any
_FAN_IN = 8
_PATIENCE = 10  # seconds for a scheduler to answer, and for its first worker to appear


def require_dask() -> None:
    if not (find_spec("dask") and find_spec("distributed")):
        raise InputError(
            'Training on a cluster needs the extra dask. In your clone of Rosenblatt, run: pip install ".[dask]"'
        )


@contextmanager
def given_or_current(client: Client) -> Iterator[Client]:
    """The user's client. With none, threads of this process stand in for a cluster."""
    from distributed import Client, LocalCluster, get_client

    with ExitStack() as stack:
        try:
            client = client or get_client()
        except ValueError:
            threads = stack.enter_context(LocalCluster(processes=False, **_private()))
            client = stack.enter_context(Client(threads, set_as_default=False))
        yield client


@contextmanager
def connected(address: str, workers: int | None) -> Iterator[Client]:
    """A client of the scheduler at this address, or of new worker processes if it is "local"."""
    from distributed import Client, KilledWorker, LocalCluster

    with ExitStack() as stack:
        if address == "local":
            count = threads_for(workers or -1)
            target = stack.enter_context(LocalCluster(n_workers=count, threads_per_worker=1, **_private()))
        try:
            client = Client(target if address == "local" else address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"{argument('dask', address)}: no scheduler answers. Give its address, such as tcp://HOST:8786, or "
                f"{argument('dask', 'local')}."
            ) from None
        stack.enter_context(client)
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise InputError(
                f"{argument('dask', address)}: the scheduler has no workers. Start some with `dask worker`."
            ) from None
        try:
            yield client
        except KilledWorker:
            raise InputError(
                "The workers died again and again, most likely for lack of memory. Add workers, cut the data into "
                f"smaller files, or train with {argument('stream', True)}."
            ) from None


def _private() -> dict[str, Any]:
    """The settings of a cluster that serves one fit: quiet, and closed to other machines."""
    closed = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return {"protocol": "tcp://", "host": "127.0.0.1", "silence_logs": logging.CRITICAL, "scheduler_kwargs": closed}


def submit(client: Client, task: Callable[..., Any], *futures: Future, **placement: object) -> Future:
    """Run a task on the results of futures. Its constants are bound to it, so that Dask does not look into them."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # Scattered values would be lost with their worker.
        return client.submit(task, *futures, pure=False, **placement)


def spread(client: Client, tasks: Sequence[tuple[Future, ...]]) -> list[Future]:
    """Submit tasks, each a function and its futures, to the workers in turn."""
    workers = sorted(client.nthreads()) or [None]
    return [
        submit(client, *task, workers=workers[number % len(workers)], allow_other_workers=workers != [None])
        for number, task in enumerate(tasks)
    ]


def in_place(
    client: Client,
    tasks: Sequence[Callable[..., Any]],
    partitions: Sequence[Future],
    shared: object,
    combine: Callable[..., Any],
) -> Any:
    """Run `task(partition, shared)` for each partition on the worker that holds it, and combine the results in order.

    If such a worker is lost, Dask makes its partitions again elsewhere, and the round starts over.
    """
    from distributed import wait

    while True:
        with client.as_current():
            wait(partitions)
        homes, sent = client.who_has(partitions), submit(client, partial(_constant, shared))
        results = [
            submit(client, task, partition, sent, workers=list(homes[partition.key]) or None)
            for task, partition in zip(tasks, partitions, strict=True)
        ]
        while len(results) > 1:
            results = [submit(client, combine, *results[at : at + _FAN_IN]) for at in range(0, len(results), _FAN_IN)]
        while True:
            try:
                return results[0].result(timeout=1)
            except TimeoutError:
                if set().union(*homes.values()) - set(client.nthreads()):
                    break


def _constant(value: object) -> object:
    return value
