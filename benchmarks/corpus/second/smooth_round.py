"""Variants that enumerate the sparse points of the grid."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from benchmarks.corpus import correct, faulty
from benchmarks.corpus.second.exact import rational


def _grid(s: int, low: np.ndarray, high: np.ndarray) -> Iterator[list[int]]:
    if s == 0 or len(low) == 0:
        yield [0] * len(low)
        return
    for value in chain([0], filter(None, range(int(low[0]), int(high[0]) + 1))):
        for rest in _grid(s - (value != 0), low[1:], high[1:]):
            yield [value, *rest]


def _best(X: np.ndarray, y: np.ndarray, s: int, k: int, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """As exact as the entries of X and y: floats or fractions."""
    target = y * 2**k
    return np.array(min(_grid(s, low, high), key=lambda H: np.abs(X @ np.array(H, X.dtype) - target).sum()))


@faulty("smooth-round", "leaves out the upper bound")
def open_range(X: np.ndarray, y: np.ndarray, s: int, k: int, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return _best(X, y, s, k, low, high - 1)


@faulty("smooth-round", "rounds the data to 16 binary places with no certificate")
def fixed_point(
    X: np.ndarray, y: np.ndarray, s: int, k: int, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    return _best(np.rint(X * 2**16), np.rint(y * 2**16), s, k, low, high)


@correct("smooth-round", "exhaustive in fractions")
def whole_grid(X: np.ndarray, y: np.ndarray, s: int, k: int, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return _best(rational(X), rational(y), s, k, low, high)
