"""The boundary moving update by update."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import get_backend
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from PIL import Image

from rosenblatt.plot.drawing import FIGURE, Sheet, line_key, ring_key
from rosenblatt.plot.film import Film, Frame
from rosenblatt.plot.lettering import wrapped
from rosenblatt.plot.palette import FAINT, INK, colour, marker, marker_width
from rosenblatt.plot.subject import Subject
from rosenblatt.plot.words import row_number, shortened

MAX_UPDATES = 60
_LAST_PAUSE = 2500  # milliseconds
_OLD: dict[str, Any] = {"color": FAINT, "ls": (0, (4, 3)), "lw": 1.2}


def animate(model: Any, X: Any, y: Any) -> FuncAnimation:
    """Show the updates of a model that was fitted on X and y with `trace=True`, each with the row that caused it.

    The result plays inline in a notebook, and has matplotlib's `save` method. It has at most 60 updates and 500 rows.
    """
    from matplotlib import pyplot

    film = Film(Subject.of(model, X, y), MAX_UPDATES)
    frames = [frame for frame, _ in film.frames()]
    figure = pyplot.figure(**FIGURE)
    if "inline" in get_backend():
        pyplot.close(figure)  # A notebook would show a still copy beside the animation.
    screen = _Screen(figure, film, frames)
    return _InlineAnimation(figure, screen.show, frames, interval=screen.interval)


def write_gif(subject: Subject, path: Path) -> None:
    """Write the animation, with a pause on its last frame."""
    film = Film(subject, MAX_UPDATES)
    frames = [frame for frame, _ in film.frames()]
    canvas = FigureCanvasAgg(Figure(**FIGURE, dpi=100))
    screen, images = _Screen(canvas.figure, film, frames), []
    for frame in frames:
        screen.show(frame)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        images.append(image.quantize(255, dither=Image.Dither.NONE))
    pauses = [screen.interval] * (len(images) - 1) + [_LAST_PAUSE]
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=pauses, loop=0)


class _InlineAnimation(FuncAnimation):
    def _repr_html_(self) -> str:
        return self.to_jshtml(default_mode="once")


class _Screen:
    """A figure that shows one frame at a time."""

    def __init__(self, figure: Figure, film: Film, frames: list[Frame]) -> None:
        self.interval = 900 if len(frames) <= 20 else 400
        self._film, self._sheet = film, Sheet(figure.add_subplot())
        self._drawn: list[Artist] = []
        self._sheet.frame(film.view, self._keys(frames))
        self._columns = self._sheet.note_width()
        self._notes = wrapped(" ".join(film.notes(len(film.positions))), self._columns)
        # The layout is made once, with room for the longest note of a frame, so that the axes do not jump.
        self._spare = 1 + max(wrapped(self._caption(frame), self._columns).count("\n") for frame in frames)
        self._title, self._note = self._sheet.head("", self._notes.splitlines(), spare_lines=self._spare)
        self.show(max(frames, key=lambda frame: np.abs(frame.picture.limits).max()))
        figure.get_layout_engine().set(rect=(0.02, 0, 0.98, 1))  # type: ignore[union-attr, call-arg]
        figure.draw_without_rendering()
        figure.set_layout_engine(None)

    def show(self, frame: Frame) -> list[Artist]:
        sheet, subject = self._sheet, self._film.subject
        for artist in self._drawn:
            artist.remove()
        several = len(subject.model.classes) > 2 and not self._film.view.rows_move
        self._drawn = sheet.draw(frame.picture, self._film.labels, faint_borders=several and frame.row is not None)
        self._drawn += [sheet.lines(frame.old_line, gid="before", **_OLD), sheet.lines(frame.line, gid="updated")]
        if self._film.view.is_numbered:
            self._drawn += sheet.number_rows(frame.picture.points[: len(subject)])
        if frame.row is not None and frame.spot is not None:
            own, width = int(subject.labels[frame.row]), marker_width(len(self._film.labels)) + 2
            self._drawn += sheet.ax.plot(*frame.spot, marker=marker(own), color=colour(own), ms=width, zorder=4)
            halo: dict[str, Any] = {"marker": "o", "mfc": "#ffffffc0", "mec": INK, "mew": 2.2, "ms": width + 12}
            self._drawn += sheet.ax.plot(*frame.spot, gid="cause", zorder=3.5, **halo)
            if frame.old_spot is not None:
                ends = tuple(frame.old_spot), tuple(frame.spot)
                arrow = FancyArrowPatch(*ends, arrowstyle="-|>", mutation_scale=12, shrinkB=10, color=INK, zorder=3)
                self._drawn.append(sheet.ax.add_artist(arrow))
        sheet.lettering.write(self._title, frame.title)
        caption = wrapped(self._caption(frame), self._columns)
        caption += "\n " * (self._spare - 1 - caption.count("\n"))
        sheet.lettering.write(self._note, "\n".join(filter(None, [caption or " ", self._notes])))
        return self._drawn

    def _caption(self, frame: Frame) -> str:
        if frame.row is None:
            return frame.note
        subject = self._film.subject
        own = shortened(subject.model.classes[subject.labels[frame.row]], 24)
        result = f" gives {frame.plane}" if frame.plane else ""
        return f"A mistake on {row_number(frame.row)} (class {own}){result}. {frame.note}".strip()

    def _keys(self, frames: list[Frame]) -> list[tuple[Artist, str]]:
        keys: list[tuple[Artist, str]] = []
        if any(frame.picture.borders for frame in frames):
            keys.append((line_key(), "updated line" if any(frame.line for frame in frames) else "boundary"))
        if self._film.view.rows_move:
            keys.append((line_key(lw=1, marker=">", ms=5), "the row's move"))
        else:
            keys.append((line_key(**_OLD), "before the update"))
        return [*keys, (ring_key(12, 2.2), "row of the update"), (ring_key(), "misclassified")]
