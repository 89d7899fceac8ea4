"""The simplex method in exact fractions: maximise c.x subject to A x <= b, with x free.

A vertex is d rows that hold with equality. A pivot gives one of them up, follows the edge that
opens, and takes in the first row that it meets. The rules differ only in which row they give up.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.errors import Skip
from smoothcheck.core.exact import fractions
from smoothcheck.core.inputs import as_count
from smoothcheck.core.types import Floats, Status
from smoothcheck.problems.lp.types import (
    MAX_PIVOTS,
    PINNED,
    Solution,
    checked,
    checked_start,
    from_exact,
    seeded_draws,
)

Exact = Any
"""An object array of fractions."""
_VARIANT_WORK, _VARIANT_PIVOTS = 600, 30
"""The most rows times columns squared, and the most pivots, that `reference_variant` takes on."""


class Simplex:
    """A basis B of the system A x <= b, and its inverse. It starts with every variable pinned."""

    def __init__(self, A: Exact, b: Exact, draws: Exact, budget: int) -> None:
        self.A, self.b, self.draws, self.budget = A, b, draws, budget
        self.size = np.array([max(abs(row), default=0) or Fraction(1) for row in A], dtype=object)
        self.basis = [PINNED] * A.shape[1]
        self.inverse = fractions(np.eye(A.shape[1]))
        self.steps = 0
        self.trail: list[Exact] = []
        self.ray: Exact = None

    def on_basis(self, values: Exact) -> Exact:
        return np.array([Fraction(0) if row == PINNED else values[row] for row in self.basis], dtype=object)

    def on_rows(self, values: Exact) -> Exact:
        by_row = dict(zip(self.basis, values, strict=True))
        return np.array([by_row.get(row, Fraction(0)) for row in range(len(self.b))], dtype=object)

    def point(self) -> Exact:
        return self.inverse @ self.on_basis(self.b)

    def slack(self) -> Exact:
        return self.b - self.A @ self.point()

    def pivot(self, position: int, row: int) -> None:
        rates = self.A[row] @ self.inverse
        edge = self.inverse[:, position] / rates[position]
        self.inverse = self.inverse - np.outer(edge, rates)
        self.inverse[:, position] = edge
        self.basis[position] = row

    def choose_rows(self) -> None:
        """Frees each variable in turn and slides to the nearest row, which keeps a feasible x feasible."""
        for k in range(len(self.basis)):
            slack, rate = abs(self.slack()), abs(self.A @ self.inverse[:, k])
            met = [(slack[i] / r, self.draws[1, i] * self.size[i] / r, i) for i, r in enumerate(rate) if r]
            if met:
                self.pivot(k, min(met)[-1])

    def leaving(self, rule: str, c: Exact, u: Exact) -> int | None:
        """The position to give up; None at an optimum."""
        y = c @ self.inverse
        for k, row in enumerate(self.basis):
            if row == PINNED and y[k]:
                return k

        def rank(k: int) -> Fraction:
            edge = self.inverse[:, k]
            if rule == "shadow":  # The lambda at which u + lambda c stops pressing against this row.
                return u @ edge / -y[k]
            if rule == "steepest":
                return -(y[k] ** 2) / (edge @ edge)
            return y[k] if rule == "dantzig" else Fraction(0)

        improving = [k for k in range(len(y)) if y[k] < 0]
        return min(improving, key=lambda k: (rank(k), self.basis[k]), default=None)

    def walk(self, rule: str, c: Exact, u: Exact = None, goal: int | None = None) -> Status:
        """Pivots from a feasible basis to an optimum or an endless edge. Row `goal` wins every tie.

        Bland's rule breaks ties by index. The others act as if each row outside the first basis were
        moved out by an infinitesimal random amount, so that no vertex is degenerate and none recurs.
        """
        rows = range(len(self.b))
        if u is None:
            u = self.on_rows(self.on_basis(self.draws[0, : len(rows)] / self.size)) @ self.A
        moves = [rule != "bland" and i not in self.basis for i in rows]
        nudge = self.draws[1, : len(rows)] * self.size * np.array(moves, dtype=object)
        self.trail = [self.point()]
        while (k := self.leaving(rule, c, u)) is not None:
            if self.steps == self.budget:
                return "undecided"
            edge = self.inverse[:, k] * (1 if c @ self.inverse[:, k] > 0 else -1)
            slack, rate = self.slack(), self.A @ edge
            tiny = nudge - self.A @ (self.inverse @ self.on_basis(nudge))
            met = [(slack[i] / rate[i], i != goal, tiny[i] / rate[i], i) for i in rows if rate[i] > 0]
            if not met:
                self.ray = edge
                return "unbounded"
            self.pivot(k, min(met)[-1])
            self.steps += 1
            self.trail.append(self.point())
        return "optimal"

    def phase_one(self, rule: str) -> tuple[Status, Exact]:
        """Makes the basis feasible ("optimal"), or else gives a Farkas vector.

        Every row outside the basis is relaxed by t >= 0, in units of its largest entry; t is minimised.
        """
        n, d = self.A.shape
        excess = -self.slack() / self.size
        if max(excess, default=0) <= 0:
            return "optimal", None
        lifted = fractions(np.zeros((n + 1, d + 1)))
        lifted[:n, :d], lifted[n, d] = self.A, Fraction(-1)
        lifted[:n, d] = [Fraction(0) if i in self.basis else -self.size[i] for i in range(n)]
        relaxed = Simplex(lifted, np.array([*self.b, Fraction(0)]), self.draws, self.budget)
        relaxed.basis[:d], relaxed.inverse[:d, :d] = self.basis, self.inverse
        relaxed.pivot(d, max(range(n), key=lambda i: excess[i] if excess[i] > 0 else 0))
        status = relaxed.walk(rule, lifted[n], goal=n)
        self.steps = relaxed.steps
        if status == "undecided":
            return status, None
        if n not in relaxed.basis:
            return "infeasible", relaxed.on_rows(lifted[n] @ relaxed.inverse)[:n]
        order = [d if row == n else k for k, row in enumerate(relaxed.basis[:d])]
        self.basis, self.inverse = [relaxed.basis[k] for k in order], relaxed.inverse[:d, order]
        return "optimal", None

    def dual_walk(self, c: Exact) -> tuple[Status, Exact]:
        """As `phase_one`, by the dual simplex method with Bland's rule.

        It keeps the basis optimal for the objective that has c's multipliers without their signs.
        """
        c = self.on_rows(abs(c @ self.inverse)) @ self.A
        while violated := [i for i, slack in enumerate(self.slack()) if slack < 0]:
            if self.steps == self.budget:
                return "undecided", None
            y, rates = c @ self.inverse, self.A[violated[0]] @ self.inverse
            yielding = [(y[k] / rate, self.basis[k], k) for k, rate in enumerate(rates) if rate > 0]
            if not yielding:
                farkas = self.on_rows(-rates)
                farkas[violated[0]] = Fraction(1)
                return "infeasible", farkas
            self.pivot(min(yielding)[-1], violated[0])
            self.steps += 1
        return "optimal", None


def reference(
    A: ArrayLike,
    b: ArrayLike,
    c: ArrayLike,
    *,
    method: str = "dual",
    seed: int = 0,
    start: ArrayLike | None = None,
    max_pivots: int = MAX_PIVOTS,
    trail: int = 0,
) -> Solution:
    """As `solve`, in fractions throughout. The certificate and the trail stay in fractions.

    `perceptron` promises no order of steps, so here it takes those of `dual`, and always decides.
    """
    A, b, c = checked(A, b, c, method)
    start, budget = checked_start(start, len(c), method), as_count("max_pivots", max_pivots)
    method = "dual" if method == "perceptron" else method
    simplex = Simplex(
        fractions(A), fractions(b), fractions(seeded_draws(as_count("seed", seed), len(b))), budget
    )
    costs, u = fractions(c), None
    simplex.choose_rows()
    status, farkas = simplex.dual_walk(costs) if method == "dual" else simplex.phase_one(method)
    if status != "optimal":
        return from_exact(status, simplex.steps, multipliers=farkas)
    if start is not None and simplex.walk("shadow", fractions(start)) == "optimal":
        u, simplex.steps = fractions(start), 0
    status = simplex.walk("bland" if method == "dual" else method, costs, u)
    return from_exact(
        status,
        simplex.steps,
        costs @ simplex.point(),
        point=simplex.point(),
        multipliers=simplex.on_rows(costs @ simplex.inverse) if status == "optimal" else None,
        ray=simplex.ray if status == "unbounded" else None,
        basis=np.array(simplex.basis, dtype=np.int64),
        trail=np.array(simplex.trail[:trail]) if trail else None,
    )


def reference_variant(A: Floats, b: Floats, c: Floats) -> Solution:
    """`reference` as a variant, which declines what would take long in fractions."""
    if A.size * len(c) > _VARIANT_WORK:
        raise Skip("too large for exact arithmetic")
    return reference(A, b, c, max_pivots=_VARIANT_PIVOTS)
