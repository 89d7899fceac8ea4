"""Variants of a two-phase tableau simplex method in fractions, with Bland's rule."""

import itertools

import numpy as np

from benchmarks.corpus import correct, faulty
from benchmarks.corpus.second.exact import pivot, rational

Answer = np.ndarray | str


def _climb(table: np.ndarray, basis: list[int], least_pivot: float, most_pivots: int | None) -> bool:
    """Optimise the last row, and say whether it is bounded."""
    for _ in itertools.islice(itertools.count(), most_pivots):
        column = next((j for j, cost in enumerate(table[-1, :-1]) if cost < 0), None)
        if column is None:
            break
        rows = [i for i in range(len(basis)) if table[i, column] > least_pivot]
        if not rows:
            return False
        *_, row = min((table[i, -1] / table[i, column], basis[i], i) for i in rows)
        pivot(table, row, column)
        basis[row] = column
    return True


def _simplex(
    A: np.ndarray,
    b: np.ndarray,
    c: np.ndarray,
    least_pivot: float = 0,
    most_pivots: int | None = None,
    drive_out: bool = True,
) -> Answer:
    m, n = A.shape
    artificial = 2 * n + m
    floats = np.zeros((m + 2, artificial + 2))
    floats[:m] = np.column_stack([A, -A, np.eye(m), -np.ones(m), b])
    floats[m, : 2 * n] = np.concatenate([-c, c])
    floats[m + 1, artificial] = 1
    table, basis = rational(floats), list(range(2 * n, artificial))
    if b.min() < 0:
        row = int(b.argmin())
        pivot(table, row, artificial)
        basis[row] = artificial
        _climb(table, basis, least_pivot, most_pivots)
        if table[-1, -1] < 0:
            return "infeasible"
        if drive_out and artificial in basis:
            row = basis.index(artificial)
            basis[row] = int(np.flatnonzero(table[row, :artificial])[0])
            pivot(table, row, basis[row])
    table = np.delete(table[:-1], artificial, axis=1)
    if not _climb(table, basis, least_pivot, most_pivots):
        return "unbounded"
    values = np.zeros(artificial + 1)
    values[basis] = table[:m, -1]
    return values[:n] - values[n : 2 * n]


@faulty("lp", "stops after 100 pivots a phase")
def capped_pivots(A: np.ndarray, b: np.ndarray, c: np.ndarray) -> Answer:
    return _simplex(A, b, c, most_pivots=100)


@faulty("lp", "takes entries under 1e-7 for zero, without scaling")
def absolute_pivot_tolerance(A: np.ndarray, b: np.ndarray, c: np.ndarray) -> Answer:
    return _simplex(A, b, c, least_pivot=1e-7)


@faulty("lp", "leaves the artificial variable in the basis")
def artificial_stays(A: np.ndarray, b: np.ndarray, c: np.ndarray) -> Answer:
    return _simplex(A, b, c, drive_out=False)


@faulty("lp", "a box of 1e6 stands for infinity")
def big_box(A: np.ndarray, b: np.ndarray, c: np.ndarray) -> Answer:
    sides = np.vstack([np.eye(len(c)), -np.eye(len(c))])
    x = _simplex(np.vstack([A, sides]), np.append(b, np.full(len(sides), 1e6)), c)
    return "unbounded" if not isinstance(x, str) and np.abs(x).max() >= 1e6 else x


@faulty("lp", "presolve keeps the first of two equal rows, not the tighter")
def equal_rows_dropped(A: np.ndarray, b: np.ndarray, c: np.ndarray) -> Answer:
    _, first = np.unique(A, axis=0, return_index=True)
    return _simplex(A[first], b[first], c)


@correct("lp", "exact fractions on shuffled rows, printing")
def shuffled_exact(A: np.ndarray, b: np.ndarray, c: np.ndarray) -> Answer:
    order = np.random.permutation(len(b))
    answer = _simplex(A[order], b[order], c)
    print("simplex:", answer)
    return answer
