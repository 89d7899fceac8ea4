"""Reads what a variant returned, or raises the `malformed` finding."""

import reprlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from smoothcheck.core.errors import Violation
from smoothcheck.core.types import Floats, Ints


def vector(answer: Any, length: int) -> Floats:
    """Any array-like of `length` finite numbers (a single row or column will do), as a new array."""
    try:
        raw = np.asarray(list(answer) if isinstance(answer, Iterator) else answer)
        if answer is None or raw.dtype.kind not in "biufO":
            raise TypeError
        array = raw.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise Violation("malformed", f"expected {length} numbers, got {reprlib.repr(answer)}") from None
    if array.shape != (length,):
        if array.size != length or max(array.shape, default=1) != length:
            raise Violation("malformed", f"expected {length} numbers, got an array of shape {array.shape}")
        array = array.reshape(length)
    if raw.dtype.kind in "fO" and not (finite := np.isfinite(array)).all():
        where = int(np.argmin(finite))
        raise Violation("malformed", f"entry {where} of the answer is {array[where]}")
    return array


def whole_vector(answer: Any, length: int) -> Ints:
    """As `vector`, and every entry is a whole number."""
    if type(answer) is np.ndarray and answer.dtype.kind == "i" and answer.shape == (length,):
        return answer.astype(np.int64)
    array = vector(answer, length)
    if (bad := (array != np.rint(array)) | (np.abs(array) > 2.0**62)).any():
        where = int(np.argmax(bad))
        raise Violation("malformed", f"entry {where} of the answer is {array[where]}, not a whole number")
    return array.astype(np.int64)
