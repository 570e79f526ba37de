"""When a plane stops: it has converged, it has used its epochs, or it has stalled.

Mistakes that no longer fall are a poor sign by themselves: on separable rows they may stay level for hundreds of epochs
and then end. Novikoff's proof gives a better one. If a plane separates the rows, w keeps growing along its normal. If
none does, the updates come to cancel, and w stays bounded (the cycling theorem). So `tol="auto"` watches the share
of the updates that has not cancelled,

    kept = ‖w‖² / Σ ‖update‖²

which stays high on the way to convergence, and otherwise falls as 1 / epochs. It says whether the mistakes will end,
but not when: a clean epoch comes soon only after epochs with few mistakes. So a plane whose mistakes are many in
number, yet too small a share of the rows to matter, does not wait long either.
"""

import numpy as np

from rosenblatt.compiled import inner
from rosenblatt.training.state import (
    BY_MISTAKES,
    CONVERGED,
    MAX_ITER,
    NEVER,
    NO_IMPROVEMENT,
    RUNNING,
    Settings,
)

_SMALL_PROBLEM = 20_000  # non-zero values
_USUAL_EPOCHS = 1000
_FREE_VISITS = 8192  # These take less time than setting up a fit, so nothing is gained by giving up sooner.
# These and their powers were chosen on drawn problems. `benchmarks.speed.stopping` checks them on others.
_ENOUGH_KEPT = 0.375
_FEW_MISTAKES = 22  # in the best epoch so far
_LITTLE_TO_GAIN = 1 / 80  # With mistakes on a smaller share of the rows, further epochs hardly better the average.


def horizon(non_zero: int, max_epochs: int) -> float:
    """For how many epochs convergence is worth waiting for.

    All of them on a small problem. A larger one costs more for each epoch, and also needs more epochs.
    """
    epochs = max(max_epochs, _USUAL_EPOCHS) * (_SMALL_PROBLEM / max(non_zero, _SMALL_PROBLEM)) ** 2
    return epochs if epochs > 1 else 0.0


def most_values_with_horizon(max_epochs: int) -> int:
    return int(_SMALL_PROBLEM * max(max_epochs, _USUAL_EPOCHS) ** 0.5) + 1


@inner
def status_after_epoch(plane: np.record, settings: Settings, at: np.record) -> int:
    if plane.mistakes == 0 and settings.ends_when_clean:
        return CONVERGED
    if settings.give_up != NEVER:
        if settings.give_up == BY_MISTAKES:
            measure = plane.mistakes / at.rows
        else:
            measure = (plane.loss + settings.margin * plane.mistakes) / at.rows + plane.cost
        stalled = measure > plane.best - settings.tolerance and not _may_yet_converge(plane, settings, at)
        plane.stalls = plane.stalls + 1 if stalled else 0
        if measure < plane.best:
            plane.best = measure
        if plane.stalls >= settings.patience:
            return NO_IMPROVEMENT
    return MAX_ITER if at.epoch + 1 >= settings.max_epochs else RUNNING


@inner
def _may_yet_converge(plane: np.record, settings: Settings, at: np.record) -> bool:
    """The less a plane has kept of its updates, or the more mistakes it makes, the smaller its part of the horizon."""
    epochs, promise = at.epoch + 1, plane.squared_length / plane.squared_updates / _ENOUGH_KEPT
    if epochs >= settings.horizon:
        return False
    if epochs * at.rows < _FREE_VISITS:
        return True
    part = promise**3
    if plane.best < _LITTLE_TO_GAIN:
        part = min(part, (_FEW_MISTAKES / (plane.best * at.rows)) ** 2)
    return settings.ends_when_clean and epochs < settings.horizon * part
