"""The pipeline and the search, on cases whose answers are known."""

import itertools
import math

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.formats import mps
from smoothcheck.problems.regression.families import planted
from smoothcheck.problems.smooth_round import certify, enumerate_grid, make_program, reference, solve
from smoothcheck.problems.smooth_round.kernels.branch_and_bound import branch_and_bound
from smoothcheck.problems.smooth_round.reference import scored_points
from smoothcheck.problems.smooth_round.solver.search import best_points
from tests.support import array_forms

X = [[1, 0, 2], [0, 1, 1], [1, 1, 0], [2, -1, 1], [1, 3, -2]]
Y = [0, -1, 2, 3, 4]  # 2 * column 0 - column 2
PLATEAU = [[1], [1]], [-1, 1], 1


@pytest.mark.parametrize("solver", [solve, reference])
def test_an_exact_fit_on_the_grid_is_found_and_certified(solver):
    solution = solver(X, Y, 2)
    assert solution.H.tolist() == solution.answer.tolist() == [16, 0, -8]
    assert solution.h.tolist() == [2, 0, -1]
    assert (solution.status, solution.objective) == ("optimal", 0)
    assert solution.certificate.gap > 2 * solution.certificate.error


@pytest.mark.parametrize("seed", range(3))
def test_the_slides_size_recovers_the_support(seed):
    design, y, h = planted(np.random.default_rng(seed), 24, 24, 6, 0.25)
    solution = solve(design, y, 6, k=3, seed=seed)
    assert solution.status == "optimal"
    assert np.array_equal(solution.H != 0, h != 0)
    assert solution.objective == pytest.approx(np.abs(design @ solution.h - y).mean())
    assert solution.objective <= np.abs(design @ h - y).mean()


def test_the_search_finds_the_two_least_costs_at_any_precision():
    """Ties, holes round zero, tilts, s from 0 to past D, and every b up to the 64-bit limit."""
    rng = np.random.default_rng(0)
    for case in range(400):
        columns, rows = rng.integers(1, 7), rng.integers(1, 6)
        design = rng.normal(size=(rows, columns)) if case % 2 else rng.integers(-1, 2, (rows, columns))
        y = rng.normal(size=rows) if case % 4 < 2 else rng.integers(-2, 3, rows)
        low, tilt = rng.integers(-4, 3, columns), 0.1 * rng.normal(size=columns) * (case % 3 == 0)
        high = low + rng.integers(0, 6, columns)
        program = make_program(design, y, rng.integers(0, 4), rng.integers(0, 3), low, high, tilt)
        truncated = program.truncated(rng.integers(0, program.finest_bits + 1))
        found = best_points(truncated, 10**6)
        costs = sorted(truncated.cost(np.array(H)) for _, H in scored_points(program))
        assert len(costs) == program.points
        assert found.complete
        assert found.costs == costs[:2] == [truncated.cost(H) for H in found.points]
        assert len({tuple(H) for H in found.points}) == len(found.points)


def test_a_tie_never_certifies_and_uses_every_restart():
    solution = solve(*PLATEAU, k=2, noise=0.01, tilt=0, restarts=3)
    assert (solution.status, solution.restarts, solution.objective) == ("undecided", 3, 1)
    assert solution.b == solution.program.finest_bits
    assert reference(*PLATEAU, k=2, noise=0.01, tilt=0).status == "undecided"


def test_the_default_tilt_breaks_the_tie_and_plain_round_does_not():
    assert solve(*PLATEAU).status == "optimal"
    plain = solve(*PLATEAU, noise=0)
    assert (plain.status, plain.restarts, plain.certificate.gap) == ("undecided", 0, 0)
    assert not plain.program.tilt.any()


def test_a_restart_rescues_a_draw_that_the_cap_cannot_certify():
    solutions = [solve(*PLATEAU, tilt=0.1, max_bits=8, restarts=30, seed=seed) for seed in range(8)]
    assert all(solution.status == "optimal" and solution.b <= 8 for solution in solutions)
    assert any(solution.restarts for solution in solutions)


def test_bits_rise_until_a_tiny_lead_shows():
    solution = certify(make_program([[1, 1 + 2.0**-40]], [2], 1, 0, [0, 0], [1, 1]))
    assert (solution.H.tolist(), solution.status) == ([0, 1], "optimal")
    assert solution.b > 40


def test_a_grid_of_one_point_has_no_runner_up():
    for solution in solve(X, Y, 0), reference(X, Y, 0):
        assert (solution.H.tolist(), solution.status, solution.objective) == ([0, 0, 0], "optimal", 2)
        assert (solution.certificate.runner_up, solution.certificate.gap) == (None, math.inf)


def test_a_sparse_optimum_is_not_met_once_for_each_padding_of_its_support():
    design = np.random.default_rng(0).normal(size=(40, 30))
    solution = solve(design, design[:, 3], 10, max_steps=10**6)
    assert (np.flatnonzero(solution.H).tolist(), solution.status) == ([3], "optimal")


def test_an_answer_on_the_edge_of_its_box_says_so():
    solution = solve([[1], [1]], [5, 5], 1, centre=[0], radius=2)
    assert (solution.h.tolist(), solution.on_edge.tolist()) == ([2], [0])


def test_large_coefficients_stay_inside_the_default_box():
    assert solve(X, 500 * np.array(Y), 2, noise=0).h.tolist() == [1000, 0, -500]


def test_the_seed_decides_the_noise():
    first, again, other = (solve(X, Y, 2, noise=0.1, seed=seed).program.y for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("scale", [1e-150, 1e-20, 1e20, 1e150])
def test_the_unit_of_the_data_changes_nothing(scale):
    solution = solve(scale * np.array(X), scale * np.array(Y), 2)
    assert (solution.h.tolist(), solution.status) == ([2, 0, -1], "optimal")


def test_zero_data():
    assert solve(X, np.zeros(5), 2).H.tolist() == [0, 0, 0]
    assert solve(np.zeros((5, 3)), Y, 2).objective == 2
    assert solve(np.zeros((5, 3)), np.zeros(5), 2).status == "undecided"


@pytest.mark.parametrize("form", array_forms(X))
def test_every_array_form_meets_one_compiled_signature(form):
    design, y = array_forms(X)[form], array_forms(Y)[form]
    assert solve(design, y, 2).H.tolist() == [16, 0, -8]
    assert np.array_equal(design, X)
    assert np.array_equal(y, Y)
    assert len(branch_and_bound.signatures) == 1


def test_the_step_limit_gives_a_feasible_incumbent():
    rng = np.random.default_rng(0)
    design, y = rng.normal(size=(40, 200)), rng.normal(size=40)
    solution = solve(design, y, 12, max_steps=20_000)
    assert (solution.status, solution.certificate.complete) == ("undecided", False)
    assert solution.steps <= 20_000
    assert np.count_nonzero(solution.H) <= 12
    assert solution.objective < np.abs(y).mean()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X": [1, 2]}, "X must be a matrix"),
        ({"X": np.zeros((5, 0))}, "at least one row and one column"),
        ({"X": np.full((5, 3), np.nan)}, r"X\[0, 0\] is nan"),
        ({"X": np.zeros((5, 2001))}, "2,000 columns"),
        ({"X": 1e300 * np.array(X)}, "rescale"),
        ({"y": Y[1:]}, "y has 4 entries"),
        ({"y": 1e12 * np.array(Y)}, "past 2\\^30"),
        ({"s": -1}, "s must be"),
        ({"s": 1.5}, "s must be"),
        ({"k": 31}, "k must be"),
        ({"k": 30}, "lower k or radius"),
        ({"radius": -1}, "radius must be"),
        ({"noise": math.nan}, "noise must be"),
        ({"tilt": -1}, "tilt must be"),
        ({"lam": 0}, "lam must be"),
        ({"centre": [0]}, "centre has 1 entries"),
        ({"seed": -1}, "seed must be"),
        ({"restarts": -1}, "restarts must be"),
        ({"max_bits": "many"}, "max_bits must be"),
        ({"max_steps": 0}, "max_steps must be"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        solve(**{"X": X, "y": Y, "s": 2} | changes)


@pytest.mark.parametrize(
    ("low", "high", "message"),
    [
        ([0.5], [1], "whole number"),
        ([2], [1], "above high"),
        ([0, 0], [1], "low has 2"),
        ([0], [2**31], "2\\^30"),
    ],
)
def test_a_bad_box_is_named(low, high, message):
    with pytest.raises(InputError, match=message):
        make_program([[1]], [1], 1, 0, low, high)


def test_the_reference_refuses_a_huge_grid():
    with pytest.raises(InputError, match="use solve"):
        reference(*planted(np.random.default_rng(0), 24, 24, 6, 0.25)[:2], 6)


@pytest.mark.parametrize("bits", [None, 3])
def test_the_exported_file_has_the_same_optimum_in_highs(tmp_path, bits):
    import highspy

    program = solve(*planted(np.random.default_rng(1), 8, 5, 2, 0.25)[:2], 2, k=2, tilt=0.05).program
    program = program if bits is None else program.truncated(bits).program()
    (path := tmp_path / "round.mps").write_text(program.mps())
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.run()
    best = enumerate_grid(program).H
    assert highs.getObjectiveValue() == pytest.approx(float(program.value(best)), abs=1e-5)
    assert np.rint(highs.getSolution().col_value[:5]).tolist() == best.tolist()
    assert mps.read(path).column_names[4:6] == ["H4", "I0"]


def test_the_truncated_program_in_real_units_has_the_integer_costs():
    truncated = make_program(
        [[0.3, -1.7], [0.9, 0.2]], [0.1, 1.3], 2, 1, [-2, -2], [2, 2], [0.3, -0.6]
    ).truncated(2)
    assert (truncated.matrix.tolist(), truncated.target.tolist()) == ([[1, -7], [4, 1]], [1, 10])
    for H in map(np.array, itertools.product(range(-2, 3), repeat=2)):
        assert truncated.program().value(H) == truncated.unit * truncated.cost(H)
