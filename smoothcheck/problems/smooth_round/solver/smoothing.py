"""From a sample to SMOOTHROUND's programs: the LASSO seed, the box round it, the noise and the tilt."""

import dataclasses
import itertools
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count, as_floats, as_number, same_length
from smoothcheck.core.types import Floats, Ints, Rng
from smoothcheck.problems.regression.sparsity import largest_lam
from smoothcheck.problems.smooth_round.types.program import (
    MAX_BOUND,
    MAX_K,
    Draws,
    Program,
    checked_data,
    make_program,
)

_NOISE = 1e-6
"""The default noise, as a share of the mean of |y|."""


def lasso_seed(X: Floats, y: Floats, radius: float, lam: float | None = None) -> Floats:
    """The centre of the box. The default penalty shrinks no coefficient by much of the radius."""
    from smoothcheck.problems import lasso  # Only `solve` needs it: a run of `fuzz` doesn't load it.

    if lam is None:
        largest = largest_lam(X, y)
        if largest == 0:
            return np.zeros(X.shape[1])
        squares = (X * X).mean(axis=0)
        gentle = 0.2 * radius * float(squares.min(initial=np.inf, where=squares > 0))
        lam = max(1e-9 * largest, min(0.05 * largest, gentle))
    return lasso.solve(X, y, lam).answer


def box(centre: Floats, radius: float, k: int) -> tuple[Ints, Ints]:
    """The whole bounds on H = 2^k h that take in every h within `radius` of the centre."""
    low, high = np.floor((centre - radius) * 2**k), np.ceil((centre + radius) * 2**k)
    if not (reach := max(-low.min(), high.max())) <= MAX_BOUND:
        raise InputError(
            f"the grid reaches |H| = {reach:.3g}, past 2^30: lower k or radius, or rescale X and y"
        )
    return low.astype(np.int64), high.astype(np.int64)


def smoothed(plain: Program, noise: float, tilt: float, rng: Rng) -> Program:
    """The program with N(0, noise^2) added to y, and a tilt uniform on [-tilt, tilt] in each entry."""
    rows, columns = plain.X.shape
    y = plain.y + noise * rng.standard_normal(rows)
    return dataclasses.replace(plain, y=y, tilt=rng.uniform(-tilt, tilt, size=(columns,)))


def draws(
    X: Any,
    y: Any,
    s: int,
    *,
    k: int = 3,
    radius: float = 1.0,
    noise: float | None = None,
    seed: int = 0,
    tilt: float | None = None,
    lam: float | None = None,
    centre: Any = None,
) -> Draws:
    """ROUND for this sample, and its endless smoothed versions; or itself once, if nothing is random.

    The keywords are those of `solve` and `reference`, and `solve` describes them.
    """
    X, y = checked_data(X, y)
    s, k, radius = as_count("s", s), as_count("k", k, 0, MAX_K), as_number("radius", radius, 0, MAX_BOUND)
    rng = np.random.default_rng(as_count("seed", seed, 0, 2**128))
    spread = _NOISE * float(np.abs(y).mean()) if noise is None else as_number("noise", noise, 0, 1e200)
    centre = lasso_seed(X, y, radius, lam) if centre is None else as_floats("centre", centre, 1)
    same_length("centre", len(centre), "columns of X", X.shape[1])
    plain = make_program(X, y, s, k, *box(centre, radius, k))
    # By default the tilt, whose worst effect is 2 tilt W, costs at most `noise` in loss.
    slope = spread * 2**k / (2 * plain.reach + 1) if tilt is None else as_number("tilt", tilt, 0, 1e200)
    if spread == slope == 0:
        return plain, iter([plain])
    return plain, (smoothed(plain, spread, slope, rng) for _ in itertools.count())
