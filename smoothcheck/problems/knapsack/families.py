"""The adversary's knapsacks. Those that defeat every exact method stay small."""

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.noise import SMALLEST
from smoothcheck.core.types import Floats, Instance, Rng

_EXPONENTIAL_SIZES = range(1, 23)
"""The sizes of the families whose Pareto sets grow exponentially."""


def in_unit_range(values: Floats) -> Floats:
    """A copy within [0, 1], with tiny entries set to zero."""
    return np.where(values < SMALLEST, 0.0, np.minimum(values, 1.0))


def _instance(rng: Rng, profits: Floats, weights: Floats, capacity: float | None = None) -> Instance:
    """By default the capacity is any share of the total weight."""
    weights = in_unit_range(weights)
    capacity = float(rng.random() * weights.sum() if capacity is None else capacity)
    return {
        "profits": in_unit_range(profits),
        "weights": weights,
        "capacity": capacity if capacity >= SMALLEST else 0.0,
    }


def greedy_load(rng: Rng, profits: Floats, weights: Floats) -> float:
    """The weight of a good packing: the best few items by a slightly perturbed ratio."""
    ratios = profits * (1 + 0.1 * rng.random(len(profits))) / (weights + SMALLEST)
    return float(weights[ratios >= ratios[int(rng.random() * len(ratios))]].sum())


def _sometimes_zero(rng: Rng, values: Floats, keep: float) -> Floats:
    """Each value stays with probability `keep`, and is zero otherwise."""
    return np.where(rng.random(values.shape) < keep, values, 0.0)


def _uniform(rng: Rng, n: int) -> Instance:
    return _instance(rng, rng.random(n), rng.random(n))


def _weakly_correlated(rng: Rng, n: int) -> Instance:
    weights = 0.8 * rng.random(n)
    return _instance(rng, weights + 0.2 * rng.random(n), weights)


def _strongly_correlated(rng: Rng, n: int) -> Instance:
    values = 0.9 * rng.random(n)
    if rng.random() < 0.7:
        return _instance(rng, values + 0.1, values)
    return _instance(rng, values, values + 0.1)


def _subset_sum(rng: Rng, n: int) -> Instance:
    weights = rng.random(n)
    return _instance(rng, weights, weights)


def _powers_of_two(rng: Rng, n: int) -> Instance:
    """Every subset but the whole set fits."""
    weights = 2 ** np.arange(1 - n, 1, dtype=np.float64)
    return _instance(rng, weights, weights, weights.sum() - weights[0] / 2)


def _on_grid(rng: Rng, n: int, steps: int) -> Instance:
    """Multiples of 1 / steps, and a capacity that a good packing fills."""
    profits, weights = np.ceil(rng.random((2, n)) * steps)
    return _instance(rng, profits / steps, weights / steps, greedy_load(rng, profits, weights) / steps)


def _exact_fit(rng: Rng, n: int) -> Instance:
    return _on_grid(rng, n, 2 ** min(20, n.bit_length() + int(18 * rng.random() ** 3)))


def _decimals(rng: Rng, n: int) -> Instance:
    fewest_places = 2 if n > 24 else 1
    return _on_grid(rng, n, 10 ** (fewest_places + int(2 * rng.random())))


def _near_fit(rng: Rng, n: int) -> Instance:
    profits, weights = rng.random((2, n))
    miss = 10 ** (-2 - 6.6 * rng.random()) * (1 if rng.random() < 0.5 else -1)
    return _instance(rng, profits, weights, max(0.0, greedy_load(rng, profits, weights) + miss))


def _copies(rng: Rng, n: int) -> Floats:
    """Profits and weights of items that repeat: perhaps all alike if they are few, else about twice each."""
    kinds = 1 + int(rng.random() * n / 2) if n <= 16 else n // 2
    return rng.random((2, kinds))[:, (rng.random(n) * kinds).astype(np.int64)]


def _duplicates(rng: Rng, n: int) -> Instance:
    profits, weights = _copies(rng, n)
    return _instance(rng, profits, weights)


def _near_ties(rng: Rng, n: int) -> Instance:
    spread = _sometimes_zero(rng, 10 ** (-3 - 5.6 * rng.random((2, 1))), keep=0.8)
    profits, weights = _copies(rng, n) + spread * rng.random((2, n))
    return _instance(rng, profits, weights)


def _zeros(rng: Rng, n: int) -> Instance:
    values = rng.random((2, n))
    profits, weights = np.where(rng.random((2, n)) > rng.random((2, 1)), values, 0.0)
    return _instance(rng, profits, weights, 0.0 if rng.random() < 0.25 else None)


def _extreme_capacity(rng: Rng, n: int) -> Instance:
    profits, weights = np.ceil(rng.random((2, n)) * 2**20) / 2**20
    total, least, most = weights.sum(), weights.min(), weights.max()
    choices = (total + 1, total, total - least, total - least / 2, total - most, most, least, least / 2)
    return _instance(rng, profits, weights, choices[int(rng.random() * len(choices))])


def _wide_range(rng: Rng, n: int) -> Instance:
    profits, weights = 10 ** (-12 * rng.random((2, 1)) * rng.random((2, n)))
    return _instance(rng, profits, weights)


def _tiny(rng: Rng, n: int) -> Instance:
    values = rng.random((2, n))
    profits, weights = values * 10 ** _sometimes_zero(rng, -7 * rng.random((2, 1)), keep=0.7)
    return _instance(rng, profits, weights)


def _greedy_trap(rng: Rng, n: int) -> Instance:
    """One heavy item of the worst ratio is needed, or one light item of the best ratio is in the way."""
    weights = 0.55 + 0.25 * rng.random(n)
    profits = weights * (1 + 0.1 * rng.random(n))
    special = int(rng.random() * n)
    if rng.random() < 0.5:
        profits[special], weights[special] = 0.97, 1.0
        return _instance(rng, profits, weights, 1.05)
    profits[special], weights[special] = 0.4, 0.3
    return _instance(rng, profits, weights, 0.82)


FAMILIES = (
    Family("uniform", _uniform, "independent profits and weights"),
    Family("weakly-correlated", _weakly_correlated, "profit = weight + 0.1 +- 0.1"),
    Family(
        "strongly-correlated", _strongly_correlated, "profit = weight + 0.1, or - 0.1", _EXPONENTIAL_SIZES
    ),
    Family("subset-sum", _subset_sum, "profit = weight: every subset is Pareto-optimal", _EXPONENTIAL_SIZES),
    Family(
        "powers-of-two",
        _powers_of_two,
        "profit = weight = 2^-i: 2^n Pareto points",
        _EXPONENTIAL_SIZES,
        verbatim=True,
    ),
    Family("exact-fit", _exact_fit, "multiples of a power of two, and a good packing with no room left"),
    Family("decimals", _decimals, "tenths to thousandths, whose sums round"),
    Family("near-fit", _near_fit, "a good packing that fits, or misses, by a hair"),
    Family("duplicates", _duplicates, "identical items"),
    Family("near-ties", _near_ties, "items that differ by 1e-3 to 1e-9"),
    Family("zeros", _zeros, "zero weights, profits and capacity"),
    Family("extreme-capacity", _extreme_capacity, "all items fit, or all but one, or one, or none"),
    Family("wide-range", _wide_range, "magnitudes from 1 down to 1e-12"),
    Family("tiny", _tiny, "all profits or all weights small"),
    Family("greedy-trap", _greedy_trap, "the optimum differs from greedy at the far end of the ratios"),
)
