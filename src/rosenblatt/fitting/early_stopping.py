"""Early stopping by scikit-learn's rule: hold some rows out, and stop when the accuracy on them no longer rises."""

import numpy as np

from rosenblatt.errors import notice
from rosenblatt.fitting.arguments import Arguments
from rosenblatt.fitting.statistics import Block
from rosenblatt.labels import winners
from rosenblatt.training.run import Run
from rosenblatt.training.scoring import linear_scores
from rosenblatt.training.state import NO_IMPROVEMENT, RUNNING, Examples


class EarlyStopping:
    """Splits the examples. `training` is what is left to train on; call this with a run after each of its epochs."""

    def __init__(self, arguments: Arguments, block: Block, examples: Examples) -> None:
        from sklearn.model_selection import StratifiedShuffleSplit

        rows, share = examples.order, arguments["validation_fraction"]
        splitter = StratifiedShuffleSplit(1, test_size=share, random_state=arguments["random_state"])
        try:
            kept, held = (rows[np.sort(part)] for part in next(splitter.split(rows, examples.labels[rows])))
        except ValueError as error:
            notice(
                f"early_stopping cannot hold out validation_fraction={share} of {len(rows)} rows ({error}), so it "
                "trains on all of them, and stops when their own accuracy no longer rises."
            )
            kept = held = rows.copy()
        self.training = examples._replace(order=kept)
        self._X, self._labels, weights = block.only(held)
        self._weights = weights if len(weights) else None
        self._tolerance = 1e-3 if arguments["tol"] == "auto" else arguments["tol"]

    def __call__(self, run: Run) -> None:
        if self._tolerance is None:
            return
        scores = linear_scores(self._X, run.weights.coef, run.weights.intercept)
        for k, plane in enumerate(run.counters):
            if plane["status"] != RUNNING:
                continue
            if run.recipe.joint:
                wrong = winners(scores) != self._labels
            else:
                wrong = (scores[:, k] >= 0) != (self._labels == plane["label"])
            error = np.average(wrong, weights=self._weights)
            plane["stalls"] = plane["stalls"] + 1 if error > plane["best"] - self._tolerance else 0
            plane["best"] = min(plane["best"], error)
            if plane["stalls"] >= run.recipe.settings.patience:
                plane["status"] = NO_IMPROVEMENT
