"""The adversary's integer programs."""

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.noise import in_range
from smoothcheck.core.sampling import between
from smoothcheck.core.types import Floats, Instance, Ints, Rng


def _integers(rng: Rng, low: int, high: int | Ints, shape: int | tuple[int, int]) -> Ints:
    """Uniform from low to high, both included. Several times quicker than `rng.integers` on small arrays."""
    return (rng.random(shape) * (high - low + 1)).astype(np.int64) + low


def _objective(rng: Rng, n: int) -> Floats:
    """Signed reals, small whole numbers with many ties, or all gains or all costs at some scale."""
    kind = rng.random()
    if kind < 0.3:
        return _integers(rng, -3, 3, n).astype(np.float64)
    if kind < 0.75:
        return in_range(2 * rng.random(n) - 1)
    return in_range(rng.random(n) * 10.0 ** between(rng, -4, 10) * (1 if kind < 0.85 else -1))


def _nearly_constant_objective(rng: Rng, A: Ints) -> Floats:
    """A combination of the rows, which is constant on the feasible set, plus slight noise."""
    combination = rng.random(len(A)) @ A
    sigma = np.abs(combination).max() * 10 ** (-3 - 2 * rng.random())
    return in_range(combination + rng.normal(0, sigma, len(combination)))


def _planted(rng: Rng, A: Ints, upper: Ints, miss_chance: float = 0.1) -> Instance:
    """b is reached by a point of the box, often a corner, except that one entry is sometimes off by one."""
    n, kind = len(upper), rng.random()
    if kind < 0.04:
        x = upper
    elif kind < 0.3:
        x = np.where(rng.random(n) < 0.5, upper, 0)
    else:
        x = _integers(rng, 0, upper, n)
    b = A @ x
    if rng.random() < miss_chance:
        b[between(rng, 0, len(b) - 1)] += 2 * between(rng, 0, 1) - 1
    c = _nearly_constant_objective(rng, A) if rng.random() < 0.2 else _objective(rng, n)
    return {"A": A, "b": b, "c": c, "upper": upper}


def _bounds(rng: Rng, n: int, most: int = 3) -> Ints:
    return _integers(rng, 1, between(rng, 1, most), n)


def _signed(rng: Rng, n: int, most: int) -> Ints:
    """Non-zero entries."""
    entries = _integers(rng, -most, most - 1, n)
    return entries + (entries >= 0)


def band(rng: Rng, n: int) -> Ints:
    """Each column meets two neighbouring rows, and each row six columns: branchwidth at most 3."""
    rows = (n + 2) // 3 + 1 if n > 3 else 1
    A, columns = np.zeros((rows, n), dtype=np.int64), np.arange(n)
    A[columns // 3, columns] = _signed(rng, n, 2)
    A[np.minimum(columns // 3 + 1, len(A) - 1), columns] = _signed(rng, n, 2)
    return A


def mix_rows(rng: Rng, A: Ints) -> Ints:
    """Adds later rows to earlier ones, so that the matrix is dense. No set of columns changes its rank."""
    return A + np.triu(_integers(rng, -1, 1, (len(A), len(A))), 1) @ A


def hierarchy(rng: Rng, n: int) -> Ints:
    """Rows form a binary tree, with two columns between a row and its parent: branchwidth at most 3."""
    A, columns = np.zeros(((n + 3) // 2, n), dtype=np.int64), np.arange(n)
    child = columns // 2 + 1
    A[child, columns], A[(child - 1) // 2, columns] = _signed(rng, n, 2), _signed(rng, n, 2)
    return A[: max(1, (len(A) - 1) // 2)]  # The leaves' rows would settle every variable.


def _banded(rng: Rng, n: int) -> Instance:
    return _planted(rng, band(rng, n), _bounds(rng, n))


def _mixed_band(rng: Rng, n: int) -> Instance:
    return _planted(rng, mix_rows(rng, band(rng, n)), _bounds(rng, n))


def _tree(rng: Rng, n: int) -> Instance:
    return _planted(rng, hierarchy(rng, n), _bounds(rng, n))


def _flow(rng: Rng, n: int) -> Instance:
    columns = np.arange(n)
    A, direction = np.zeros((n // 3 + 3, n), dtype=np.int64), _signed(rng, n, 1)
    A[columns // 3, columns] = direction
    A[columns // 3 + _integers(rng, 1, 2, n), columns] = -direction
    return _planted(rng, A, _bounds(rng, n))


def _one_row(rng: Rng, n: int) -> Instance:
    return _planted(rng, _integers(rng, 1, between(rng, 1, 4 + 600 // (n + 9)), (1, n)), _bounds(rng, n))


def _dense(rng: Rng, n: int) -> Instance:
    most = between(rng, 1, 5)
    A = _integers(rng, -most if rng.random() < 0.7 else 0, most, (between(rng, 1, 3), n))
    return _planted(rng, A, _bounds(rng, n, 3 if n < 9 else 1))


def _parity(rng: Rng, n: int) -> Instance:
    A = _integers(rng, -3, 3, (between(rng, 1, 2), n)) * between(rng, 2, 3)
    A[0, between(rng, 0, n - 1)] += between(rng, 0, 1)
    return _planted(rng, A, _bounds(rng, n, 2), miss_chance=0.6)


def _degenerate(rng: Rng, n: int) -> Instance:
    A = _integers(rng, -2, 2, (2, n)) * (rng.random(n) < 0.75)
    A = A[:, _integers(rng, 0, n - 1, n)] * _signed(rng, n, 1)
    A = _integers(rng, -1, 1, (between(rng, 1, 4), 2)) @ A
    instance = _planted(rng, A, _integers(rng, 0, 2, n), miss_chance=0.2)
    return instance | {"b": np.zeros_like(instance["b"])} if rng.random() < 0.2 else instance


def _few_solutions(rng: Rng, n: int) -> Instance:
    """Many sums are reachable and few lead to b, so no state can be judged by its value."""
    return _planted(rng, _integers(rng, 1, 10 ** between(rng, 2, 3), (1, n)), _bounds(rng, n, 2))


def _near_ties(rng: Rng, n: int) -> Instance:
    instance = (_dense if n <= 16 and rng.random() < 0.5 else _one_row)(rng, n)
    return instance | {"c": _nearly_constant_objective(rng, instance["A"])}


def _wide_bounds(rng: Rng, n: int) -> Instance:
    upper = _bounds(rng, n)
    upper[between(rng, 0, n - 1)] = between(rng, 100, 400)
    upper[between(rng, 0, n - 1)] = between(rng, 5, 300)
    return _planted(rng, _signed(rng, n, 4)[None], upper)


def _large_entries(rng: Rng, n: int) -> Instance:
    shape = (between(rng, 1, 2), n)
    A = _integers(rng, -2, 2, shape) * 2 ** between(rng, 6, 33)
    A += _integers(rng, -1, 1, shape) * between(rng, 0, 1)
    return _planted(rng, A, _bounds(rng, n, 2), miss_chance=0.3)


FAMILIES = (
    Family("dense", _dense, "one to three dense rows, mostly signed", range(1, 17)),
    Family("banded", _banded, "signed, branchwidth at most 3 in the given order", range(1, 2001)),
    Family("mixed-band", _mixed_band, "a band whose rows are mixed: dense, yet as narrow", range(1, 401)),
    Family("tree", _tree, "rows in a binary tree: narrow, but in no linear order", range(1, 2001)),
    Family("flow", _flow, "flow conservation in a thin network, with a dependent row", range(1, 2001)),
    Family("one-row", _one_row, "a knapsack equation", range(1, 1001)),
    Family("few-solutions", _few_solutions, "one row of large entries, seldom met", range(1, 17), weight=5),
    Family("parity", _parity, "a common factor: often feasible in reals only", range(1, 17)),
    Family(
        "degenerate", _degenerate, "zero, repeated and dependent rows and columns; zero bounds", range(1, 25)
    ),
    Family("near-ties", _near_ties, "an objective almost constant on the feasible set", range(1, 1001)),
    Family("wide-bounds", _wide_bounds, "variables that range past 127 and 255", range(1, 6)),
    Family("large-entries", _large_entries, "entries up to 2^34 that differ by one", range(1, 9)),
)
