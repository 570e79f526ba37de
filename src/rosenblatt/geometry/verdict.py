"""Is there a plane with one class on each side? The answer, with its evidence."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.errors import InputError, UndecidedError
from rosenblatt.geometry import budget as limits
from rosenblatt.geometry import inputs, matrices, shortcuts
from rosenblatt.geometry.budget import Budget, OutOfWork
from rosenblatt.geometry.margin import measure
from rosenblatt.geometry.matrices import Matrix
from rosenblatt.geometry.rounding import separates
from rosenblatt.geometry.search import Plane, find_evidence
from rosenblatt.geometry.witness import Witness
from rosenblatt.labels import positive_classes
from rosenblatt.matrix_checks import as_table

_NOT_QUICK = "This data needs more work than a quick check may do. Run the full check."


@dataclass(frozen=True, eq=False, repr=False)
class Separability:
    """A verdict and its evidence. The greater label is +1, and a field that does not apply is `None`.

    Attributes:
        separable: Whether some plane has each class strictly on its own side.
        coef, intercept: Such a plane: `X @ coef + intercept` has the right sign on every row.
        radius: Novikoff's R, the length of the longest row, extended by a 1 if there is an intercept.
        margin: Novikoff's γ for those extended rows, or `None` if it cannot be had to five digits.
        mistake_bound: (R/γ)², or `None` when `margin` is.
        witness_rows, witness_weights: Row positions, and positive weights under which the two classes have the same
            mean. Without an intercept, the weighted sum of y·x is zero instead.
        one_point: Whether the witness is just one point with two labels.
    """

    separable: bool
    coef: np.ndarray | None = None
    intercept: float | None = None
    radius: float | None = None
    margin: float | None = None
    mistake_bound: float | None = None
    witness_rows: np.ndarray | None = None
    witness_weights: np.ndarray | None = None
    one_point: bool = False

    def __repr__(self) -> str:
        if self.separable:
            names = ["radius", "margin", "mistake_bound", "coef", "intercept"]
        else:
            names = ["witness_rows", "witness_weights", "one_point"]
        fields = "".join(f", {name}={_brief(getattr(self, name))}" for name in names)
        return f"Separability(separable={self.separable}{fields})"


def separability(X: ArrayLike | Matrix, y: ArrayLike, fit_intercept: bool = True) -> Separability:
    """Decide whether a plane separates two classes, and return the plane or a witness that there is none.

    Args:
        X: The rows: an array, a data frame of numbers, a list of lists or a sparse matrix.
        y: A label for each row, of exactly two kinds.
        fit_intercept: If false, the plane must pass through the origin.

    Raises:
        UndecidedError: float64 cannot tell, or the problem is past the limits of size or work.
        InputError: X or y cannot be used.

    >>> result = separability([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> result.separable, round(result.mistake_bound)
    (True, 117)
    >>> separability([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).witness_weights
    array([0.5, 0.5, 0.5, 0.5])
    """
    table = as_table(X)
    classes, positions = inputs.as_classes(y, table.shape[0])
    if len(classes) > 2:
        raise InputError(
            f"y has {len(classes)} classes, but a plane separates two. Keep the rows of two classes, "
            f"or check one against the rest: separability(X, numpy.asarray(y) == {classes[0]!r})."
        )
    [outcome] = _outcomes(table, positions, [1], fit_intercept, quick=False)
    if isinstance(outcome, UndecidedError):
        raise outcome
    return outcome


def verdicts(
    X: ArrayLike | Matrix, y: ArrayLike, fit_intercept: bool = True, *, quick: bool = False
) -> list[tuple[Any, Separability | UndecidedError]]:
    """The label taken as +1 and its verdict: once for two classes, and else for each class against the rest.

    With `quick`, all the classes share one small budget of work, which may not stretch to the margins.
    """
    table = as_table(X)
    classes, positions = inputs.as_classes(y, table.shape[0])
    positives = list(positive_classes(len(classes)))
    outcomes = _outcomes(table, positions, positives, fit_intercept, quick)
    return [(classes[positive], outcome) for positive, outcome in zip(positives, outcomes, strict=True)]


def _outcomes(
    table: Matrix, positions: np.ndarray, positives: list[int], fit_intercept: bool, quick: bool
) -> list[Separability | UndecidedError]:
    if not isinstance(fit_intercept, bool | np.bool_):
        raise InputError(f"fit_intercept is {fit_intercept!r}. Pass True or False.")
    if refusal := _refusal(table, len(positives), quick):
        return [UndecidedError(refusal) for _ in positives]
    problem = _Problem(inputs.as_rows(table), bool(fit_intercept))
    shared = Budget(limits.QUICK_VERDICT_WORK)
    outcomes: list[Separability | UndecidedError] = []
    for done, positive in enumerate(positives):
        if quick:
            budgets = (
                shared.share(shared.left / (len(positives) - done)),
                Budget(limits.QUICK_MARGIN_WORK / len(positives)),
            )
        else:
            budgets = Budget(limits.VERDICT_WORK), Budget(limits.MARGIN_WORK)
        try:
            # An overflow makes a check fail, which is all that needs to come of it.
            with np.errstate(all="ignore"):
                outcomes.append(problem.decide(np.where(positions == positive, 1.0, -1.0), *budgets))
        except UndecidedError as error:
            # A new error, because this one's traceback holds copies of the rows.
            outcomes.append(UndecidedError(_NOT_QUICK if quick and isinstance(error, OutOfWork) else str(error)))
    return outcomes


def _refusal(table: Matrix, n_verdicts: int, quick: bool) -> str | None:
    values, (rows, columns) = inputs.stored_values(table), table.shape
    if max(values, columns) > limits.MAX_VALUES:
        return (
            f"X has {values:,} values in {columns:,} columns, and the limit for each is {limits.MAX_VALUES:,}. "
            "Check a sample of the rows, or fewer columns."
        )
    if quick and n_verdicts * (limits.PASS * (values + 4 * rows) + 10 * columns) > limits.QUICK_VERDICT_WORK:
        return _NOT_QUICK
    return None


class _Problem:
    """What the verdicts on one table have in common."""

    def __init__(self, X: matrices.Matrix, fit_intercept: bool) -> None:
        self.width, self.fit_intercept = X.shape[1], fit_intercept
        self.X, self.columns = matrices.compact(X)
        self.fingerprints = shortcuts.fingerprints(self.X)

    def decide(self, signs: np.ndarray, for_verdict: Budget, for_margin: Budget) -> Separability:
        found = (
            shortcuts.one_point(self.X, signs, self.fit_intercept, self.fingerprints)
            or (None if self.fit_intercept else shortcuts.zero_row(self.X))
            or find_evidence(self.X, signs, self.fit_intercept, for_verdict)
        )
        if isinstance(found, Witness):
            return Separability(
                False, witness_rows=found.rows, witness_weights=found.weights, one_point=found.one_point
            )
        return self._separable(signs, found, for_margin)

    def _separable(self, signs: np.ndarray, plane: Plane, budget: Budget) -> Separability:
        radius, margin, weights = measure(self.X, signs, self.fit_intercept, budget)
        if weights is not None:
            widest = Plane(weights[:-1], float(weights[-1])) if self.fit_intercept else Plane(weights, 0.0)
            if separates(self.X, signs, *widest):
                plane = widest
        bound = (radius / margin) * (radius / margin) if margin else math.inf
        coef = np.zeros(self.width)
        coef[self.columns] = plane.coef
        if not math.isfinite(bound):
            return Separability(True, coef, plane.intercept, radius)
        return Separability(True, coef, plane.intercept, radius, margin, bound)


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        shown = ", ".join(_brief(item) for item in value[:6].tolist())
        return f"[{shown}]" if len(value) <= 6 else f"[{shown}, ... {len(value):,} in all]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
