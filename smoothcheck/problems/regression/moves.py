"""Noise, repair and mutation of X and y. Each keeps the promise in `conditioning`."""

import numpy as np

from smoothcheck.core.noise import in_range, nudge
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.regression.conditioning import well_posed
from smoothcheck.problems.regression.scaling import magnitudes

_LEAST_WIDE_NOISE = 1e-5
"""The least sigma at which X is perturbed when it has more columns than rows."""


def repair(instance: Instance) -> Instance | None:
    """The instance with X and y in range; None if X then breaks the promise."""
    X, y = in_range(instance["X"]), in_range(instance["y"])
    return instance | {"X": X, "y": y} if X.size and well_posed(X) else None


def _in_range_like(changed: Floats, values: Floats) -> Floats:
    """The changed values in the usual range, unless they come from a user's that were not."""
    kept = in_range(changed)
    return kept if (kept == changed).all() or (in_range(values) == values).all() else changed


def _jitter(values: Floats, sigma: float, rng: Rng) -> Floats:
    return _in_range_like(values + sigma * magnitudes(values) * rng.standard_normal(values.shape), values)


def perturb_target(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Gaussian noise on y, of sigma times its root mean square."""
    return instance | {"y": _jitter(instance["y"], sigma, rng)}


def perturb_data(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """The same noise on y and on each column, except that X stays as it is if it would break the promise.

    Faint noise turns exact dependence into the near dependence that is ruled out. With more columns than
    rows that can happen within any subset, unseen in the whole, so there X takes no faint noise at all.
    """
    noisy, X = perturb_target(instance, sigma, rng), instance["X"]
    if (len(X) >= X.shape[1] or sigma >= _LEAST_WIDE_NOISE) and well_posed(X := _jitter(X, sigma, rng)):
        noisy["X"] = X
    return noisy


NOISE = {"gaussian": perturb_data, "target": perturb_target}


def mutate(instance: Instance, rng: Rng) -> Instance | None:
    """One small change to X or y, made on scaled columns so that each keeps its own magnitude."""
    key = "X" if rng.random() < 0.6 else "y"
    values = instance[key]
    exponents = np.frexp(magnitudes(values))[1]
    moved = nudge(np.ldexp(values, -exponents).T, rng).T
    moved = _in_range_like(np.ldexp(moved, exponents - np.frexp(magnitudes(moved))[1], order="C"), values)
    return instance | {key: moved} if key == "y" or well_posed(moved) else None
