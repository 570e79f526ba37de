"""The book's table of updates."""

from typing import Any

import numpy as np

from rosenblatt.errors import argument
from rosenblatt.fitting.trace import steps_of, walk
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.wording import figure, table

MOST_UPDATES = 10_000
_MOST_WEIGHTS = 10  # and rows of a Gram matrix


def update_records(trained: Trained) -> list[dict[str, Any]]:
    """The first updates, with rows counted from 1. Each has its plane's weights or α after it, if these are few."""
    fitted, dual = trained.model.classifier.attributes, trained.model.classifier.is_dual
    trace = fitted["trace_"]
    numbers = np.arange(min(len(trace), MOST_UPDATES))
    steps = steps_of(trace, numbers)
    records = steps.drop(columns=["step", "plane", "time"]).assign(row=steps["row"] + 1).to_dict("records")
    few = (fitted["alpha_"].shape[-1] if dual else fitted["n_features_in_"]) <= _MOST_WEIGHTS
    for record, plane, row, (coef, intercept) in zip(records, steps["plane"], steps["row"], walk(trace), strict=False):
        if few:
            record["alpha" if dual else "w"] = (np.abs(coef[plane]) if dual else coef[plane]).tolist()
        elif dual:
            record["row_alpha"] = abs(float(coef[plane, row]))
        record["b"] = float(intercept[plane])
    return list(records)


def update_table(trained: Trained) -> list[str]:
    encoding, fitted = trained.model.encoding, trained.model.classifier.attributes
    records, lines = update_records(trained), []
    if "alpha_" in fitted and trained.block and (count := len(trained.block.labels)) <= _MOST_WEIGHTS:
        gram = fitted["_kernel"].matrix(trained.block.X, trained.block.X)
        cells = [["", *range(1, count + 1)], *([at + 1, *map(figure, row)] for at, row in enumerate(gram))]
        lines += ["Gram matrix", *table(cells, left=0), ""]
    if not records:
        return [*lines, "No update was needed.", ""]
    shown = [name for name in records[0] if name != "class" or len(trained.model.classes) > 2]
    titles = {"alpha": "α", "row_alpha": "α of the row", "score": "lead" if "rival" in shown else "score"}
    cells = [[_cell(name, record[name]) for name in shown] for record in records]
    lines += table([[titles.get(name, name) for name in shown], *cells], left=0)
    if len(records) < fitted["n_updates_"]:
        lines.append(f"These are the first {len(records):,} of {fitted['n_updates_']:,} updates.")
    if not {"w", "alpha"} & set(shown):
        lines.append(f"Vectors of more than {_MOST_WEIGHTS} values are left out: in Python, see trace_.to_frame().")
    if encoding is not None and (encoding.units()[1] != 1).any():
        lines.append(
            f"The table is in scaled units. For the file's own, add "
            f"{argument('scale', False)} or {argument('textbook', True)}."
        )
    return [*lines, ""]


def _cell(name: str, value: object) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(figure, value))})"
    return f"{value:+d}" if name == "y" else figure(value) if isinstance(value, float) else str(value)
