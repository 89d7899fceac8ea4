"""The adversary: random `programs` of many kinds, and published `constructions`."""

from collections.abc import Callable

from smoothcheck.core.adversary import Build, Family
from smoothcheck.core.types import Instance
from smoothcheck.problems.lp.families import constructions, programs


def _cube(make: Callable[[int], Instance]) -> Build:
    return lambda rng, n: make(n // 2)


def _example(name: str) -> Family:
    summary, rows = f"{name.title().replace('Mck', 'McK')}'s example of cycling", constructions.CYCLING_ROWS
    return Family(name, lambda rng, n: constructions.cycling(name), summary, [rows], verbatim=True)


_NO_LIMIT = 2**31
FAMILIES = (
    Family("gaussian", programs.gaussian, "Gaussian rows around the origin"),
    Family("off-centre", programs.off_centre, "Gaussian rows around another point, so Phase I is needed"),
    Family("small-integers", programs.small_integers, "sparse whole entries, with any status"),
    Family("degenerate", programs.degenerate, "most rows pass through one vertex"),
    Family(
        "equalities", programs.equalities, "equations as pairs of rows, some dependent", range(2, _NO_LIMIT)
    ),
    Family("non-negative", programs.non_negative, "packing and covering, with x >= 0 as rows"),
    Family("network", programs.network, "differences of two variables: ties everywhere"),
    Family("redundant", programs.redundant, "parallel, opposite, duplicate and zero rows"),
    Family("rank-deficient", programs.rank_deficient, "duplicate, dependent and zero columns"),
    Family("flat-objective", programs.flat_objective, "c is zero, or parallel to a face, or nearly"),
    Family("far-optimum", programs.far_optimum, "optima up to 1e12 away, beyond any big M", weight=2),
    Family("polygon", programs.polygon, "a many-sided polygon with the optimum on its far side"),
    Family(
        "decoys",
        programs.decoys,
        "many rows near the origin, and only the farthest, often the last, matter",
        weight=2,
    ),
    Family("infeasible", programs.infeasible, "a few rows contradict each other, at times narrowly"),
    Family("unbounded", programs.unbounded, "a planted ray"),
    Family("infeasible-and-unbounded", programs.infeasible_and_unbounded, "a ray, but no feasible point"),
    Family("slivers", programs.slivers, "whole rows that are almost parallel"),
    Family("badly-scaled", programs.badly_scaled, "rows, columns or costs in very different units", weight=2),
    Family("small-units", programs.small_units, "some or all rows in units of 1e-5 to 1e-10"),
    Family("cycling", programs.cycling, "the cycling examples, reordered and rescaled", range(7, _NO_LIMIT)),
    *map(_example, constructions.CYCLING),
    Family(
        "klee-minty-shadow",
        _cube(constructions.klee_minty_shadow),
        "2^d - 1 shadow pivots, with d = size / 2",
        range(2, 33, 2),
        verbatim=True,
    ),
    Family(
        "klee-minty-dantzig",
        _cube(constructions.klee_minty_dantzig),
        "2^d - 1 pivots by Dantzig's rule, with d = size / 2",
        range(2, 35, 2),
        verbatim=True,
    ),
    Family(
        "klee-minty-bland",
        _cube(constructions.klee_minty_bland),
        "exponentially many pivots by Bland's rule, with d = size / 2",
        range(2, 35, 2),
        verbatim=True,
    ),
    Family(
        "goldfarb",
        _cube(constructions.goldfarb),
        "a cube with 2^d vertices in its shadow on the last two coordinates",
        range(4, 25, 2),
        verbatim=True,
    ),
)
