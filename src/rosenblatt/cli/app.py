"""The entry point. The commands import their slow dependencies only when they run."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from cyclopts import App, CycloptsError

import rosenblatt
from rosenblatt.cli import terminal
from rosenblatt.cli.check import check
from rosenblatt.cli.evaluate import evaluate
from rosenblatt.cli.export import export
from rosenblatt.cli.playground import playground
from rosenblatt.cli.predict import predict
from rosenblatt.cli.show import show
from rosenblatt.cli.tagger import tagger
from rosenblatt.cli.train import train
from rosenblatt.errors import InputError

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141

app = App(
    name="rosenblatt",
    help="The perceptron, from a file to a model. Try: rosenblatt train example:iris",
    help_format="plaintext",
    version=lambda: rosenblatt.__version__,
)
_COMMANDS: list[Callable[..., None]] = [train, predict, evaluate, show, check, export, playground]
for position, command in enumerate(_COMMANDS):
    app.command(command, sort_key=position)
tagger.sort_key = len(_COMMANDS)
app.command(tagger)


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    try:
        command, arguments, _ = app.parse_args(words, print_error=False, exit_on_error=False)
        with terminal.notices():
            command(*arguments.args, **arguments.kwargs)
        sys.stdout.flush()
    except CycloptsError as error:
        error.verbose = False
        terminal.tell(f"Error: {getattr(error, 'exception_message', None) or error} See --help.")
        return BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it ends.
        return PIPE_CLOSED
    except (InputError, OSError, MemoryError) as error:
        terminal.tell(f"Error: {_explain(error)}")
        return BAD_INPUT
    except KeyboardInterrupt:
        terminal.tell("Interrupted.")
        return INTERRUPTED
    return 0


def run() -> int:
    """`main` as a process, in which a request to terminate cleans up as Ctrl-C does."""
    gc.set_threshold(700, 10, 1000)  # Full collections walk all that the libraries have imported, and find nothing.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _raise_lost_interrupt
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed.
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main()
    if status == INTERRUPTED:
        _end_now(status)
    gc.freeze()  # So does the collection at exit.
    return status


def _raise_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """While Numba compiles, Ctrl-C often lands in a callback from LLVM, where Python can only drop it."""
    if issubclass(unraisable.exc_type, KeyboardInterrupt):
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(unraisable)


def _end_now(status: int) -> NoReturn:
    """Clean up as at any exit, but do not wait for other threads, which may have many seconds of compiling ahead."""
    with suppress(BaseException):
        atexit._run_exitfuncs()
        sys.stdout.flush()
    os._exit(status)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The job does not fit in memory. Train with --stream, or on fewer columns or classes."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return error.message if isinstance(error, InputError) else str(error)
