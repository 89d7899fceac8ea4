"""The adversary's programs: the shared regression designs on a grid, and what is particular to grids."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.adversary import Build, Family
from smoothcheck.core.noise import in_range
from smoothcheck.core.sampling import between
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.regression.conditioning import well_posed
from smoothcheck.problems.regression.families import DESIGNS, Design, gaussian, planted
from smoothcheck.problems.regression.scaling import magnitudes
from smoothcheck.problems.smooth_round.moves import clamped
from smoothcheck.problems.smooth_round.solver.smoothing import box


def _instance(X: Floats, y: Floats, s: int, k: int, low: ArrayLike, high: ArrayLike) -> Instance:
    return clamped({"X": in_range(X), "y": in_range(y), "s": s, "k": k, "low": low, "high": high})


def _sparsity_and_width(rng: Rng, columns: int, least: int = 1) -> tuple[int, int]:
    """A sparsity of `least` or more, and a box width, that give from tens to tens of thousands of points."""
    points = 10 ** (1.3 + 3.2 * rng.random() ** 2)
    s = most = min(least, columns)
    while most < columns and math.comb(columns, most + 1) * 2 ** (most + 1) <= points:
        most += 1
    s = between(rng, s, most)
    return s, min(40, max(2, int((points / math.comb(columns, s)) ** (1 / s))))


def _with_box(rng: Rng, X: Floats, y: Floats, least: int = 1) -> Instance:
    """The data with a box: about a random point, each column's own fit, or zero."""
    columns = X.shape[1]
    s, width = _sparsity_and_width(rng, columns, least)
    k = max(0, width.bit_length() - between(rng, 1, 3))
    centre, style = np.zeros(columns), rng.random()
    if style < 0.35:
        centre = np.rint(width * (rng.random(columns) - 0.5) * 1.5)
    elif style < 0.7:
        centre = np.rint(2**k * (y @ X) / np.maximum(np.einsum("ij,ij->j", X, X), 1e-30))
    return _instance(X, y, s, k, centre - width // 2, centre + (width + 1) // 2)


def _from_design(design: Design, rng: Rng, columns: int) -> Instance:
    X, y = design(rng, columns)
    typical, wanted = float(magnitudes(X).mean()), float(magnitudes(y))
    if typical and wanted and not 1 / 64 < wanted / typical < 64:
        # A grid has a unit of its own, so y is moved to where coefficients are about 1.
        y = np.ldexp(y, round(math.log2(typical / wanted)))
    return _with_box(rng, X, y)


def slides(rng: Rng, columns: int) -> Instance:
    """The slides' model: a quarter of the coefficients are +-1, M = D, k = 3 and a radius of 1."""
    s = max(1, columns // 4)
    X, y, h = planted(rng, columns, columns, s, 0.25)
    return _instance(X, y, s, 3, *box(h + 0.3 * rng.standard_normal(columns), 1.0, 3))


def off_centre(rng: Rng, columns: int) -> Instance:
    """Boxes that leave out zero, miss the best fit, or hold a single value."""
    X, y = gaussian(rng, columns)
    s, width = _sparsity_and_width(rng, columns)
    low = np.floor((rng.random(columns) - 0.6) * 3 * width)
    high = low + np.floor(rng.random(columns) * (width + 1))
    return _instance(X, y, s, max(0, width.bit_length() - between(rng, 0, 2)), low, high)


def fine_grid(rng: Rng, columns: int) -> Instance:
    """k up to 15, so that H passes 127, 255 and 32,767; with s = 1 a box may hold hundreds of values."""
    s, width = _sparsity_and_width(rng, columns)
    k = (7, 8, 15, 15, between(rng, 5, 14))[between(rng, 0, 4)]
    if s == 1 and columns <= 8 and rng.random() < 0.5:
        width = between(rng, 130, 600)
    X, y, h = planted(rng, between(rng, 1, 12), columns, s, width / 2**k)
    y += 0.25 * (X @ h)  # Coefficients of +-1.25 are clear of the powers of two.
    low = np.where(h, 1.25 * h, rng.uniform(-1, 1, columns)) * 2**k - width * rng.random(columns)
    return _instance(X, y, s, k, np.floor(low), np.floor(low) + width)


def decoys(rng: Rng, columns: int) -> Instance:
    """Columns that each look like y, beside a few that explain it only together: greedy search fails."""
    s, width = _sparsity_and_width(rng, columns, 2)
    X, y, h = planted(rng, s + between(rng, 3, 10), columns, s, 0.01)
    X[:, h == 0] = 0.3 * X[:, h == 0] + y[:, None]
    k = max(0, (width // 2).bit_length() - 1)
    return _instance(X, y, s, k, np.full(columns, -(width // 2)), np.full(columns, width // 2))


def twins(rng: Rng, columns: int) -> Instance:
    """Equal columns whose boxes differ or are too short alone, so that no copy may be dropped."""
    s, width = _sparsity_and_width(rng, columns)
    distinct = (columns + 1) // 2
    X, y, _ = planted(rng, between(rng, 2, 8), distinct, min(s, distinct), 0.1)
    low = -np.floor(rng.random(columns) * (width + 1))
    return _instance(X.take(rng.permutation(columns) % distinct, axis=1), width * y, s, 0, low, low + width)


def close_call(rng: Rng, columns: int) -> Instance:
    """Columns 1e-2 to 1e-5 apart, whose order a fixed number of bits or a loose MILP gap gets wrong."""
    rows = columns + between(rng, 1, 5)
    shared = rng.standard_normal(rows)
    X = shared[:, None] + 10 ** -rng.uniform(2, 5) * rng.standard_normal((rows, columns))
    return _with_box(rng, X, shared + 0.3 * rng.standard_normal(rows))


def cancelling(rng: Rng, columns: int) -> Instance:
    """Rival columns on an offset up to 5,000 times y: a good fit is a small difference of large terms."""
    rows, offset = 2 * columns + between(rng, 1, 5), 10 ** rng.uniform(3, 3.7)
    signal = rng.standard_normal(rows)
    X = (
        offset
        + signal[:, None]
        + offset * 10 ** -rng.uniform(6.7, 7.4) * rng.standard_normal((rows, columns))
    )
    X[:, between(rng, 0, columns - 1)] = offset
    reach = np.full(columns, between(rng, 1, 3))
    return _instance(X, signal + 0.3 * rng.standard_normal(rows), 2, 0, -reach, reach)


def plateau(rng: Rng, columns: int) -> Instance:
    """Repeated rows of signs with targets on both sides: the loss is flat, and noise on y leaves it so."""
    signs = np.where(rng.random((between(rng, 1, 6), columns)) < 0.5, -1.0, 1.0)
    middle = signs[:, 0] * between(rng, 1, 3) + signs[:, -1] * between(rng, -2, 2)
    return _with_box(rng, np.vstack([signs, signs]), np.concatenate([middle - 1, middle + 1]))


def _valid(build: Build, rng: Rng, columns: int) -> Instance:
    """Builds again until X is well posed."""
    while not well_posed((instance := build(rng, columns))["X"]):
        pass
    return instance


_SIZES = {"slides": range(1, 65), "close_call": range(1, 65), "cancelling": range(3, 17)}

FAMILIES = [
    *(
        Family(name, functools.partial(_from_design, design), design.__doc__ or "")
        for name, design in DESIGNS.items()
    ),
    *(
        Family(
            build.__name__.replace("_", "-"),
            functools.partial(_valid, build),
            build.__doc__ or "",
            _SIZES.get(build.__name__, range(1, 2**31)),
        )
        for build in (slides, off_centre, fine_grid, decoys, twins, close_call, cancelling, plateau)
    ),
]
