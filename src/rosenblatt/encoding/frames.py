"""Whatever table a Python user hands to the encoder, as named columns of float64 or of objects."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from rosenblatt.errors import InputError
from rosenblatt.matrix_checks import checked_matrix
from rosenblatt.reading.dataset import file_of, place_in
from rosenblatt.reading.numerals import NUMBER_GAPS, Cell, distinct, is_gap, is_number, number
from rosenblatt.reading.spelling import Names, unnamed
from rosenblatt.reading.values import ValueRule
from rosenblatt.wording import quoted

Table: TypeAlias = pd.DataFrame | ArrayLike | sparse.sparray | sparse.spmatrix
Result = TypeVar("Result")
_LONG = 5000  # rows
_LONGEST_NAME = max(map(len, [*NUMBER_GAPS, "infinity"]))  # of a gap or a number


@dataclass
class Column:
    """The cells of a column, as float64 or as objects, with what it takes to read them and to speak of them."""

    name: str
    cells: np.ndarray
    rule: ValueRule = ValueRule()  # noqa: RUF009
    place: Callable[[int], str] = str
    quiet: bool = True
    cache: dict[object, tuple[object, Any]] | None = None
    parts: tuple["Column", ...] = ()
    """The two columns that a joint plan made this one of."""

    def kept(self, purpose: object, work: Callable[[], Result]) -> Result:
        """The result of `work`, which a column of a `CachedTable` does only once for each word or plan."""
        if self.cache is None:
            return work()
        key = purpose if isinstance(purpose, str) else id(purpose)
        if key not in self.cache:
            self.cache[key] = purpose, work()  # While the plan is held, no other object can have its id.
        return self.cache[key][1]

    def distinct(self) -> tuple[np.ndarray, list[Cell]]:
        """For each row the position of its cell among the distinct cells, and those."""
        return self.kept("distinct", lambda: distinct(self.cells))

    def finite(self, numbers: np.ndarray, first: int = 0) -> np.ndarray:
        """These numbers, one for each row from the `first`, if none is infinite. NaN is a gap."""
        if (infinite := np.isinf(numbers)).any():
            raise InputError(
                f"{self.place(first + int(np.argmax(infinite)))}: {quoted([self.name])} is infinite (inf), or too "
                "large to hold. Correct it, or leave the cell empty."
            )
        return numbers

    def texts(self) -> list[str]:
        """`as_text` of each cell."""
        cells = self.cells.tolist()
        for at in doubtful(cells):
            cells[at] = as_text(cells[at], self.rule)
        return cells

    def search(self, find: Callable[[object], list[str]]) -> tuple[int, list[str]]:
        """In how many rows `find` finds something, and all that it finds."""
        codes, values = self.distinct()
        found = list(map(find, values))
        return int(np.array(list(map(bool, found)))[codes].sum()), [each for some in found for each in some]


class CachedTable:
    """A table that keeps what is worked out of each column, so that a further encoding costs only what differs.

    Pass it wherever `TableStatistics` or `Encoding` takes a table. Features may then be shared: change none in place.
    """

    def __init__(self, source: Table, keeps: bool = True) -> None:
        self.source, self._keeps = source, keeps
        self._cells: dict[int, np.ndarray] = {}
        self._caches: dict[tuple[int, ValueRule], dict[object, tuple[object, Any]]] = {}

    @cached_property
    def frame(self) -> pd.DataFrame:
        return to_frame(as_csr(self.source).toarray() if sparse.issparse(self.source) else self.source)

    def place(self, row: int) -> str:
        return place_in(self.frame, row)

    def cells(self, positions: Sequence[int]) -> list[np.ndarray]:
        if new := [at for at in positions if at not in self._cells]:
            self._cells.update(zip(new, cells_of(self.frame, new), strict=True))
        return [self._cells[at] for at in positions]

    def columns(
        self, positions: Sequence[int], names: Sequence[str], rule: ValueRule, quiet: bool = True
    ) -> list[Column]:
        caches = [self._caches.setdefault((at, rule), {}) if self._keeps else None for at in positions]
        parts = zip(names, self.cells(positions), caches, strict=True)
        return [Column(name, cells, rule, self.place, quiet, cache) for name, cells, cache in parts]


def as_text(cell: object, rule: ValueRule) -> str:
    """Nothing for a cell that is only a number or a gap, since readers differ in how they spell those."""
    if type(cell) is str and is_plainly_text(cell):
        return cell
    return "" if is_gap(cell, NUMBER_GAPS) or math.isfinite(number(cell, rule.decimal)) else str(cell)


def doubtful(cells: Sequence[object]) -> list[int]:
    """The positions of the cells that may be numbers or gaps."""
    return [at for at, cell in enumerate(cells) if not (type(cell) is str and is_plainly_text(cell))]


def is_plainly_text(cell: str) -> bool:
    """Most text, and most dates, are told from numbers and gaps at a glance."""
    return len(cell.rstrip()) > _LONGEST_NAME and (cell[0].isalpha() or cell[4] == cell[7] == "-" or cell[2] == "/")


def may_hold_numbers(cells: np.ndarray) -> bool:
    """False for a column of words in which a spread of cells shows no number."""
    some = [cell for cell in distinct(cells[:: len(cells) // 500 + 1])[1] if not is_gap(cell, NUMBER_GAPS)]
    return not some or any(map(is_number, some))


def is_texts(X: Table) -> bool:
    """Whether X is a list or a series of strings, perhaps with gaps, and so one column."""
    if not (isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1 or hasattr(X, "to_list")):
        return False
    return not sparse.issparse(X) and pd.api.types.infer_dtype(pd.Series(X, dtype=object).dropna()) == "string"


def to_frame(X: Table) -> pd.DataFrame:
    """X as a data frame with at least one row and one column."""
    if not isinstance(X, pd.DataFrame):
        if hasattr(X, "columns") and hasattr(X, "to_pandas"):
            X = X.to_pandas()
        elif is_texts(X):
            name = getattr(X, "name", None)
            X = pd.Series(X, dtype=object).to_frame(name if isinstance(name, str) and name else 0)
        else:
            array = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
            if array.ndim != 2:
                raise InputError(
                    f"X must be a table with rows of equal length, but its shape is {array.shape}. Reshape your data: "
                    "one row is [row], and one column of a frame is frame[[name]]."
                )
            X = pd.DataFrame(array, dtype=object if array.dtype.kind in "OUS" else None, copy=False)
    if 0 in X.shape:
        what = "feature(s)" if len(X) else "sample(s)"
        raise InputError(f"X has 0 {what} (shape={X.shape}) while a minimum of 1 is required.")
    return X


def has_names(frame: pd.DataFrame) -> bool:
    """Whether the columns have names, rather than the numbers that pandas gives by default."""
    return any(isinstance(name, str) for name in frame.columns)


def column_names(frame: pd.DataFrame) -> list[str]:
    """The frame's names, or x1, x2... if it has none."""
    return [str(name) for name in frame.columns] if has_names(frame) else unnamed(frame.shape[1])


def locate(X: Table, frame: pd.DataFrame, fitted: Sequence[str], needed: Sequence[str], keep_case: bool) -> list[int]:
    """The positions of the `needed` columns, among the `fitted` ones, in the frame that was made of X."""
    width = frame.shape[1]
    if width == len(needed) == 1 and is_texts(X):
        return [0]
    headerless = all(re.fullmatch(r"x[1-9]\d*", name) for name in fitted)
    written = [str(name) for name in frame.columns]
    if has_names(frame):
        names = Names(written, file_of(frame), keep_case)
        if not (headerless and width == len(fitted) and all(names.get(name) is None for name in fitted)):
            if not set(needed) <= set(written):
                names = Names([name.strip() for name in written], names.where, keep_case)
            return names.require(needed)
    elif X is frame:
        # pandas numbers from 0 the columns of a file with no header, which `read` calls x1, x2...
        numbers = [str(int(name[1:]) - 1) for name in fitted] if headerless else list(fitted)
        if set(numbers) <= set(written):
            number_of = dict(zip(fitted, numbers, strict=True))
            return Names(written, "X").require([number_of[name] for name in needed])
    if width != len(fitted):
        raise wrong_width(width, len(fitted))
    position = {name: at for at, name in enumerate(fitted)}
    return [position[name] for name in needed]


def wrong_width(width: int, fitted: int) -> InputError:
    """The error for columns that cannot be matched by name, and differ in number."""
    return InputError(f"X has {width} features, but TableEncoder is expecting {fitted} features as input.")


def cells_of(frame: pd.DataFrame, positions: Sequence[int]) -> list[np.ndarray]:
    """The columns at these positions: float64 where their type is a number's, and otherwise objects."""
    kinds = [dtype.kind if not isinstance(dtype, pd.CategoricalDtype) else "O" for dtype in frame.dtypes]
    if any(kinds[at] == "c" for at in positions):
        raise InputError("Complex data not supported. Give the real and imaginary parts a column each.")
    numeric = [at for at in positions if kinds[at] in "iuf"]
    if len(frame) >= _LONG:  # Each column is then a view, where taking them together would copy them.
        columns = [frame.iloc[:, at].to_numpy(dtype=np.float64, na_value=np.nan) for at in numeric]
    else:
        part = frame if numeric == list(range(frame.shape[1])) else frame.iloc[:, numeric]
        columns = list(part.to_numpy(dtype=np.float64, na_value=np.nan).T)
    numbers = dict(zip(numeric, columns, strict=True))
    return [numbers[at] if at in numbers else _objects(frame.iloc[:, at]) for at in positions]


def _objects(column: pd.Series) -> np.ndarray:
    if column.dtype == object:
        return column.to_numpy()
    if getattr(column.dtype, "storage", None) == "pyarrow" and pd.api.types.is_string_dtype(column.dtype):
        codes, values = column.factorize()  # One object for each distinct string, and not for each row.
        return np.append(values.to_numpy(dtype=object), np.array(np.nan, dtype=object))[codes]
    return np.asarray(column.astype(object).to_numpy(dtype=object, na_value=np.nan))


def as_csr(X: sparse.csr_matrix) -> sparse.csr_matrix:
    """X as a sound CSR matrix of finite float64, without a copy where it is one already."""
    if sparse.issparse(X):
        return checked_matrix(X)
    try:
        numbers = to_frame(X).to_numpy(np.float64)
    except ValueError as error:
        raise InputError(
            f"The encoder was fitted on sparse numbers, and X is not a table of numbers: {error}"
        ) from None
    return checked_matrix(sparse.csr_matrix(numbers))
