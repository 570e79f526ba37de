"""The charts of docs/performance.md."""

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure


def draw(bars, path):
    """`bars` holds a title and a ratio for each."""
    titles, ratios = zip(*bars, strict=True)
    figure = Figure(figsize=(8.5, 1.2 + 0.27 * len(bars)), layout="constrained")
    ax = figure.subplots()
    colors = ["#56B4E9" if ratio >= 1 else "#D55E00" for ratio in ratios]
    ax.barh([title.replace("`", "") for title in titles], [ratio - 1 for ratio in ratios], left=1, color=colors)
    for at, ratio in enumerate(ratios):
        ax.text(max(ratio, 1) * 1.06, at, f"{ratio:.{2 if ratio < 2 else 1}f}×", va="center", fontsize=9)
    ax.set(xscale="log", xlim=(min(1, 0.9 * min(ratios)), 2.2 * max(ratios)), ylim=(len(bars) - 0.4, -0.6))
    ticks = [tick for tick in (1, 3, 10, 30, 100) if tick < 1.6 * max(ratios)]
    ax.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    ax.minorticks_off()
    ax.set_xlabel("Speed against scikit-learn, or the peer named")
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def heat_map(cells, rows, widths, path):
    """A panel for each kind of data, four to a line: first those of `fit`, then those of `predict`."""
    kinds = list(dict.fromkeys(cell.kind for cell in cells))
    panels = [(method, kind) for method in ("fit", "predict") for kind in kinds]
    figure = Figure(figsize=(11, 0.9 + 2.2 * len(panels) / 4), layout="constrained")
    axes = figure.subplots(len(panels) // 4, 4, sharex=True, sharey=True)
    for ax, (method, kind) in zip(axes.flat, panels, strict=True):
        ratios = np.full((len(rows), len(widths)), np.nan)
        for cell in (cell for cell in cells if cell.kind == kind):
            line, column, ratio = rows.index(cell.rows), widths.index(cell.width), getattr(cell, method)
            ratios[line, column] = ratio
            decimals = 0 if ratio >= 9.95 else 1 if ratio >= 0.1 else 2
            text = f"{ratio:.{decimals}f}" + ("*" if method == "fit" and cell.only_we_converge else "")
            ax.text(column, line, text, ha="center", va="center", color="black" if 1 / 8 < ratio < 8 else "white")
        image = ax.imshow(ratios, cmap="RdBu", norm=LogNorm(1 / 32, 32), aspect="auto")
        ax.set_title(f"{method}\n{kind}", fontsize=9.5)
        ax.set_facecolor("0.8")
        ax.set_xticks(range(len(widths)), [f"{width:,}" for width in widths])
        ax.set_yticks(range(len(rows)), [f"{count:,}" for count in rows])
    bar = figure.colorbar(image, ax=axes, shrink=0.5, ticks=[0.1, 0.3, 1, 3, 10, 30], format="%g×")
    bar.minorticks_off()
    figure.suptitle(
        "Speed against scikit-learn, with default arguments.   * We converge, and it leaves mistakes.   Grey: not run."
    )
    figure.supxlabel("columns")
    figure.supylabel("rows")
    figure.savefig(path, dpi=100)
