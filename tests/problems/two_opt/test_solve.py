"""`solve` and `reference`: known answers, hard floats, the forms of input, and refusals."""

import math

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems.two_opt import PROBLEM, reference, solve
from smoothcheck.problems.two_opt.kernels import sweeps
from smoothcheck.problems.two_opt.kernels.exact import length_sign
from smoothcheck.problems.two_opt.kernels.metrics import CODES
from smoothcheck.problems.two_opt.solver import best_swap
from tests.support import array_forms

CROSSED = [(0, 0), (1, 0), (0, 1), (1, 1)]
RULES = ("first", "best", "nearby")
both = pytest.mark.parametrize("solver", [solve, reference])
rules = pytest.mark.parametrize("rule", RULES)
metrics = pytest.mark.parametrize("metric", ["l1", "l2"])


@both
@rules
@metrics
def test_uncrosses_a_square_at_the_closing_edge(solver, rule, metric):
    result = solver(CROSSED, [0, 1, 2, 3], metric=metric, rule=rule)
    assert (result.status, result.objective, result.steps) == ("local-optimum", 4, 1)


@both
@rules
@pytest.mark.parametrize(("n", "length"), [(1, 0), (2, 6), (3, 12)])
def test_fewer_than_four_points_have_one_tour(solver, rule, n, length):
    result = solver([(0, 0), (3, 0), (3, 4)][:n], metric="l2", rule=rule)
    assert (sorted(result.answer), result.objective, result.steps) == (list(range(n)), length, 0)


@rules
@metrics
@pytest.mark.parametrize("exponent", [-990, -500, 500, 1000])
def test_scaling_by_a_power_of_two_changes_no_swap(rule, metric, exponent):
    rng = np.random.default_rng(0)
    points, start = rng.integers(-9, 9, (30, 2)).astype(float), rng.permutation(30)
    plain = solve(points, start, metric=metric, rule=rule, trace=True)
    scaled = solve(np.ldexp(points, exponent), start, metric=metric, rule=rule, trace=True)
    assert np.array_equal(scaled.swaps, plain.swaps)
    assert scaled.objective == pytest.approx(math.ldexp(plain.objective, exponent), rel=1e-4, abs=0)


@metrics
def test_signs_are_exact_across_the_whole_range_of_floats(metric):
    rng = np.random.default_rng(1)
    values = np.array([0, 5e-324, 1e-300, 1e-150, 0.1, 0.3, 1, 1e150, 1e300, 1.7e308])
    for _ in range(6):
        points, start = rng.choice(values, (8, 2)) * rng.choice([-1, 1], (8, 2)), rng.permutation(8)
        for rule in "first", "best":
            ours, theirs = (
                f(points, start, metric=metric, rule=rule, trace=True) for f in (solve, reference)
            )
            assert np.array_equal(ours.swaps, theirs.swaps)
        assert reference(points, solve(points, start, metric=metric).answer, metric=metric).steps == 0


def test_l2_signs_are_exact_on_nearly_one_line():
    """Rounding leaves the points 1e-17 off their line, so the gains are near 1e-34, or exactly 0."""
    rng = np.random.default_rng(5)
    for _ in range(400):
        along = rng.choice([rng.random(4), rng.integers(0, 5, 4) / 7, 10 ** (-18 * rng.random(4))])
        points = np.column_stack((along, along * rng.choice([1, 2, -0.3, 1e-9]) + rng.choice([0, 0.1])))
        points *= rng.choice([1, 1, 1e-42, 1e21])
        ours, theirs = (
            f(points, range(4), metric="l2", rule="first", trace=True) for f in (solve, reference)
        )
        assert np.array_equal(ours.swaps, theirs.swaps), points.tolist()


def test_sums_of_roots_tie_only_when_they_are_equal():
    """sqrt 2 + sqrt 18 = sqrt 8 + sqrt 8, and moving one end by 1e-300 breaks the tie."""
    ends = [0, 0, 1, 1, 0, 0, 2, 2, 0, 0, 3, 3, 0, 0, 2, 2]
    assert [length_sign([x, *map(float, ends[1:])], True) for x in (-1e-300, 0.0, 1e-300)] == [1, 0, -1]


@metrics
@pytest.mark.parametrize("family", [name for name, family in PROBLEM.family.items() if not family.verbatim])
def test_nearby_leaves_no_swap_that_a_full_scan_finds(family, metric):
    rng = np.random.default_rng(2)
    for n in 17, 130, 500:
        instance = PROBLEM.build(family, n, PROBLEM.setting(), rng)
        for points, start in (instance["points"], instance["tour"]), (np.rint(instance["points"] * 40), None):
            tour = solve(points, start, metric=metric).answer
            assert sorted(tour) == list(range(n))
            assert best_swap(points, CODES[metric], tour, 0.0) is None


@metrics
def test_the_start_is_the_reference_s_nearest_neighbour_tour_even_with_ties(metric):
    points = np.random.default_rng(3).integers(0, 9, (120, 2))
    ours, theirs = (f(points, metric=metric, rule="first").answer for f in (solve, reference))
    assert np.array_equal(ours, theirs)


def test_many_duplicates_are_visited_site_by_site():
    assert solve(np.tile(CROSSED, (25_000, 1)), metric="l2").objective == 4


@rules
def test_every_form_of_input_gives_one_answer_and_stays_unchanged(rule):
    rng = np.random.default_rng(4)
    points, start = rng.integers(0, 50, (20, 2)).astype(float), rng.permutation(20)
    expected = solve(points.copy(), start.copy(), rule=rule).answer
    tours = array_forms(start)
    for name, form in (array_forms(points) | {"plain": points}).items():
        tour = tours.get(name, start)
        before = np.array(form), np.array(tour)
        assert np.array_equal(solve(form, tour, rule=rule).answer, expected), name
        assert np.array_equal(form, before[0]) and np.array_equal(tour, before[1]), name
    assert len(sweeps.first.signatures) <= 1


@both
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"points": [1, 2]}, "must be a matrix"),
        ({"points": [(1, 2, 3)]}, "two columns"),
        ({"points": np.empty((0, 2))}, "at least one row"),
        ({"points": [(0, 0), (1,)]}, "real numbers"),
        ({"points": [("a", "b")]}, "real numbers"),
        ({"points": [(0, math.nan)]}, r"points\[0, 1\] is nan"),
        ({"points": [(math.inf, 0)]}, "finite"),
        ({"tour": [0, 1, 2]}, "3 entries, but there are 4 points"),
        ({"tour": [0, 1, 1, 3]}, "2 is missing"),
        ({"tour": [1, 2, 3, 4]}, "0 is missing"),
        ({"tour": [0, 1, 2, -1]}, "3 is missing"),
        ({"tour": [0, 1, 2, 2.5]}, "whole number"),
        ({"metric": "L2"}, "Did you mean 'l2'"),
        ({"rule": "frist"}, "Did you mean 'first'"),
        ({"points": np.zeros((20_001, 2)), "rule": "best"}, "at most 20,000 points"),
    ],
)
def test_bad_input_is_refused_with_its_cause(solver, change, cause):
    with pytest.raises(InputError, match=cause):
        solver(**{"points": CROSSED} | change)
