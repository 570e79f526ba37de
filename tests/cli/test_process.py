"""The command as a process of its own."""

import io
import os
import pty
import signal
import subprocess
import sys

import pandas as pd
import pytest

import rosenblatt

COMMAND = [sys.executable, "-m", "rosenblatt"]


@pytest.mark.parametrize("words", [["--help"], ["train", "--help"], ["--version"]])
def test_help_imports_neither_scikit_learn_nor_numba(words):
    result = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *words], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "cyclopts" in imported
    assert not imported & {"sklearn", "numba", "numpy"}


@pytest.mark.parametrize("example", ["iris", "breast-cancer"])
def test_predict_does_without_scikit_learn_and_gives_what_the_pipeline_gives(example, tmp_path):
    X, y = rosenblatt.read(f"example:{example}")
    X.assign(label=y).to_csv(rows := tmp_path / "rows.csv", index=False)
    model = rosenblatt.train(rows, output=tmp_path / "model").model
    words = [sys.executable, "-X", "importtime", *COMMAND[1:], "predict", tmp_path / "model", rows, "--probabilities"]
    result = subprocess.run(words, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "pandas" in imported
    assert "sklearn" not in imported
    written = pd.read_csv(io.StringIO(result.stdout), float_precision="round_trip")
    assert written["prediction"].tolist() == model.predict(X).tolist()
    assert written.iloc[:, 2:].to_numpy().tolist() == model.predict_proba(X).tolist()


def test_only_the_first_run_says_that_it_compiles(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run([*COMMAND, "train", "example:iris"], env=environment, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.stderr.count("Compiling") == 1
    assert (second.stderr, second.stdout) == ("", first.stdout)


def read_until(screen, words):
    shown = b""
    while words not in shown:
        shown += os.read(screen, 4096)
        assert b"Traceback" not in shown


def test_a_terminal_sees_a_progress_bar_and_ctrl_c_ends_the_run(tmp_path):
    screen, terminal = pty.openpty()
    words = ["train", "example:digits", "--textbook", "--epochs", str(10**9), "-o", tmp_path / "model"]
    with subprocess.Popen([*COMMAND, *words], stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        try:
            read_until(screen, b"Training: epoch")
            process.send_signal(signal.SIGINT)
            read_until(screen, b"Interrupted.")
            assert process.wait() == 130
        finally:
            process.kill()
    os.close(screen)
    assert not list(tmp_path.iterdir())


def test_ctrl_c_does_not_wait_for_threads_that_compile(tmp_path):
    (cache := tmp_path / "cache").mkdir()
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "TMPDIR": str(scratch)}
    words = [*COMMAND, "train", "-", "--tune", "--jobs", "2", "-o", scratch / "model"]
    with subprocess.Popen(words, env=environment, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdin.write("a,b,kind\n" + "".join(f"{at % 7},{at % 11},{at % 3}\n" for at in range(300)))
        process.stdin.close()
        assert any("Compiling" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("Interrupted.\n", 130)
    assert not list(scratch.iterdir())
    assert not list(cache.rglob("epochs.advance*"))  # Its compilation was not waited for.


def test_a_closed_pipe_is_no_error():
    with subprocess.Popen(
        [*COMMAND, "check", "example:xor"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize("setup", ["exec >&-", "exec >&- 2>&-", "export PYTHONIOENCODING=cp1252"])
def test_standard_output_may_be_closed_or_in_a_narrow_encoding(setup):
    done = subprocess.run(
        ["sh", "-c", f'{setup}; "$@"', "sh", *COMMAND, "check", "example:textbook"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
