"""Gathering what the report shows. Its layout is in templates/report."""

import os
from collections.abc import Sequence

from numpy.typing import ArrayLike

from rosenblatt.encoding.frames import Table
from rosenblatt.errors import InputError
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.model.measures import Scored
from rosenblatt.model.model import AnyModel
from rosenblatt.pages.rendering import Json, size_in_page, write_page
from rosenblatt.pages.report import payload, tables
from rosenblatt.pages.report.accuracy import MeasuredRows, accuracy_section, confusion_table
from rosenblatt.pages.report.arithmetic import Arithmetic
from rosenblatt.pages.report.disclosure import Disclosure
from rosenblatt.pages.report.errors import surest_errors
from rosenblatt.pages.report.names import FileNames, RowNamer, paths_of
from rosenblatt.pages.report.settings import settings_of
from rosenblatt.pages.report.summary import fingerprint_of, own_summary, summary_items, title_of
from rosenblatt.pages.report.verdict import verdict_section
from rosenblatt.plot.learnt import MAX_PLANES, LearningCurve
from rosenblatt.plot.palette import colour
from rosenblatt.plot.playback import Playback
from rosenblatt.plot.rows import LabelledRows
from rosenblatt.plot.scene import Scene
from rosenblatt.plot.words import agreement_name, number
from rosenblatt.wording import counted

MAX_UPDATES = 2_000
MAX_DATA_BYTES = 3_500_000


def report(
    model: AnyModel,
    X: Table,
    y: ArrayLike,
    path: str | os.PathLike[str],
    *,
    report_rows: bool = False,
    textbook: bool = False,
    summary: Sequence[str] | None = None,
    place: RowNamer | None = None,
    sample_weight: ArrayLike | None = None,
    held_out: Scored | None = None,
) -> None:
    """Write one HTML file that shows a model on these rows, and needs no network.

    If the model was fitted on X and y with `trace=True`, the page has a player that steps through the updates, at most
    2,000 of them, with the arithmetic of each.

    Parameters
    ----------
    model : a `Model`, a model file, a fitted `Perceptron` or `DualPerceptron`, or a `Pipeline` that ends in one.
    report_rows : put the values of single rows into the page. Without it the page holds none, and no rare category or
        word, unless the model has only one or two columns of numbers, which the picture plots.
    textbook : put in only the values that each update's arithmetic needs.
    summary : lines of text for the top of the page, in place of the report's own. An indented one is a detail.
    place : a function from a row's position in X to its name, in place of "row 1", "row 2", ...
    sample_weight : how much each row of X counts in the accuracy, the confusion matrix and the calibration.
    held_out : how `train` passes the rows that it held out. They lead the page, and X and y are the training rows.
    """
    for name, value in {"report_rows": report_rows, "textbook": textbook}.items():
        if value not in (True, False):  # The word "no" must not let the rows in.
            raise InputError(f"`{name}` must be True or False, not {value!r}.")
    disclosure = Disclosure(LabelledRows.of(model, X, y, sample_weight), report_rows, textbook)
    examples, files = disclosure.safe_examples, FileNames(place, held_out.rows.places if held_out else None)
    classifier, row_name = examples.model.classifier, files.of_rows(place)

    scene, ranking = Scene.of(examples), tables.ranking_of(examples)
    columns = tables.columns_section(ranking, disclosure)
    data = {"scene": payload.scene_data(scene, disclosure.shows_rows), "curves": payload.curves_data(columns.curves)}
    data["curve"], curve_notes = _learning_curve(classifier)
    data["player"], player_notes = _player(disclosure, row_name, MAX_DATA_BYTES - size_in_page(data))

    # A trace is checked against the rows. Without one, nothing says that the model was trained on them.
    kind = "training row" if data["player"] or held_out else "given row"
    own = leading = MeasuredRows.given(examples, row_name, f"the {counted(len(examples), kind)}")
    if held_out:
        leading = MeasuredRows.held_out(examples.model, held_out, files.of_rows(held_out.rows.places))
    accuracy = accuracy_section(leading)
    data["accuracy"] = payload.accuracy_data(accuracy)
    if own.is_weighted:
        scene.notes.append(f"Here each row counts once. {own.headline[-1]}.")
    if summary is None:
        summary = [*own_summary(examples), *leading.headline, *(own.headline[-1:] if held_out else [])]
    lines = disclosure.safe_lines(files.in_lines([summary] if isinstance(summary, str) else summary))

    write_page(
        "report/page.html",
        path,
        title=title_of(examples, [files.of_file(each) for each in paths_of(place)]),
        fingerprint=fingerprint_of(examples),
        summary=list(summary_items(lines)),
        disclosure=disclosure.sentence(),
        classes=examples.class_names,
        palette=list(map(colour, range(MAX_PLANES))),
        leads_with_accuracy=bool(held_out) or own.measures.rare_class is not None,
        accuracy=accuracy,
        errors=surest_errors(leading, disclosure),
        columns=columns,
        player_notes=player_notes,
        gram=tables.gram_table(examples) if data["player"] and disclosure.shows_steps else None,
        own_rows=own.title,
        scene_title=scene.title,
        scene_notes=scene.notes,
        training_confusion=confusion_table(own) if held_out else None,
        settings=settings_of(classifier),
        verdict=verdict_section(examples, row_name if disclosure.shows_rows else None),
        weights=tables.weights_table(ranking, disclosure, row_name),
        curve_notes=curve_notes,
        data=data,
    )


def _learning_curve(classifier: Classifier) -> tuple[Json, list[str]]:
    try:
        curve = LearningCurve.of(classifier)
    except InputError as error:
        return None, [str(error)]
    margin = classifier.attributes["margin_"]
    term = f"{number(margin, 4)} − {agreement_name(classifier)}" if margin else f"−{agreement_name(classifier)}"
    loss = f"An epoch's loss is the sum, over its mistakes, of {term}. It is 0 at best."
    return payload.curve_data(curve), [*curve.notes, loss]


def _player(disclosure: Disclosure, place: RowNamer, room: int) -> tuple[Json, list[str]]:
    """Its data and its notes; or no data, and the reason."""
    try:
        playback = Playback(disclosure.safe_examples, MAX_UPDATES)
        data, shown = payload.player_data(playback, Arithmetic(playback.history, place, disclosure.shows_steps), room)
    except InputError as error:
        return None, [str(error)]
    return data, playback.notes(shown)
