"""A correct best-subset variant, to start from."""

from itertools import combinations
from math import comb

import numpy as np

import smoothcheck


def solve(X: np.ndarray, y: np.ndarray, s: int) -> np.ndarray:
    """Squared loss, by trying every support. Take `loss` as well to meet absolute loss too."""
    s = min(s, X.shape[1])
    if comb(X.shape[1], s) > 10_000:
        raise smoothcheck.Skip("over 10,000 supports")
    norms = np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1.0
    best = np.zeros(len(norms))
    for support in map(list, combinations(range(len(norms)), s)):
        h = np.zeros(len(norms))
        h[support] = np.linalg.lstsq((X / norms)[:, support], y, rcond=1e-12)[0] / norms[support]
        if np.linalg.norm(y - X @ h) < np.linalg.norm(y - X @ best):
            best = h
    return best
