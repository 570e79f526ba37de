"""rosenblatt predict"""

import io
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rosenblatt.cli.parameters import READING, Data, MinProbability, Model, Reading, Threshold
from rosenblatt.cli.progress import progress
from rosenblatt.cli.terminal import tell
from rosenblatt.jobs.files import as_sources, check_outputs


def predict(
    model: Model,
    data: Data,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    id: str | None = None,
    probabilities: Annotated[bool, Parameter(negative="")] = False,
    threshold: Threshold = None,
    min_probability: MinProbability = None,
    top: int | None = None,
    explain: int | None = None,
    reading: Reading = READING,
) -> None:
    """Write CSV with a line for each row of the data: prediction, score.

    Parameters
    ----------
    output
        Write to this file, not to standard output. It is packed if its name ends in .gz, .bz2, .xz or .zst.
    id
        Copy this column of the data to the front of each line: a name, or a position from 1.
    probabilities
        Add the probability of each class.
    top
        Give this many classes for each row, the likeliest first, with their probabilities.
    explain
        Add this many reasons: the columns, or the words, that pushed each score most.
    """
    check_outputs([output], [model, *as_sources(data)])
    with progress("Predicting", shown=output is not None or not sys.stdout.isatty()):
        from rosenblatt.jobs.predict import Wanted, predicted_blocks
        from rosenblatt.jobs.predictions import CsvWriter, Thresholds, csv_file, meaning_of_scores
        from rosenblatt.model.model import as_model

        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():  # A pipe gets what a file would.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        fitted, wanted = as_model(model), Wanted(id, probabilities, explain, top)
        with csv_file(output) if output else nullcontext(CsvWriter(sys.stdout)) as writer:
            for columns in predicted_blocks(fitted, data, reading, wanted, Thresholds(threshold, min_probability)):
                writer.write(columns)
    if output or sys.stderr.isatty():  # In a pipe, only trouble goes to standard error.
        sys.stdout.flush()
        tell(meaning_of_scores(fitted.classes))
