"""The largest input that is accepted, and whether a data set can fit in memory."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from rosenblatt.errors import InputError, argument

MAX_COLUMNS = 50_000
MAX_LINE = 2**24  # Characters in a line, or in a quoted value that spans lines.
MAX_CLASSES = 1_000
MAX_INDEX = 2**24  # The largest feature index of a LIBSVM file.
MAX_UNPACKED = 2**30  # Bytes that a workbook may unpack to, and a compressed file whatever its own size.
MAX_PACKING = 200  # Past MAX_UNPACKED, a compressed file may unpack to this many times its own size.
MAX_SHEET_CELLS = 50_000_000

# A block ends at whichever of these comes first.
BLOCK_CELLS = 500_000
BLOCK_CHARACTERS = 2**23
BLOCK_NUMBERS = 2**22  # In prediction, its rows times the classes.
PARSING_THREADS = 2


def block_rows(width: int) -> int:
    """The rows in a block. Each block costs some work for each column, so a very wide one is allowed more cells."""
    return max(-(-BLOCK_CELLS // width), min(width // 8, 256, 6_000_000 // width))


def block_characters(width: int) -> int:
    """The most text in a block."""
    return max(BLOCK_CHARACTERS, 8 * width * block_rows(width))


def check_columns(count: int, where: str) -> None:
    """Refuse a table that is too wide."""
    if count > MAX_COLUMNS:
        raise InputError(
            f"{where}: {count:,} columns, but the limit is {MAX_COLUMNS:,}. Save data this wide in the LIBSVM format."
        )


def long_line(name: str, line: int) -> InputError:
    """The error for a line past the limit."""
    return InputError(
        f"{name}, line {line}: longer than the limit of {MAX_LINE:,} characters. Give each row a line of its own."
    )


def check_fits(size: float, name: str) -> None:
    """Refuse rows of `size` bytes that memory cannot hold twice: once as read, and once as features."""
    memory = memory_size()
    if 2 * size > memory:
        raise InputError(
            f"{name} needs about {2 * size / 1e9:,.1f} GB of memory or more, and there are {memory / 1e9:,.1f} GB. "
            f"Train with {argument('stream', True)}, which reads it a block at a time."
        )


def memory_size(root: Path = Path("/")) -> float:
    """The bytes that this process may use: the least of the machine's, its container's and its own limit."""
    if sys.platform == "win32":
        return float("inf")
    import resource

    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), resource.getrlimit(resource.RLIMIT_AS)[0]]
    return min(size for size in [*sizes, *_cgroup_limits(root)] if size > 0)


@cache
def _cgroup_limits(root: Path) -> list[int]:
    """The limits on this process's group or one above it, in either version of cgroups."""
    groups = [Path()]
    with suppress(OSError):
        lines = (line.split(":", 2) for line in (root / "proc/self/cgroup").read_text().splitlines())
        groups += [Path(path.lstrip("/")) for _, kinds, path in lines if not kinds or "memory" in kinds.split(",")]
    folders, top = {folder for group in groups for folder in (group, *group.parents)}, root / "sys/fs/cgroup"
    sizes = []
    for name in (name for each in folders for name in (each / "memory.max", "memory" / each / "memory.limit_in_bytes")):
        with suppress(OSError, ValueError):
            sizes.append(int((top / name).read_text()))
    return sizes
