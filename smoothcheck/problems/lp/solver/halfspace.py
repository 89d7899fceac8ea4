"""The lecture's route: optimisation -> strict feasibility -> a halfspace through the origin -> perceptron."""

from fractions import Fraction

import numpy as np

from smoothcheck.core.exact import fractions
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.solver import exact
from smoothcheck.problems.lp.solver.certificates import flaw
from smoothcheck.problems.lp.types import PINNED, Solution, from_exact

_FIRST_UPDATES, _LATER_UPDATES = 200_000, 20_000
"""The caps on the search for a first interior point, and on each later search."""
_ROUNDS = 120
_INDEPENDENT = 1e-9
"""A unit row is independent of others if eliminating them leaves an entry above this."""
_LEAST_GAIN = 1e-12
"""The bisection ends at this share of the norm of x."""


def homogenised(A: Floats, b: Floats) -> Floats:
    """Unit rows Z such that Z w > 0 exactly when w[-1] > 0 and x = w[:-1] / w[-1] has A x < b.

    No row of (A, b) may be zero. Without the last row, w[-1] < 0 would pass and reverse every inequality.
    """
    return _unit(np.vstack([np.column_stack([-A, b]), np.eye(1, A.shape[1] + 1, A.shape[1])]))


def _unit(rows: Floats) -> Floats:
    rows = rows / np.abs(rows).max(axis=1, keepdims=True, initial=0)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class BudgetedPerceptron:
    """Runs the perceptron again and again within one budget of updates."""

    def __init__(self, budget: int) -> None:
        self.budget, self.steps = budget, 0

    def direction(self, Z: Floats, updates: int) -> Floats | None:
        """w with Z w > 0. None proves nothing, except that the margin is small."""
        from smoothcheck.problems import perceptron

        if self.steps >= self.budget:
            return None
        result = perceptron.solve(Z, np.ones(len(Z)), max_updates=min(updates, self.budget - self.steps))
        self.steps += result.steps
        return np.asarray(result.answer, dtype=np.float64) if result.status == "separated" else None

    def interior_point(self, A: Floats, b: Floats, updates: int) -> Floats | None:
        w = self.direction(homogenised(A, b), updates)
        return None if w is None else w[:-1] / w[-1]


def maximise(A: Floats, b: Floats, c: Floats, budget: int) -> Solution:
    """Bisects on the objective, and stops when the vertex next to the best point is proved optimal.

    The perceptron only ever finds interior points, so it cannot show that there are none: an empty
    interior ends as `undecided`. The certificate is in fractions.
    """
    empty = ~A.any(axis=1)
    if (contradictory := empty & (b < 0)).any():
        return from_exact("infeasible", 0, multipliers=fractions(1.0 * contradictory))
    search, rows, sides = BudgetedPerceptron(budget), A[~empty], b[~empty]
    if (x := search.interior_point(rows, sides, _FIRST_UPDATES)) is None:
        return from_exact("undecided", search.steps)
    if not c.any():
        solution = from_exact("optimal", 0, 0, point=fractions(x), multipliers=np.full(len(b), Fraction(0)))
    elif (ray := search.direction(_unit(np.vstack([-rows, c])), _LATER_UPDATES)) is not None:
        solution = from_exact("unbounded", 0, point=fractions(x), ray=fractions(ray))
    else:
        solution = _climb(search, A, b, c, x)
    if flaw(A, b, c, solution, tol=0):
        solution = from_exact("undecided", 0, point=solution.point)
    solution.steps = search.steps
    return solution


def _climb(search: BudgetedPerceptron, A: Floats, b: Floats, c: Floats, x: Floats) -> Solution:
    """Asks for a gain that doubles until it first fails, and is halved at each failure.

    Each question is put in coordinates centred on the best point and scaled to the gain. That keeps
    the margin from shrinking with the gain, and with it the perceptron's 1 / margin^2 updates.
    """
    kept = A.any(axis=1)
    rows, tried = np.vstack([A[kept], -_unit(c[None])]), set()
    gain, bracketed = 1 + float(np.linalg.norm(x)), False
    for _ in range(_ROUNDS):
        step = search.interior_point(rows, np.append((b - A @ x)[kept] / gain, -1), _LATER_UPDATES)
        if step is None:
            gain, bracketed = gain / 2, True
        else:
            x, gain = x + gain * step, gain if bracketed else 2 * gain
        basis = _nearest_basis(A, b, x)
        if bracketed and (key := frozenset(basis.tolist())) not in tried:
            tried.add(key)
            if (solution := exact.finish(A, b, c, basis, stay=True)).status != "undecided":
                return solution
        if gain < _LEAST_GAIN * np.linalg.norm(x) or search.steps >= search.budget:
            break
    return from_exact("undecided", 0, point=fractions(x))


def _nearest_basis(A: Floats, b: Floats, x: Floats) -> Ints:
    """Independent rows, taken in order of their distance from x."""
    kept = np.flatnonzero(A.any(axis=1))
    remainder, basis = _unit(A[kept]), np.full(len(x), PINNED)
    distance = (b - A @ x)[kept] / np.linalg.norm(A[kept], axis=1)
    while (independent := np.abs(remainder).max(axis=1, initial=0) > _INDEPENDENT).any():
        i = np.argmin(np.where(independent, distance, np.inf))
        j = np.argmax(np.abs(remainder[i]))
        basis[j] = kept[i]
        remainder = remainder - np.outer(remainder[:, j], remainder[i] / remainder[i, j])
    return basis
