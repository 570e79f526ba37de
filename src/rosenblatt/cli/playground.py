"""rosenblatt playground"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rosenblatt.cli.parameters import READING, Reading, keywords
from rosenblatt.cli.terminal import say


def playground(
    data: Annotated[str | None, Parameter(allow_leading_hyphen=False)] = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")] = Path("playground.html"),
    reading: Reading = READING,
) -> None:
    """Write a page on which to place points and watch the perceptron learn. It needs no network.

    Parameters
    ----------
    data
        A file, or an example such as example:iris, with two classes. Two of its columns of numbers become points.
    output
        The HTML file to write.
    """
    from rosenblatt.jobs.playground import playground

    playground(output, data, **keywords(reading))
    say([f"Wrote the playground {output}. Open it in a browser."])
