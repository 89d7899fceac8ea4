"""Two ways to make a fit sparse: the LASSO's penalty, and hard thresholding."""

import numpy as np

from smoothcheck.core.types import Floats


def entry_lams(X: Floats, y: Floats) -> Floats:
    """For each column, the lam below which the LASSO would use it if it were the only one."""
    return np.abs(y @ X) * (2 / len(y))


def largest_lam(X: Floats, y: Floats) -> float:
    """The largest lam worth trying: from here up, the LASSO's answer is h = 0."""
    return float(entry_lams(X, y).max())


def keep_largest(h: Floats, s: int) -> Floats:
    """A copy of h with all but its s largest magnitudes set to zero. Of equal ones, the first are kept."""
    kept = h.copy()
    kept[np.argsort(-np.abs(h), kind="stable")[s:]] = 0.0
    return kept
