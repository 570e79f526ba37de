"""Writing a figure to a file, with no display and none of pyplot's state."""

import os
from pathlib import Path

from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rosenblatt.atomic import replacing
from rosenblatt.encoding.frames import Table
from rosenblatt.errors import InputError
from rosenblatt.model.model import AnyModel
from rosenblatt.plot.animation import write_gif
from rosenblatt.plot.drawing import FIGURE
from rosenblatt.plot.figures import boundary
from rosenblatt.plot.rows import LabelledRows


def check_figure_path(path: str | os.PathLike[str]) -> str:
    """The format that a file's extension asks for: "png", "svg", "pdf" or "gif"."""
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in ("png", "svg", "pdf", "gif"):
        raise InputError(
            f"{os.fspath(path)}: the name does not say what kind of figure to write. "
            "End it in .png, .svg or .pdf, or in .gif for an animation."
        )
    return extension


def save_figure(model: AnyModel, X: Table, y: ArrayLike, path: str | os.PathLike[str]) -> None:
    """Write the boundary as PNG, SVG or PDF, or the animation as GIF, by the file's extension."""
    kind = check_figure_path(path)
    with replacing(path) as temporary:
        if kind == "gif":
            write_gif(LabelledRows.of(model, X, y), temporary)
        else:
            figure = Figure(**FIGURE)
            boundary(model, X, y, figure.add_subplot())
            figure.savefig(temporary, format=kind, dpi=150)
