"""The lecture's statements about linear programming, as tests of the solvers."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from smoothcheck.core.claims import LECTURE, Claim, Evidence, require
from smoothcheck.core.exact import fractions
from smoothcheck.core.trial import Trial
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems import perceptron
from smoothcheck.problems.lp import constructions, fast_paths, halfspace
from smoothcheck.problems.lp.certificates import flaw
from smoothcheck.problems.lp.problem import PROBLEM
from smoothcheck.problems.lp.reference import reference
from smoothcheck.problems.lp.solution import RULES, Solution
from smoothcheck.problems.lp.solver import solve

_WHOLE_FAMILIES = (
    "small-integers", "degenerate", "equalities", "non-negative", "network", "redundant", "rank-deficient",
    "unbounded", "infeasible-and-unbounded",
)  # fmt: skip


def _data(instance: Instance) -> tuple[Floats, Floats, Floats]:
    return instance["A"], instance["b"], instance["c"]


def _programs(trial: Trial, families: tuple[str, ...], count: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Small programs straight from the families, for tests that need more than Hypothesis has time for."""
    for family in itertools.islice(itertools.cycle(families), count):
        trial.cases += 1
        yield _data(PROBLEM.family[family].build(trial.rng, int(trial.rng.integers(2, 10))))


def _named(A: Floats, b: Floats, c: Floats) -> str:
    return f"A={A.tolist()}, b={b.tolist()}, c={c.tolist()}"


def _certified(A: Floats, b: Floats, c: Floats, solution: Solution, tol: float, who: str) -> None:
    if reason := flaw(A, b, c, solution, tol):
        raise AssertionError(f"{who} says {solution.status}, but {reason}: {_named(A, b, c)}")


def _shadow(cube: Instance, solver: Any = solve) -> Solution:
    return solver(*_data(cube), method="shadow", start=cube["start"])


def _hull(points: Any) -> list[tuple[Any, Any]]:
    """The corners of the convex hull, anticlockwise, by Andrew's monotone chain in exact arithmetic."""

    def chain(ordered: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        kept: list[tuple[Any, Any]] = []
        for x, y in ordered:
            while len(kept) > 1:
                (px, py), (qx, qy) = kept[-2:]
                if (qx - px) * (y - py) > (qy - py) * (x - px):
                    break
                kept.pop()
            kept.append((x, y))
        return kept[:-1]

    ordered = sorted(set(map(tuple, fractions(points))))
    return chain(ordered) + chain(ordered[::-1])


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


def _reduction(trial: Trial) -> Evidence:
    rng, share = trial.rng, 0.0
    for _ in range(trial.count(25)):
        trial.cases += 1
        d, radius = int(rng.integers(1, 5)), rng.uniform(0.1, 1)
        A, centre = rng.normal(size=(int(rng.integers(1, 10)), d)), rng.normal(size=d)
        b, rho = A @ centre + radius * np.linalg.norm(A, axis=1), math.hypot(1, *centre)
        Z, margin = halfspace.homogenised(A, b), radius / (rho * (radius + rho))
        require(
            (Z @ np.append(centre, 1)).min() / rho >= margin * (1 - 1e-9), "the margin is below its bound"
        )
        search = halfspace.Search(10**7)
        x = search.interior_point(A, b, math.ceil(margin**-2) + 1)
        require(x is not None and (A @ x < b).all(), f"no interior point within {margin**-2:.0f} updates")
        share = max(share, search.steps * margin**2)
        # The other way round: a halfspace is any solution of Z w >= 1.
        w = solve(-Z, -np.ones(len(Z)), np.zeros(d + 1)).answer
        require((Z @ w > 0).all() and (A @ (w[:d] / w[d]) < b).all(), "the LP's halfspace doesn't separate")
    pair, apart = np.array([[1.0], [-1.0]]), np.array([-1.0, -1.0])
    without = perceptron.solve(halfspace.homogenised(pair, apart)[:2], np.ones(2))
    require(without.status == "separated" and without.answer[-1] < 0, "the dummy's sign made no difference")
    for b in (apart, np.zeros(2)):
        found = halfspace.Search(10**4).interior_point(pair, b, 10**4)
        require(found is None, f"{found} is taken for an interior point of an empty interior")
        status = solve(pair, b, [1.0], method="perceptron", max_pivots=10**4).status
        require(status == "undecided", f"an empty interior ended as {status}")
    return Evidence(f"updates <= {share:.2f} of the bound", "(rho (r + rho) / r)^2")


def _exponential_shadow(trial: Trial) -> Evidence:
    for d in range(2, 11):
        trial.cases += 1
        cube = constructions.klee_minty_shadow(d)
        for solver in (solve, reference) if d <= 6 else (solve,):
            found = _shadow(cube, solver)
            require(found.steps == 2**d - 1, f"{solver.__name__} takes {found.steps} pivots at d = {d}")
            require(np.allclose(found.answer, cube["c"]), f"{solver.__name__} ends at {found.answer}")
        if d <= (10 if trial.profile == "deep" else 7):
            plane = fractions(np.column_stack([constructions.shadow_direction(d), cube["c"]]))
            corners = len(_hull(_cube_vertices(cube) @ plane))
            require(corners == 2**d, f"the Klee-Minty shadow has {corners} vertices at d = {d}")
            corners = len(_hull(_cube_vertices(constructions.goldfarb(d))[:, -2:]))
            require(corners == 2**d, f"the Goldfarb shadow has {corners} vertices at d = {d}")
    return Evidence(f"{found.steps} pivots at d = 10", "2^d - 1")


def _float_limit(trial: Trial) -> Evidence:
    for d in [*range(2, 10), 14] * trial.count(1):
        trial.cases += 1
        cube, turn = constructions.klee_minty_shadow(d), np.linalg.qr(trial.rng.normal(size=(d, d)))[0]
        turned = cube | {key: cube[key] @ turn for key in ("A", "c", "start")}
        found = _shadow(turned)
        require(d > 10 or found.steps == 2**d - 1, f"{found.steps} pivots on the rotated cube at d = {d}")
        _certified(*_data(turned), found, 1e-9, "shadow")
    steps = _shadow(constructions.klee_minty_shadow(10)).steps
    require(steps == 1023, f"{steps} pivots on the cube at d = 10")
    return Evidence(f"rotated, d = 14: {found.steps} pivots", "exact only for small d")


def _collapse(trial: Trial) -> Evidence:
    cube, samples = constructions.klee_minty_shadow(10), trial.count(200)
    steps = np.empty(samples)
    for sample in range(samples):
        noisy = PROBLEM.noise["both"](cube, 1e-2, trial.rng) or cube
        found = _shadow(noisy)
        _certified(*_data(noisy), found, 1e-9, "shadow")
        steps[sample] = found.steps
    trial.at_most(int((steps >= 1023 / 4).sum()), samples, 0.5, "a quarter of 1023 pivots or more")
    return Evidence(f"median {np.median(steps):.0f} at sigma = 0.01", "1023 / 4")


def _phase_one(trial: Trial) -> Evidence:
    infeasible = 0
    for A, b, c in _programs(
        trial, ("off-centre", "infeasible", "equalities", "small-integers"), trial.count(60)
    ):
        exact, floats = (solver(A, b, c, method="shadow", trail=1) for solver in (reference, solve))
        _certified(A, b, c, exact, 0, "the reference")
        require(floats.status == exact.status, f"{floats.status} in floats: {_named(A, b, c)}")
        if exact.status == "infeasible":
            infeasible += 1
            require(floats.steps == exact.steps, f"Phase I didn't reach the Farkas vector: {_named(A, b, c)}")
            continue
        slack = fractions(b) - fractions(A) @ exact.trail[0]
        tight = np.linalg.matrix_rank(np.vstack([A[slack == 0], 0 * c]))
        require(min(slack) >= 0 and tight == np.linalg.matrix_rank(A), f"no vertex: {_named(A, b, c)}")
        same = floats.trail is not None and np.allclose(floats.trail[0], exact.trail[0].astype(float))
        require(same, f"Phase I ends elsewhere in floats: {_named(A, b, c)}")
    return Evidence(f"{trial.cases - infeasible} vertices, {infeasible} Farkas")


def _pivots(trial: Trial) -> Evidence:
    pivots = in_floats = 0

    def test(instance: Instance) -> None:
        nonlocal pivots
        A, b, c = _data(instance)
        for rule in RULES:
            if (trail := reference(A, b, c, method=rule, trail=1000).trail) is not None:
                require((trail @ fractions(A).T <= fractions(b)).all(), f"{rule} leaves the polyhedron")
                require((np.diff(trail @ fractions(c)) >= 0).all(), f"{rule} lowers the objective")
                pivots += len(trail) - 1

    trial.for_all(PROBLEM.instances(size=(2, 8)), test, quick=15)
    for A, b, c in _programs(trial, ("gaussian", "off-centre", "degenerate", "polygon"), trial.count(100)):
        for rule in RULES:
            found = solve(A, b, c, method=rule, trail=1000)
            _certified(A, b, c, found, 1e-9, rule)
            if (trail := found.trail) is not None:
                room = 1e-7 * (1 + np.abs(trail).max())
                require((trail @ A.T <= b + room).all(), f"{rule} leaves the polyhedron: {_named(A, b, c)}")
                require(
                    (np.diff(trail @ c) >= -room).all(), f"{rule} lowers the objective: {_named(A, b, c)}"
                )
                in_floats += len(trail) - 1
    require(in_floats, "no rule makes a pivot in floats")
    return Evidence(f"{pivots + in_floats} pivots")


def _shadow_path(trial: Trial) -> Evidence:
    longest = 0.0
    for _ in range(trial.count(30)):
        trial.cases += 1
        d = int(trial.rng.integers(2, 5))
        A, (u, c) = trial.rng.normal(size=(11, d)), trial.rng.normal(size=(2, d))
        A[-1] = (
            -trial.rng.uniform(0.5, 1, 10) @ A[:-1] / 3
        )  # Rows with a positive combination of zero enclose.
        bases = np.array(list(itertools.combinations(range(len(A)), d)))
        points = np.linalg.solve(A[bases], np.ones((len(bases), d, 1)))[..., 0]
        outside = points @ A.T > 1
        np.put_along_axis(outside, bases, False, axis=1)
        plane = np.column_stack([u, c])
        hull = np.array(_hull(points[~outside.any(axis=1)] @ plane), dtype=np.float64)
        hull = np.roll(hull, -hull[:, 0].argmax(), axis=0)
        expected = hull[: hull[:, 1].argmax() + 1]
        for solver in (solve, reference):
            found = solver(A, np.ones(len(A)), c, method="shadow", start=u, trail=1000)
            path = found.trail.astype(np.float64) @ plane
            same = path.shape == expected.shape and np.allclose(path, expected, atol=1e-7)
            require(same and found.steps < len(hull), f"{solver.__name__} walks {path}, not {expected}")
        longest = max(longest, found.steps / len(hull))
    return Evidence(f"pivots <= {longest:.2f} of the vertices", "the polygon's vertices")


def _duality(trial: Trial) -> Evidence:
    opposite = {
        "optimal": {"optimal"},
        "unbounded": {"infeasible"},
        "infeasible": {"unbounded", "infeasible"},
    }

    def test(instance: Instance) -> None:
        A, b, c = _data(instance)
        primal = solve(A, b, c)
        dual = solve(np.vstack([A.T, -A.T, -np.eye(len(b))]), np.concatenate([c, -c, 0 * b]), -b)
        require(dual.status in opposite[primal.status], f"primal {primal.status}, dual {dual.status}")
        if primal.objective is not None and dual.objective is not None:
            scale = np.linalg.norm(c) * np.linalg.norm(primal.point) + np.linalg.norm(b) * np.linalg.norm(
                dual.point
            )
            gap = primal.objective + dual.objective
            require(abs(gap) <= 1e-6 * scale + 1e-200, f"the primal and dual optima differ by {gap}")

    trial.for_all(PROBLEM.instances(size=(1, 12)), test, quick=80)
    for A, b, c in _programs(trial, ("polygon",), trial.count(5)):  # "Infeasible" twice would pass above.
        _certified(A, b, c, solve(A, b, c), 1e-9, "dual")
    return Evidence("primal = dual optimum")


def _dantzig_cube(trial: Trial) -> Evidence:
    for d in range(1, 13):
        trial.cases += 1
        for solver in (solve, reference) if d <= 6 else (solve,):
            found = solver(*_data(constructions.klee_minty_dantzig(d)), method="dantzig")
            require(found.steps == 2**d - 1, f"{solver.__name__} takes {found.steps} pivots at d = {d}")
            require(found.objective == 5**d, f"{solver.__name__} ends at {found.objective}, not 5^{d}")
    return Evidence(f"{found.steps} pivots at d = 12", "2^d - 1")


def _no_cycling(trial: Trial) -> Evidence:
    most, bases = 0, math.comb(constructions.CYCLING_ROWS, 4)
    for case in range(trial.count(150)):
        trial.cases += 1
        A, b, c = _data(PROBLEM.family["cycling"].build(trial.rng, constructions.CYCLING_ROWS))
        for rule in RULES:
            found = (solve if case % 15 else reference)(A, b, c, method=rule, seed=case, max_pivots=bases)
            require(found.status == "optimal", f"{rule} repeats a basis: {_named(A, b, c)}")
            _certified(A, b, c, found, 1e-9, rule)
            most = max(most, found.steps)
    return Evidence(f"at most {most} pivots", f"{bases} bases")


def _agreement(trial: Trial) -> Evidence:
    methods, statuses = ("dual", *RULES), set()
    for A, b, c in _programs(trial, _WHOLE_FAMILIES, trial.count(200, deep=20_000)):
        seed, chosen = trial.cases, methods[trial.cases % len(methods)]
        truth = reference(A, b, c, method=chosen, seed=seed)
        _certified(A, b, c, truth, 0, f"the reference's {chosen}")
        statuses.add(truth.status)
        for method in methods:
            found = solve(A, b, c, method=method, seed=seed)
            _certified(A, b, c, found, 1e-9, method)
            same = math.isclose(found.objective or 0, truth.objective or 0, rel_tol=1e-9, abs_tol=1e-9)
            same = same and (found.steps == truth.steps or method != chosen or method == "dual")
            if found.status != truth.status or not same:
                raise AssertionError(f"{method}, seed {seed}: {found} against {truth}: {_named(A, b, c)}")
    roomy = [[-1, 0], [0, -1], [2, 1], [1, 3]], [1, 1, 4, 7], [1, 1]
    found, truth = solve(*roomy, method="perceptron"), reference(*roomy)
    require(found.objective == truth.objective, f"the perceptron ends {found.status}, at {found.objective}")
    return Evidence(f"{len(statuses)} statuses, same pivots")


CLAIMS = (
    Claim(
        "B8",
        "A x < b is a halfspace problem on unit rows (-a, b) and (0, 1), with margin >= r / (rho (r + rho))",
        _reduction,
        f"{LECTURE}, footnote 5",
        note="The lecture asks for a non-zero dummy variable; it must be positive. Only strict feasibility "
        "is captured, so a capped run is undecided, never infeasible.",
    ),
    Claim(
        "C1",
        "The Klee-Minty cube has a shadow with 2^d vertices, and the shadow rule takes 2^d - 1 pivots",
        _exponential_shadow,
        f"{LECTURE}, Sec. 4.1",
    ),
    Claim(
        "C2",
        "float64 follows that path for d <= 10 (rotated, d <= 9); off the path, the optimum is still right",
        _float_limit,
        "floating point",
    ),
    Claim(
        "C3",
        "Noise of 0.01 brings the median at d = 10 below a quarter of 1023 pivots",
        _collapse,
        f"{LECTURE}, Sec. 4.1",
        note="The lecture states a polynomial bound without constants; this is an observed instance of it.",
    ),
    Claim(
        "C5", "Phase I with one extra variable ends at a vertex or a Farkas vector", _phase_one, "textbook"
    ),
    Claim("C6", "Each Phase II pivot stays feasible and doesn't lower c.x", _pivots, "textbook"),
    Claim("C7", "Dantzig's rule takes 2^d - 1 pivots on its Klee-Minty cube", _dantzig_cube, "textbook"),
    Claim(
        "lp-shadow-path",
        "The shadow rule follows the projected polygon's boundary, so its pivots are at most the vertices",
        _shadow_path,
        f"{LECTURE}, Sec. 4.1",
    ),
    Claim("lp-duality", "The dual has the same optimum, or the opposite status", _duality, "textbook"),
    Claim(
        "lp-no-cycling", "No rule cycles on the classic examples, in any row order", _no_cycling, "textbook"
    ),
    Claim(
        "lp-fast-paths",
        "In 95% of runs on ordinary programs, each simplex method answers in floats without exact "
        "arithmetic, and dual proves an optimum or infeasibility at its first try",
        fast_paths.floats_answer,
        note="The programs are Gaussian ones of each status, and networks in whole numbers. On an unbounded "
        "one, dual only finds a feasible vertex, and its second try finds the ray.",
    ),
    Claim(
        "lp-agreement",
        "On degenerate whole programs every method matches the exact reference, the rules pivot for pivot",
        _agreement,
    ),
)
