"""rosenblatt check"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rosenblatt.cli.parameters import COLUMNS, READING, Columns, Data, Json, Reading, keywords
from rosenblatt.cli.progress import progress
from rosenblatt.cli.terminal import say_result


def check(
    data: Data,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    intercept: bool = True,
    scale: bool = False,
    json: Json = False,
    reading: Reading = READING,
    columns: Columns = COLUMNS,
) -> None:
    """Say whether a plane separates the classes, and give the evidence.

    Parameters
    ----------
    output
        Save the separating plane, if there is one, as a model.
    intercept
        Whether the plane may miss the origin.
    scale
        Whether to scale numbers first, as train does. That changes R and the margin.
    """
    with progress("Reading"):
        from rosenblatt.jobs.check import check

        result = check(data, output=output, intercept=intercept, scale=scale, **keywords(reading, columns))
    say_result(result, json)
