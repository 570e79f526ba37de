"""Where a fit starts: at zero, at the user's weights, or at those that an earlier call left."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from rosenblatt.errors import InputError
from rosenblatt.fitting.inputs import Matrix
from rosenblatt.labels import positive_classes
from rosenblatt.pickles import fields_of
from rosenblatt.training.keeping.weights import Weights, starting_from, zeros
from rosenblatt.training.state import new_planes


class Resumption(NamedTuple):
    """What `partial_fit` goes on from, and the `coef_` and `intercept_` that were published with it.

    The user may change those, so these are copies. But where they are the last weights themselves there is nothing to
    compare, and the weights of an average are compared with what the last weights give.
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
        return cls(last, coef if len(last.lag) else coef.copy(), intercept.copy())

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> "Resumption":
        return cls(Weights(**fields_of(stored["last"], Weights)), stored["coef"], stored["intercept"])

    def as_attribute(self) -> dict[str, "Resumption"]:
        return {"_resumption": self}

    def describes(self, coef: np.ndarray, intercept: np.ndarray) -> bool:
        """Whether the attributes still are what was published, and not the user's own."""
        if self.coef is None or self.intercept is None:
            return coef is self.last.coef and intercept is self.last.intercept
        if not np.array_equal(intercept, self.intercept):
            return False
        if len(self.last.lag):
            return isinstance(coef, np.ndarray) and self.last.has_average(coef)
        return np.array_equal(coef, self.coef)


def given_weights(value: Matrix, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """The user's weights or intercepts as a contiguous array, or zeros for None. One plane may lack its axis."""
    if value is None:
        return zeros(shape, dtype)
    with np.errstate(over="ignore"):
        array = np.asarray(value.toarray() if sparse.issparse(value) else value, dtype=dtype)
    if array.shape != shape:
        if shape[0] != 1 or array.shape != shape[1:]:
            raise InputError(f"{name} has shape {array.shape}, but this data needs {shape}.")
        array = array.reshape(shape)
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity. Give finite numbers.")
    return array if array.flags.forc else np.ascontiguousarray(array)


class Start(NamedTuple):
    """Where a fit begins. By default at zero."""

    coef: Matrix = None  # an array, or one number for every weight
    intercept: Matrix = None
    resumption: Resumption | None = None  # It stands in for the two above, unless the user has changed them.
    averaging: bool = False  # whether the average is kept even if no row is a mistake
    t: float = 1.0
    updates: np.ndarray | int = 0  # of each plane, to count on from
    first_rows: ArrayLike = ()  # Positions from 0. The first epoch visits these rows, and then all the rows in order.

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

    def with_more_classes(self, places: list[int], count: int, joint: bool) -> "Start":
        """The start for `count` classes, among which the earlier ones have these places. New planes are zero."""

        def spread(array: np.ndarray, mirror: int = -1) -> np.ndarray:
            """The one plane of two classes is the second's, and its mirror image is the first's."""
            wider = np.zeros((count if len(array) else 0, *array.shape[1:]), array.dtype)
            if len(array):
                wider[places] = np.concatenate([mirror * array, array]) if len(places) == 2 else array
            return wider

        coef, intercept, resumption = spread(self.coef), spread(self.intercept), None
        updates = spread(np.broadcast_to(self.updates, len(self.coef)), mirror=0)
        if self.resumption and self.resumption.describes(self.coef, self.intercept):
            last, planes = self.resumption.last, new_planes(positive_classes(count))
            for field, mirror in (("clock", 1), ("owed", 1), ("lag_intercept", -1)):
                planes[field] = spread(last.planes[field], mirror)
            if joint:
                planes["clock"] = planes["clock"].max()
            weights = Weights(spread(last.coef), spread(last.intercept), spread(last.lag), spread(last.paid), planes)
            resumption = Resumption(weights, coef, intercept)
        if joint:  # The first plane keeps the count for all.
            updates = np.r_[updates.sum(), np.zeros(count - 1, np.int64)]
        return self._replace(coef=coef, intercept=intercept, resumption=resumption, updates=updates)
