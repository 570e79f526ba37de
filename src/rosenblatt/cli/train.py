"""rosenblatt train"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from rosenblatt.cli.parameters import COLUMNS, READING, Columns, Data, Json, Reading, keywords
from rosenblatt.cli.progress import progress
from rosenblatt.cli.terminal import say_result
from rosenblatt.jobs.options import ChoiceOptions, EncodingOptions, TrainingOptions

Training = Annotated[TrainingOptions, Parameter(name="*", group=Group("Training", sort_key=4))]
Choice = Annotated[ChoiceOptions, Parameter(name="*", group=Group("Held-out rows", sort_key=1))]
Encoding = Annotated[EncodingOptions, Parameter(name="*", group=Group("Features", sort_key=3.5))]
_TRAINING, _CHOICE, _ENCODING = TrainingOptions(), ChoiceOptions(), EncodingOptions()


def train(
    data: Data,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    test: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    cv: int | None = None,
    predictions: Path | None = None,
    trace: Annotated[bool, Parameter(negative="")] = False,
    plot: Path | None = None,
    report: Path | None = None,
    stream: Annotated[bool, Parameter(negative="")] = False,
    dask: str | None = None,
    resume: Path | None = None,
    json: Json = False,
    reading: Reading = READING,
    columns: Columns = COLUMNS,
    choice: Choice = _CHOICE,
    coding: Encoding = _ENCODING,
    training: Training = _TRAINING,
) -> None:
    """Train a perceptron, and say how it went.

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
        Write an HTML report that steps through the updates.
    stream
        Train in bounded memory, on files of any size.
    dask
        Train on a cluster: local, or the address of a Dask scheduler.
    resume
        Go on from this model, with its encoding and its settings.
    """
    with progress("Reading"):
        from rosenblatt.jobs.train.job import train

        outputs = {"output": output, "trace": trace, "plot": plot, "report": report, "predictions": predictions}
        ways = {"test": test, "cv": cv, "stream": stream, "dask": dask, "resume": resume}
        options: dict[str, Any] = {**outputs, **ways, **keywords(reading, columns, choice, coding, training)}
        result = train(data, **options)
    say_result(result, json)
