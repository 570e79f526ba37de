import logging
from contextlib import contextmanager

import pytest
from distributed import Client, LocalCluster


@pytest.fixture(scope="session")
def start_cluster():
    """Worker processes on loopback."""

    @contextmanager
    def start(workers):
        settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
        with (
            LocalCluster(n_workers=workers, threads_per_worker=1, **settings) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            yield client

    return start


@pytest.fixture(scope="module")
def client(start_cluster):
    with start_cluster(2) as client:
        yield client
