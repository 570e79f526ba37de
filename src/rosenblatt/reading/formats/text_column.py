"""A column of text as pyarrow holds it. Plain numbers are parsed there, and only distinct words reach Python."""

import re
from contextlib import suppress
from copy import copy

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rosenblatt.reading.numerals import GAPS, is_gap

_GAPS = pa.array(sorted({*GAPS, *map(str.upper, GAPS)}))
_NUMERAL = re.compile(r"\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*")


class TextColumn:
    """If it has only finite numbers and gaps, they are its `numbers`, and `mark` is their decimal mark, if any."""

    def __init__(self, array: pa.Array) -> None:
        self.array, self.numbers, self.mark = array, *_parsed(array)
        self._encoded = array.dictionary_encode() if self.numbers is None else None
        self._coded: tuple[np.ndarray, list[str]] | None = None

    def coded(self) -> tuple[np.ndarray, list[str]]:
        """As `distinct`."""
        if self._coded is None:
            encoded = self.array.dictionary_encode() if self._encoded is None else self._encoded
            self._coded = encoded.indices.to_numpy(), encoded.dictionary.to_numpy(zero_copy_only=False).tolist()
        return self._coded

    def only(self, rows: np.ndarray) -> "TextColumn":
        """The cells at these positions."""
        if self.numbers is None:  # Without the other rows, it may be a column of numbers.
            return TextColumn(self.array.take(rows))
        part = copy(self)
        part.array, part.numbers, part._coded = self.array.take(rows), self.numbers[rows], None
        return part

    def telling_row(self) -> int:
        """The row that best shows the decimal mark: one that is not like 1,234, if there is any."""
        for pattern in (r"[.,](\d{0,2}|\d{4,})\s*$|[eE]|\d{4}[.,]|^\D*0?[.,]", "[.,]"):
            for part in (self.array[:20], self.array):
                if (row := pc.index(pc.match_substring_regex(part, pattern), True).as_py()) >= 0:
                    return int(row)
        return 0


def _parsed(array: pa.Array) -> tuple[np.ndarray | None, str | None]:
    # A cast that fails is slow, so the first cells rule out most columns of words.
    if not len(array) or not all(_NUMERAL.fullmatch(cell) or is_gap(cell) for cell in array[:4].to_pylist()):
        return None, None
    text = bytes(array.buffers()[2] or b"")
    if b"," in text and b"." in text:
        return None, None
    array = pc.ascii_trim_whitespace(array) if b" " in text else array
    array = pc.replace_substring(array, ",", ".") if b"," in text else array
    for without_gaps in (_without_empty_cells, _without_gaps):
        with suppress(pa.ArrowInvalid):
            numbers = without_gaps(array).cast(pa.float64()).to_numpy(zero_copy_only=False)
            if not np.isinf(numbers).any():
                return numbers, "comma" if b"," in text else "point" if b"." in text else None
    return None, None


def _without_empty_cells(array: pa.Array) -> pa.Array:
    offsets = np.frombuffer(array.buffers()[1], np.int32, len(array) + 1)
    return _null_unless(array, offsets[1:] > offsets[:-1])


def _without_gaps(array: pa.Array) -> pa.Array:
    return _null_unless(array, ~pc.is_in(array, _GAPS).to_numpy(zero_copy_only=False))


def _null_unless(array: pa.Array, filled: np.ndarray) -> pa.Array:
    """The text is not copied. The array must be no slice of another."""
    if filled.all():
        return array
    valid = pa.py_buffer(np.packbits(filled, bitorder="little"))
    return pa.Array.from_buffers(array.type, len(array), [valid, *array.buffers()[1:]])
