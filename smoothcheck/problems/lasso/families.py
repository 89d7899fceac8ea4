"""The shared regression designs with a lam for each, and the cases that are particular to the LASSO."""

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.sampling import between
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.lasso.moves import lam_in_range
from smoothcheck.problems.regression.families import DESIGNS, design_families, suppressors
from smoothcheck.problems.regression.sparsity import entry_lams, largest_lam
from smoothcheck.problems.regression.types import Data


def _instance(X: Floats, y: Floats, lam: float) -> Instance:
    return {"X": X, "y": y, "lam": lam_in_range(lam)}


def _with_lam(rng: Rng, X: Floats, y: Floats) -> Instance:
    """Lam is below the value at which a column enters: half of the time any column, so small ones matter."""
    levels = entry_lams(X, y)
    level = levels.max() if rng.random() < 0.5 else levels[between(rng, 0, len(levels) - 1)]
    level = max(level, 1e-9 * levels.max())
    return _instance(X, y, float(f"{(level or 1.0) * 10 ** (0.02 - 3 * rng.random() ** 1.5):.2g}"))


def _any_design(rng: Rng, size: int) -> Data:
    choices = list(DESIGNS.values())
    return choices[between(rng, 0, len(choices) - 1)](rng, size)


def _tiny_lam(rng: Rng, size: int) -> Instance:
    X, y = _any_design(rng, size)
    return _instance(X, y, (largest_lam(X, y) or 1.0) * 10 ** -rng.uniform(3, 10))


def _threshold(rng: Rng, size: int) -> Instance:
    X, y = _any_design(rng, size)
    factor = (1.0, 0.999, 0.99, 0.9, 0.5, 2.0)[between(rng, 0, 5)]
    return _instance(X, y, (largest_lam(X, y) or 1.0) * factor)


def _screening(rng: Rng, size: int) -> Instance:
    X, y = suppressors(rng, size)
    return _instance(X, y, (largest_lam(X, y) or 1.0) * rng.uniform(0.4, 0.95))


def _identity(rng: Rng, size: int) -> Instance:
    return _instance(np.eye(size), np.ones(size), 0.4 / size)


def _long_path(rng: Rng, size: int) -> Instance:
    """Mairal and Yu's construction: each new column is too faint to enter until the old path has ended."""
    X, last_kink = np.ones((1, 1)), 1.0
    for count in range(1, size):
        scale = last_kink / (2 * count + 2)
        X = np.pad(X, (0, 1))
        X[:, -1] = np.append(np.full(count, 2 * scale), scale)
        inverse = np.linalg.inv(X)
        fit = inverse.sum(axis=1)
        kinks = fit / (inverse @ inverse.T @ np.sign(fit))
        last_kink = kinks[kinks > 0].min()
    return _instance(X, np.ones(size), last_kink / size)


FAMILIES = [
    Family(
        "identity",
        _identity,
        "X is the identity and y is all ones, so that every column enters at the same lam.",
        range(1, 6),
        verbatim=True,
    ),
    *design_families(_with_lam),
    Family("tiny-lam", _tiny_lam, "Any design, with lam 1e-3 to 1e-10 of the least that gives h = 0."),
    Family("threshold", _threshold, "Any design, with lam at or near the least that gives h = 0."),
    Family(
        "screening",
        _screening,
        "Suppressors at a large lam, where unsafe screening rules drop them.",
        weight=3,
    ),
    Family(
        "long-path",
        _long_path,
        "Mairal and Yu's design, whose path from h = 0 has (3^size + 1) / 2 segments.",
        range(1, 9),
        verbatim=True,
    ),
]
