"""The smoothed bounds of claims B5 to B7, for unit centres in d dimensions and noise of deviation sigma."""

import math

from smoothcheck.core.types import Instance
from smoothcheck.problems.perceptron.margins import LEAST_MARGIN
from smoothcheck.problems.perceptron.moves import hardness


def _k(n: int, d: int, sigma: float) -> float:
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
    """The tail of any rule, summed up to the most updates that the least margin allows."""
    if sigma == 0:
        return hardness(centre)
    most = LEAST_MARGIN**-2
    n, d = centre["X"].shape
    scale = updates_tail(n, d, sigma, t=10)
    return min(most, 9 + scale * (1 + math.log(most / scale))) if scale < most else most
