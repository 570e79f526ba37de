"""The still figures. Each draws on the axes given, or on a new pyplot figure, and returns the axes."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import ArrayLike

from rosenblatt.encoding.frames import Table
from rosenblatt.model.pipelines import Model
from rosenblatt.plot.drawing import FIGURE, Chart, line_key, ring_key
from rosenblatt.plot.examples import Examples, Fitted
from rosenblatt.plot.measures import Columns, LearningCurve, Weights, column_curves
from rosenblatt.plot.palette import NEGATIVE
from rosenblatt.plot.scene import Scene
from rosenblatt.plot.weight_charts import CURVES_ACROSS, draw_curves, draw_importance, draw_weights
from rosenblatt.plot.words import outcome


def boundary(model: Model, X: Table, y: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw the rows, the region of each class, and a ring round each row that the model gets wrong.

    `model` is a fitted `Perceptron` or `DualPerceptron`, or a `Pipeline` that ends in one. With more than two
    features the rows are placed by their scores, as the figure explains. At most 2,000 rows are drawn.
    """
    scene = Scene.of(Examples.of(model, X, y))
    chart = _chart(ax)
    keys = [(line_key(), "boundary")] if scene.picture.borders else []
    if scene.picture.wrong.any():
        keys.append((ring_key(), "misclassified"))
    chart.frame(scene.view, keys)
    chart.draw(scene.picture, scene.view.labels)
    if scene.view.is_numbered:
        chart.number_rows(scene.picture.points)
    chart.head(scene.title, scene.notes)
    return chart.ax


def learning_curve(model: Model, ax: Axes | None = None) -> Axes:
    """Draw the number of mistakes that training met in each epoch."""
    fitted = Fitted(model)
    curve = LearningCurve.of(fitted)
    chart = _chart(ax)
    ax, few = chart.ax, len(curve.epochs) <= 60
    ax.plot(curve.epochs, curve.mistakes, color=NEGATIVE, marker="o" * few, ms=5, lw=1.6 if few else 1, clip_on=False)
    ax.set_ylim(0, 1.08 * max(1, curve.mistakes.max()))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.grid(axis="y", alpha=0.3)
    chart.name_axes("epoch", "mistakes in the epoch")
    chart.head("Learning curve", [f"{outcome(fitted.perceptron)}.", *curve.notes])
    return ax


def weights(model: Model, ax: Axes | None = None) -> Axes:
    """Draw what the model has learnt, with what moves the score most at the top.

    For a table with categories, text or knots, that is the importance of its columns; a new figure also has a curve
    for each column with knots. Otherwise it is 20 weights: as bars for two classes, and as a table of colours for more.
    A kernel model has no such weights, so its training rows with the largest α are drawn.
    """
    fitted = Fitted(model)
    ranking = fitted.ranking()
    curves, notes = column_curves(fitted, ranking) if ranking else ([], [])
    if ranking is None or not (curves or (ranking.basis != "weights" and 1 < ranking.count < fitted.width)):
        found = Weights.of_features(fitted, ranking) if ranking else Weights.of_rows(fitted)
        chart = _chart(ax, _height(len(found.names)))
        draw_weights(chart, found, fitted.classes)
        return chart.ax
    ranked = Columns.of(fitted, ranking)
    if ax is None and curves:
        heights = _height(len(ranked.names)), 0.5 + 1.7 * -(-len(curves) // CURVES_ACROSS)
        figure = _figure(sum(heights))
        grid = figure.add_gridspec(2, height_ratios=heights)
        ax = figure.add_subplot(grid[0])  # On the figure itself, so that `ax.figure.savefig` works.
        draw_curves(figure.add_subfigure(grid[1]), curves, fitted.classes, notes)
    chart = _chart(ax, _height(len(ranked.names)))
    draw_importance(chart, ranked)
    return chart.ax


def _height(bars: int) -> float:
    return min(6.5, 2.2 + 0.22 * bars)


def _chart(ax: Axes | None, height: float = FIGURE["figsize"][1]) -> Chart:
    return Chart(_figure(height).add_subplot() if ax is None else ax)


def _figure(height: float) -> Figure:
    from matplotlib import pyplot

    return pyplot.figure(figsize=(FIGURE["figsize"][0], height), layout=FIGURE["layout"])
