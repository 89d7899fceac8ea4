"""`solve`: floats propose a basis, and a proof or exact arithmetic decides."""

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.inputs import as_count, as_number
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.lp.kernels import proof
from smoothcheck.problems.lp.kernels.algebra import CAPPED, INFEASIBLE, OPTIMAL, UNBOUNDED
from smoothcheck.problems.lp.solver import exact, halfspace, phases
from smoothcheck.problems.lp.solver.certificates import flaw
from smoothcheck.problems.lp.types import MAX_PIVOTS, Solution, checked, checked_start, rounded

_MAX_TRAIL = 2**20
_MAX_TOL = 1e-3


def solve(
    A: ArrayLike,
    b: ArrayLike,
    c: ArrayLike,
    *,
    method: str = "dual",
    seed: int = 0,
    start: ArrayLike | None = None,
    tol: float = 0.0,
    max_pivots: int = MAX_PIVOTS,
    trail: int = 0,
) -> Solution:
    """Maximises c.x subject to A x <= b, with x free.

    The status is exactly right for the floats given, or `undecided`. With `tol` > 0 a certificate that
    holds within tol will do, which suits data that were rounded from decimals.

    `start` is the shadow rule's first objective: steps are then counted from its optimum. `trail`
    keeps that many of the vertices that a textbook rule visits in Phase II.

    `path` is the method's name if its own answer stood. The fallbacks are `polished`, a second try in
    floats after `dual`; `exact`, which carries on in rationals; and `eased`, for b moved within tol.
    """
    (A, b, c), u = checked(A, b, c, method), None
    # Defaults need no checking, which counts on programs that take microseconds.
    if tol or seed or trail or start is not None or max_pivots is not MAX_PIVOTS:
        u, tol = checked_start(start, len(c), method), as_number("tol", tol, 0, _MAX_TOL)
        seed, max_pivots = as_count("seed", seed), as_count("max_pivots", max_pivots)
        trail = as_count("trail", trail, 0, _MAX_TRAIL)
    if method == "dual":
        solution, proved = _propose_by_dual(A, b, c, max_pivots)
    elif method == "perceptron":
        solution = _in_floats(halfspace.maximise(A, b, c, max_pivots))
        solution.path = method
        return solution
    else:
        solution, proved = propose(A, b, c, method, max_pivots, seed, u, trail)
    if solution.status == "undecided" and solution.steps == max_pivots:
        return solution
    if tol:
        with np.errstate(all="ignore"):
            return _within(tol, A, b, c, solution, proved)
    return solution if proved else _in_floats(finish_exactly(A, b, c, solution))


def solve_instance(method: str, instance: Instance, setting: Setting) -> Solution:
    """`solve` for `measure` and `fuzz`. The shadow rule takes the instance's starting objective, if any."""
    start = instance.get("start") if method == "shadow" else None
    A, b, c, options = instance["A"], instance["b"], instance["c"], setting.options
    return solve(A, b, c, method=method, start=start, tol=options["tol"], max_pivots=options["max_pivots"])


def _within(tol: float, A: Floats, b: Floats, c: Floats, proposed: Solution, proved: bool) -> Solution:
    """The proposal if its certificate holds within tol, else the exact solution.

    A program that is infeasible by less than tol is solved with b eased by that much.
    """
    if (proved and proposed.status != "infeasible") or not flaw(A, b, c, proposed, tol):
        return proposed
    solution = proposed if proved else _in_floats(finish_exactly(A, b, c, proposed))
    if solution.status == "infeasible" and flaw(A, b, c, solution, tol):
        eased = _in_floats(finish_exactly(A, b + tol * np.abs(b), c, solution))
        eased.path = "eased"
        return solution if flaw(A, b, c, eased, tol) else eased
    return solution


def propose(
    A: Floats,
    b: Floats,
    c: Floats,
    rule: str,
    limit: int,
    seed: int = 0,
    start: Floats | None = None,
    trail: int = 0,
) -> tuple[Solution, bool]:
    """A textbook rule's solution in floats alone, and whether its status is proved."""
    with np.errstate(all="ignore"):  # What overflows is not proved, and is left to exact arithmetic.
        solution, proved = _examined(A, b, c, phases.by_rule(A, b, c, rule, seed, start, limit, trail))
    solution.path = rule
    return solution, proved


def _propose_by_dual(A: Floats, b: Floats, c: Floats, limit: int) -> tuple[Solution, bool]:
    """As `propose`, by the dual simplex method. What isn't proved at once gets a second try."""
    state = phases.by_dual(A, b, c, limit)
    solution, proved = _examined(A, b, c, state)
    solution.path = "dual"
    if proved or state.ending == CAPPED:
        return solution, proved
    with np.errstate(all="ignore"):
        solution, proved = _examined(A, b, c, phases.polished(A, b, c, limit, state))
    solution.path = "polished"
    return solution, proved


def finish_exactly(A: Floats, b: Floats, c: Floats, proposed: Solution, work: float = exact.WORK) -> Solution:
    """The exact solution, reached from a proposed one's basis. Its certificate is in fractions."""
    assert proposed.basis is not None
    solution = exact.finish(A, b, c, proposed.basis, work)
    solution.steps += proposed.steps
    solution.trail, solution.path = proposed.trail, "exact"
    return solution


def _examined(A: Floats, b: Floats, c: Floats, state: phases.Proposal) -> tuple[Solution, bool]:
    """A proposal as a solution with its certificate, and whether floats prove its status."""
    ending, basis, edges, steps = state.ending, state.basis, state.edges, state.steps
    if ending not in (OPTIMAL, INFEASIBLE, UNBOUNDED):
        return Solution(None, "undecided", None, steps, basis=basis, trail=state.trail), False
    x, witness = np.empty(len(c)), np.zeros(len(c if ending == UNBOUNDED else b))
    proved, value = proof.prove(A, b, c, ending, state.index, basis, edges, np.empty(edges.shape), x, witness)
    if ending == OPTIMAL:
        return Solution(x, "optimal", value, steps, x, witness, None, basis, state.trail), proved
    if ending == INFEASIBLE:
        return Solution("infeasible", "infeasible", None, steps, None, witness, None, basis), proved
    return Solution("unbounded", "unbounded", None, steps, x, None, witness, basis, state.trail), proved


def _in_floats(solution: Solution) -> Solution:
    for name in ("point", "multipliers", "ray"):
        if (vector := getattr(solution, name)) is not None:
            setattr(solution, name, rounded(vector))
    return solution
