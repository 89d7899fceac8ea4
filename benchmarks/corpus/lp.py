"""Linear programming variants: maximise c.x subject to A x <= b, with x free."""

import itertools
import random
from fractions import Fraction

import numpy as np
from numba import njit

from benchmarks.corpus import correct, faulty, limit
from smoothcheck import Skip

EPS = 1e-9


class Tableau:
    """The textbook two-phase method on x = u - v, with one artificial variable and Bland's rule.

    The variants below each change one thing. Exact fractions keep rounding from adding a second fault.
    """

    number, eps, max_pivots = staticmethod(Fraction), 0, None

    def __init__(self, A, b, c):
        self.n, self.d = n, d = A.shape
        rows = np.hstack([A, -A, np.eye(n), -np.ones((n, 1)), b[:, None]])
        self.table = np.array([[self.number(value) for value in row] for row in rows.tolist()])
        self.costs = np.array([self.number(value) for value in [*c, *-c, *[0] * (n + 2)]])
        self.basis, self.extra = list(range(2 * d, 2 * d + n)), 2 * d + n

    def entering(self, gains):
        return next((j for j, gain in enumerate(gains) if gain > self.eps), None)

    def leaving(self, column):
        rows = [i for i in range(self.n) if column[i] > self.eps]
        return min(rows, key=lambda i: (self.table[i, -1] / column[i], self.basis[i]), default=None)

    def pivot(self, row, column):
        self.table[row] /= self.table[row, column]
        used = np.flatnonzero(self.table[row])
        for i in np.flatnonzero(self.table[:, column]):
            if i != row:
                self.table[i, used] -= self.table[i, column] * self.table[row, used]
        self.basis[row] = column

    def optimise(self, costs, columns):
        """False if unbounded."""
        for _ in itertools.islice(itertools.count(), self.max_pivots):
            priced = [i for i, j in enumerate(self.basis) if costs[j]]
            gains = costs - costs[self.basis][priced] @ self.table[priced]
            if (column := self.entering(gains[:columns])) is None:
                break
            if (row := self.leaving(self.table[:, column])) is None:
                return False
            self.pivot(row, column)
        return True

    def find_vertex(self):
        """False if infeasible."""
        worst = int(np.argmin(self.table[:, -1]))
        if self.table[worst, -1] >= 0:
            return True
        self.pivot(worst, self.extra)
        costs = 0 * self.costs
        costs[self.extra] = -1
        self.optimise(costs, self.extra + 1)
        if self.extra not in self.basis:
            return True
        row = self.basis.index(self.extra)
        if self.table[row, -1] > self.eps:
            return False
        self.drive_out(row)
        return True

    def drive_out(self, row):
        self.pivot(row, int(np.argmax(abs(self.table[row, : self.extra]))))

    def solve(self):
        if not self.find_vertex():
            return "infeasible"
        if not self.optimise(self.costs, self.extra):
            return "unbounded"
        values = dict(zip(self.basis, self.table[:, -1], strict=True))
        return [values.get(j, 0) - values.get(self.d + j, 0) for j in range(self.d)]


class FloatTableau(Tableau):
    number, eps = staticmethod(float), EPS

    def entering(self, gains):
        improving = np.flatnonzero(gains > self.eps)
        return improving[0] if len(improving) else None

    def pivot(self, row, column):
        pivot = self.table[row] / self.table[row, column]
        self.table -= np.outer(self.table[:, column], pivot)
        self.table[row], self.basis[row] = pivot, column


class Dantzig(FloatTableau):
    def entering(self, gains):
        best = int(np.argmax(gains))
        return best if gains[best] > self.eps else None


@correct("lp", "exact fractions, Bland's rule")
def exact_bland(A, b, c):
    return Tableau(A, b, c).solve()


@correct("lp", "randomised, printing, overwriting its inputs")
def exact_random_edge(A, b, c):
    class RandomEdge(Tableau):
        def entering(self, gains):
            improving = [j for j, gain in enumerate(gains) if gain > 0]
            return random.choice(improving) if improving else None

    tableau = RandomEdge(A, b, c)
    A[:], b[:] = 0, 0
    answer = tableau.solve()
    print("answer:", answer)
    return answer


@correct("lp", "generator, skipping what it doesn't support")
def one_variable(A, b, c):
    if A.shape[1] > 1:
        raise Skip
    yield [0.0]
    rows = [(Fraction(a), Fraction(side)) for a, side in zip(A[:, 0], b, strict=True)]
    high = min((side / a for a, side in rows if a > 0), default=None)
    low = max((side / a for a, side in rows if a < 0), default=None)
    if any(a == 0 and side < 0 for a, side in rows) or (None not in (low, high) and low > high):
        yield "infeasible"
    elif c[0] == 0:
        yield [next(x for x in (low, high, 0) if x is not None)]
    else:
        best = high if c[0] > 0 else low
        yield "unbounded" if best is None else [best]


@correct("lp", "floats, a revised simplex method")
def float_steepest_edge(A, b, c):
    from smoothcheck.problems import lp

    return lp.solve(A, b, c, method="steepest", tol=1e-8).answer


@faulty("lp", "cycles")
def dantzig_without_anti_cycling(A, b, c):
    class FirstRow(Dantzig):
        def leaving(self, column):
            rows = np.flatnonzero(column > EPS)
            return rows[np.argmin(self.table[rows, -1] / column[rows])] if len(rows) else None

    return FirstRow(A, b, c).solve()


@faulty("lp", "cap on steps")
def dantzig_with_a_cap(A, b, c):
    tableau = Dantzig(A, b, c)
    tableau.max_pivots = max(1000, 50 * sum(A.shape))
    return tableau.solve()


@faulty("lp", "wrong leaving row")
def skips_zero_ratios(A, b, c):
    class Positive(Tableau):
        def leaving(self, column):
            return super().leaving(np.where(self.table[:, -1] > 0, column, 0))

    return Positive(A, b, c).solve()


@faulty("lp", "success at an infeasible point")
def leaves_the_artificial_in_the_basis(A, b, c):
    class Lazy(Tableau):
        def drive_out(self, row):
            pass

    return Lazy(A, b, c).solve()


@faulty("lp", "infeasible and unbounded confused")
def presolve_trusts_a_free_column(A, b, c):
    if ((c != 0) & (A * np.sign(c) <= 0).all(axis=0)).any():
        return "unbounded"
    return exact_bland(A, b, c)


@limit("lp", "big M")
def boxes_the_variables(A, b, c):
    box, big = np.eye(len(c)), 1e9
    x = exact_bland(np.vstack([A, box, -box]), np.append(b, np.full(2 * len(c), big)), c)
    if isinstance(x, str) or max(map(abs, x)) < big:
        return x
    ray = exact_bland(np.vstack([A, box, -box]), np.append(0 * b, np.ones(2 * len(c))), c)
    return "unbounded" if sum(Fraction(cost) * r for cost, r in zip(c, ray, strict=True)) > 0 else x


@faulty("lp", "tolerance")
def stops_at_small_gains(A, b, c):
    class Loose(Tableau):
        def entering(self, gains):
            return next((j for j, gain in enumerate(gains) if gain > 1e-4), None)

    return Loose(A, b, c).solve()


@faulty("lp", "float32")
def single_precision(A, b, c):
    class Single(FloatTableau):
        number, eps = staticmethod(np.float32), 1e-5

    return Single(A, b, c).solve()


@faulty("lp", "dropped duplicates")
def keeps_the_first_of_equal_rows(A, b, c):
    first = np.sort(np.unique(A, axis=0, return_index=True)[1])
    return exact_bland(A[first], b[first], c)


@faulty("lp", "heuristic pruning")
def keeps_the_nearest_rows(A, b, c):
    nearest = np.argsort(b / (np.linalg.norm(A, axis=1) + 1e-300))[: 20 * len(c)]
    return exact_bland(A[nearest], b[nearest], c)


@njit
def _as_bytes(basis):
    return basis.astype(np.int8)


@faulty("lp", "narrow integers")
def stores_the_basis_in_bytes(A, b, c):
    class Narrow(FloatTableau):
        def pivot(self, row, column):
            super().pivot(row, column)
            self.basis = _as_bytes(np.array(self.basis)).tolist()

    return Narrow(A, b, c).solve()


_KNOWN_INFEASIBLE = set()


@faulty("lp", "stale state")
def remembers_infeasible_matrices(A, b, c):
    key = (A.shape, A.tobytes())
    answer = "infeasible" if key in _KNOWN_INFEASIBLE else exact_bland(A, b, c)
    if answer == "infeasible":
        _KNOWN_INFEASIBLE.add(key)
    return answer


@faulty("lp", "rare")
def drops_zero_rows(A, b, c):
    kept = A.any(axis=1)
    return exact_bland(A[kept], b[kept], c) if kept.any() else exact_bland(A, b, c)
