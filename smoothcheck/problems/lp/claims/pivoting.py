"""What the simplex method's pivots keep to: in Phase I, in Phase II, along the shadow, and at ties."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import LECTURE, Evidence, claim, require
from smoothcheck.core.exact import fractions
from smoothcheck.core.problem import Problem
from smoothcheck.core.trial import Trial, for_all, generators
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.lp.claims.tools import convex_hull, require_certificate, without_near_ties
from smoothcheck.problems.lp.families.constructions import CYCLING_ROWS
from smoothcheck.problems.lp.reference import reference
from smoothcheck.problems.lp.solver.methods import propose, solve
from smoothcheck.problems.lp.types import MAX_PIVOTS, RULES, Solution, program_of

_WHOLE_TRAIL = 1000
"""More vertices than any run here visits."""
_VERTEX_ERROR = 1e-7
"""How far a vertex in floats may be off."""


@claim("C5", source="textbook")
def phase_one_ends_at_a_vertex_or_a_farkas_vector(trial: Trial) -> Evidence:
    """Phase I with one extra variable ends at a vertex or a Farkas vector."""
    endings = Counter[str]()

    def test(instance: Instance) -> None:
        A, b, c = program_of(instance)
        exact, floats = (solver(A, b, c, method="shadow", trail=1) for solver in (reference, solve))
        require_certificate(instance, exact, "the reference", tol=0)
        require(floats.status == exact.status, f"{floats.status} in floats, but {exact.status}")
        if exact.status == "infeasible":
            unaided, _ = propose(A, b, c, "shadow", MAX_PIVOTS)  # Exact arithmetic may add pivots.
            same = (unaided.status, unaided.steps) == ("infeasible", exact.steps)
            require(same, "Phase I didn't reach the Farkas vector in floats")
            endings["Farkas"] += 1
            return
        slack = fractions(b) - fractions(A) @ exact.trail[0]
        tight_rank = np.linalg.matrix_rank(np.vstack([A[slack == 0], np.zeros_like(c)]))
        require(min(slack) >= 0 and tight_rank == np.linalg.matrix_rank(A), "Phase I ends at no vertex")
        same = floats.trail is not None and np.allclose(floats.trail[0], exact.trail[0].astype(float))
        require(same, "Phase I ends elsewhere in floats")
        endings["vertex"] += 1

    families = ("off-centre", "infeasible", "equalities", "small-integers")
    trial.for_all(without_near_ties(trial, families), test, 60)
    return Evidence(f"{endings['vertex']} vertices, {endings['Farkas']} Farkas")


@claim("C6", source="textbook")
def pivots_stay_feasible_and_never_lower_the_objective(trial: Trial) -> Evidence:
    """Each Phase II pivot stays feasible and doesn't lower c.x."""
    pivots = Counter[str]()

    def exactly(instance: Instance) -> None:
        A, b, c = program_of(instance)
        for rule in RULES:
            if (trail := reference(A, b, c, method=rule, trail=_WHOLE_TRAIL).trail) is not None:
                require((trail @ fractions(A).T <= fractions(b)).all(), f"{rule} leaves the polyhedron")
                require((np.diff(trail @ fractions(c)) >= 0).all(), f"{rule} lowers the objective")
                pivots["exact"] += len(trail) - 1

    def in_floats(instance: Instance) -> None:
        A, b, c = program_of(instance)
        for rule in RULES:
            found = solve(A, b, c, method=rule, trail=_WHOLE_TRAIL)
            require_certificate(instance, found, rule)
            if (trail := found.trail) is not None:
                error = _VERTEX_ERROR * (1 + np.abs(trail).max())
                require((trail @ A.T <= b + error).all(), f"{rule} leaves the polyhedron in floats")
                require((np.diff(trail @ c) >= -error).all(), f"{rule} lowers the objective in floats")
                pivots["floats"] += len(trail) - 1

    trial.for_all(trial.problem.instances(size=(2, 8)), exactly, 15)
    trial.for_all(
        without_near_ties(trial, ("gaussian", "off-centre", "degenerate", "polygon")), in_floats, 100
    )
    require(pivots["floats"], "no rule makes a pivot in floats")
    return Evidence(f"{pivots.total()} pivots")


def _polytope(instance: Instance) -> Instance:
    """The instance's rows at distance 1 from the origin, and a simplex around it that bounds them."""
    rows, d = instance["A"][instance["A"].any(axis=1)], len(instance["c"])
    A = np.vstack([rows / np.linalg.norm(rows, axis=1, keepdims=True), np.eye(d), -np.ones(d)])
    return {"A": A, "b": np.append(np.ones(len(rows)), np.full(d + 1, 3.0))}


def _polytopes(problem: Problem) -> st.SearchStrategy[Instance]:
    """In 3 or 4 dimensions, where a shadow hides some vertices and all of them can still be listed."""
    return problem.instances(size=(6, 10)).filter(lambda drawn: len(drawn["c"]) in (3, 4)).map(_polytope)


def _vertices(A: Floats, b: Floats) -> Floats:
    """All the vertices of a polytope in general position, by trying every basis."""
    bases = np.array(list(itertools.combinations(range(len(A)), A.shape[1])))
    points = np.linalg.solve(A[bases], b[bases][..., None])[..., 0]
    outside = points @ A.T > b
    np.put_along_axis(outside, bases, False, axis=1)
    return points[~outside.any(axis=1)]


@claim("lp-shadow-path", source=f"{LECTURE}, Sec. 4.1")
@for_all(polytope=_polytopes, sigma=st.floats(0.01, 0.1), rng=generators(), cases=30)
def shadow_rule_follows_the_boundary_of_the_shadow(
    trial: Trial, polytope: Instance, sigma: float, rng: Rng
) -> Evidence:
    """The shadow rule follows the projected polygon's boundary, so its pivots are at most the vertices."""
    noisy = trial.problem.add_noise(polytope, sigma, rng, "both") or polytope  # Now in general position.
    A, b = noisy["A"], noisy["b"]
    start, c = rng.normal(size=(2, A.shape[1]))
    plane = np.column_stack([start, c])
    polygon = np.array(convex_hull(_vertices(A, b) @ plane), dtype=np.float64)
    polygon = np.roll(polygon, -polygon[:, 0].argmax(), axis=0)
    expected = polygon[: polygon[:, 1].argmax() + 1]
    for solver in (solve, reference):
        found = solver(A, b, c, method="shadow", start=start, trail=_WHOLE_TRAIL)
        path = found.trail.astype(np.float64) @ plane
        same = path.shape == expected.shape and np.allclose(path, expected, atol=_VERTEX_ERROR)
        require(same and found.steps < len(polygon), f"{solver.__name__} walks {path}, not {expected}")
    share = found.steps / len(polygon)
    return Evidence(f"pivots <= {share:.2f} of the vertices", "the polygon's vertices", tightness=share)


@claim("lp-no-cycling", source="textbook")
def no_rule_cycles(trial: Trial) -> Evidence:
    """No rule cycles on the classic examples, in any row order."""
    bases = math.comb(CYCLING_ROWS, 4)
    pivots: list[int] = []

    def test(solver: Callable[..., Solution], case: tuple[Instance, int]) -> None:
        instance, seed = case
        for rule in RULES:
            found = solver(*program_of(instance), method=rule, seed=seed, max_pivots=bases)
            require(found.status == "optimal", f"{rule} repeats a basis")
            require_certificate(instance, found, rule)
            pivots.append(found.steps)

    # Noise would remove the ties that let a rule cycle.
    cases = st.tuples(
        trial.problem.instances(family="cycling", size=CYCLING_ROWS, sigma=0), st.integers(0, 2**32 - 1)
    )
    trial.for_all(cases, partial(test, solve), 140)
    trial.for_all(cases, partial(test, reference), 10)
    return Evidence(f"at most {max(pivots)} pivots", f"{bases} bases")
