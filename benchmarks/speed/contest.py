"""Timing contenders in turn, so that a change in the machine's speed falls on all alike."""

import ctypes
import gc
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ENOUGH_SECONDS = 8  # of one contender. A run that is long enough evens out the noise by itself.

# A process inherits the peak memory of the one that starts it, so a small one stands in between.
LAUNCHER = """
import resource, subprocess, sys, tempfile, time
output = tempfile.TemporaryFile()
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=output, check=True)
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(seconds, peak, flush=True)
output.seek(0)
sys.stdout.buffer.write(output.read(100_000))
"""


@dataclass
class Contender:
    """`work` is a function, or the words of a command. `target` is how many times faster than it we must be."""

    name: str
    work: Callable[[], Any] | list[Any]
    accuracy: Callable[[Any], float] | None = None  # of what the function returned, or the command printed
    target: float | None = None
    rounds: int = 5
    calls: int = 1  # that the function makes, if the time of one is wanted
    times: list[float] = field(default_factory=list)
    peak: float | None = None  # bytes: of a whole process, or beyond what was in use before the function
    result: Any = None

    @property
    def seconds(self):
        return statistics.median(self.times) / self.calls

    def run(self):
        if not callable(self.work):
            seconds, self.peak, self.result = process(self.work)
        else:
            self.result = None
            before = _reset_peak()
            start = time.perf_counter()
            self.result = self.work()
            seconds = time.perf_counter() - start
            self.peak = None if before is None else _memory("VmHWM") - before
        self.times.append(seconds)


def compete(ours, *others):
    """Run all in turn, each until it has had its rounds or its seconds. Ours has a first run that is not counted."""
    ours.run()
    ours.times.clear()
    for number in range(max(contender.rounds for contender in (ours, *others))):
        for contender in (ours, *others):
            if number < contender.rounds and sum(contender.times) < ENOUGH_SECONDS:
                contender.run()
    return [ours, *others]


def ratio(ours, other):
    """How many times as long the other takes, by the median of each."""
    return other.seconds / ours.seconds


def process(words):
    """The seconds and the peak bytes of a command, and the start of what it printed."""
    done = subprocess.run([sys.executable, "-c", LAUNCHER, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    figures, _, printed = done.stdout.partition("\n")
    return *map(float, figures.split()), printed


def _reset_peak():
    """The bytes in use, or None where the system cannot measure a peak from now on."""
    gc.collect()
    try:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    except (OSError, AttributeError):
        return None
    return _memory("VmRSS")


def _memory(key):
    return 1024 * int(re.search(rf"{key}:\s+(\d+)", Path("/proc/self/status").read_text())[1])
