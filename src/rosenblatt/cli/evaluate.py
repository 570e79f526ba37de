"""rosenblatt evaluate"""

from pathlib import Path

from rosenblatt.cli.parameters import READING, Data, Json, MinProbability, Model, Reading, Threshold, keywords
from rosenblatt.cli.progress import progress
from rosenblatt.cli.terminal import say_result


def evaluate(
    model: Model,
    data: Data,
    /,
    *,
    threshold: Threshold = None,
    min_probability: MinProbability = None,
    predictions: Path | None = None,
    json: Json = False,
    reading: Reading = READING,
) -> None:
    """Measure a model on labelled data: accuracy, figures for each class, and the confusion matrix.

    Parameters
    ----------
    predictions
        Write each row's line, label, prediction, score and probabilities to this CSV file.
    """
    with progress("Evaluating"):
        from rosenblatt.jobs.evaluate import evaluate

        result = evaluate(
            model,
            data,
            threshold=threshold,
            min_probability=min_probability,
            predictions=predictions,
            **keywords(reading),
        )
    say_result(result, json)
