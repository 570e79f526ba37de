"""The weights that a primal fit starts from: zero, the user's, or those that an earlier call left."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from rosenblatt.errors import InputError
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.pickles import fields_of
from rosenblatt.training.keeping.weights import Weights, starting_from


class Resumption(NamedTuple):
    """What `partial_fit` goes on from, and a copy of the `coef_` and `intercept_` that were published with it.

    Where those attributes are the last weights themselves, there is no copy.
    """

    last: Weights
    coef: np.ndarray | None
    intercept: np.ndarray | None

    @classmethod
    def of(cls, last: Weights, coef: np.ndarray, intercept: np.ndarray) -> "Resumption":
        if coef is last.coef:
            if not len(last.paid):
                return cls(last, None, None)
            last = last._replace(coef=coef.copy(), intercept=last.intercept.copy())
        return cls(last, coef.copy(), intercept.copy())

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> "Resumption":
        return cls(Weights(**fields_of(stored["last"], Weights)), stored["coef"], stored["intercept"])

    def as_attribute(self) -> dict[str, "Resumption"]:
        return {"_resumption": self}

    def describes(self, coef: np.ndarray, intercept: np.ndarray) -> bool:
        """Whether the attributes still are what was published, and not the user's own."""
        if self.coef is None or self.intercept is None:
            return coef is self.last.coef and intercept is self.last.intercept
        return np.array_equal(coef, self.coef) and np.array_equal(intercept, self.intercept)


def given_weights(value: Matrix, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """The user's weights or intercepts as a C-ordered array, or zeros for None. One plane may lack its axis."""
    if value is None:
        return np.zeros(shape, dtype)
    with np.errstate(over="ignore"):
        array = np.asarray(value.toarray() if sparse.issparse(value) else value, dtype=dtype, order="C")
    if array.shape != shape:
        if shape[0] != 1 or array.shape != shape[1:]:
            raise InputError(f"{name} has shape {array.shape}, but this data needs {shape}.")
        array = array.reshape(shape)
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity. Give finite numbers.")
    return array


class Start(NamedTuple):
    """Where a fit begins. By default at zero."""

    coef: Matrix = None  # an array, or one number for every weight
    intercept: Matrix = None
    resumption: Resumption | None = None  # It stands in for the two above, unless the user has changed them.
    averaging: bool = False  # whether the average is kept even if no row is a mistake
    t: float = 1.0
    updates: np.ndarray | int = 0  # of each plane, to count on from

    def weights(self, planes: np.ndarray, width: int, dtype: np.dtype, average: bool, l1: bool) -> Weights:
        """The weights for these new planes, which are changed."""
        shape, last = (len(planes), width), self.resumption and self.resumption.last
        planes["updates"] = self.updates
        if not (last and self.resumption and self.resumption.describes(self.coef, self.intercept)):
            coef = np.full(shape, self.coef) if isinstance(self.coef, float) else self.coef
            coef = given_weights(coef, "coef_init", shape, dtype)
            return starting_from(
                coef, given_weights(self.intercept, "intercept_init", shape[:1], dtype), planes, average, l1
            )
        coef = given_weights(last.coef, "coef_", shape, dtype)
        start = starting_from(coef, last.intercept.astype(dtype), planes, average, l1)
        if average and len(last.lag):
            start = start._replace(lag=last.lag)
            planes["clock"], planes["lag_intercept"] = last.planes["clock"], last.planes["lag_intercept"]
        if l1 and len(last.paid):
            start = start._replace(paid=last.paid)
            planes["owed"] = last.planes["owed"]
        return start

    def mirrored(self) -> "Start":
        """The start of two classes that have changed places."""
        coef, intercept, resumption = -self.coef, -self.intercept, None
        if self.resumption and self.resumption.describes(self.coef, self.intercept):
            last, planes = self.resumption.last, self.resumption.last.planes.copy()
            planes["lag_intercept"] *= -1
            resumption = Resumption(
                Weights(-last.coef, -last.intercept, -last.lag, -last.paid, planes), coef, intercept
            )
        return self._replace(coef=coef, intercept=intercept, resumption=resumption)
