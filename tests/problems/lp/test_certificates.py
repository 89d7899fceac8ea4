"""Each sum in a certificate may miss by tol times the magnitude of its terms, and by no more."""

import pytest

from smoothcheck.problems.lp import Solution, flaw


def point_past_a_row(d):
    return ([[1, 0]], [1], [0, 1]), "unbounded", {"point": [1 + d, 0], "ray": [0, 1]}


def point_short_of_the_optimum(d):
    return ([[1]], [1], [1]), "optimal", {"point": [1 - d], "multipliers": [1]}


def multiplier_past_the_cost(d):
    return ([[1], [-1]], [0, 1], [1]), "optimal", {"point": [0], "multipliers": [1 + d, 0]}


def rows_that_do_not_cancel(d):
    return ([[1], [-1]], [0, -1], [1]), "infeasible", {"multipliers": [1 + d, 1]}


def ray_with_rounding_for_a_zero(d):
    return ([[1, 0]], [1], [0, 1]), "unbounded", {"point": [0, 0], "ray": [d, 1]}


def barely_infeasible(d):
    return ([[1], [-1]], [1, -1 - d], [1]), "infeasible", {"multipliers": [1, 1]}


def barely_rising(d):
    return ([[1, -1]], [0], [1, -1 + d]), "unbounded", {"point": [0, 0], "ray": [1, 1]}


def flaw_of(case, tol=1e-9):
    program, status, certificate = case
    return flaw(*program, Solution(None, status, None, 0, **certificate), tol)


@pytest.mark.parametrize(
    ("case", "limit", "reason"),
    [
        (point_past_a_row, 3e-9, "the point breaks row 0"),
        (point_short_of_the_optimum, 3e-9, "the primal and dual objectives differ"),
        (multiplier_past_the_cost, 2e-9, "the combined rows miss the cost of variable 0"),
        (rows_that_do_not_cancel, 2e-9, "the combined rows leave variable 0"),
        (ray_with_rounding_for_a_zero, 2.0**-46, "the ray runs into row 0"),
    ],
)
def test_an_error_is_forgiven_up_to_its_limit_and_never_at_tol_zero(case, limit, reason):
    assert flaw_of(case(0.99 * limit)) is None
    assert flaw_of(case(1.01 * limit)) == reason
    assert flaw_of(case(0), tol=0) is None
    assert flaw_of(case(2.0**-52), tol=0) == reason


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        (barely_infeasible, "the combined right-hand side is not negative"),
        (barely_rising, "the ray doesn't raise the objective"),
    ],
)
def test_a_strict_inequality_must_clear_the_tolerance(case, reason):
    assert flaw_of(case(2.02e-9)) is None
    assert flaw_of(case(1.98e-9)) == reason
    assert flaw_of(case(2.0**-52), tol=0) is None
    assert flaw_of(case(0), tol=0) == reason


def test_an_undecided_solution_proves_nothing():
    assert flaw_of((([[1]], [1], [1]), "undecided", {})) == "there is no certificate"
