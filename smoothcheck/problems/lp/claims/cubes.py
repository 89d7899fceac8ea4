"""The cubes on which a rule visits every vertex, and what rounding and noise do to that path."""

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import LECTURE, Evidence, claim, require
from smoothcheck.core.exact import fractions
from smoothcheck.core.trial import Trial, for_all, generators
from smoothcheck.core.types import Instance, Rng
from smoothcheck.problems.lp.claims.tools import convex_hull, require_certificate
from smoothcheck.problems.lp.families import constructions
from smoothcheck.problems.lp.reference import reference
from smoothcheck.problems.lp.solver.methods import solve
from smoothcheck.problems.lp.types import Solution, program_of


def _solvers(d: int) -> list[Callable[..., Solution]]:
    """The reference is too slow for the larger cubes."""
    return [solve, reference] if d <= 6 else [solve]


def _shadow_run(cube: Instance, solver: Callable[..., Solution] = solve) -> Solution:
    return solver(*program_of(cube), method="shadow", start=cube["start"])


def _cube_vertices(cube: Instance) -> Any:
    """Rows 2j and 2j + 1 bound x_j by the variables before it, so each vertex comes by substitution."""
    A, b = fractions(cube["A"]), fractions(cube["b"])
    vertices: list[list[Any]] = [[]]
    for j in range(A.shape[1]):
        vertices = [
            [*x, (b[i] - A[i, :j] @ np.array(x, object)) / A[i, j]]
            for x in vertices
            for i in (2 * j, 2 * j + 1)
        ]
    return np.array(vertices)


@claim("C1", source=f"{LECTURE}, Sec. 4.1")
@for_all(d=st.integers(2, 10))
def shadow_rule_visits_every_vertex_of_its_cube(trial: Trial, d: int) -> Evidence:
    """The Klee-Minty cube has a shadow with 2^d vertices, and the shadow rule takes 2^d - 1 pivots."""
    cube = constructions.klee_minty_shadow(d)
    for solver in _solvers(d):
        found = _shadow_run(cube, solver)
        require(found.steps == 2**d - 1, f"{solver.__name__} takes {found.steps} pivots")
        require(np.allclose(found.answer, cube["c"]), f"{solver.__name__} ends at {found.answer}")
    if d <= 7 or trial.profile == "deep":
        plane = fractions(np.column_stack([constructions.shadow_direction(d), cube["c"]]))
        corners = len(convex_hull(_cube_vertices(cube) @ plane))
        require(corners == 2**d, f"the Klee-Minty shadow has {corners} vertices")
        corners = len(convex_hull(_cube_vertices(constructions.goldfarb(d))[:, -2:]))
        require(corners == 2**d, f"the Goldfarb shadow has {corners} vertices")
    return Evidence(f"{found.steps} pivots at d = {d}", "2^d - 1", tightness=d / 10)


@claim("C2", source="floating point")
@for_all(d=st.integers(2, 14), rng=generators(), cases=40)
def floats_follow_the_path_on_small_cubes(d: int, rng: Rng) -> Evidence:
    """float64 follows C1's path for d <= 10 (rotated, d <= 9); off the path, the optimum is still right."""
    plain = min(d, 10)
    steps = _shadow_run(constructions.klee_minty_shadow(plain)).steps
    require(steps == 2**plain - 1, f"{steps} pivots on the cube at d = {plain}")
    cube, rotation = constructions.klee_minty_shadow(d), np.linalg.qr(rng.normal(size=(d, d)))[0]
    rotated = cube | {key: cube[key] @ rotation for key in ("A", "c", "start")}
    found = _shadow_run(rotated)
    require(d > 9 or found.steps == 2**d - 1, f"{found.steps} pivots on the rotated cube")
    require_certificate(rotated, found, "shadow")
    return Evidence(f"rotated, d = {d}: {found.steps} pivots", "exact only for small d", tightness=d / 14)


@claim("C3", source=f"{LECTURE}, Sec. 4.1")
def noise_collapses_the_exponential_path(trial: Trial) -> Evidence:
    """Noise of 0.01 brings the median at d = 10 below a quarter of 1023 pivots.

    The lecture states a polynomial bound without constants; this is an observed instance of it.
    """
    cube, samples = constructions.klee_minty_shadow(10), trial.count(200)
    steps = np.empty(samples)
    for sample in range(samples):
        noisy = trial.problem.add_noise(cube, 0.01, trial.rng, "both") or cube
        found = _shadow_run(noisy)
        require_certificate(noisy, found, "shadow")
        steps[sample] = found.steps
    trial.at_most(int((steps >= 1023 / 4).sum()), samples, 0.5, "a quarter of 1023 pivots or more")
    return Evidence(f"median {np.median(steps):.0f} at sigma = 0.01", "1023 / 4")


@claim("C7", source="textbook")
@for_all(d=st.integers(1, 12))
def dantzigs_rule_visits_every_vertex_of_its_cube(d: int) -> Evidence:
    """Dantzig's rule takes 2^d - 1 pivots on its Klee-Minty cube."""
    for solver in _solvers(d):
        found = solver(*program_of(constructions.klee_minty_dantzig(d)), method="dantzig")
        require(found.steps == 2**d - 1, f"{solver.__name__} takes {found.steps} pivots")
        require(found.objective == 5**d, f"{solver.__name__} ends at {found.objective}, not 5^{d}")
    return Evidence(f"{found.steps} pivots at d = {d}", "2^d - 1", tightness=d / 12)
