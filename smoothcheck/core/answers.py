"""Reads what a variant returned, or raises the `malformed` finding."""

import contextlib
import reprlib
from collections.abc import Iterator, Mapping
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


def as_plain_data(answer: Any, depth: int = 6) -> Any:
    """The whole of whatever a variant returned, as arrays, lists, dicts and text that can be shown."""
    if answer is None or isinstance(answer, str):
        return answer and str(answer)
    if depth and isinstance(answer, tuple) and hasattr(answer, "_make"):
        return answer._make(as_plain_data(part, depth - 1) for part in answer)
    if depth and isinstance(answer, Mapping):
        return {str(key): as_plain_data(part, depth - 1) for key, part in answer.items()}
    with contextlib.suppress(Exception):  # It is ragged, or holds more than numbers.
        array = np.asarray(answer)
        if array.dtype.kind == "O" and array.ndim and not any(entry is None for entry in array.flat):
            array = array.astype(np.float64)
        if array.dtype.kind in "biuf":
            return array
    if depth and isinstance(answer, list | tuple):
        return [as_plain_data(part, depth - 1) for part in answer]
    try:
        return repr(answer)
    except Exception:
        return object.__repr__(answer)
