"""The still figures. Each draws on the axes given, or on a new pyplot figure, and returns the axes."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import ArrayLike

from rosenblatt.encoding.frames import Table
from rosenblatt.model.explaining.ranking import Ranking
from rosenblatt.model.model import AnyModel
from rosenblatt.plot.drawing import FIGURE, Chart, line_key, ring_key
from rosenblatt.plot.learnt import ImportantColumns, LearningCurve, TopWeights, column_curves
from rosenblatt.plot.palette import NEGATIVE
from rosenblatt.plot.pipelines import taken_apart
from rosenblatt.plot.rows import LabelledRows
from rosenblatt.plot.scene import Scene
from rosenblatt.plot.weight_charts import CURVES_ACROSS, draw_curves, draw_importance, draw_weights
from rosenblatt.plot.words import class_names, outcome


def boundary(model: AnyModel, X: Table, y: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw the rows, the region of each class, and a ring round each row that the model gets wrong.

    `model` is a `Model`, a model file, a fitted `Perceptron` or `DualPerceptron`, or a `Pipeline` that ends in one.
    With more than two features the rows are placed by their scores, as the figure explains. At most 2,000 are drawn.
    """
    scene = Scene.of(LabelledRows.of(model, X, y))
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


def learning_curve(model: AnyModel, ax: Axes | None = None) -> Axes:
    """Draw the number of mistakes that training met in each epoch."""
    classifier = taken_apart(model)[1].classifier
    curve = LearningCurve.of(classifier)
    chart = _chart(ax)
    ax, few = chart.ax, len(curve.epochs) <= 60
    ax.plot(
        curve.epochs,
        curve.mistakes,
        color=NEGATIVE,
        marker="o" if few else "",
        ms=5,
        lw=1.6 if few else 1,
        clip_on=False,
    )
    ax.set_ylim(0, 1.08 * max(1, curve.mistakes.max()))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.grid(axis="y", alpha=0.3)
    chart.name_axes("epoch", "mistakes in the epoch")
    chart.head("Learning curve", [f"{outcome(classifier)}.", *curve.notes])
    return ax


def weights(model: AnyModel, ax: Axes | None = None) -> Axes:
    """Draw what the model has learnt, with what moves the score most at the top.

    For a table with categories, text or knots, that is the importance of its columns; a new figure also has a curve
    for each column with knots. Otherwise it is 20 weights: as bars for two classes, and as a table of colours for more.
    A kernel model has no such weights, so it has the importance that `train` measured by shuffling, or else its
    training rows with the largest α.
    """
    _, taken, units = taken_apart(model)
    ranking, classes = Ranking.of_model(taken), class_names(taken)
    curves, notes = column_curves(ranking) if ranking else ([], [])
    if ranking is None or not (curves or _says_more_than_weights(ranking, units.width)):
        found = TopWeights.of_features(ranking, units) if ranking else TopWeights.of_rows(taken)
        chart = _chart(ax, _height(len(found.names)))
        draw_weights(chart, found, classes)
        return chart.ax
    ranked = ImportantColumns.of(ranking)
    if ax is None and curves:
        heights = _height(len(ranked.names)), 0.5 + 1.7 * -(-len(curves) // CURVES_ACROSS)
        figure = _figure(sum(heights))
        grid = figure.add_gridspec(2, height_ratios=heights)
        ax = figure.add_subplot(grid[0])  # On the figure itself, so that `ax.figure.savefig` works.
        draw_curves(figure.add_subfigure(grid[1]), curves, classes, notes)
    chart = _chart(ax, _height(len(ranked.names)))
    draw_importance(chart, ranked)
    return chart.ax


def _says_more_than_weights(ranking: Ranking, width: int) -> bool:
    return not ranking.model.is_linear or (ranking.basis != "weights" and 1 < ranking.count < width)


def _height(bars: int) -> float:
    return min(6.5, 2.2 + 0.22 * bars)


def _chart(ax: Axes | None, height: float = FIGURE["figsize"][1]) -> Chart:
    return Chart(_figure(height).add_subplot() if ax is None else ax)


def _figure(height: float) -> Figure:
    from matplotlib import pyplot

    return pyplot.figure(figsize=(FIGURE["figsize"][0], height), layout=FIGURE["layout"])
