"""Exact signs of inner products of any finite floats, for kernels.

Products are added without rounding into one long fixed-point number, in digits of 32 bits, that
spans all that two float64 values can multiply to (Kulisch's long accumulator).
"""

import math

import numpy as np

from smoothcheck.core.jit import inner
from smoothcheck.core.types import Floats, Ints

DIGITS = 140
"""An accumulator has one more entry than this, which counts the signs taken from it."""
_OFFSET = 2 * 1074
"""Makes the position of the lowest bit of any product non-negative."""
_DIGIT = 2**32 - 1
_HALF = 2**26 - 1
ROUNDING = 2.0**-52
UNDERFLOW = 1e-307


@inner
def _add(digits: Ints, value: int, position: int) -> None:
    """Adds value * 2^position. Carries wait in the digits' spare bits."""
    at, shift = position >> 5, position & 31
    upper = value >> (32 - shift)
    digits[at] += (value & (_DIGIT >> shift)) << shift
    digits[at + 1] += upper & _DIGIT
    digits[at + 2] += upper >> 32


@inner
def _split(value: float) -> tuple[int, int, int]:
    """(high, low, e) with value = (high * 2^26 + low) * 2^(e - 53)."""
    fraction, exponent = math.frexp(value)
    whole = int(fraction * 2.0**53)
    return whole >> 26, whole & _HALF, exponent


@inner
def add_activation(digits: Ints, X: Floats, row: int, sign: float, w: Floats) -> None:
    """Adds sign * X[row] . w, where sign is +1 or -1."""
    for j in range(len(w)):
        if X[row, j] != 0 and w[j] != 0:
            x_high, x_low, x_exponent = _split(sign * X[row, j])
            w_high, w_low, w_exponent = _split(w[j])
            position = x_exponent + w_exponent + _OFFSET
            _add(digits, x_low * w_low, position)
            _add(digits, x_low * w_high + x_high * w_low, position + 26)
            _add(digits, x_high * w_high, position + 52)


@inner
def take_sign(digits: Ints) -> int:
    """The sign of the sum so far, which is then reset to zero."""
    carry = remainder = np.int64(0)
    digits[DIGITS] += 1
    for at in range(DIGITS):
        carry += digits[at]
        digits[at] = 0
        remainder |= carry & _DIGIT
        carry >>= 32
    return -1 if carry < 0 else 1 if remainder else 0


@inner
def is_positive(digits: Ints, X: Floats, row: int, sign: float, w: Floats) -> bool:
    """Whether sign * X[row] . w > 0. Floats decide unless the sum is within their error bound of zero."""
    total = magnitude = 0.0
    for j in range(len(w)):
        total += X[row, j] * w[j]
        magnitude += abs(X[row, j] * w[j])
    if abs(total) > (len(w) + 2) * ROUNDING * magnitude + UNDERFLOW:
        return sign * total > 0
    add_activation(digits, X, row, sign, w)
    return take_sign(digits) > 0
