"""The importance of each column to any model: how much the log loss rises when its cells are shuffled among rows."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from rosenblatt.choosing.calibration import calibrate, log_losses
from rosenblatt.matrix_checks import Matrix
from rosenblatt.model.explaining.weights import spans, term_names

if TYPE_CHECKING:
    from rosenblatt.model.model import Model

MOST_ROWS, FEWEST_ROWS = 1000, 50
MOST_COLUMNS = 200
_MOST_KERNEL_VALUES = 100_000_000  # about a second's work


def shuffled_importance(
    model: "Model", features: Matrix, labels: np.ndarray, weights: np.ndarray | None = None, seed: int = 0
) -> dict[str, float] | None:
    """From each column to its importance, the greatest first. None if the model is too large to score so often.

    The rows are encoded, the labels are class numbers, and the model should not have been trained on them.
    """
    names, random = term_names(model), np.random.default_rng(seed)
    if len(names) > MOST_COLUMNS or model.classifier.arguments.get("kernel") == "precomputed":
        return None
    places = [span for _, span in spans(model)] or [slice(at, at + 1) for at in range(len(names))]
    cost = len(places) * len(model.classifier.attributes.get("support_", ())) * (1 + features.size / len(labels) / 50)
    if (count := min(MOST_ROWS, int(_MOST_KERNEL_VALUES / max(cost, 1)))) < FEWEST_ROWS:
        return None
    weights = np.ones(len(labels)) if weights is None else weights
    rows = random.permutation(np.flatnonzero(weights))[:count]
    # Few rows are shuffled several times, for a steadier figure.
    rows = np.tile(rows, min(10, count // len(rows)))
    features, labels, weights = features[rows], labels[rows], weights[rows]
    scores = model.scores_of(features)
    calibration = calibrate(scores, labels, weights)

    def loss(scores: np.ndarray) -> float:
        return float(np.average(log_losses(calibration.probabilities(scores), labels), weights=weights))

    least, order = loss(scores), random.permutation(len(rows))
    rises = [
        max(0.0, loss(model.scores_of(_shuffled(features, span, order))) - least) if span.stop > span.start else 0.0
        for span in places
    ]
    return dict(sorted(zip(names, rises, strict=True), key=lambda pair: -pair[1]))


def _shuffled(features: Matrix, span: slice, order: np.ndarray) -> Matrix:
    parts = [features[:, : span.start], features[:, span][order], features[:, span.stop :]]
    return sparse.hstack(parts, format="csr") if sparse.issparse(features) else np.ascontiguousarray(np.hstack(parts))
