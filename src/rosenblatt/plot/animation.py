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
from numpy.typing import ArrayLike
from PIL import Image

from rosenblatt.encoding.frames import Table
from rosenblatt.model.model import AnyModel
from rosenblatt.plot.drawing import FIGURE, Chart, line_key, ring_key
from rosenblatt.plot.fonts import wrapped
from rosenblatt.plot.palette import FAINT, INK, colour, marker, marker_width
from rosenblatt.plot.playback import Frame, Playback
from rosenblatt.plot.rows import LabelledRows
from rosenblatt.plot.words import row_number, shortened

MAX_UPDATES = 60
_LAST_PAUSE = 2500  # milliseconds
_OLD: dict[str, Any] = {"color": FAINT, "ls": (0, (4, 3)), "lw": 1.2}


def animate(model: AnyModel, X: Table, y: ArrayLike) -> FuncAnimation:
    """Show the updates of a model that was fitted on X and y with `trace=True`, each with the row that caused it.

    The result plays inline in a notebook, and has matplotlib's `save` method. It has at most 60 updates and 500 rows.
    """
    from matplotlib import pyplot

    playback = Playback(LabelledRows.of(model, X, y), MAX_UPDATES)
    frames = [frame for frame, _ in playback.frames()]
    figure = pyplot.figure(**FIGURE)
    if "inline" in get_backend():
        pyplot.close(figure)  # A notebook would show a still copy beside the animation.
    drawer = _FrameDrawer(figure, playback, frames)
    return _InlineAnimation(figure, drawer.show, frames, interval=drawer.interval)


def write_gif(examples: LabelledRows, path: Path) -> None:
    """Write the animation, with a pause on its last frame."""
    playback = Playback(examples, MAX_UPDATES)
    frames = [frame for frame, _ in playback.frames()]
    canvas = FigureCanvasAgg(Figure(**FIGURE, dpi=100))
    drawer, images = _FrameDrawer(canvas.figure, playback, frames), []
    for frame in frames:
        drawer.show(frame)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        images.append(image.quantize(255, dither=Image.Dither.NONE))
    pauses = [drawer.interval] * (len(images) - 1) + [_LAST_PAUSE]
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=pauses, loop=0)


class _InlineAnimation(FuncAnimation):
    def _repr_html_(self) -> str:
        return self.to_jshtml(default_mode="once")


class _FrameDrawer:
    """A figure that shows one frame at a time."""

    def __init__(self, figure: Figure, playback: Playback, frames: list[Frame]) -> None:
        self.interval = 900 if len(frames) <= 20 else 400
        self._playback, self._chart = playback, Chart(figure.add_subplot())
        self._drawn: list[Artist] = []
        self._chart.frame(playback.view, self._keys(frames))
        self._columns = self._chart.note_width()
        self._notes = wrapped(" ".join(playback.notes(len(playback.positions))), self._columns)
        # The layout is made once, with room for the longest note of a frame, so that the axes do not jump.
        self._spare = 1 + max(wrapped(self._caption(frame), self._columns).count("\n") for frame in frames)
        self._title, self._note = self._chart.head("", self._notes.splitlines(), spare_lines=self._spare)
        self.show(max(frames, key=lambda frame: np.abs(frame.picture.limits).max()))
        figure.get_layout_engine().set(rect=(0.02, 0, 0.98, 1))  # type: ignore[union-attr, call-arg]
        figure.draw_without_rendering()
        figure.set_layout_engine(None)

    def show(self, frame: Frame) -> list[Artist]:
        chart, examples = self._chart, self._playback.examples
        for artist in self._drawn:
            artist.remove()
        several = len(examples.class_names) > 2 and not self._playback.view.rows_move
        self._drawn = chart.draw(frame.picture, self._playback.labels, faint_borders=several and frame.row is not None)
        self._drawn += [chart.lines(frame.old_line, gid="before", **_OLD), chart.lines(frame.line, gid="updated")]
        if self._playback.view.is_numbered:
            self._drawn += chart.number_rows(frame.picture.points[: len(examples)])
        if frame.row is not None and frame.point is not None:
            own, width = int(examples.labels[frame.row]), marker_width(len(self._playback.labels)) + 2
            self._drawn += chart.ax.plot(*frame.point, marker=marker(own), color=colour(own), ms=width, zorder=4)
            halo: dict[str, Any] = {"marker": "o", "mfc": "#ffffffc0", "mec": INK, "mew": 2.2, "ms": width + 12}
            self._drawn += chart.ax.plot(*frame.point, gid="cause", zorder=3.5, **halo)
            if frame.old_point is not None:
                ends = tuple(frame.old_point), tuple(frame.point)
                arrow = FancyArrowPatch(*ends, arrowstyle="-|>", mutation_scale=12, shrinkB=10, color=INK, zorder=3)
                self._drawn.append(chart.ax.add_artist(arrow))
        chart.fonts.write(self._title, frame.title)
        caption = wrapped(self._caption(frame), self._columns)
        caption += "\n " * (self._spare - 1 - caption.count("\n"))
        chart.fonts.write(self._note, "\n".join(filter(None, [caption or " ", self._notes])))
        return self._drawn

    def _caption(self, frame: Frame) -> str:
        if frame.row is None:
            return frame.note
        examples = self._playback.examples
        own = shortened(examples.class_names[examples.labels[frame.row]], 24)
        result = f" gives {frame.plane}" if frame.plane else ""
        return f"A mistake on {row_number(frame.row)} (class {own}){result}. {frame.note}".strip()

    def _keys(self, frames: list[Frame]) -> list[tuple[Artist, str]]:
        keys: list[tuple[Artist, str]] = []
        if any(frame.picture.borders for frame in frames):
            keys.append((line_key(), "updated line" if any(frame.line for frame in frames) else "boundary"))
        if self._playback.view.rows_move:
            keys.append((line_key(lw=1, marker=">", ms=5), "the row's move"))
        else:
            keys.append((line_key(**_OLD), "before the update"))
        return [*keys, (ring_key(12, 2.2), "row of the update"), (ring_key(), "misclassified")]
