"""`train`: from a raw file to a model, its figures and its files."""

from contextlib import nullcontext
from dataclasses import asdict, replace
from typing import Any

from rosenblatt.choosing.held_out import HeldOut
from rosenblatt.choosing.request import LEAST_ROWS
from rosenblatt.choosing.selection import Figure
from rosenblatt.choosing.stricter import at_random
from rosenblatt.errors import InputError, argument
from rosenblatt.jobs.files import Location, Source, Sources, are_several, as_sources, check_outputs
from rosenblatt.jobs.options import check_types, sorted_out
from rosenblatt.jobs.predictions import csv_file, meaning_of_scores
from rosenblatt.jobs.train import cross_validation, in_memory, outputs
from rosenblatt.jobs.train.advice import advice
from rosenblatt.jobs.train.options import ChoiceOptions, EncodingOptions, TrainingOptions, named_as_options
from rosenblatt.jobs.train.result import TrainResult
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.test_set import TestSet
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.model.model import AnyModel
from rosenblatt.reading.files import read_dataset
from rosenblatt.reading.options import ColumnOptions, ReadOptions
from rosenblatt.training.progress import stage

_IN_MEMORY = ["cv", "tune", "trace", "plot", "report", "order"]
# The first of the options does not go with any of the others, and why.
_CLASHES = [
    ("test", ["cv"], "both measure the held-out accuracy. Choose one"),
    ("stream", ["dask"], "they are two ways to train on large files. Choose one"),
    ("stream", _IN_MEMORY, "that needs all the rows in memory. Try it on a sample"),
    ("dask", _IN_MEMORY, "that needs all the rows in memory. Try it on a sample"),
    ("order", ["cv"], "the folds have other rows"),
    ("resume", ["dask"], f"go on with {argument('stream', True)} instead"),
    ("resume", ["cv", "holdout", "group"], f"the model may have seen the held-out rows. Use {argument('test')}"),
    ("resume", ["tune"], "the model may have seen the held-out rows. Train a new one"),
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
    report_rows: bool = False,
    stream: bool = False,
    dask: str | None = None,
    resume: "AnyModel | None" = None,
    **options: Any,
) -> TrainResult:
    """Train on a file or a data frame as the command does. Each keyword is an option's name, with underscores.

    Print the result for the summary. Its `model` is the pipeline, and `to_dict()` gives the command's JSON.

    >>> train("example:textbook", textbook=True).model[1].coef_
    array([[1., 1.]])
    """
    ways = {"test": test, "cv": cv, "stream": stream, "dask": dask, "resume": resume, "trace": trace}
    files = {"output": output, "plot": plot, "report": report, "predictions": predictions}
    check_types(train, ways | files | {"report_rows": report_rows})
    reading, setup = _sorted_out(options)
    _check_together(**ways, **files, **asdict(setup.choice), group=reading.group, order=setup.training.order)
    if setup.choice.tune and setup.choice.holdout is False:
        raise InputError(
            f"{argument('tune')} does not go with {argument('holdout', False)}: it chooses on held-out rows."
        )
    if report_rows and not report:
        raise InputError(f"{argument('report_rows')} needs {argument('report')}, with the name of the file to write.")
    if predictions and test is None and cv is None and not setup.holds_out:
        raise outputs.nothing_held_out()
    sources = as_sources(source)
    test_set = TestSet([] if test is None else as_sources(test), sources, reading)
    check_outputs(files.values(), sources + test_set.sources)
    check_outputs([plot, report, predictions], [resume])
    setup = replace(setup, trace=trace or outputs.is_animation(plot), tested=test is not None)

    with named_as_options():
        folds: list[HeldOut] = []
        if resume is not None:
            from rosenblatt.jobs.train import resuming

            trained = resuming.resume(resume, sources, reading, setup, stream, player=report is not None)
        else:
            setup = replace(setup, trace=setup.trace or bool(report and not setup.training.penalty))
            trained, folds = _train_anew(sources, reading, setup, cv, stream, dask, test_set)
    stage("Summing up")
    with csv_file(predictions) if predictions else nullcontext() as writer:
        tested = test_set.measure(trained, writer)
        if writer and not tested:
            outputs.write_held_out(trained, writer, are_several(sources))
        lesson = setup.training.textbook or (trained.tally.rows.sum() < LEAST_ROWS and resume is None)
        accuracies, remarks = [fold.accuracy for fold in folds], advice(trained, setup, lesson)
        result = TrainResult(trained, tested, test_set.copies, accuracies, setup.holds_out, trace, lesson, remarks)
        if report:
            outputs.write_report(result, test_set, report, report_rows, setup.training.textbook)
        if plot:
            outputs.draw(trained, plot)
    remarks += [f"{words} {path}" for words, path in (("Drew", plot), ("Wrote the report", report)) if path]
    if predictions:
        remarks.append(f"Wrote the predictions to {predictions}. {meaning_of_scores(trained.model.classes)}")
    if output:  # The model is written last, so that a run that fails leaves the old one.
        trained.model.save(output)
        remarks.append(f"Saved the model to {output}")
    trained.forget_rows(but_features=trace)
    return result


def _sorted_out(options: dict[str, Any]) -> tuple[ReadOptions, Setup]:
    for name in ("tol", "char_ngrams"):
        if options.get(name, "") is None:
            options[name] = "none"  # For every other option, None leaves the choice to the defaults.
    reading, *rest = sorted_out(
        "train", options, ReadOptions, TrainingOptions, ChoiceOptions, EncodingOptions, ColumnOptions
    )
    if str(reading.time).lower() == "none" and reading.time is not None:
        return replace(reading, time=None), replace(Setup(*rest), finds_time=False)
    return reading, Setup(*rest)


def _train_anew(
    sources: list[Source],
    reading: ReadOptions,
    setup: Setup,
    cv: int | None,
    stream: bool,
    dask: str | None,
    test: TestSet,
) -> tuple[Trained, list[HeldOut]]:
    setup.check()
    if dask is not None:
        from rosenblatt.jobs.train import clusters

        return clusters.train(sources, reading, setup, dask), []
    if stream:
        from rosenblatt.jobs.train import streaming

        return streaming.train(sources, reading, setup), []
    dataset = read_dataset(sources, reading, setup.columns)
    test.open(dataset.schema)
    drawn = [] if cv is None else cross_validation.draw_folds(dataset, cv, setup.seed)
    trained, plain = in_memory.train(dataset, setup)
    if not drawn:
        return trained, []
    folds = cross_validation.cross_validate(dataset, setup, plain, drawn)
    # The folds' figure takes the place of that of rows drawn in the same way. A stricter one still leads.
    crossed = Figure(at_random(dataset), HeldOut.joined(folds))
    figures = [crossed if each.split == crossed.split else each for each in trained.figures]
    trained.figures = figures if any(each is crossed for each in figures) else [*figures, crossed]
    return trained, folds


def _check_together(**options: object) -> None:
    given = {name for name, value in options.items() if value is not None and value is not False}
    for first, others, reason in _CLASHES:
        for second in others:
            if {first, second} <= given:
                raise InputError(f"{argument(first)} does not go with {argument(second)}: {reason}.")
