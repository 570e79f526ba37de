"""The chart of docs/performance.md."""

from matplotlib.figure import Figure


def draw(bars, path):
    """`bars` holds a title, a ratio and its target for each."""
    titles, ratios, targets = zip(*bars, strict=True)
    figure = Figure(figsize=(8.5, 1.2 + 0.27 * len(bars)), layout="constrained")
    ax = figure.subplots()
    ax.barh(titles, [ratio - 1 for ratio in ratios], left=1, color="#56B4E9", label="measured")
    ax.scatter(targets, titles, marker="|", s=130, color="black", label="target", zorder=3)
    for at, (ratio, target) in enumerate(zip(ratios, targets, strict=True)):
        ax.text(max(ratio, target) * 1.06, at, f"{ratio:.1f}×", va="center", fontsize=9)
    ax.set(xscale="log", xlim=(min(1, *ratios), 1.6 * max(ratios)), ylim=(len(bars) - 0.4, -0.6))
    ticks = [tick for tick in (1, 2, 5, 10, 20, 50, 100) if tick < 1.6 * max(ratios)]
    ax.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    ax.minorticks_off()
    ax.set_xlabel("Speed against scikit-learn, or the peer named")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(loc="upper right", frameon=False)
    figure.savefig(path, dpi=110)
