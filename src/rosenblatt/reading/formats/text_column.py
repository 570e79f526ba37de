"""A column of text as pyarrow holds it. Plain numbers are parsed there, and only distinct words reach Python."""

import re
from contextlib import suppress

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

    def coded(self) -> tuple[np.ndarray, list[str]]:
        """As `distinct`."""
        if self._encoded is None:
            self._encoded = self.array.dictionary_encode()
        return self._encoded.indices.to_numpy(), self._encoded.dictionary.to_pylist()

    def telling_row(self) -> int:
        """The row that best shows the decimal mark: one that is not like 1,234, if there is any."""
        for pattern in (r"[.,](\d{0,2}|\d{4,})\s*$|[eE]|\d{4}[.,]|^\D*0?[.,]", "[.,]"):
            for part in (self.array[:20], self.array):
                if (row := pc.index(pc.match_substring_regex(part, pattern), True).as_py()) >= 0:
                    return int(row)
        return 0


def _parsed(array: pa.Array) -> tuple[np.ndarray | None, str | None]:
    first = array[0].as_py() if len(array) else "none"
    if not (_NUMERAL.fullmatch(first) or is_gap(first)):
        return None, None
    text = bytes(array.buffers()[2] or b"")
    if b"," in text and b"." in text:
        return None, None
    array = pc.ascii_trim_whitespace(array) if b" " in text else array
    array = pc.replace_substring(array, ",", ".") if b"," in text else array
    for with_gaps in (False, True):
        with suppress(pa.ArrowInvalid):
            filled = pc.if_else(pc.is_in(array, _GAPS), None, array) if with_gaps else array
            numbers = filled.cast(pa.float64()).to_numpy(zero_copy_only=False)
            if not np.isinf(numbers).any():
                return numbers, "comma" if b"," in text else "point" if b"." in text else None
    return None, None
