"""A picture for each chosen update, which the animation and the report's player both show."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.plot.regions import outlines
from rosenblatt.plot.rows import LabelledRows
from rosenblatt.plot.scene import absent_boundary, kept_picture, view_notes
from rosenblatt.plot.updates import MAX_SUPPORT, Planes, TracedUpdate, UpdateHistory
from rosenblatt.plot.views import Picture, choose_view, stretched
from rosenblatt.plot.words import is_decided_on_held_out_rows, kept, number, vector

MAX_ROWS = 500
_WORK = 3_000_000_000  # multiplications for all frames together
_OUTLINE_WORK = 500_000  # what the outline of one class counts as
_GRID_VALUES = 12_000_000  # kernel values held for the grid


@dataclass
class Frame:
    """The picture after an update, or at the start, or of the model that was kept."""

    title: str
    picture: Picture
    note: str = ""
    number: int | None = None  # of the update; 0 at the start
    row: int | None = None
    point: np.ndarray | None = None  # where the update's row is
    old_point: np.ndarray | None = None  # where it was, in a view whose rows move
    line: list[np.ndarray] = field(default_factory=list)  # where the updated score is zero, with several classes
    old_line: list[np.ndarray] = field(default_factory=list)
    plane: str = ""  # w and b, where they are those of the line on these axes


class Playback:
    """The frames of at most `most` updates: fewer where the model is so large that they would be slow."""

    def __init__(self, examples: LabelledRows, most: int) -> None:
        self.examples, self.history = examples, UpdateHistory(examples)
        history, units = self.history, examples.units
        sample = examples.sample(MAX_ROWS)
        width = max(1, len(history.support) if history.is_dual else examples.features.size // len(examples))
        straight = examples.kernel in (None, "linear") and not examples.is_bent
        side = 2 if straight else int(np.clip((_GRID_VALUES / width) ** 0.5, 30, 70))
        values = (len(sample) + min(most, history.reach) + side**2 * examples.has_own_axes) * width
        work = len(examples.class_names) * (values + _OUTLINE_WORK)
        self.positions = history.choose(min(most, max(20, _WORK // work)))
        # The rows of the updates come after the sample, and each is drawn only in its own frame.
        self.view = choose_view(examples, np.r_[sample, history.trace.rows[self.positions]], for_updates=True)
        self.labels = examples.labels[sample]
        self._axes_are_features = not (units.is_scaled or units.axis_plans)
        self._basis = history.basis(self.view.features)
        grid = self.view.grid(side)
        self._grid = None if grid is None else history.basis(grid)

    def notes(self, shown: int) -> list[str]:
        """What the pictures show and leave out, if so many of the updates are shown."""
        history, total = self.history, self.history.attributes["n_updates_"]
        notes = view_notes(self.view, len(self.labels))
        if not history.trace.complete:
            notes.append(f"The trace holds only {len(history.trace):,} of the {total:,} updates.")
        if history.reach < len(history.trace):
            notes.append(f"The dual form is followed until {MAX_SUPPORT:,} rows have α > 0.")
        if shown < history.reach:
            notes.append(f"{shown:,} of the {total:,} updates are shown, more of the early ones.")
        return notes

    def frames(self) -> Iterator[tuple[Frame, TracedUpdate | None]]:
        history, fit = self.history, self.history.attributes
        start = history.start()
        picture = self.view.picture(*self._scores(start))
        yield Frame("Start", picture, self._note(picture, start), 0), None
        for at, update in enumerate(history.updates(self.positions), start=len(self.labels)):
            yield self._frame(update, at), update
        moved = ", with an intercept set on held-out rows" if is_decided_on_held_out_rows(history.classifier) else ""
        if fit["kept_"] != "last" or history.reach < fit["n_updates_"] or moved:
            yield Frame("The model", kept_picture(self.view), f"It keeps {kept(history.classifier)}{moved}."), None

    def _scores(self, state: Planes) -> tuple[np.ndarray, np.ndarray | None]:
        return state.scores(self._basis), None if self._grid is None else state.scores(self._grid)

    def _frame(self, update: TracedUpdate, at: int) -> Frame:
        (old_scores, old_grid), (scores, grid) = self._scores(update.before), self._scores(update.after)
        old_point = self.view.points(old_scores)[at]
        picture = self.view.picture(scores, grid, also=old_point[None])
        title = f"Update {update.number:,} of {self.history.attributes['n_updates_']:,}, epoch {update.epoch:,}"
        frame = Frame(title, picture, self._note(picture, update.after), update.number, update.row, picture.points[at])
        if self.view.rows_move:
            frame.old_point = old_point
        else:
            frame.old_line = self._zero_line(update, picture, old_grid)
            frame.line = self._zero_line(update, picture, grid) if scores.shape[1] > 1 else []
            if scores.shape[1] == 1 and not self.history.is_dual and self._axes_are_features:
                frame.plane = f"w = {vector(update.after.coef[0], 4)}, b = {number(update.after.intercept[0], 4)}"
        return frame

    def _zero_line(self, update: TracedUpdate, picture: Picture, grid_scores: np.ndarray | None) -> list[np.ndarray]:
        scores = self.view.field(picture.limits, grid_scores)
        assert scores is not None
        return stretched(outlines(update.lead(scores)[:, :, None])[1], picture.limits)

    def _note(self, picture: Picture, state: Planes) -> str:
        return absent_boundary(self.view, picture, None if state.coef.any() else state.intercept)
