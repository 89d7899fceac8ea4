"""The adversary's regression data. Each design is `design(rng, columns) -> (X, y)`, with X well posed."""

from collections.abc import Callable

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.noise import in_range
from smoothcheck.core.sampling import between
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.regression.conditioning import well_posed
from smoothcheck.problems.regression.scaling import magnitudes
from smoothcheck.problems.regression.types import Data

Design = Callable[[Rng, int], Data]

DESIGNS: dict[str, Design] = {}
"""The designs by family name. The docstring of each is its summary."""


def _design(build: Design) -> Design:
    DESIGNS[build.__name__.replace("_", "-")] = build
    return build


def _rows(rng: Rng, columns: int) -> int:
    """Mostly more rows than columns, and fewer a quarter of the time."""
    if rng.random() < 0.25:
        return between(rng, 1, min(columns, 40))
    return columns + between(rng, 0, min(columns, 24) + 3)


def _target(rng: Rng, X: Floats) -> Floats:
    """A few columns' worth of signal, under anything from no noise to far more noise than signal."""
    rows, columns = X.shape
    h: Floats = np.where(rng.random(columns) < rng.random(), rng.standard_normal(columns), 0.0)
    noise = (0.0, 0.01, 0.3, 1.0, 10.0)[between(rng, 0, 4)] if h.any() else 1.0
    return in_range(X @ h + noise * rng.standard_normal(rows))


def _whole(rng: Rng, shape: int | tuple[int, int], largest: int) -> Floats:
    return np.floor(rng.random(shape) * (2 * largest + 1)) - largest


def _normal(rng: Rng, rows: int, columns: int) -> Floats:
    return in_range(rng.standard_normal((rows, columns)))


@_design
def gaussian(rng: Rng, columns: int) -> Data:
    """Independent normal entries."""
    X = _normal(rng, _rows(rng, columns), columns)
    return X, _target(rng, X)


@_design
def wide(rng: Rng, columns: int) -> Data:
    """Fewer rows than columns."""
    X = _normal(rng, between(rng, 1, min(max(columns - 1, 1), 60)), columns)
    return X, _target(rng, X)


@_design
def tall(rng: Rng, columns: int) -> Data:
    """Many rows, sometimes just past 127 or 255."""
    extra = (between(rng, 10, 60), between(rng, 10, 60), 128, 256)[between(rng, 0, 3)]
    X = _normal(rng, columns + extra, columns)
    return X, _target(rng, X)


@_design
def correlated(rng: Rng, columns: int) -> Data:
    """Columns that share a few factors or an offset, with correlations up to 0.9999."""
    rows, factors = _rows(rng, columns), between(rng, 0, 3)
    shared = _normal(rng, rows, factors) @ _normal(rng, factors, columns) if factors else 1.0
    X = in_range(shared + 10 ** (-2 * rng.random()) * _normal(rng, rows, columns))
    return (X, _target(rng, X)) if well_posed(X) else correlated(rng, columns)


@_design
def near_collinear(rng: Rng, columns: int) -> Data:
    """Columns 1e-2 to 1e-7 away from another or from a sum of two, and a target that needs the difference."""
    rows = columns + between(rng, 1, 6)
    X, y = _normal(rng, rows, columns), 0.1 * rng.standard_normal(rows)
    order = rng.permutation(columns).tolist()
    copies = min(between(rng, 1, 3), columns // 2)
    for column in order[:copies]:
        first, second = (order[between(rng, copies, columns - 1)] for _ in range(2))
        y += X[:, column]
        X[:, column] *= 10 ** -rng.uniform(2, 7)
        X[:, column] += X[:, first] + (rng.random() < 0.3) * X[:, second]
    X = in_range(X)
    y = in_range(y + (rng.random() < 0.5) * _target(rng, X))
    return (X, y) if well_posed(X) else near_collinear(rng, columns)


@_design
def suppressors(rng: Rng, columns: int) -> Data:
    """Columns unrelated to y that cancel the noise in others: screening by correlation drops them."""
    rows = columns + between(rng, 1, 8)
    X, y = _normal(rng, rows, columns), rng.standard_normal(rows)
    X -= np.outer(y, y @ X / (y @ y))
    pairs = min(between(rng, 1, 3), columns // 2)
    X[:, :pairs] += 10 ** rng.uniform(0, 1.5) * X[:, pairs : 2 * pairs]
    X[:, :pairs] += y[:, None]
    X[:, pairs : 2 * pairs] *= 10 ** rng.uniform(0, 2)
    X[:, 2 * pairs :] += np.outer(y, rng.random(columns - 2 * pairs))
    X = in_range(X.take(rng.permutation(columns), axis=1))
    return (X, in_range(y)) if well_posed(X) else suppressors(rng, columns)


@_design
def tied(rng: Rng, columns: int) -> Data:
    """Columns that are exchangeable, so that they tie exactly at every stage."""
    X = np.eye(columns + between(rng, 0, 2), columns)
    if rng.random() < 0.5:
        X += between(rng, 1, 4) / 4
    y = np.full(len(X), float(between(rng, 1, 3)))
    if rng.random() < 0.5:
        y += _whole(rng, len(X), 1)
    if rng.random() < 0.5:
        X *= np.where(rng.random(columns) < 0.5, -1.0, 1.0)
    return X, y


@_design
def small_integers(rng: Rng, columns: int) -> Data:
    """Entries from -3 to 3, or 0 and 1: ties, repeated rows and exact dependence come by chance."""
    X = _whole(rng, (_rows(rng, columns), columns), between(rng, 1, 3))
    return (X if rng.random() < 0.7 else np.where(X > 0, 1.0, 0.0)), _whole(rng, len(X), 3)


@_design
def duplicate(rng: Rng, columns: int) -> Data:
    """Columns that are copies of others, some negated, halved or doubled."""
    distinct = between(rng, 1, max(columns - 1, 1))
    base = _normal(rng, _rows(rng, distinct), distinct)
    X = base.take(rng.permutation(columns) % distinct, axis=1)
    if rng.random() < 0.6:
        X *= np.array([1.0, -1.0, 2.0, -0.5])[(4 * rng.random(columns)).astype(int)]
    return in_range(X), _target(rng, base)


@_design
def dependent(rng: Rng, columns: int) -> Data:
    """Columns that are exact sums and differences of others."""
    rank = between(rng, (columns + 1) // 2, max(columns - 1, 1))
    base = _whole(rng, (rank + between(rng, 1, 6), rank), 32) / 16
    mix = _whole(rng, (rank, columns - rank), 1) * (rng.random((rank, columns - rank)) < 4 / rank)
    X = np.hstack([base, base @ mix]).take(rng.permutation(columns), axis=1)
    return X, _target(rng, X)


@_design
def zeros(rng: Rng, columns: int) -> Data:
    """Zero columns, zero rows, a constant column, and now and then a zero target."""
    X, y = gaussian(rng, columns)
    X[:, between(rng, 0, columns - 1)] = 1.0
    X[:, rng.random(columns) < 0.3] = 0.0
    X[rng.random(len(X)) < 0.2] = 0.0
    y[rng.random(len(y)) < (0.2 if rng.random() < 0.9 else 1)] = 0.0
    return X, y


@_design
def unscaled(rng: Rng, columns: int) -> Data:
    """Columns whose units differ by factors of up to 1e9."""
    X, y = gaussian(rng, columns)
    return in_range(X * 10 ** (4.5 * rng.random() * rng.uniform(-1, 1, columns))), y


@_design
def tiny_or_huge(rng: Rng, columns: int) -> Data:
    """All of X, and all of y, in units from 1e-8 to 1e8: absolute thresholds and bounds show."""
    X, y = gaussian(rng, columns)
    units = 10.0 ** between(rng, -8, 8), 10.0 ** between(rng, -8, 8)
    X = in_range(X * units[0])
    return (X, in_range(y * units[1])) if well_posed(X) else tiny_or_huge(rng, columns)


@_design
def outliers(rng: Rng, columns: int) -> Data:
    """A few rows far from the rest, where squared and absolute losses disagree."""
    X, y = gaussian(rng, columns)
    far = rng.random(len(y)) < 0.2
    return X, in_range(y + far * 10 * magnitudes(y) * rng.standard_normal(len(y)))


def planted(rng: Rng, rows: int, columns: int, s: int, noise: float) -> tuple[Floats, Floats, Floats]:
    """Kaul & Gordon's model: Gaussian X, h with s entries of +-1, and y = X h + noise. Returns X, y, h."""
    X, h = rng.standard_normal((rows, columns)), np.zeros(columns)
    h[rng.permutation(columns)[:s]] = np.where(rng.random(s) < 0.5, -1.0, 1.0)
    return X, X @ h + rng.normal(0, noise, rows), h


def design_families(complete: Callable[[Rng, Floats, Floats], Instance]) -> list[Family]:
    """A family for each design. `complete(rng, X, y)` makes the problem's instance of it."""

    def family(name: str, design: Design) -> Family:
        return Family(name, lambda rng, size: complete(rng, *design(rng, size)), design.__doc__ or "")

    return [family(name, design) for name, design in DESIGNS.items()]
