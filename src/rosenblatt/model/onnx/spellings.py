"""The spellings that an exported column of categories knows.

ONNX looks text up byte for byte. It cannot trim or normalise it, and its one operator for case needs a locale. So the
usual spellings are listed, and the column's own plan says what each of them means.
"""

import math
import unicodedata
from collections.abc import Iterator

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.reading.numerals import GAPS, number
from rosenblatt.reading.spelling import fold
from rosenblatt.reading.values import BOOLEANS
from rosenblatt.wording import spell

_SURROUNDINGS = ("{}", " {}", "{} ", " {} ", "{}.", " {}.")
_TRUTHS = {"false", "False", "FALSE"}, {"true", "True", "TRUE"}
_POSTCODE = 5  # Whole numbers are listed with leading zeros up to this width, or that of the longest.


def spelling_table(plan: CategoryPlan) -> tuple[dict[str, int], int]:
    """The feature that each listed spelling sets, and the one that any other sets. `plan.width` stands for none."""
    width = max([_POSTCODE, *(len(value) for value in plan.values if value.isdecimal())])
    texts = sorted({text for value in [*plan.values, *GAPS, "NaN"] for text in _spellings(value, plan.decimal, width)})
    positions = [plan.width if at is None else at for at in map(plan.position, texts)]
    default = plan.width if plan.rare is None else plan.rare
    # The empty text always stays, since ONNX takes no empty table.
    return {text: at for text, at in zip(texts, positions, strict=True) if at != default or not text}, default


def _spellings(value: str, decimal: str | None, width: int) -> Iterator[str]:
    bare = value.strip()
    forms = {value, bare.removesuffix("."), fold(value), bare.lower(), bare.upper(), bare.title(), bare.capitalize()}
    forms |= {unicodedata.normalize(form, value) for form in ("NFC", "NFD")}
    if math.isfinite(amount := number(value, decimal)):
        numerals = {spell(amount), repr(amount), f"{amount:.2f}"}
        numerals |= {spell(amount).zfill(size) for size in range(width + 1) if amount.is_integer()}
        forms |= numerals | {numeral.replace(".", ",") for numeral in numerals if decimal == "comma"}
        if amount in (0, 1):
            forms |= _TRUTHS[int(amount)]
    if (truth := BOOLEANS.get(fold(value))) is not None:
        forms |= {str(truth), str(float(truth))}
    return (surroundings.format(form) for form in forms for surroundings in _SURROUNDINGS)
