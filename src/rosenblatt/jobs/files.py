"""The files of a job: its sources, and the checks on its outputs."""

import os
from collections.abc import Iterable, Sequence
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from rosenblatt.errors import InputError, argument

if TYPE_CHECKING:
    import pandas as pd

Location = str | os.PathLike[str]
Source: TypeAlias = "Location | pd.DataFrame | pd.Series"  # A location may be a name such as "example:iris".
Sources: TypeAlias = "Source | Sequence[Source]"


def as_sources(source: Sources) -> list[Source]:
    """A pattern gives its files, so that no output can take the place of one."""
    from rosenblatt.reading.formats.sources import expanded

    sources = source if isinstance(source, list | tuple) else [source]
    if wrong := [each for each in sources if isinstance(each, Number | bytes | None)]:
        raise InputError(f"`source` must be a path, a data frame or a list, not {wrong[0]!r:.60}.")
    return [name for each in sources for name in (expanded(each) if isinstance(each, str | os.PathLike) else [each])]


def are_several(sources: Sequence[Source]) -> bool:
    """Whether a row's line alone would not say where it is."""
    return len(sources) > 1 or (isinstance(sources[0], str) and os.path.isdir(sources[0]))


def check_outputs(outputs: Iterable[Location | None], inputs: Sequence[object], name: str = "output") -> None:
    """Refuse, before any work, an output that cannot be written or would take the place of another file in use."""
    outputs = list(outputs)
    if wrong := [each for each in outputs if not isinstance(each, str | os.PathLike | None)]:
        raise InputError(f"{argument(name)} must be the path of a file, not {wrong[0]!r}.")
    taken = {Path(each): "an input" for each in inputs if isinstance(each, str | os.PathLike)}
    if Path("-") in taken and Path("/dev/stdin").is_file():
        taken[Path("/dev/stdin")] = "the standard input"
    for output in map(Path, filter(None, outputs)):
        for other, role in taken.items():
            if output.resolve() == other.resolve() or (output.exists() and other.exists() and output.samefile(other)):
                raise InputError(f"{output} is also {role}, and would be overwritten. Choose another name.")
            if other.is_dir() and output.resolve().is_relative_to(other.resolve()):
                raise InputError(f"{output} lies in {other}, and would be read as data next time. Write it elsewhere.")
        if output.is_dir():
            raise InputError(f"{output} is a folder. Name a file to write.")
        if not output.exists() and not os.access(output.resolve().parent, os.W_OK):
            raise InputError(f"{output} cannot be written: its folder does not exist, or is read-only.")
        taken[output] = "another output"
