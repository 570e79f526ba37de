"""Charts of what a model has learnt: its columns' importance, their curves, and its weights."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from rosenblatt.plot.drawing import Chart, line_key, within
from rosenblatt.plot.fonts import Fonts, columns, wrapped
from rosenblatt.plot.learnt import DrawnCurve, ImportantColumns, TopWeights
from rosenblatt.plot.palette import FAINT, INK, NEGATIVE, POSITIVE, colour
from rosenblatt.plot.words import number, shortened

CURVES_ACROSS = 3


def draw_importance(chart: Chart, ranked: ImportantColumns) -> None:
    ax, values = chart.ax, np.nan_to_num(ranked.values)
    ax.barh(range(len(values)), values, height=0.7, color=FAINT)
    _name_rows(chart, ranked.names)
    for row, (value, tendency) in enumerate(zip(values, ranked.tendencies, strict=True)):
        room = int(chart.note_width() * (1 - 0.5 * value / (values.max() or 1)))
        label = ax.annotate("", (value, row), (4, 0), textcoords="offset points", va="center", fontsize=8, color=INK)
        label.set_in_layout(False)
        chart.fonts.write(label, shortened(tendency.text(room), room))
    ax.set_xlim(0, 2 * values.max() or 1)  # The right half is for the words.
    chart.name_axes("importance", "")
    arrows = ["An arrow points to the class favoured."] if any(each.by_class for each in ranked.tendencies) else []
    chart.head("Columns, by how far they move the score", [*ranked.notes, *arrows])


def draw_curves(figure: SubFigure, curves: list[DrawnCurve], classes: list[str], notes: list[str]) -> None:
    """A small chart for each curve, all on one scale."""
    across, fonts = min(CURVES_ACROSS, len(curves)), Fonts()
    grid = figure.subplots(-(-len(curves) // across), across, sharey=True, squeeze=False).ravel()
    for at, (ax, curve) in enumerate(zip(grid, curves, strict=False)):
        ax.axhline(0, color=FAINT, lw=0.6)
        places, ticks = curve.axis()
        for plane, scores in enumerate(curve.scores):
            ax.plot(
                places,
                scores,
                color=colour(plane),
                marker="o" if len(places) <= 20 else "",
                ms=2.5,
                gid=f"curve-{plane}",
            )
        ax.tick_params(labelsize=8)
        ax.locator_params(axis="x", nbins=4)
        if ticks:
            ax.set_xticks([place for place, _ in ticks], [text for _, text in ticks])
        Chart(ax, fonts).name_axes(within(curve.column, 28), "" if at % across else "adds to the score")
    for ax in grid[len(curves) :]:
        ax.remove()
    fonts.write(figure.suptitle("", fontsize=9, color=FAINT), wrapped(" ".join(notes), 110))
    if len(classes) > 2:
        keys = [line_key(color=colour(plane)) for plane in range(len(curves[0].scores))]
        legend = figure.legend(keys, ["name"] * len(keys), loc="outside lower center", ncols=4, frameon=False)
        for text, name in zip(legend.get_texts(), classes, strict=False):
            fonts.write(text, within(name, 18))


def draw_weights(chart: Chart, weights: TopWeights, classes: list[str]) -> None:
    (_draw_bars if len(classes) == 2 else _draw_table)(chart, weights, classes)
    _name_rows(chart, weights.names)
    chart.head(weights.title, weights.notes)


def _name_rows(chart: Chart, names: list[str]) -> None:
    chart.name_ticks(chart.ax.yaxis, names)
    chart.narrow_for(names)
    chart.ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    chart.ax.spines["left"].set_visible(False)
    chart.ax.tick_params(axis="y", length=0)


def _draw_bars(chart: Chart, weights: TopWeights, classes: list[str]) -> None:
    ax, values = chart.ax, weights.values[:, 0]
    bars = ax.barh(range(len(values)), values, height=0.7, color=[POSITIVE if v > 0 else NEGATIVE for v in values])
    ax.bar_label(bars, [number(value, 3) for value in values], padding=3, fontsize=8, color=FAINT)
    ax.axvline(0, color=INK, lw=0.8)
    low, high = values.min(initial=0), values.max(initial=0)
    room = 0.18 * (high - low) or 1
    ax.set_xlim(low - room * (low < 0 or high == 0), high + room)
    chart.name_axes(weights.quantity, "")
    chart.legend([(Patch(color=POSITIVE), f"towards {classes[1]}"), (Patch(color=NEGATIVE), f"towards {classes[0]}")])


def _draw_table(chart: Chart, weights: TopWeights, classes: list[str]) -> None:
    ax, values = chart.ax, weights.values
    reach = np.abs(values).max(initial=0) or 1
    colours = LinearSegmentedColormap.from_list("weights", [NEGATIVE, "white", POSITIVE])
    edges = np.arange(values.shape[1] + 1) - 0.5, np.arange(len(values) + 1) - 0.5
    ax.pcolormesh(*edges, values, cmap=colours, vmin=-reach, vmax=reach, ec="white", lw=1)
    for (row, plane), value in np.ndenumerate(values):
        shade, size = "white" if value < -0.7 * reach else INK, 9 if values.shape[1] <= 6 else 7
        ax.text(plane, row, number(value, 3), ha="center", va="center", fontsize=size, color=shade)
    names = [shortened(name, 24) for name in classes[: values.shape[1]]]
    slanted = max(map(columns, names)) * len(names) > 50
    chart.name_ticks(ax.xaxis, names, **{"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if slanted else {})
    ax.spines["bottom"].set_visible(False)
    ax.tick_params(axis="x", length=0)
    chart.name_axes(f"class (a positive {weights.quantity} raises its score)", "")
