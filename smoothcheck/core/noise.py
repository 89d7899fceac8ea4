"""Noise, and small moves for a local search, that suit any instance."""

from collections.abc import Callable

import numpy as np

from smoothcheck.core.types import Floats, Instance, Rng

Perturb = Callable[[Instance, float, Rng], Instance | None]
"""Returns a noisy copy that keeps the contract's promises, or None to have the noise drawn again."""

SMALLEST, LARGEST = 1e-12, 1e12
"""The range of the non-zero magnitudes that a variant meets."""


def in_range(values: Floats) -> Floats:
    """A copy with tiny entries set to zero and huge ones clipped."""
    return np.where(np.abs(values) < SMALLEST, 0.0, np.minimum(np.maximum(values, -LARGEST), LARGEST))


def float_keys(instance: Instance) -> list[str]:
    """The names of the instance's non-empty float arrays."""
    return [k for k, v in instance.items() if isinstance(v, np.ndarray) and v.dtype.kind == "f" and v.size]


def gaussian(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Adds N(0, sigma^2) to every entry of every float array."""
    return instance | {k: instance[k] + rng.normal(0, sigma, instance[k].shape) for k in float_keys(instance)}


def nudge(values: Floats, rng: Rng) -> Floats:
    """A copy with one small random change: a step at some scale, or a tie with another entry or row."""
    changed = values.copy()
    kind, scale, first, second = rng.random(4).tolist()
    rows = changed if kind < 0.5 else changed.reshape(-1)
    i, j = int(first * len(rows)), int(second * len(rows))
    kind = 2 * kind % 1
    if kind < 0.7:
        reach = float(np.abs(values).max()) or 1.0
        rows[i] += rng.normal(0, reach * 10 ** (-4 * scale**2 - 0.3), np.shape(rows[i]))
    elif kind < 0.8:
        rows[i] = rows[j]
    elif kind < 0.9:
        rows[i] = rows[j] * (1 + rng.normal(0, 10 ** (-12 * scale), np.shape(rows[i])))
    else:
        rows[[i, j]] = rows[[j, i]]
    return changed
