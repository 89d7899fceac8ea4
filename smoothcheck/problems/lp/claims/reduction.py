"""The lecture's reduction from linear programming to finding a halfspace."""

import math

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import LECTURE, Evidence, claim, require
from smoothcheck.core.trial import Trial, generators
from smoothcheck.core.types import Instance, Rng
from smoothcheck.problems import perceptron
from smoothcheck.problems.lp.solver import halfspace
from smoothcheck.problems.lp.solver.methods import solve

_CAP = 10**4
"""The updates that are spent on a program with no interior point."""


def _check_empty_interiors() -> None:
    """x <= -1 with -x <= -1 is infeasible, and x <= 0 with -x <= 0 has a point but no interior."""
    A, infeasible, single_point = np.array([[1.0], [-1.0]]), np.array([-1.0, -1.0]), np.zeros(2)
    any_sign = perceptron.solve(halfspace.homogenised(A, infeasible)[:2], np.ones(2))
    require(any_sign.status == "separated" and any_sign.answer[-1] < 0, "the dummy's sign made no difference")
    for b in (infeasible, single_point):
        found = halfspace.BudgetedPerceptron(_CAP).interior_point(A, b, _CAP)
        require(found is None, f"{found} is taken for an interior point of an empty interior")
        status = solve(A, b, [1.0], method="perceptron", max_pivots=_CAP).status
        require(status == "undecided", f"an empty interior ended as {status}")


@claim("B8", source=f"{LECTURE}, footnote 5")
def strict_feasibility_is_a_halfspace_problem(trial: Trial) -> Evidence:
    """A x < b is a halfspace problem on unit rows (-a, b) and (0, 1), with margin >= r / (rho (r + rho)).

    The lecture asks for a non-zero dummy variable; it must be positive. Only strict feasibility is captured,
    so a capped run is undecided, never infeasible.
    """
    shares: list[float] = []

    def test(case: tuple[Instance, float, Rng]) -> None:
        """Rows that cut a ball of radius r are moved out until they touch it."""
        instance, radius, rng = case
        used = instance["A"].any(axis=1)
        A, d = instance["A"][used], len(instance["c"])
        centre = rng.normal(size=d)
        b = np.maximum(instance["b"][used], A @ centre + radius * np.linalg.norm(A, axis=1))
        Z, rho = halfspace.homogenised(A, b), math.hypot(1, *centre)
        margin = radius / (rho * (radius + rho))
        require((Z @ np.append(centre, 1)).min() / rho >= margin * (1 - 1e-9), "the margin is too small")

        bound = math.ceil(margin**-2) + 1
        search = halfspace.BudgetedPerceptron(bound)
        x = search.interior_point(A, b, bound)
        require(x is not None and (A @ x < b).all(), f"no interior point within {bound} updates")
        shares.append(search.steps * margin**2)

        # The other way round: any solution of Z w >= 1 separates, and one has entries within 1 / margin.
        rows = np.vstack([-Z, np.eye(d + 1), -np.eye(d + 1)])
        w = solve(rows, np.append(-np.ones(len(Z)), np.full(2 * (d + 1), 2 / margin)), np.zeros(d + 1)).answer
        require((Z @ w > 0).all() and (A @ (w[:d] / w[d]) < b).all(), "the LP's halfspace doesn't separate")

    _check_empty_interiors()
    trial.for_all(st.tuples(trial.problem.instances(size=(1, 9)), st.floats(0.1, 1), generators()), test, 40)
    return Evidence(f"updates <= {max(shares):.2f} of the bound", "(rho (r + rho) / r)^2")
