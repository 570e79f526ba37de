"""The playground's page. It trains in the browser, so all that it takes from here is the points to start from."""

import os
from dataclasses import asdict, dataclass, field

import numpy as np

from rosenblatt.pages.rendering import write_page
from rosenblatt.plot.palette import colour, marker
from rosenblatt.reading.files import read

MAX_POINTS = 500
LARGEST = 1e12  # as in numbers.js


@dataclass
class PointSet:
    points: list[list[float]]  # x1, x2, and −1 or +1
    axes: tuple[str, str] = ("x⁽¹⁾", "x⁽²⁾")  # as in the book, where x₁ is the first point
    classes: tuple[str, str] = ("−1", "+1")
    settings: dict[str, float | str] = field(default_factory=dict)  # where they differ from the page's defaults
    title: str = ""  # of the user's own; the page has the names of ours, in both languages

    @classmethod
    def named(
        cls, X: np.ndarray, positive: np.ndarray, axes: list[str], classes: list[str], title: str = ""
    ) -> "PointSet":
        """Points whose columns and classes have names. The kernels start with a gamma that suits their spread."""
        gamma = float(f"{1 / np.clip(X.var(axis=0).sum(), 1 / LARGEST, None):.1g}")
        names = f"−1: {classes[0]}", f"+1: {classes[1]}"
        return cls(_points(X, positive), (axes[0], axes[1]), names, {"gamma": gamma}, title)


def write_playground(path: str | os.PathLike[str], own: PointSet | None) -> None:
    """The page opens with the user's own points, if there are any."""
    examples = ({"file": own} if own else {}) | _examples()
    data = {
        "examples": {name: asdict(each) for name, each in examples.items()},
        "maxPoints": MAX_POINTS,
        "looks": [[colour(own), marker(own)] for own in (0, 1)],
    }
    write_page("playground/page.html", path, data=data)


def _examples() -> dict[str, PointSet]:
    book, xor = (_points(X, y > 0) for X, y in map(read, ["example:textbook", "example:xor"]))
    X, y = read("example:iris", classes=["setosa", "versicolor"], features=[1, 2])
    # Along a slanting line, the classes are only 0.4 apart.
    narrow = np.array([[0, 1.2], [1, 1.3], [2, 2.2], [3, 2.3], [4, 3.2], [5, 3.3], [1, 3.5], [4, 1]])
    angles = np.arange(10) * np.pi / 5
    circle = np.c_[np.cos(angles), np.sin(angles)]
    ring = np.r_[2.5 * circle, circle[::2]].round(1) + 0.0
    return {
        "book": PointSet(book),
        "xor": PointSet(xor, settings={"epochs": 50}),
        "narrow": PointSet(_points(narrow, np.arange(8) % 2 == 0)),
        "iris": PointSet.named(X.to_numpy(), y == "versicolor", list(X.columns), ["setosa", "versicolor"]),
        "ring": PointSet(_points(ring, np.arange(15) >= 10), settings={"kernel": "rbf", "gamma": 0.5, "epochs": 20}),
        "blank": PointSet([]),
    }


def _points(X: np.ndarray, positive: np.ndarray) -> list[list[float]]:
    return list(np.c_[X, np.where(positive, 1, -1)].tolist())
