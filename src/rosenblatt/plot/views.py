"""Ways to lay rows out on a page.

One or two features are their own axes: the rows stay, and the boundary moves as the model learns. With more, rows are
placed by their scores: the boundary stays, the rows move, and with up to three classes each is truly in its region.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from rosenblatt.labels import winners
from rosenblatt.plot.regions import Regions, outlines
from rosenblatt.plot.rows import LabelledRows, dense
from rosenblatt.plot.words import shortened

MAX_NUMBERED = 12  # rows
_ROWS_FOR_DIRECTION = 500


@dataclass
class Picture:
    """One state of a model. Everything is in the units of the axes."""

    points: np.ndarray
    wrong: np.ndarray
    limits: np.ndarray  # [[left, bottom], [right, top]]
    regions: Regions = field(default_factory=dict)
    borders: list[np.ndarray] = field(default_factory=list)


class View:
    """A layout of these rows of the examples."""

    rows_move = True
    axis_names: tuple[str, str]
    note = ""
    strips: list[str] | None = None  # what the vertical axis names in place of numbers

    def __init__(self, examples: LabelledRows, rows: np.ndarray) -> None:
        self.examples, self.rows = examples, rows
        self.features, self.labels = examples.features[rows], examples.labels[rows]
        self.is_numbered = len(examples) <= MAX_NUMBERED  # whether each row has its number beside it

    def points(self, scores: np.ndarray) -> np.ndarray:
        """Where the rows are when they have these scores."""
        raise NotImplementedError

    def limits(self, points: np.ndarray) -> np.ndarray:
        return _padded(np.r_[points, [[0, 0]]], 0.07)

    def grid(self, side: int) -> np.ndarray | None:
        """The features of a square grid over the picture, if its regions depend on the model."""
        return None

    def field(self, limits: np.ndarray, grid_scores: np.ndarray | None) -> np.ndarray | None:
        """The scores over the picture, or None if a point of it stands for no one class."""
        return None

    def picture(self, scores: np.ndarray, grid_scores: np.ndarray | None, also: np.ndarray | None = None) -> Picture:
        """The picture for these scores of the rows and of the grid, with room for the points `also`."""
        points = self.points(scores)
        limits = self.limits(points if also is None else np.r_[points, also])
        picture = Picture(points, winners(scores) != self.labels, limits)
        if (scores_over := self.field(limits, grid_scores)) is not None:
            regions, borders = outlines(scores_over)
            picture.regions = {own: stretched(rings, limits) for own, rings in regions.items()}
            picture.borders = stretched(borders, limits)
        return picture


class FeatureView(View):
    """Two features in the data's own units, or one with a strip for each class."""

    rows_move = False

    def __init__(self, examples: LabelledRows, rows: np.ndarray, roomy: bool) -> None:
        super().__init__(examples, rows)
        units, plans = examples.units, examples.units.axis_plans
        self._points = _column_values(examples)[rows] if plans else dense(self.features) * units.scale + units.offset
        names = [shortened(plan.column) for plan in plans] or [units.name(at) for at in range(units.width)]
        few = len(np.unique(rows)) <= 20
        self._limits = _padded(self._points, 0.2 if few else 0.07)
        if few and roomy and not plans:  # The first lines pass close to the origin, so it is shown if it is near.
            near = np.clip(units.offset, *_padded(self._points, 1.0))
            self._limits = _padded(np.r_[self._points, [near]], 0.25)
        self.axis_names = names[0], names[1] if len(names) == 2 else examples.label or "class"
        notes = [] if units.are_known else ["The axes are the features that the pipeline's earlier steps give."]
        if any(plan.marks_gaps for plan in plans):
            notes.append("A gap is drawn at its column's mean. The regions are those of rows without gaps.")
        if len(names) == 1:
            self.strips = examples.class_names
            spread = 0.0 if few else 0.6 * (rows * 0.6180339887 % 1 - 0.5)
            self._points = np.c_[self._points, self.labels + spread]
            self._limits = np.c_[self._limits, [-0.6, len(self.strips) - 0.4]]
            notes += [] if few else ["Rows are spread up and down only so that they can be seen."]
        self.note = " ".join(notes)

    def points(self, scores: np.ndarray) -> np.ndarray:
        return self._points

    def limits(self, points: np.ndarray) -> np.ndarray:
        return self._limits

    def grid(self, side: int) -> np.ndarray:
        units, values = self.examples.units, _grid(self._limits, side).reshape(-1, 2)
        if units.axis_plans:
            columns = {plan.column: cells for plan, cells in zip(units.axis_plans, values.T, strict=False)}
            return np.ascontiguousarray(dense(self.examples.model.features(pd.DataFrame(columns), quiet=True)))
        return np.ascontiguousarray((values[:, : units.width] - units.offset) / units.scale)

    def field(self, limits: np.ndarray, grid_scores: np.ndarray | None) -> np.ndarray:
        assert grid_scores is not None
        side = round(len(grid_scores) ** 0.5)
        return grid_scores.reshape(side, side, -1)


class TwoClassView(View):
    """The score, or the distance from the plane, against the direction in which the rows vary most."""

    def __init__(self, examples: LabelledRows, rows: np.ndarray, still: bool) -> None:
        super().__init__(examples, rows)
        units, coef = examples.units, examples.model.classifier.coef
        length = float(linalg.norm(coef[0])) if coef is not None else 0.0
        normal = coef[0] / length if coef is not None and length else np.zeros(units.width)
        direction = _main_direction(examples.features[examples.sample(_ROWS_FOR_DIRECTION)], normal)
        self._is_still, self._across = still, self.features @ direction
        self._unit = length if still and length else 1.0
        across = "main direction within the plane" if still and length else "main direction of the rows"
        if direction.max() ** 2 > 0.5 and examples.kernel != "precomputed":
            across += f" (mostly {shortened(units.name(int(direction.argmax())), 30)})"
        what = "scaled features" if units.is_scaled else "features"
        what = "kernel values" if examples.kernel == "precomputed" else what
        if still and length:
            self.axis_names = across, "signed distance from the plane"
            self.note = f"The plane in {units.width:,} {what} is seen edge on, so the boundary is exact."
        else:
            self.axis_names = across, "score"
            self.note = f"A row's height is its score from all {units.width:,} {what}, so the boundary is exact."
        self.note += f" A positive score means {shortened(examples.class_names[1], 24)}."

    def points(self, scores: np.ndarray) -> np.ndarray:
        return np.c_[self._across, scores[:, 0] / self._unit]

    def limits(self, points: np.ndarray) -> np.ndarray:
        reach = np.abs(points[:, 1]).max() or 1.0
        # While rows move, the boundary keeps to the middle. A still picture needs only a little of each side.
        heights = np.r_[points[:, 1], np.array([-reach, reach]) * (0.15 if self._is_still else 1)]
        return np.c_[_padded(points[:, :1], 0.07), _padded(heights[:, None], 0.06)]

    def field(self, limits: np.ndarray, grid_scores: np.ndarray | None) -> np.ndarray:
        return _grid(limits, 2)[:, :, 1:]


class ThreeClassView(View):
    """Two differences between three scores settle which is the highest."""

    def __init__(self, examples: LabelledRows, rows: np.ndarray) -> None:
        super().__init__(examples, rows)
        first, second, third = (shortened(name, 16) for name in examples.class_names)
        self.axis_names = f"score of {third} − score of {first}", f"score of {second} − mean of the others"
        self.note = "Rows are placed by their three scores, so each is in the region of its prediction."

    def points(self, scores: np.ndarray) -> np.ndarray:
        return scores @ np.array([[-1, -0.5], [0, 1], [1, -0.5]])

    def field(self, limits: np.ndarray, grid_scores: np.ndarray | None) -> np.ndarray:
        return _grid(limits, 2) @ np.array([[-0.5, 0, 0.5], [0, 1, 0]])


class ManyClassView(View):
    """The two principal components of the kept model's scores."""

    def __init__(self, examples: LabelledRows, rows: np.ndarray) -> None:
        super().__init__(examples, rows)
        scores = examples.model.scores_of(self.features)
        scores = scores - scores.mean(axis=1, keepdims=True)  # What all classes share decides nothing.
        axes = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False).Vh[:2]
        self._axes = np.zeros((scores.shape[1], 2))
        self._axes[:, : len(axes)] = axes.T
        self.axis_names = "first main direction of the scores", "second main direction of the scores"
        self.note = (
            f"No flat view of these {scores.shape[1]:,} classes is exact, so no regions are drawn: "
            "rows that overlap here may still be told apart."
        )

    def points(self, scores: np.ndarray) -> np.ndarray:
        return scores @ self._axes


def choose_view(examples: LabelledRows, rows: np.ndarray, for_updates: bool = False) -> View:
    count = len(examples.class_names)
    if examples.has_own_axes:
        return FeatureView(examples, rows, roomy=for_updates)
    if count == 2:
        return TwoClassView(examples, rows, still=not for_updates)
    return ThreeClassView(examples, rows) if count == 3 else ManyClassView(examples, rows)


def stretched(lines: list[np.ndarray], limits: np.ndarray) -> list[np.ndarray]:
    """From the unit square to the units of the axes."""
    return [limits[0] + line * (limits[1] - limits[0]) for line in lines]


def _column_values(examples: LabelledRows) -> np.ndarray:
    """The numbers of the columns that are the axes, with a gap at its column's mean."""
    assert examples.model.encoding is not None
    plans, columns = examples.units.axis_plans, examples.model.encoding.columns(examples.table)
    numbers = np.column_stack([plan.numbers(column) for plan, (_, column) in zip(plans, columns, strict=False)])
    return np.where(np.isnan(numbers), [plan.fill for plan in plans], numbers)


def _padded(points: np.ndarray, share: float) -> np.ndarray:
    low, high = points.min(axis=0), points.max(axis=0)
    size = np.maximum(np.abs(low), np.abs(high))
    pad = np.where(high - low > 1e-12 * size, share * (high - low), np.where(size > 0, size / 2, 1.0))
    return np.array([low - pad, high + pad])


def _grid(limits: np.ndarray, side: int) -> np.ndarray:
    return np.stack(np.meshgrid(*np.linspace(limits[0], limits[1], side).T), axis=2)


def _main_direction(rows: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """The unit vector at right angles to `normal` along which the rows vary most, or zero if they do not vary."""
    rows = rows.astype(np.float64)
    if not sparse.issparse(rows):
        rows = rows - rows.mean(axis=0)
    rows = rows / (abs(rows).max() or 1.0)
    # The products of pairs of rows make a small matrix, however wide or sparse the rows are.
    heights = rows @ normal
    products = dense(rows @ rows.T) - np.outer(heights, heights)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    if products.trace() < 1e-12:
        return np.zeros(len(normal))
    mixture = eigsh(products, 1, which="LA", v0=np.random.default_rng(0).normal(size=len(products)))[1][:, 0]
    direction = rows.T @ mixture
    direction -= normal * (normal @ direction)
    return np.asarray(direction / linalg.norm(direction) * np.sign(direction[np.abs(direction).argmax()]))
