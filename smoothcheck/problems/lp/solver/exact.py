"""Carries on from any basis in exact rationals, for when floats can't decide.

Dual pivots reach a feasible basis, then primal ones an optimum. After a pivot that made no progress
the next follows Bland's rule, so neither can cycle. A basis from a float solver seldom needs any.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core.exact import integers
from smoothcheck.core.types import Floats, Ints, Status
from smoothcheck.problems.lp.types import PINNED, Solution, from_exact

WORK = 3e10
"""The default budget, in rough counts of operations on machine words."""
_MOST_AT_ONCE = 1e9  # FLINT can't be interrupted within one solve.
_PER_ENTRY, _PER_PIVOT = 300, 100_000  # Python's share, in the same unit.


class _Basis:
    """A basis of the program, scaled to whole numbers. A vector is its numerators and their denominator."""

    def __init__(self, A: Floats, b: Floats, c: Floats, rows: Ints) -> None:
        import flint

        self.matrix: Any = flint.fmpz_mat
        self.n, self.d = A.shape
        whole, self.row_shift = integers(np.column_stack([A, b]))
        costs, self.cost_shift = integers(c)
        self.A, self.b, self.c = whole[:, :-1].tolist(), whole[:, -1].tolist(), costs.tolist()
        self.sizes = [max(map(abs, row), default=0) or 1 for row in self.A]
        self.all_rows = self.matrix(self.n, self.d, whole[:, :-1].ravel().tolist())
        self.rows: list[int] = rows.tolist()
        self.steps = 0
        self.factor()

    def work_per_pivot(self) -> float:
        """Solutions have as many bits as the determinant, and each of their words costs a pass over A."""
        bits = self.d * float(np.mean([size.bit_length() + 1 for size in self.sizes] or [0]))
        return _PER_PIVOT + (self.n + 8 * self.d) * (self.d * (10 + bits / 64) + _PER_ENTRY + bits)

    def factor(self) -> None:
        units = range(self.d)
        rows = [[int(j == k) for j in units] if i == PINNED else self.A[i] for k, i in enumerate(self.rows)]
        self.square = self.matrix(self.d, self.d, [entry for row in rows for entry in row])

    def pivot(self, position: int, row: int) -> None:
        self.rows[position] = row
        self.steps += 1
        self.factor()

    def solve(self, sides: list[Any], transposed: bool = False) -> tuple[list[Any], Any]:
        square = self.square.transpose() if transposed else self.square
        above, below = square.solve(self.matrix(self.d, 1, sides)).numer_denom()
        return above.entries(), below

    def along(self, vector: list[Any]) -> list[Any]:
        return (self.all_rows * self.matrix(self.d, 1, vector)).entries()

    def vertex(self) -> tuple[Any, list[Any]]:
        """The point, and numbers in proportion to its slacks."""
        x, below = self.solve([0 if row == PINNED else self.b[row] for row in self.rows])
        return _fractions(x, below), [b * below - ax for b, ax in zip(self.b, self.along(x), strict=True)]

    def on_rows(self, values: Any) -> Any:
        spread = np.full(self.n, Fraction(0))
        for row, value in zip(self.rows, values, strict=True):
            if row != PINNED:
                spread[row] = value
        return spread

    def result(self, status: Status, value: Any = None, **certificate: Any) -> Solution:
        return from_exact(status, self.steps, value, basis=np.array(self.rows, dtype=np.int64), **certificate)


def _fractions(above: list[Any], below: Any) -> Any:
    return np.array([Fraction(int(value), int(below)) for value in above], dtype=object)


def finish(A: Floats, b: Floats, c: Floats, rows: Ints, work: float = WORK, stay: bool = False) -> Solution:
    """The exact solution with its certificate in fractions, or `undecided` once `work` is spent.

    With `stay`, it only looks for a certificate at the given vertex, and never moves from it.
    """
    undecided = from_exact("undecided", 0)
    if A.size * _PER_ENTRY > work:
        return undecided
    basis = _Basis(A, b, c, rows)
    if (cost := basis.work_per_pivot()) > min(work, _MOST_AT_ONCE):
        return undecided
    try:
        x, slack = basis.vertex()
    except ZeroDivisionError:  # Rounding hid that the rows are dependent.
        return undecided if stay else finish(A, b, c, np.full(len(c), PINNED), work)
    limit = int(work / cost)
    if min(slack, default=0) < 0:
        if ended := (undecided if stay else _reach_feasibility(basis, slack, limit)):
            return ended
        x, slack = basis.vertex()
    return _reach_optimum(basis, x, slack, limit, stay)


def _least(ratios: list[tuple[Any, Any, int]]) -> tuple[Any, Any, int]:
    """The first of the triples with the least first / second entry. Second entries are positive."""
    best = ratios[0]
    for ratio in ratios:
        if ratio[0] * best[1] < best[0] * ratio[1]:
            best = ratio
    return best


def _reach_feasibility(basis: _Basis, slack: list[Any], limit: int) -> Solution | None:
    """Dual pivots, for the objective that has c's multipliers without their signs. None once feasible."""
    y, _ = basis.solve(basis.c, transposed=True)
    shifted = [0 if row == PINNED else abs(value) for row, value in zip(basis.rows, y, strict=True)]
    costs, stalled = (basis.matrix(1, basis.d, shifted) * basis.square).entries(), False
    while violated := [(value, basis.sizes[i], i) for i, value in enumerate(slack) if value < 0]:
        row = (violated[0] if stalled else _least(violated))[-1]
        rates, below = basis.solve(basis.A[row], transposed=True)
        by_row = sorted(range(basis.d), key=basis.rows.__getitem__)
        yielding = [k for k in by_row if rates[k] > 0 or (rates[k] != 0 and basis.rows[k] == PINNED)]
        if not yielding:
            farkas = basis.on_rows(-_fractions(rates, below))
            farkas[row] = Fraction(1)
            return basis.result("infeasible", point=None, multipliers=farkas)
        if basis.steps >= limit:
            return basis.result("undecided")
        y, _ = basis.solve(costs, transposed=True)
        multiplier, _, position = _least([(y[k], abs(rates[k]), k) for k in yielding])
        stalled = multiplier == 0 and basis.rows[position] != PINNED
        basis.pivot(position, row)
        _, slack = basis.vertex()
    return None


def _reach_optimum(basis: _Basis, x: Any, slack: list[Any], limit: int, stay: bool) -> Solution:
    stalled = False
    while True:
        y, below = basis.solve(basis.c, transposed=True)
        improving = [k for k, row in enumerate(basis.rows) if y[k] < 0 or (y[k] != 0 and row == PINNED)]
        if not improving:
            unit = Fraction(1, 2**basis.cost_shift)
            value = sum((cost * entry for cost, entry in zip(basis.c, x, strict=True)), Fraction(0)) * unit
            multipliers = basis.on_rows(_fractions(y, below)) * (unit * 2**basis.row_shift)
            return basis.result("optimal", value, point=x, multipliers=multipliers)
        position = min(improving, key=basis.rows.__getitem__)
        if not stalled and basis.rows[position] != PINNED:
            position = min(improving, key=lambda k: y[k] * basis.sizes[basis.rows[k]])
        sign = 1 if y[position] > 0 else -1
        edge, _ = basis.solve([sign * (k == position) for k in range(basis.d)])
        met = [(slack[i], rate, i) for i, rate in enumerate(basis.along(edge)) if rate > 0]
        if not met:
            return basis.result("unbounded", point=x, ray=_fractions(edge, max(map(abs, edge))))
        distance, _, row = _least(met)
        stalled = distance == 0
        if basis.steps >= limit or (stay and not stalled):
            return basis.result("undecided", point=x)
        basis.pivot(position, row)
        x, slack = basis.vertex()
