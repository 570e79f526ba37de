"""The picture of the model that was kept, and what must be said beside it."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.labels import winners
from rosenblatt.model.explaining.weights import intercept_of
from rosenblatt.plot.palette import MAX_LEGEND
from rosenblatt.plot.rows import LabelledRows
from rosenblatt.plot.views import Picture, View, choose_view
from rosenblatt.plot.words import number
from rosenblatt.wording import counted, percent

MAX_ROWS = 2_000
_GRID_WORK = 100_000_000  # kernel values


@dataclass
class Scene:
    view: View
    picture: Picture
    title: str
    notes: list[str]

    @classmethod
    def of(cls, examples: LabelledRows) -> "Scene":
        view = choose_view(examples, examples.sample(MAX_ROWS))
        picture = kept_picture(view)
        wrong = int((examples.outcome[0].classes != examples.labels).sum())
        title = f"{counted(wrong, 'error') if wrong else 'No errors'} in {counted(len(examples), 'row')}"
        if wrong:
            title += f" (accuracy {percent((len(examples) - wrong) / len(examples))})"
        coef = examples.model.classifier.coef
        has_weights = coef is None or coef.any()
        absent = absent_boundary(view, picture, None if has_weights else intercept_of(examples.model))
        return cls(view, picture, title, [*view_notes(view, len(view.rows)), *filter(None, [absent])])


def kept_picture(view: View) -> Picture:
    examples, fit = view.examples, view.examples.model.classifier.attributes
    side = 120 if examples.is_bent else 2
    if not examples.model.is_linear:
        cost = fit["n_updates_"] if fit["kept_"] == "vote" else len(fit["support_"])
        side = int(np.clip((_GRID_WORK / max(cost, 20 * len(examples.class_names))) ** 0.5, 30, 200))
    grid = view.grid(side)
    return view.picture(
        examples.model.scores_of(view.features), None if grid is None else examples.model.scores_of(grid)
    )


def view_notes(view: View, drawn: int) -> list[str]:
    """What a view shows, and what it leaves out."""
    notes, classes = [view.note] if view.note else [], len(view.examples.class_names)
    if drawn < len(view.examples):
        notes.append(f"A sample of {drawn:,} of the {len(view.examples):,} rows is drawn.")
    if classes > MAX_LEGEND:
        notes.append(f"The legend names the first {MAX_LEGEND} of {classes:,} classes.")
    return notes


def absent_boundary(view: View, picture: Picture, bare_intercept: np.ndarray | None) -> str:
    """Why a picture has no line in it, if it has none. `bare_intercept` is b, if every w is zero."""
    if bare_intercept is not None:
        called = view.examples.class_names[int(winners(bare_intercept[None])[0])]
        called = "−1" if called == "-1" else called
        score = f"scores b = {number(bare_intercept[0])}" if len(bare_intercept) == 1 else "has the same scores"
        return f"With w = 0 there is no line: every point {score}, and is called {called}."
    if len(picture.regions) == 1:
        return f"No boundary crosses the picture: all of it is {view.examples.class_names[min(picture.regions)]}."
    return ""
