"""The parameters that several commands share."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from rosenblatt.errors import InputError
from rosenblatt.reading.options import ColumnOptions, ReadOptions

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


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
Threshold = Annotated[
    float | None,
    Parameter(help="With two classes, predict the positive one from this probability up, whatever the model holds."),
]
MinProbability = Annotated[float | None, Parameter(help="Leave a row unanswered where no class has this probability.")]
Reading = Annotated[ReadOptions, Parameter(name="*", allow_leading_hyphen=True, group=Group("Data", sort_key=2))]
Columns = Annotated[ColumnOptions, Parameter(name="*", group=Group("Columns", sort_key=3))]

READING, COLUMNS = ReadOptions(), ColumnOptions()


def keywords(*options: "DataclassInstance") -> dict[str, Any]:
    """The options that were given, as a job takes them."""
    return {name: value for group in options for name, value in asdict(group).items() if value is not None}
