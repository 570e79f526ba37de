import json
import os
import signal
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from rosenblatt.cli.app import main

os.environ.setdefault("SCIPY_ARRAY_API", "1")  # Without it, scikit-learn skips one of its checks.
# A shell's background job ignores Ctrl-C, and so would the processes that the tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SLOW = (
    *("distributed/", "docs/", "training/test_processes", "cli/test_process", "cli/test_files"),
    *("pages/", "plot/test_animation", "plot/test_examples", "plot/test_large_runs"),
)


@pytest.fixture(scope="session")
def require():
    """Skip a test that lacks something from outside the repository, or fail it where nothing may be skipped."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("ROSENBLATT_NO_SKIPS") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared_data(require):
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    require(folder.is_dir(), "the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def peak_bytes():
    """Call a function, and return the most memory that it had allocated at once."""

    def measure(function, *arguments):
        tracemalloc.start()
        try:
            function(*arguments)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    return measure


@pytest.fixture
def write(tmp_path):
    """Save text or bytes, exactly as given, and return the path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder. It must end with `status`."""
    monkeypatch.chdir(tmp_path)

    def run_command(*words, status=0):
        actual = main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert actual == status, err
        return SimpleNamespace(out=out, err=err, json=json.loads(out) if "--json" in words and not status else None)

    return run_command


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold the time at which they were packed, and all workers must collect the same ids."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """Whatever needs a browser, a cluster, a further process or the public data is slow, as are examples and GIFs."""
    for item in items:
        if "require" in item.fixturenames or item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)
