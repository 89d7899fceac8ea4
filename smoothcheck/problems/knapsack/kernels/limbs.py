"""Floats as whole numbers of any length, so that sums and comparisons are exact.

A number is a run of int64 limbs within a row, most significant first. The first is signed and the
others hold 61 bits. Most whole-number data needs one limb, and most floats two.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from smoothcheck.core.jit import inlined
from smoothcheck.core.types import Floats, Ints

BITS = 61
_BASE = float(1 << BITS)
_MASK = (1 << BITS) - 1

FIRST, PLUS, MINUS = cast(list[int], list(np.array([0, 1, -1])))
"""As NumPy's integers, because numba compiles a function anew for each of Python's that it is passed."""


class Field(NamedTuple):
    """Where a number stands in a row, and its scale: it counts units of 2^exponent."""

    first: int
    limbs: int
    exponent: int
    top_unit: float
    """What one unit of the first limb is worth."""


@inlined
def _unpack(value: float) -> tuple[int, int]:
    """The mantissa and exponent of a float that isn't negative: value = mantissa * 2^exponent."""
    pattern: int = np.float64(value).view(np.int64)  # type: ignore[assignment]
    biased, fraction = pattern >> 52 & 2047, pattern & ((1 << 52) - 1)
    return (fraction | 1 << 52, biased - 1075) if biased else (fraction, -1074)


@inlined
def field_for(parts: Floats, items: Ints, first: int) -> tuple[Field, float]:
    """The shortest field that holds four times the sum of these rows of parts, and roughly that sum."""
    exponent, total = 1023, 0.0
    for k in range(parts.shape[1]):
        for i in range(len(items)):
            mantissa, own = _unpack(parts[items[i], k])
            if mantissa:
                exponent = min(exponent, own + _unpack(float(mantissa & -mantissa))[1] + 52)
                total += parts[items[i], k]
    limbs = max(0, _unpack(total)[1] + 56 - exponent) // BITS + 1
    return Field(first, limbs, exponent, math.ldexp(1.0, exponent + BITS * (limbs - 1))), total


@inlined
def store(row: Ints, field: Field, parts: Floats) -> None:
    """Sets the number to the sum of the parts, which share no bits, rounded down to its units."""
    for k in range(field.limbs):
        limb = 0
        for i in range(len(parts)):
            mantissa, own = _unpack(parts[i])
            shift = own - field.exponent - BITS * k
            if -53 < shift < BITS:
                limb |= mantissa << shift if shift >= 0 else mantissa >> -shift
        row[field.first + field.limbs - 1 - k] = limb & _MASK


@inlined
def add(out: Ints, left: Ints, right: Ints, sign: int, field: Field) -> None:
    """out = left + sign * right."""
    carry, column = 0, field.first + field.limbs - 1
    while column > field.first:
        total = left[column] + sign * right[column] + carry
        out[column], carry, column = total & _MASK, total >> BITS, column - 1
    out[column] = left[column] + sign * right[column] + carry


@inlined
def compare(left: Ints, right: Ints, field: Field) -> int:
    """A number with the sign of left - right."""
    column, lead = field.first + 1, left[field.first] - right[field.first]
    while column < field.first + field.limbs and lead == 0:
        column, lead = column + 1, left[column] - right[column]
    return lead


@inlined
def difference(left: Ints, right: Ints, field: Field) -> float:
    """left - right, within a relative 2^-51."""
    column, lead, unit = field.first + 1, left[field.first] - right[field.first], field.top_unit
    while column < field.first + field.limbs:
        below = left[column] - right[column]
        if abs(lead) > 1:
            return (lead + below / _BASE) * unit
        column, lead, unit = column + 1, (lead << BITS) + below, unit / _BASE
    return lead * unit


@inlined
def copy(out: Ints, row: Ints, width: int) -> None:
    column = 0
    while column < width:
        out[column] = row[column]
        column += 1
