"""The measures of labelled rows as lines for a person. Nothing is worked out here."""

from rosenblatt.model.measures import Measures
from rosenblatt.wording import figure, percent, quoted, table

_WIDEST_MATRIX = 120  # characters
_MOST_CLASSES = 15  # in a matrix
_CONFUSIONS = 15


def accuracy(title: str, share: float, baseline: float, detail: str = "") -> str:
    return f"{title} {percent(share)}{detail} (always guessing the commonest class: {percent(baseline)})"


def headline(measures: Measures, title: str, detail: str = "", auc: str = "AUC") -> list[str]:
    """The accuracy. Where a class is rare, always saying no would match that, so how well the rows rank comes first."""
    if measures.accuracy is None or measures.baseline is None:
        lines = ["No row was answered"]
    else:
        lines = [accuracy(title, measures.accuracy, measures.baseline, detail)]
    if (rare := measures.rare_class) is None or measures.auc is None or measures.ranks is None:
        return lines
    lead = (
        f"{auc} {measures.auc:.3f}, and average precision {measures.ranks.average_precisions[rare]:.3f} for the rare "
        f"class {quoted([measures.labels[rare]])} (guessing: 0.500 and {measures.share_of(rare):.3f})"
    )
    return [lead, *lines]


def other_figures(measures: Measures) -> list[str]:
    """Those that `headline` left out."""
    lines = [f"AUC {measures.auc:.3f}"] if measures.auc is not None and measures.rare_class is None else []
    if measures.average_precision is not None and measures.rare_class != measures.sought:
        lines.append(
            f"Average precision {measures.average_precision:.3f} for {quoted([measures.labels[measures.sought]])}"
        )
    figures = {"Log loss": measures.log_loss, "Macro F1": measures.macro_f1}
    return lines + [f"{name} {value:.3f}" for name, value in figures.items() if value is not None]


def per_class(measures: Measures) -> list[str]:
    rows = [
        [figures["label"], f"{figures['rows']:,}", *(percent(figures[name]) for name in ("precision", "recall", "f1"))]
        for figures in measures.per_class()
    ]
    return table([["class", "rows", "precision", "recall", "F1"], *rows])


def confusion(measures: Measures) -> list[str]:
    """The matrix, or where that is too wide to read, its largest entries off the diagonal."""
    labels, known = measures.labels, measures.n_classes
    if len(labels) <= _MOST_CLASSES:
        rows = [[label, *counts[:known]] for label, counts in zip(labels, measures.confusion.tolist(), strict=True)]
        matrix = table([["true \\ predicted", *labels[:known]], *rows])
        if known <= 3 or len(matrix[0]) <= _WIDEST_MATRIX:
            return matrix
    if not (commonest := measures.commonest_confusions(_CONFUSIONS)):
        return []
    rows = [[each.label, each.predicted, f"{each.rows:,}"] for each in commonest]
    return [
        "The commonest confusions (the JSON has the whole matrix):",
        *table([["true", "predicted", "rows"], *rows], 2),
    ]


def thresholds(measures: Measures) -> list[str]:
    if measures.ranks is None:
        return []
    rows = [
        [figure(each["threshold"]), f"{each['rows']:,}", percent(each["precision"]), percent(each["recall"])]
        for each in measures.ranks.thresholds
    ]
    head = f"Predicting {quoted(measures.labels[1:2])}, the class of a positive score, from a threshold up:"
    return [head, *table([[measures.ranks.by, "rows", "precision", "recall"], *rows])]
