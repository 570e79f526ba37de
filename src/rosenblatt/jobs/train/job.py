"""`train`: from a raw file to a model, its figures and its files."""

import os
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from rosenblatt.errors import InputError, argument, in_callers_words
from rosenblatt.jobs.evaluate import as_model
from rosenblatt.jobs.files import Location, Source, Sources, are_several, as_sources, check_outputs
from rosenblatt.jobs.options import ChoiceOptions, EncodingOptions, TrainingOptions, named_as_options, sorted_out
from rosenblatt.jobs.predictions import CsvWriter, Predictions, csv_file, labelled, meaning_of_scores
from rosenblatt.jobs.train import crossing, fitting, streaming, summary
from rosenblatt.jobs.train.fitting import Trained
from rosenblatt.jobs.train.holdout import LEAST_ROWS, HeldOut
from rosenblatt.jobs.train.outcome import Training, sum_up
from rosenblatt.jobs.train.resuming import Resumed
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.testing import Test
from rosenblatt.model.file.model_file import save
from rosenblatt.model.pipelines import Model, Scored, needed_columns
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.options import ColumnOptions, ReadOptions
from rosenblatt.training.progress import stage

_IN_MEMORY = ["cv", "tune", "trace", "plot", "report"]
# The first of the options does not go with any of the others, and why.
_CLASHES = [
    ("test", ["cv"], "both measure the held-out accuracy. Choose one"),
    ("stream", ["dask"], "they are two ways to train on large files. Choose one"),
    ("stream", _IN_MEMORY, "that needs all the rows in memory. Try it on a sample"),
    ("dask", _IN_MEMORY, "that needs all the rows in memory. Try it on a sample"),
    ("dask", ["holdout", "probabilities", "group"], f"a cluster holds no rows out. Use {argument('stream', True)}"),
    ("resume", ["dask"], f"go on with {argument('stream', True)} instead"),
    ("resume", ["cv", "holdout", "group"], f"the model may have seen the held-out rows. Use {argument('test')}"),
    ("resume", ["tune", "probabilities"], "the model may have seen the held-out rows. Train a new one"),
]


def train(
    source: Sources,
    *,
    output: Location | None = None,
    test: "Sources | None" = None,
    cv: int | None = None,
    predictions: Location | None = None,
    trace: bool = False,
    plot: Location | None = None,
    report: Location | None = None,
    stream: bool = False,
    dask: str | None = None,
    resume: Model | Location | None = None,
    **options: Any,
) -> Training:
    """Train on a file or a data frame as the command does. Each keyword is an option's name, with underscores.

    Print the result for the summary. Its `model` is the pipeline, and `to_dict()` gives the command's JSON.

    >>> train("example:textbook", textbook=True).model[1].coef_
    array([[1., 1.]])
    """
    for name in ("tol", "char_ngrams"):
        if options.get(name, "") is None:
            options[name] = "none"  # For every other option, None leaves the choice to the defaults.
    reading, *rest = sorted_out(
        "train", options, ReadOptions, TrainingOptions, ChoiceOptions, EncodingOptions, ColumnOptions
    )
    setup, ways = Setup(*rest), {"test": test, "cv": cv, "stream": stream, "dask": dask, "resume": resume}
    _check_together(**ways, **asdict(setup.choice), group=reading.group, trace=trace, plot=plot, report=report)
    if setup.choice.tune and setup.choice.holdout is False:
        raise InputError(
            f"{argument('tune')} does not go with {argument('holdout', False)}: it chooses on held-out rows."
        )
    if predictions and test is None and cv is None and not (setup.holds_out and dask is resume is None):
        raise _nothing_held_out()
    sources = as_sources(source)
    test_data = Test([] if test is None else as_sources(test), sources, reading)
    check_outputs([output, plot, report, predictions], sources + test_data.sources)
    check_outputs([plot, report, predictions], [resume])
    setup = replace(setup, trace=trace or (plot is not None and _figure_format(plot) == "gif"))

    with named_as_options():
        folds: list[HeldOut] = []
        if resume is not None:
            trained = _resume(sources, reading, Resumed(as_model(resume), setup, report is not None), stream, test_data)
        else:
            setup = replace(setup, trace=setup.trace or bool(report and not setup.training.penalty))
            trained, folds = _train_anew(sources, reading, setup, cv, stream, dask, test_data)
    with ExitStack() as stack:  # Files are written with the model last, so that a run that fails leaves the old one.
        stage("Summing up")
        writer = stack.enter_context(csv_file(predictions)) if predictions else None
        tested = test_data.measure(trained.model, writer)
        if writer and not tested:
            _write_held_out(trained, writer, are_several(sources))
        lines = sum_up(
            trained, setup, tested, Path(resume).name if isinstance(resume, str | os.PathLike) else "a model"
        )
        held = None if not report else test_data.scored(trained.model, tested.rows) if tested else _scored(trained)
        lines += _draw(trained, lines, held, plot, report)
    if predictions:
        lines.append(f"Wrote the predictions to {predictions}. {meaning_of_scores(trained.model.classes_.tolist())}")
    if output:
        save(trained.model, output)
        lines.append(f"Saved the model to {output}")
    return Training(trained, trace, [fold.accuracy for fold in folds], setup.holds_out, tested, lines)


def _train_anew(
    sources: list[Source],
    reading: ReadOptions,
    setup: Setup,
    cv: int | None,
    stream: bool,
    dask: str | None,
    test: Test,
) -> tuple[Trained, list[HeldOut]]:
    setup.estimator()  # A fault in the options shows before the reading.
    if dask is not None:
        from rosenblatt.jobs.train import clusters

        return clusters.train(sources, reading, setup, dask), []
    if stream:
        return streaming.train(sources, reading, setup), []
    dataset = read_dataset(sources, reading, setup.columns)
    test.open(dataset.schema)
    drawn = [] if cv is None else crossing.draw_folds(dataset, cv, setup.seed)
    trained = fitting.train(dataset, setup)
    if not drawn:
        return trained, []
    folds = crossing.cross_validate(dataset, setup, trained.model[0], drawn)
    return replace(trained, held=HeldOut.joined(folds)), folds


def _resume(sources: list[Source], reading: ReadOptions, resumed: Resumed, stream: bool, test: Test) -> Trained:
    test.open(resumed.schema, needed_columns(resumed.encoder))
    return streaming.resume(sources, reading, resumed) if stream else resumed.train(resumed.whole(sources, reading))


def _check_together(**options: object) -> None:
    given = {name for name, value in options.items() if value is not None and value is not False}
    for first, others, reason in _CLASHES:
        for second in others:
            if {first, second} <= given:
                raise InputError(f"{argument(first)} does not go with {argument(second)}: {reason}.")


def _nothing_held_out() -> InputError:
    return InputError(
        f"{argument('predictions')} needs held-out rows, and this run has none: {argument('holdout', True)} needs "
        f"a new model and {LEAST_ROWS} rows. Use {argument('cv')} or {argument('test')}."
    )


def _write_held_out(trained: Trained, writer: CsvWriter, several_files: bool) -> None:
    if trained.held is None or trained.places is None:
        raise _nothing_held_out()
    held, classes = trained.held.in_file_order(), trained.model.classes_
    found = Predictions.of(held.scores, held.probabilities).columns(classes.tolist())
    writer.write(labelled(trained.places.only(held.rows), classes[held.labels].tolist(), several_files) + found)


def _scored(trained: Trained) -> Scored | None:
    if trained.held is None or trained.dataset is None:
        return None
    held = trained.held.in_file_order()
    return Scored(trained.dataset.only(held.rows), held.scores, held.probabilities, summary.which_rows(held))


def _figure_format(path: Location) -> str:
    from rosenblatt.plot.files import check_figure_path

    return check_figure_path(path)


def _draw(
    trained: Trained, lines: list[str], held: Scored | None, plot: Location | None, report: Location | None
) -> list[str]:
    model, dataset, written = trained.model, trained.dataset, []
    stage("Writing")
    if plot and dataset:
        from rosenblatt.plot.files import save_figure

        save_figure(model, dataset.X, dataset.y, plot)
        written.append(f"Drew {plot}")
    if report and dataset:
        from rosenblatt.pages.report import page

        words = list(map(in_callers_words, lines))
        page.report(
            model,
            dataset.X,
            dataset.y,
            report,
            summary=words,
            place=dataset.places,
            held_out=held,
            sample_weight=dataset.weights,
        )
        written.append(f"Wrote the report {report}")
    return written
