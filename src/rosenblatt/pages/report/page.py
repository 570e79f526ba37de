"""Putting the report together as one file."""

import os
from collections.abc import Callable, Sequence
from importlib.resources import files
from string import Template

from numpy.typing import ArrayLike

from rosenblatt.atomic import replacing
from rosenblatt.encoding.frames import Table
from rosenblatt.errors import InputError
from rosenblatt.fitting.inputs import checked_sample_weight
from rosenblatt.model.pipelines import Model, Scored
from rosenblatt.pages.report import accuracy, payload, tables
from rosenblatt.pages.report.accuracy import Tested
from rosenblatt.pages.report.markup import Html, Json, joined, notes, tag
from rosenblatt.pages.report.names import RowNames, without_folders
from rosenblatt.pages.report.settings import settings_list
from rosenblatt.pages.report.summary import summary_lines, summary_list
from rosenblatt.pages.report.verdict import verdict_section
from rosenblatt.plot.examples import Examples, Fitted
from rosenblatt.plot.measures import LearningCurve, agreement_name
from rosenblatt.plot.playback import Playback
from rosenblatt.plot.scene import Scene
from rosenblatt.plot.words import number, shortened
from rosenblatt.wording import counted

MAX_UPDATES = 2_000
MAX_DATA_BYTES = 3_500_000
_SCRIPTS = ["axes.js", "picture.js", "charts.js", "player.js", "threshold.js", "page.js"]


def report(
    model: Model,
    X: Table,
    y: ArrayLike,
    path: str | os.PathLike[str],
    *,
    summary: Sequence[str] | None = None,
    place: Callable[[int], str] | None = None,
    sample_weight: ArrayLike | None = None,
    held_out: Scored | None = None,
) -> None:
    """Write one HTML file that shows a model on these rows, and needs no network.

    If the model was fitted on X and y with `trace=True`, the page has a player that steps through the updates, at most
    2,000 of them, with the arithmetic of each.

    Parameters
    ----------
    model : a fitted `Perceptron` or `DualPerceptron`, or a `Pipeline` that ends in one.
    summary : lines of text for the top of the page, in place of the report's own. An indented one is a detail.
    place : a function from a row's position in X to its name, in place of "row 1", "row 2", ...
    sample_weight : how much each row of X counts in the accuracy, the confusion matrix and the calibration.
    held_out : how `train` passes the rows that it held out. They lead the page, and X and y are the training rows.
    """
    examples, names = Examples.of(model, X, y), RowNames(place)
    weights = None if sample_weight is None else checked_sample_weight(sample_weight, len(examples))
    if weights is not None and not weights.any():
        raise InputError("Every sample_weight is 0, so there is nothing to measure.")
    fitted, scene = examples.model, Scene.of(examples)
    data: dict[str, Json] = {"scene": payload.scene_data(scene)}
    data["curve"], curve = _learning_curve(fitted)
    ranking = fitted.ranking(examples.features)
    data["curves"], columns = tables.columns_section(fitted, ranking)
    data["player"], player = _player(examples, names, MAX_DATA_BYTES - payload.size(data))
    # A trace is checked against the rows. Without one, nothing says that the model was trained on them.
    kind = "training row" if data["player"] or held_out else "given row"
    own = Tested(
        fitted, X, examples.labels, examples.predictions, names, f"the {counted(len(examples), kind)}", weights
    )
    tested = own if held_out is None else Tested.held_out(fitted, held_out)
    data["accuracy"], results = _accuracy(tested)
    if summary is None:
        summary = [*summary_lines(examples), *dict.fromkeys(map(accuracy.accuracy_line, [tested, own]))]
    paths = names.paths + (RowNames(held_out.rows.places).paths if held_out else [])
    lines = without_folders([summary] if isinstance(summary, str) else summary, paths)
    trained = _filled(
        "model.html",
        rows=own.title,
        scene_title=scene.title,
        scene_notes=notes(
            scene.notes + [f"Here each row counts once. {accuracy.accuracy_line(own)}."] * own.is_weighted
        ),
        confusion=tag("div", accuracy.confusion(own), id="training-confusion") if held_out else "",
    )
    page = _filled(
        "page.html",
        title=_title(examples, names),
        styles=Html(_asset("styles.css")),
        summary=summary_list(lines),
        sections=joined([results, columns, player, trained] if held_out else [player, trained, results, columns]),
        settings=settings_list(fitted),
        rows=own.title,
        verdict=verdict_section(examples, names),
        weights=tables.weights_section(fitted, ranking, names),
        curve=curve,
        data=Html(payload.as_json(data)),
        script=Html("\n".join(map(_asset, _SCRIPTS))),
    )
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def _title(examples: Examples, names: RowNames) -> str:
    """The data comes first, since a tab shows only the start."""
    model, data = examples.model, [shortened(name, 40) for name in names.files.values()]
    source = (data[0] + f" and {len(data) - 1:,} more" * (len(data) > 1)) if data else counted(len(examples), "row")
    target = examples.label or (
        " or ".join(model.classes) if len(model.classes) < 4 else f"{len(model.classes):,} classes"
    )
    kernel = f", {model.kernel} kernel" if model.kernel in ("rbf", "poly") else ""
    return f"{source}: {shortened(target, 40)}{kernel}"


def _accuracy(tested: Tested) -> tuple[Json, Html]:
    two = len(tested.model.classes) == 2
    points, calibration = accuracy.calibration(tested)
    sentences = [
        "Each of these rows was scored by a model that was not trained on it, so they tell what to expect of new rows."
        if tested.is_held_out
        else "A model does better on the rows that it was trained on than it will on new ones."
    ]
    section = _filled(
        "accuracy.html",
        heading="Accuracy on held-out rows" if tested.is_held_out else f"Accuracy on {tested.title}",
        answer=accuracy.accuracy_line(tested),
        notes=notes(
            sentences + ["Each row counts by its weight, so the counts are sums of weights."] * tested.is_weighted
        ),
        confusion=accuracy.confusion(tested),
        threshold=_filled("threshold.html", **accuracy.threshold_words(tested)) if two else "",
        calibration=calibration,
        errors=accuracy.surest_errors(tested),
    )
    return {"calibration": points, "threshold": accuracy.threshold_data(tested) if two else None}, section


def _learning_curve(model: Fitted) -> tuple[Json, Html]:
    try:
        curve = LearningCurve.of(model)
    except InputError as error:
        return None, tag("p", str(error))
    margin = f"{number(model.perceptron.margin_, 4)} − " if model.perceptron.margin_ else "−"
    loss = f"An epoch's loss is the sum, over its mistakes, of {margin}{agreement_name(model)}. It is 0 at best."
    return payload.curve_data(curve), notes([*curve.notes, loss])


def _player(examples: Examples, place: Callable[[int], str], room: int) -> tuple[Json, Html]:
    try:
        playback = Playback(examples, MAX_UPDATES)
        data, shown = payload.player_data(playback, place, room)
        body = _filled("player.html", gram=tables.gram_section(examples), notes=notes(playback.notes(shown)))
    except InputError as error:
        data, body = None, tag("p", f"There is no player. {error}")
    return data, tag("section", tag("h2", "Training, update by update"), body, id="updates")


def _filled(template: str, **parts: str) -> Html:
    return Html(Template(_asset(template)).substitute({key: joined([part]) for key, part in parts.items()}))


def _asset(name: str) -> str:
    return (files("rosenblatt.pages.report") / "assets" / name).read_text(encoding="utf-8")
