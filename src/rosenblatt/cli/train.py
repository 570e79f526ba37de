"""rosenblatt train"""

from dataclasses import fields, make_dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from rosenblatt.cli.parameters import Data, Json, keywords
from rosenblatt.cli.progress import progress
from rosenblatt.cli.terminal import say_result
from rosenblatt.jobs.train.options import ChoiceOptions, EncodingOptions, TrainingOptions
from rosenblatt.reading.options import ColumnOptions, ReadOptions

# The groups of the help in order, with the options that do not stand in the group of their dataclass.
_GROUPS = {
    "Most used": ("label", "textbook", "tune", "ignore", "threshold"),
    "Output": (),
    "Held-out rows and the decision": ("weight", "group", "time", "balanced"),
    "Reading the file": (),
    "Columns and features": ("features", "scale"),
    "The algorithm": (),
    "The dual form and kernels": ("dual", "kernel", "degree", "gamma", "coef0", "cache_size"),
    "Penalties": ("penalty", "alpha", "l1_ratio"),
    "Large data, and going on": ("jobs",),
}
_MOST_USED, _OUTPUT, _HELD_OUT, _FILE, _FEATURES, _ALGORITHM, _, _, _LARGE = _ALL = [
    Group(name, sort_key=position) for position, name in enumerate(_GROUPS)
]


def _in_groups(options: type, usual: Group) -> Any:
    """The defaults of a subclass of these options, in which each has its group in the help."""
    homes = {name: group for group, names in zip(_ALL, _GROUPS.values(), strict=True) for name in names}
    grouped = [
        (each.name, Annotated[each.type, Parameter(group=homes.get(each.name, usual))], each.default)
        for each in fields(options)
    ]
    return make_dataclass(
        options.__name__, grouped, bases=(options,), namespace={"__module__": __name__}, frozen=True
    )()


_READING, _CHOICE = _in_groups(ReadOptions, _FILE), _in_groups(ChoiceOptions, _HELD_OUT)
_COLUMNS, _ENCODING = _in_groups(ColumnOptions, _FEATURES), _in_groups(EncodingOptions, _FEATURES)
_TRAINING = _in_groups(TrainingOptions, _ALGORITHM)
_FLAT = Parameter(name="*", allow_leading_hyphen=True)


def train(
    data: Annotated[Data, Parameter(group=_MOST_USED)],
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o", group=_MOST_USED)] = None,
    test: Annotated[str | None, Parameter(allow_leading_hyphen=True, group=_MOST_USED)] = None,
    report: Annotated[Path | None, Parameter(group=_MOST_USED)] = None,
    trace: Annotated[bool, Parameter(negative="", group=_MOST_USED)] = False,
    resume: Annotated[Path | None, Parameter(group=_MOST_USED)] = None,
    json: Annotated[Json, Parameter(group=_OUTPUT)] = False,
    predictions: Annotated[Path | None, Parameter(group=_OUTPUT)] = None,
    plot: Annotated[Path | None, Parameter(group=_OUTPUT)] = None,
    report_rows: Annotated[bool, Parameter(negative="", group=_OUTPUT)] = False,
    cv: Annotated[int | None, Parameter(group=_HELD_OUT)] = None,
    stream: Annotated[bool, Parameter(negative="", group=_LARGE)] = False,
    dask: Annotated[str | None, Parameter(group=_LARGE)] = None,
    reading: Annotated[type(_READING), _FLAT] = _READING,  # type: ignore[valid-type]
    columns: Annotated[type(_COLUMNS), _FLAT] = _COLUMNS,  # type: ignore[valid-type]
    choice: Annotated[type(_CHOICE), _FLAT] = _CHOICE,  # type: ignore[valid-type]
    coding: Annotated[type(_ENCODING), _FLAT] = _ENCODING,  # type: ignore[valid-type]
    training: Annotated[type(_TRAINING), _FLAT] = _TRAINING,  # type: ignore[valid-type]
) -> None:
    """Train a perceptron, and say how it went.

    A classifier from a table, with a page that shows how good it is:
      rosenblatt train churn.csv --label left -o churn.npz --report churn.html
    The book's example, update by update:
      rosenblatt train example:textbook --textbook --trace
    Go on learning from new rows:
      rosenblatt train april.csv --resume churn.npz -o churn.npz

    Parameters
    ----------
    output
        Save the model to this file.
    test
        Also measure the accuracy on this data.
    cv
        Also measure the accuracy by cross-validation with this many folds.
    predictions
        Write the held-out or test rows, with their predictions, to this CSV file.
    trace
        Print the table of updates.
    plot
        Draw the boundary as .png, .svg or .pdf, or its every move as .gif.
    report
        Write an HTML report, with the figures, the weights and the updates.
    report_rows
        Put the values of rows into the report. Without it, the page is safe to send.
    stream
        Train in bounded memory, on files of any size.
    dask
        Train on a cluster: local, or the address of a Dask scheduler.
    resume
        Go on learning from this model.
    """
    with progress("Reading"):
        from rosenblatt.jobs.train.job import train

        outputs = {"output": output, "plot": plot, "report": report, "predictions": predictions}
        ways = {"test": test, "cv": cv, "stream": stream, "dask": dask, "resume": resume}
        options: dict[str, Any] = {**outputs, **ways, **keywords(reading, columns, choice, coding, training)}
        result = train(data, trace=trace, report_rows=report_rows, **options)
    say_result(result, json)
