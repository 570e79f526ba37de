"""The files that `train` writes beside the model: held-out predictions, a figure and the report."""

from rosenblatt.choosing.request import LEAST_ROWS
from rosenblatt.errors import InputError, argument, in_callers_words
from rosenblatt.jobs.files import Location
from rosenblatt.jobs.predictions import CsvWriter, Predictions, labelled
from rosenblatt.jobs.train.result import TrainResult
from rosenblatt.jobs.train.summary import which_rows
from rosenblatt.jobs.train.test_set import TestSet
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.model.measures import Scored
from rosenblatt.training.progress import stage


def nothing_held_out() -> InputError:
    return InputError(
        f"{argument('predictions')} needs held-out rows, and this run has none: {argument('holdout', True)} needs "
        f"{LEAST_ROWS} rows on one machine. Use {argument('cv')} or {argument('test')}."
    )


def write_held_out(trained: Trained, writer: CsvWriter, several_files: bool) -> None:
    if not trained.figures or trained.places is None:
        raise nothing_held_out()
    held, classes = trained.figures[0].held, trained.model.classifier.classes
    found = Predictions.of(held.scores, held.probabilities).columns(classes.tolist())
    writer.write(labelled(trained.places(held.rows), classes[held.labels].tolist(), several_files) + found)


def is_animation(plot: Location | None) -> bool:
    """It also refuses a kind of file that cannot be drawn."""
    if plot is None:
        return False
    from rosenblatt.plot.files import check_figure_path

    return check_figure_path(plot) == "gif"


def draw(trained: Trained, path: Location) -> None:
    from rosenblatt.plot.files import save_figure

    stage("Drawing")
    assert trained.dataset is not None
    save_figure(trained.model, trained.dataset.X, trained.dataset.y, path)


def write_report(result: TrainResult, test_set: TestSet, path: Location, report_rows: bool, textbook: bool) -> None:
    from rosenblatt.pages.report.page import report

    stage("Writing")
    trained, dataset = result.trained, result.trained.dataset
    assert dataset is not None
    scored = test_set.scored(trained.model, result.test.rows) if result.test else None
    if scored is None and trained.figures:
        split, held = trained.figures[0]
        scored = Scored(dataset.only(held.rows), held.scores, held.probabilities, which_rows(split, held.folds))
    report(
        trained.model,
        dataset.X,
        dataset.y,
        path,
        summary=list(map(in_callers_words, result.summary())),
        place=dataset.places,
        held_out=scored,
        sample_weight=dataset.weights,
        report_rows=report_rows,
        textbook=textbook,
    )
