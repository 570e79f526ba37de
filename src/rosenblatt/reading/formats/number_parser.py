"""Compiled conversion of decimal digits to the nearest float, for the parser of LIBSVM."""

import math

import numpy as np

from rosenblatt.compiled import inner

_PLUS, _MINUS, _POINT, _ZERO, _E = b"+-.0e"
_REACH = 250  # The largest power of ten that is converted here.
_EXACT_TENS = np.array([float(10**power) for power in range(23)])


def _leading_bits(power: int) -> int:
    """The first 64 bits of 10**power, rounded down."""
    scaled = (10**power << 64) if power >= 0 else (1 << 1000) // 10**-power
    return int(scaled >> (scaled.bit_length() - 64))


_TENS = np.array([_leading_bits(power) for power in range(-_REACH, _REACH + 1)], dtype=np.uint64)
_U = np.uint64


@inner
def _rounded(digits: np.uint64, power: int) -> float:
    """digits × 10**power, correctly rounded; NaN in the rare case that 64 bits of the power cannot settle it.

    Lemire, "Number parsing at a gigabyte per second", 2021.
    """
    shift = 0
    while digits < _U(1 << 63):
        digits <<= _U(1)
        shift += 1
    ten, half, mask = _TENS[power + _REACH], _U(32), _U(0xFFFFFFFF)
    cross = (digits >> half) * (ten & mask) + ((digits & mask) * (ten & mask) >> half)
    other = (digits & mask) * (ten >> half) + (cross & mask)
    high, low = (digits >> half) * (ten >> half) + (cross >> half) + (other >> half), digits * ten
    dropped = high & _U(0x1FF)
    if (dropped == _U(0x1FF) and low + digits < digits) or (dropped == _U(0) and low == _U(0)):
        return math.nan
    top = high >> _U(63)
    mantissa = ((high >> (top + _U(9))) + _U(1)) >> _U(1)
    return math.ldexp(float(mantissa), (217706 * power >> 16) + 11 + int(np.int64(top)) - shift)


@inner
def number_at(text: np.ndarray, at: int) -> tuple[float, int]:
    """The number that starts here, and where it ends. NaN leaves it to Python."""
    negative = text[_U(at)] == _MINUS
    at += negative | (text[_U(at)] == _PLUS)
    start, digits, point, power, fits = at, _U(0), -1, 0, True
    while True:
        digit = _U(text[_U(at)]) - _U(_ZERO)
        if digit <= _U(9):
            fits &= bool(digits < _U(10**18))
            digits = digits * _U(10) + digit
        elif text[_U(at)] == _POINT and point < 0:
            point = at
        else:
            break
        at += 1
    fits &= at - start > (point >= 0)
    places = at - 1 - point if point >= 0 else 0
    if text[_U(at)] | 32 == _E:
        sign = -1 if text[at + 1] == _MINUS else 1
        at += 1 + ((sign < 0) | (text[at + 1] == _PLUS))
        fits &= _ZERO <= text[at] <= _ZERO + 9
        while _ZERO <= text[at] <= _ZERO + 9 and power < 10_000:
            power = 10 * power + text[at] - _ZERO
            at += 1
        power *= sign
    power -= places
    if not fits or abs(power) > _REACH:
        return math.nan, at
    if digits <= _U(1 << 53) and abs(power) <= 22:  # Both are exact, so one operation rounds correctly.
        value = float(digits) / _EXACT_TENS[-power] if power < 0 else float(digits) * _EXACT_TENS[power]
    else:
        value = _rounded(digits, power) if digits else 0.0
    return (-value if negative else value), at
