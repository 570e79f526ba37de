import json
from types import SimpleNamespace

import pytest

from rosenblatt.cli.app import main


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
