"""Floats as the exact rationals that they are."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def integers(values: ArrayLike) -> tuple[NDArray[Any], int]:
    """Python integers, in an object array of the same shape, and e with values = integers / 2^e exactly."""
    array = np.asarray(values, dtype=np.float64)
    ratios = [value.as_integer_ratio() for value in array.ravel().tolist()]
    scale = max((below for _, below in ratios), default=1)
    scaled = np.array([above * (scale // below) for above, below in ratios], dtype=object)
    return scaled.reshape(array.shape), scale.bit_length() - 1


def fractions(values: ArrayLike) -> NDArray[Any]:
    """An object array of `Fraction`s with the same shape and the same values."""
    array = np.asarray(values)
    return np.array([Fraction(value) for value in array.ravel().tolist()], dtype=object).reshape(array.shape)


def dot(a: ArrayLike, b: ArrayLike) -> Fraction:
    """The exact inner product of two float vectors."""
    (left, e), (right, f) = integers(a), integers(b)
    return Fraction(int(left @ right), 1 << (e + f))
