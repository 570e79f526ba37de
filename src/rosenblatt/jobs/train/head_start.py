"""Training on all the rows on a second thread, while the trials still choose the epochs.

The best stage so far only ever moves later, so that many epochs are sure to be needed.
"""

from concurrent.futures import Executor, Future

from rosenblatt.estimators import fitted
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.fitting.lifecycle import Fit
from rosenblatt.training.progress import stage


class HeadStart:
    """The `thread` does one task after another."""

    def __init__(self, fit: Fit, thread: Executor) -> None:
        self._fit, self._thread, self._epochs = fit, thread, 0
        self._tasks: list[Future[None]] = []

    def needs(self, epochs: int) -> None:
        """An epoch is a task of its own, so that Ctrl-C waits for one at most."""
        self._tasks += [self._thread.submit(self._train, each) for each in range(self._epochs + 1, epochs + 1)]
        self._epochs = max(self._epochs, epochs)

    def finish(self, estimator: BasePerceptron) -> BasePerceptron:
        """The estimator, fitted for its `max_iter` epochs."""
        stage("Training")
        for task in self._tasks:
            task.result()
        if estimator.max_iter > self._epochs:
            self._train(estimator.max_iter)
        return fitted.with_attributes(estimator, self._fit.attributes())

    def _train(self, epochs: int) -> None:
        self._fit.allow(epochs)
        self._fit.train()
