"""A correct variant of ROUND, to start from."""

import itertools
import math

import numpy as np

import smoothcheck


def solve(X: np.ndarray, y: np.ndarray, s: int, k: int, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Tries every grid point."""
    if math.comb(X.shape[1], s) * math.prod(sorted((high - low + 2).tolist())[-s:]) > 500_000:
        raise smoothcheck.Skip("there may be over 500,000 grid points")
    best, least = np.zeros(X.shape[1], dtype=int), np.abs(y).sum()
    for support in map(list, itertools.combinations(range(X.shape[1]), s)):
        values = [sorted({0, *range(low[d], high[d] + 1)}) for d in support]
        points = np.array(list(itertools.product(*values)))
        losses = np.abs(points / 2**k @ X[:, support].T - y).sum(axis=1)
        if losses.min() < least:
            least, best[:] = losses.min(), 0
            best[support] = points[losses.argmin()]
    return best
