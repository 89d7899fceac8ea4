"""Summaries of sampled costs, with 95% intervals that hold up on skewed data."""

import math
from dataclasses import dataclass

import numpy as np

from smoothcheck.core.types import Floats

UPPER = 0.975
"""The probability below the upper end of every interval."""

_FEWEST_FOR_A_TAIL = 50


@dataclass(frozen=True, kw_only=True)
class Summary:
    """Censored runs enter at the cost that they had reached, so with any, every figure is a lower bound."""

    samples: int
    censored: int
    mean: float
    low: float
    high: float
    median: float
    median_low: float
    median_high: float
    q90: float
    q99: float
    maximum: float
    tail_index: float | None
    """The a in P[cost > t] ~ t^-a. None with too few samples or no tail."""
    heavy: bool
    """The variance looks infinite: the mean's interval can't be trusted, and quantiles should lead."""


def student(freedom: int) -> float:
    """How many standard errors an interval spans on each side."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, UPPER))


def mean_interval(values: Floats) -> tuple[float, float, float]:
    """The mean and the ends of its interval.

    Costs are skewed, and Student's interval then falls short on the long side. That side is stretched
    by the transformation in Hall, "On the removal of skewness by transformation".
    """
    count = len(values)
    if values.min() == values.max():
        return (float(values[0]),) * 3
    mean = float(values.mean())
    deviation = float(values.std(ddof=1))
    skew = float(np.mean(((values - mean) / deviation) ** 3)) / math.sqrt(count)
    plain = student(count - 1)
    stretched = plain
    if (lean := abs(skew)) > 1e-9:
        stretched = max(plain, 3 / lean * (1 - math.cbrt(1 - lean * (plain + lean / 6))))
    below, above = (plain, stretched) if skew > 0 else (stretched, plain)
    error = deviation / math.sqrt(count)
    return mean, mean - below * error, mean + above * error


def median_interval(ordered: Floats) -> tuple[float, float]:
    """Two order statistics that enclose the median of any distribution, given six samples or more."""
    from scipy.special import bdtrik

    count = len(ordered)
    outside = max(0, math.floor(bdtrik(1 - UPPER, count, 0.5))) if count > 5 else 0
    return float(ordered[outside]), float(ordered[count - 1 - outside])


def tail_index(ordered: Floats) -> float | None:
    """Hill's estimate, from the top 1.5 sqrt(n) of n ascending values."""
    top = round(1.5 * math.sqrt(len(ordered)))
    if len(ordered) < _FEWEST_FOR_A_TAIL or not 0 < ordered[-top - 1] < ordered[-1]:
        return None
    return 1 / float(np.log(ordered[-top:] / ordered[-top - 1]).mean())


def summarise(costs: Floats, censored: int = 0) -> Summary:
    """The summary of one or more non-negative costs, of which `censored` were cut short."""
    ordered = np.sort(costs)
    mean, low, high = mean_interval(ordered)
    median_low, median_high = median_interval(ordered)
    median, q90, q99 = np.quantile(ordered, [0.5, 0.9, 0.99]).tolist()
    index = tail_index(ordered)
    # Hill's estimate is noisy, so a light tail now and then reads under 2; but it doesn't reach as far.
    heavy = index is not None and index < 2 and bool(ordered[-1] > 5 * q90)
    return Summary(
        samples=len(ordered), censored=censored, mean=mean, low=max(low, 0.0), high=high,
        median=median, median_low=median_low, median_high=median_high,
        q90=q90, q99=q99, maximum=float(ordered[-1]), tail_index=index, heavy=heavy,
    )  # fmt: skip


def ratio_interval(costs: Floats, baseline: Floats) -> tuple[float, float, float] | None:
    """The ratio of the means of paired costs, and its interval. None if the baseline costs nothing.

    What the two have in common on an instance cancels in the residuals, which is the gain of pairing.
    """
    if not (scale := float(baseline.mean())):
        return None
    ratio = float(costs.mean()) / scale
    centre, low, high = mean_interval((costs - ratio * baseline) / scale)
    return ratio, max(0.0, ratio + low - centre), ratio + high - centre
