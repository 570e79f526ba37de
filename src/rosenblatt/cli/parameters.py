"""The parameters that several commands share, and the checks on their files."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from rosenblatt.cli.terminal import tell
from rosenblatt.data.options import ColumnOptions, ReadOptions
from rosenblatt.errors import InputError


def _refuse_options(_: object, names: list[str]) -> None:
    """The data may start with a hyphen, for the sake of "-", so a mistyped option arrives here."""
    for name in names:
        if name.startswith("-") and name != "-":
            raise InputError(f"Unknown option: {name}.")


Data = Annotated[
    list[str],
    Parameter(
        allow_leading_hyphen=True,
        validator=_refuse_options,
        negative="",
        help="Files, - for standard input, or example:textbook, xor, iris, wine, breast-cancer or digits.",
    ),
]
Model = Annotated[Path, Parameter(help="A model file that train or check wrote.")]
Json = Annotated[bool, Parameter(negative="", help="Print one JSON object.")]
Reading = Annotated[ReadOptions, Parameter(name="*", allow_leading_hyphen=True, group=Group("Data", sort_key=2))]
Columns = Annotated[ColumnOptions, Parameter(name="*", group=Group("Columns", sort_key=3))]

READING, COLUMNS = ReadOptions(), ColumnOptions()


def without(reading: ReadOptions, *names: str) -> ReadOptions:
    """The options but those that a trained model has settled. One that was given gets a note."""
    given: dict[str, Any] = {name: None for name in names if getattr(reading, name) is not None}
    for name in given:
        tell(f"Note: --{name} has no effect here: the model goes by what it was trained with.")
    return replace(reading, **given)


def check_outputs(outputs: Iterable[Path | None], inputs: Sequence[str | Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would take the place of another file in use."""
    taken = {Path(name): "an input" for name in inputs if name is not None}
    if "-" in inputs and Path("/dev/stdin").is_file():
        taken[Path("/dev/stdin")] = "the standard input"
    for output in filter(None, outputs):
        for other, role in taken.items():
            if output.resolve() == other.resolve() or (output.exists() and other.exists() and output.samefile(other)):
                raise InputError(f"{output} is also {role}, and would be overwritten. Choose another name.")
        if output.is_dir():
            raise InputError(f"{output} is a folder. Name a file to write.")
        if not output.exists() and not os.access(output.resolve().parent, os.W_OK):
            raise InputError(f"{output} cannot be written: its folder does not exist, or is read-only.")
        taken[output] = "another output"
