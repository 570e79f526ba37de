"""Putting pictures, headings and legends on matplotlib's axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text

from rosenblatt.plot.fonts import Fonts, columns, wrapped
from rosenblatt.plot.palette import FAINT, INK, MAX_LEGEND, colour, marker, marker_width
from rosenblatt.plot.views import Picture, View
from rosenblatt.plot.words import shortened

FIGURE: dict[str, Any] = {"figsize": (7.5, 5), "layout": "constrained"}
_NOTE_SIZE = 9


class Chart:
    """Axes, and the fonts of what is written on them."""

    def __init__(self, ax: Axes, fonts: Fonts | None = None) -> None:
        self.ax, self.fonts = ax, fonts or Fonts()
        self._lost = 0  # characters of a note
        ax.spines[["top", "right"]].set_visible(False)
        ax.yaxis.get_offset_text().set(x=-0.01, ha="right")  # A power of ten would otherwise print over the notes.

    def head(self, title: str, notes: Sequence[str], spare_lines: int = 0) -> tuple[Text, Text]:
        """Write a title, and under it the notes."""
        text = wrapped(" ".join(notes), self.note_width())
        lines = spare_lines + (text.count("\n") + 1 if text else 0)
        heading = self.ax.set_title("", loc="left", pad=8 + 1.3 * _NOTE_SIZE * lines)
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        note = self.ax.annotate("", (0, 1), (0, 5), fontsize=_NOTE_SIZE, color=FAINT, **place)
        self.fonts.write(heading, title)
        self.fonts.write(note, text)
        return heading, note

    def note_width(self) -> int:
        """How many characters of a note fit over the axes."""
        points = 72 * self.ax.bbox.width / self.ax.figure.dpi
        return max(30, int(points / (0.53 * _NOTE_SIZE)) - self._lost)

    def narrow_for(self, names: Sequence[str]) -> None:
        """Long names beside the axes will take some of their width, once the figure is laid out."""
        widest = max((columns(within(name, 32)) for name in names), default=0)
        self._lost = max(0, round(1.3 * widest) - 18)

    def name_axes(self, across: str, up: str) -> None:
        self.fonts.write(self.ax.xaxis.label, within(across, 70))
        self.fonts.write(self.ax.yaxis.label, within(up, 50))

    def name_ticks(self, axis: Axis, names: Sequence[str], **style: Any) -> None:
        labels = [self.fonts.printable(within(name, 32)) for name in names]
        axis.set_ticks(range(len(names)), labels, **self.fonts.style, **style)

    def legend(self, entries: Sequence[tuple[Artist, str]], title: str = "") -> None:
        """Beside the axes if the figure will make room for it there, and else inside."""
        figure = self.ax.figure
        beside = len(figure.axes) == 1 and figure.figure.get_layout_engine() is not None
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "frameon": False, "borderaxespad": 0}
        handles = [handle for handle, _ in entries]
        size = 9 if len(entries) <= 14 else 7.5
        # The names are set afterwards, because a legend drops any that starts with an underscore.
        legend = self.ax.legend(handles, ["name"] * len(entries), fontsize=size, **place if beside else {})
        for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
            self.fonts.write(text, within(name, 26))
        if title:
            legend.get_title().set_fontsize(size)
            legend.set_title("name")
            legend.set_alignment("left")
            self.fonts.write(legend.get_title(), within(title, 26))

    def frame(self, view: View, extra: Sequence[tuple[Artist, str]]) -> None:
        """Draw what stays the same in all pictures of a view: the names of the axes, and the legend."""
        self.name_axes(*view.axis_names)
        self.ax.ticklabel_format(useOffset=False, scilimits=(-5, 9))
        if view.strips and len(view.strips) <= MAX_LEGEND:
            self.name_ticks(self.ax.yaxis, view.strips)
        classes = enumerate(view.examples.class_names[:MAX_LEGEND])
        keys = [(Line2D([], [], ls="", marker=marker(k), color=colour(k), ms=7), name) for k, name in classes]
        self.legend([*keys, *extra], view.examples.label)

    def draw(self, picture: Picture, labels: np.ndarray, faint_borders: bool = False) -> list[Artist]:
        """Draw a picture's regions and borders, and as many of its rows as there are labels."""
        ax, width = self.ax, marker_width(len(labels))
        points, wrong = picture.points[: len(labels)], picture.wrong[: len(labels)]
        drawn: list[Artist] = []
        for own, rings in picture.regions.items():
            path = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
            drawn.append(ax.add_artist(PathPatch(path, facecolor=colour(own), alpha=0.13, lw=0, zorder=0.5)))
        style = {"color": FAINT, "lw": 0.6} if faint_borders else {}
        drawn.append(self.lines(picture.borders, gid="boundary", **style))
        present, sizes = np.unique(labels, return_counts=True)
        for own in present[np.argsort(-sizes, kind="stable")].tolist():  # Rare classes go on top.
            look: dict[str, Any] = {"marker": marker(own), "color": colour(own), "ec": "white", "lw": width / 14}
            size = (width * (0.85 if marker(own) in "sD" else 1.0 if marker(own) == "o" else 1.15)) ** 2
            across, up = points[labels == own].T
            drawn.append(ax.scatter(across, up, s=size, gid=f"class-{own}", zorder=2, **look))
        crowded = wrong.sum() > 60
        ring: dict[str, Any] = {"fc": "none", "ec": INK, "lw": 0.5 if crowded else 1.0, "alpha": 0.6 if crowded else 1}
        across, up = points[wrong].T
        drawn.append(ax.scatter(across, up, s=(1.9 * width) ** 2, gid="mistakes", zorder=2.5, **ring))
        ax.set(xlim=picture.limits[:, 0], ylim=picture.limits[:, 1])
        return drawn

    def number_rows(self, points: np.ndarray) -> list[Artist]:
        look: dict[str, Any] = {"textcoords": "offset points", "fontsize": _NOTE_SIZE, "color": FAINT}
        return [self.ax.annotate(str(row + 1), tuple(at), (11, 10), **look) for row, at in enumerate(points)]

    def lines(self, lines: list[np.ndarray], **style: Any) -> Artist:
        collection = LineCollection(lines, **{"color": INK, "lw": 1.5, "zorder": 2.7, **style})
        return self.ax.add_collection(collection, autolim=False)


def line_key(**style: Any) -> Line2D:
    return Line2D([], [], **{"color": INK, "lw": 1.5, **style})


def ring_key(size: float = 10, width: float = 1.0) -> Line2D:
    return Line2D([], [], ls="", marker="o", mfc="none", mec=INK, ms=size, mew=width)


def within(name: str, width: int) -> str:
    return shortened(name, width * len(name) // columns(name)) if columns(name) > width else name
