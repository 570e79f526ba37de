"""What `train` returns. It holds the figures, and `summary` only words them."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.choosing.selection import Figure
from rosenblatt.choosing.stricter import FILE_ORDER
from rosenblatt.jobs.evaluate import Evaluation
from rosenblatt.jobs.results import Result
from rosenblatt.jobs.train import summary, updates
from rosenblatt.jobs.train.summary import Measured
from rosenblatt.jobs.train.test_set import Copies
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.model.measures import ScoredRows, measure

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


@dataclass(repr=False)
class TrainResult(Result):
    trained: Trained
    test: Evaluation | None
    """The figures on the test data, if there was any."""
    copies: Copies
    folds: list[float]
    """The accuracy of each fold of `cv`."""
    holds_out: bool
    traced: bool
    lesson: bool
    """Whether convergence is the news, as it is to a student."""
    remarks: list[str] = field(default_factory=list)
    """Advice, and then the files that were written."""

    @cached_property
    def model(self) -> "Pipeline":
        return self.trained.model.to_sklearn()

    @cached_property
    def held_out(self) -> list[Measured]:
        """Of each split. The first leads."""
        found = [self._measured(figure) for figure in self.trained.figures]
        # File order was judged by the log loss, and perhaps on a sample. It is news only if it also reads as worse.
        return [each for each in found if each.split != FILE_ORDER or each.is_below(found[0])]

    def lines(self) -> list[str]:
        return (updates.update_table(self.trained) if self.traced else []) + self.summary()

    def summary(self) -> list[str]:
        return summary.lines(self.trained, self.held_out, self.test, self.copies, self.lesson) + self.remarks

    def _measured(self, figure: Figure) -> Measured:
        held, classes = figure.held, self.trained.model.classes
        rows = ScoredRows(held.labels, held.scores, held.probabilities, held.weights)
        counts = np.bincount(held.labels, minlength=len(classes))
        measures = replace(measure(classes, [rows]), sought=self.trained.model.sought_class(self.trained.tally.shares))
        return Measured(figure.split, measures, held.interval(), held.folds, counts)

    def _figures(self) -> dict[str, Any]:
        trained, classes, fitted = self.trained, self.trained.model.classes, self.trained.model.classifier.attributes
        first, *others = self.held_out if self.holds_out and self.held_out else [None]
        figures = {
            "classes": classes,
            "rows": trained.tally.rows.sum(),
            "features": fitted["n_features_in_"],
            "epochs": fitted["n_iter_"],
            "updates": fitted["n_updates_"],
            "converged": fitted["converged_"],
            "stop_reason": fitted["stop_reason_"],
            "kept": fitted["kept_"],
            "train_accuracy": trained.tally.accuracy,
            "baseline_accuracy": trained.tally.baseline,
            "held_out_accuracy": first and first.measures.accuracy,
            "split": first and first.split.kind,
            "held_out": first and first.measures.headline(),
        }
        if others:
            figures["other_splits"] = [{"split": each.split.kind} | each.measures.headline() for each in others if each]
        if len(classes) == 2:
            figures["positive"] = classes[1]
        if threshold := trained.model.threshold:
            figures |= threshold.figures()
        if self.folds:
            figures |= {"test_accuracy": np.mean(self.folds), "fold_accuracies": self.folds}
        if self.test:
            figures |= {
                "test_accuracy": self.test.accuracy,
                "test_rows": self.test.rows,
                "test_copies": self.copies.rows,
            }
        if trained.tried:
            figures["tuning"] = [each._asdict() | {"options": summary.spelled_out(each)} for each in trained.tried]
        if trained.unseen:
            figures["unseen"] = asdict(trained.unseen)
        if trained.gained:
            figures["gained"] = asdict(trained.gained)
        return figures | ({"trace": updates.update_records(trained)} if self.traced else {})
