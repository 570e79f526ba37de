"""The weights of a run, with all that is needed to go on from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from rosenblatt.training.state import CACHE_LINE

_PIECE = 65_536  # weights


class Weights(NamedTuple):
    """Each array has a row for each plane, except that `lag` and `paid` have none where they are not needed."""

    coef: np.ndarray
    intercept: np.ndarray
    lag: np.ndarray  # See `state.ModelArrays`.
    paid: np.ndarray  # See `penalty.Penalised`.
    planes: np.ndarray

    def part(self, group: slice, by_feature: bool = False) -> "Weights":
        """A copy of some planes, laid out for training."""
        coef, lag, paid = (_aligned(array[group], by_feature) for array in (self.coef, self.lag, self.paid))
        return Weights(coef, self.intercept[group].copy(), lag, paid, self.planes[group].copy())

    def measure_lengths(self, joint: bool) -> None:
        """Note ‖w‖² + b² in each plane, for `stopping`. Joint planes count as one."""
        with np.errstate(over="ignore"):
            squares = np.square(self.coef, dtype=np.float64).sum(axis=1) + np.square(self.intercept)
        self.planes["squared_length"] = squares.sum() if joint else squares

    def average(self, out: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The mean of the weights after each tick of the clock. With no tick so far, the weights themselves."""
        clock = np.maximum(self.planes["clock"], 1)
        with np.errstate(over="ignore", invalid="ignore"):
            coef = np.divide(self.lag, clock[:, None], out=out)
            return np.subtract(self.coef, coef, out=coef), self.intercept - self.planes["lag_intercept"] / clock

    def has_average(self, coef: np.ndarray) -> bool:
        """Whether these are the weights of the average, in their own precision. It is worked out piece by piece."""
        if coef.shape != self.coef.shape:
            return False
        width = max(1, _PIECE // len(coef))
        for start in range(0, coef.shape[1], width):
            piece = np.s_[:, start : start + width]
            average, _ = self._replace(coef=self.coef[piece], lag=self.lag[piece]).average()
            if not np.array_equal(average.astype(coef.dtype, copy=False), coef[piece]):
                return False
        return True


def starting_from(coef: np.ndarray, intercept: np.ndarray, planes: np.ndarray, average: bool, l1: bool) -> Weights:
    """Weights to take a `part` of, and train that."""
    lag, paid = (zeros((len(coef) if needed else 0, coef.shape[1]), np.float64) for needed in (average, l1))
    return Weights(coef, intercept, lag, paid, planes)


def zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Zeros that take no memory, and cannot be written to."""
    return np.ndarray(shape, dtype, bytes(8), strides=(0,) * len(shape))


def joined(parts: Sequence[Weights]) -> Weights:
    """The planes of all the parts, laid out as they are. One part is not copied."""
    return parts[0] if len(parts) == 1 else Weights(*map(_stacked, zip(*parts, strict=True)))


def _stacked(arrays: Sequence[np.ndarray]) -> np.ndarray:
    shape = sum(map(len, arrays)), *arrays[0].shape[1:]
    by_feature = any(np.isfortran(array) for array in arrays)
    return np.concatenate(arrays, out=np.empty(shape, arrays[0].dtype, order="F" if by_feature else "C"))


def new_weights(planes: int, width: int, dtype: np.dtype, by_feature: bool = False) -> np.ndarray:
    """Zeros that start on a cache line. `by_feature` puts a feature's weights side by side, which suits sparse rows."""
    size = planes * width * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape((planes, width), order="F" if by_feature else "C")


def _aligned(array: np.ndarray, by_feature: bool) -> np.ndarray:
    copy = new_weights(len(array), array.shape[1], array.dtype, by_feature)
    if any(array.strides) or array[:1, :1].any():  # Else they are `zeros`, and no page need be touched.
        copy[...] = array
    return copy
