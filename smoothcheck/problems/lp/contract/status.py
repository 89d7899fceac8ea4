"""When a wrong status counts: a status flips with the data, so it is judged on nearby programs too."""

import math

import numpy as np

from smoothcheck.core.grades import WORST_CONDITION
from smoothcheck.core.types import Floats
from smoothcheck.problems.lp.contract import oracle, terms
from smoothcheck.problems.lp.types import Solution, rounded

_SMALL_SIZE, _SMALL_ENTRY = 12, 100


def small_and_whole(A: Floats, b: Floats, c: Floats) -> bool:
    """Such data were never rounded, and floats can decide them: the status must be exactly right."""
    if max(A.shape) > _SMALL_SIZE:
        return False
    entries = np.concatenate([A.ravel(), b, c])
    return bool((entries == np.rint(entries)).all() and np.abs(entries).max() <= _SMALL_ENTRY)


def is_wrong(A: Floats, b: Floats, c: Floats, said: str, truth: Solution, tol: float) -> bool:
    """Whether `said`, which isn't the true status, stays wrong when b and c move by tol."""
    if small_and_whole(A, b, c):
        return True
    sides = terms.allowed(tol, A, b, np.abs(oracle.vertex(A, b, truth)))
    costs = tol * (1 + np.abs(c)) + min(tol, terms.ROUNDING_SHARE) * np.abs(c).max()
    return _stays_wrong(A, b, c, said, truth, sides, costs)


def why_only_a_limit(A: Floats, b: Floats, c: Floats, said: str, truth: Solution) -> str:
    """Why a wrong status is only a limit, if a released solver's tolerances can explain it.

    Tolerances let more points pass as feasible, and more as optimal. So on exact data they never
    explain overlooking a feasible point or a bound, however thin the region or flat the objective.
    """
    overlooked = said == "infeasible" or (said, truth.status) == ("unbounded", "optimal")
    if overlooked and small_and_whole(A, b, c):
        return ""
    sizes = np.abs(oracle.vertex(A, b, truth))
    costs = terms.loose_costs(A, c, x_size=sizes.max())
    if _stays_wrong(A, b, c, said, truth, terms.loose_sides(A, b, sizes), costs):
        return ""
    moved = "b" if "infeasible" in (said, truth.status) else "c"
    return f"the status is in doubt once {moved} moves by a solver's tolerance"


def _stays_wrong(
    A: Floats, b: Floats, c: Floats, said: str, truth: Solution, sides: Floats, costs: Floats
) -> bool:
    """Whether no move of b by `sides` or of c by `costs` makes the status right, by a well-conditioned
    certificate."""
    if not _well_conditioned(A, truth):
        return False
    if "infeasible" in (said, truth.status):
        moved = oracle.solved(A, b - sides if said == "infeasible" else b + sides, c)
        unchanged = (moved.status == "infeasible") == (truth.status == "infeasible")
        return unchanged and _well_conditioned(A, moved)
    if truth.status == "unbounded":
        if _rises(c, truth, costs):
            return True
        lean = costs * rounded(truth.ray)  # This ray is too flat, but there may be a steeper one.
        other = oracle.solved(A, b, c - costs * lean / (math.hypot(*lean) or 1.0))
        return other.status == "unbounded" and _rises(c, other, costs) and _well_conditioned(A, other)
    # The bounded objectives form a convex cone, so it is enough to try the corners of a solid around c.
    corners = math.sqrt(len(c)) * np.vstack([np.diag(costs), -np.diag(costs)])
    return all(oracle.solved(A, b, c + corner).status == "optimal" for corner in corners)


def _rises(c: Floats, unbounded: Solution, costs: Floats) -> bool:
    """Whether every objective in the ellipsoid with half-axes `costs` around c grows along the ray."""
    ray = rounded(unbounded.ray)
    return float(c @ ray) > math.hypot(*(costs * ray))


def _well_conditioned(A: Floats, solution: Solution) -> bool:
    """Whether the basis is, once A's rows and then its columns are scaled to a largest entry of 1."""
    for axis in (1, 0):
        largest = np.abs(A).max(axis=axis, keepdims=True)
        A = A / np.where(largest > 0, largest, 1.0)
    singular = np.linalg.svd(A[oracle.basis_rows(solution)], compute_uv=False)
    return bool(singular.max(initial=1.0) <= WORST_CONDITION * singular.min(initial=1.0))
