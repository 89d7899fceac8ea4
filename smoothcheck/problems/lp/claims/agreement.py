"""A solution agrees with that of the dual program, and with the exact reference."""

import math

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import Evidence, claim, require
from smoothcheck.core.trial import Trial
from smoothcheck.core.types import Instance
from smoothcheck.problems.lp.claims.tools import require_certificate, without_near_ties
from smoothcheck.problems.lp.reference import reference
from smoothcheck.problems.lp.solver.methods import solve
from smoothcheck.problems.lp.types import RULES, program_of

_DUAL_STATUSES = {
    "optimal": {"optimal"},
    "unbounded": {"infeasible"},
    "infeasible": {"unbounded", "infeasible"},
}
_WHOLE_FAMILIES = (
    "small-integers", "degenerate", "equalities", "non-negative", "network", "redundant", "rank-deficient",
    "unbounded", "infeasible-and-unbounded",
)  # fmt: skip


@claim("lp-duality", source="textbook")
def dual_has_the_same_optimum(trial: Trial) -> Evidence:
    """The dual has the same optimum, or the opposite status."""

    def test(instance: Instance) -> None:
        A, b, c = program_of(instance)
        primal = solve(A, b, c)
        dual = solve(np.vstack([A.T, -A.T, -np.eye(len(b))]), np.concatenate([c, -c, np.zeros_like(b)]), -b)
        require(dual.status in _DUAL_STATUSES[primal.status], f"primal {primal.status}, dual {dual.status}")
        if primal.objective is not None and dual.objective is not None:
            norm = np.linalg.norm
            scale = norm(c) * norm(primal.point) + norm(b) * norm(dual.point)
            gap = primal.objective + dual.objective
            require(abs(gap) <= 1e-6 * scale + 1e-200, f"the primal and dual optima differ by {gap}")

    def is_certified(instance: Instance) -> None:
        """A solver that always says "infeasible" would pass the test above."""
        require_certificate(instance, solve(*program_of(instance)), "dual")

    trial.for_all(trial.problem.instances(size=(1, 12)), test, 80)
    trial.for_all(without_near_ties(trial, ["polygon"]), is_certified, 5)
    return Evidence("primal = dual optimum")


@claim("lp-agreement")
def every_method_matches_the_exact_reference(trial: Trial) -> Evidence:
    """On degenerate whole programs every method matches the exact reference, the rules pivot for pivot.

    They also match under noise of 0.01 to 0.1, though where floats can't prove the status, the exact
    arithmetic that takes over may add pivots.
    """
    statuses = set()

    def test(case: tuple[Instance, int]) -> None:
        instance, seed = case
        whole = all((values == np.rint(values)).all() for values in program_of(instance))
        for method in ("dual", *RULES):
            found, truth = (
                run(*program_of(instance), method=method, seed=seed) for run in (solve, reference)
            )
            require_certificate(instance, truth, f"the reference's {method}", tol=0)
            require_certificate(instance, found, method)
            require(found.status == truth.status, f"{method} says {found.status}, not {truth.status}")
            close = math.isclose(found.objective or 0, truth.objective or 0, rel_tol=1e-9, abs_tol=1e-9)
            require(close, f"{method} ends at {found.objective}, not {truth.objective}")
            if method in RULES and (whole or found.path == method):
                require(found.steps == truth.steps, f"{method} takes {found.steps} pivots, not {truth.steps}")
            statuses.add(truth.status)

    # On the smallest programs all rules take the same pivots, so most cases are larger.
    for size, cases in ((2, 6), 20), ((7, 10), 60):
        programs = without_near_ties(trial, _WHOLE_FAMILIES, size)
        trial.for_all(st.tuples(programs, st.integers(0, 2**32 - 1)), test, cases)
    # Random programs may fail to tell two rules apart. This cube is sure to.
    cubes = trial.problem.instances(family="klee-minty-dantzig", size=(6, 8), sigma=0)
    trial.for_all(st.tuples(cubes, st.just(0)), test, 3)

    with_interior = [[-1, 0], [0, -1], [2, 1], [1, 3]], [1, 1, 4, 7], [1, 1]
    found, truth = solve(*with_interior, method="perceptron"), reference(*with_interior)
    require(found.objective == truth.objective, f"the perceptron ends {found.status}, at {found.objective}")
    return Evidence(f"{len(statuses)} statuses, same pivots")
