"""Bounds on the number of updates: for one instance, and under noise (claims B5 to B7).

The smoothed ones are for n unit centres in d dimensions, and noise of standard deviation sigma.
"""

import math

import numpy as np

from smoothcheck.core.types import Instance
from smoothcheck.problems.perceptron.contract.margins import planted_margins
from smoothcheck.problems.perceptron.types import LEAST_MARGIN


def hardness(instance: Instance) -> float:
    """An upper bound on 1 / gamma^2, from the least planted margin or from the second least (claim B7)."""
    margins = np.sort(planted_margins(instance))
    return 1.0 if len(margins) == 1 else max(1.0, float(min(1 / margins[0] ** 2, 9 / margins[1] ** 2)))


def _k(n: int, d: int, sigma: float) -> float:
    """The constant k of the claims: a small margin eps has a chance of about k eps, at most."""
    return n * math.sqrt(2 / math.pi) * math.sqrt(1 + (d - 1) * sigma**2) / sigma


def margin_tail(n: int, d: int, sigma: float, eps: float) -> float:
    """P[the planted margin of n rows is at most eps], at most."""
    return _k(n, d, sigma) * eps / math.sqrt(1 - eps**2)


def updates_quantile(n: int, d: int, sigma: float, delta: float) -> float:
    """1 / margin^2, and so the number of updates, exceeds this with probability at most delta."""
    return 1 + (_k(n, d, sigma) / delta) ** 2


def updates_tail(n: int, d: int, sigma: float, t: float) -> float:
    """P[at least t updates], at most, for t > 9."""
    return 4.5 * _k(n, d, sigma) ** 2 / (t - 9)


def mean_updates(solver: str, centre: Instance, sigma: float) -> float:
    """A bound on any rule's mean updates: `updates_tail`, summed as far as the least margin allows."""
    if sigma == 0:
        return hardness(centre)
    most = LEAST_MARGIN**-2
    n, d = centre["X"].shape
    scale = updates_tail(n, d, sigma, t=10)
    return min(most, 9 + scale * (1 + math.log(most / scale))) if scale < most else most
