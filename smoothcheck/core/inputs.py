"""Checks what callers pass. Arrays get the one layout that the kernels are compiled for.

The caller's own array comes back when it already has that layout, so kernels must not write to it.
"""

import math
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.types import Floats, Ints

_FLOAT = np.dtype(np.float64)
_REAL: Any = (float, int, numbers.Real)  # The built-in types come first, as they are far quicker to test.
_SHAPES = {1: "a vector", 2: "a matrix"}


def as_layout(name: str, value: Any, ndim: int) -> Floats:
    """A writable C-ordered float64 array with `ndim` dimensions. Its values are not looked at."""
    if type(value) is not np.ndarray or value.dtype is not _FLOAT or not value.flags.carray:
        try:
            if np.ma.is_masked(value) or np.asarray(value).dtype.kind not in "biufO":
                raise TypeError("it holds text, complex or masked values")
            value = np.array(value, dtype=np.float64, order="C")
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{name} must be {_SHAPES[ndim]} of real numbers: {error}") from None
    if value.ndim != ndim:
        raise InputError(f"{name} must be {_SHAPES[ndim]}, but has shape {value.shape}")
    return value


def as_floats(name: str, value: Any, ndim: int) -> Floats:
    """As `as_layout`, and every entry is finite."""
    array = as_layout(name, value, ndim)
    # One BLAS call clears almost every input; only huge or non-finite entries take the slow path.
    if not np.vdot(array, array) < math.inf and not (finite := np.isfinite(array)).all():
        where = tuple(np.argwhere(~finite)[0].tolist())
        raise InputError(f"{name}{list(where)} is {array[where]}: every entry must be finite")
    return array


def as_ints(name: str, value: Any, ndim: int) -> Ints:
    """A new int64 array of whole numbers below 2^53 in magnitude."""
    array = as_floats(name, value, ndim)
    if (bad := (array != np.rint(array)) | (np.abs(array) >= 2.0**53)).any():
        where = tuple(np.argwhere(bad)[0].tolist())
        raise InputError(f"{name}{list(where)} is {array[where]}: expected a whole number below 2^53")
    return array.astype(np.int64)


def as_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite float in [low, high]."""
    if not isinstance(value, _REAL) or not math.isfinite(value) or not low <= value <= high:
        raise InputError(f"{name} must be a finite number in [{low:g}, {high:g}], not {value!r}")
    return float(value)


def as_count(name: str, value: Any, low: int = 0, high: int = 2**62) -> int:
    """A whole number in [low, high]."""
    if not isinstance(value, _REAL) or not low <= value <= high or value != math.floor(value):
        limits = f"of at least {low}" if high == 2**62 else f"from {low} to {high}"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}")
    return math.floor(value)


def as_list(value: Any) -> list[Any]:
    """One value or several, as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def as_items(value: Any) -> list[Any]:
    """As `as_list`, and text is split at its commas."""
    groups = (item.split(",") if isinstance(item, str) else [item] for item in as_list(value))
    return [item.strip() if isinstance(item, str) else item for group in groups for item in group]


def same_length(name: str, length: int, other: str, expected: int) -> None:
    """Refuses, for example, a `y` whose length is not the number of `rows of X`."""
    if length != expected:
        raise InputError(f"{name} has {length} entries, but there are {expected} {other}")
