import numpy as np
import pytest
from matplotlib.figure import Figure

from smoothcheck.core.errors import Skip, Violation
from smoothcheck.problems import ilp
from smoothcheck.problems.ilp import PROBLEM

PROGRAM = {"A": np.array([[1, 1]]), "b": np.array([2]), "c": np.array([1.0, 2.0]), "upper": np.array([2, 1])}


def verdict(answer, skip=(), **changes):
    instance = PROGRAM | {key: np.array(value) for key, value in changes.items()}
    try:
        PROBLEM.judge(instance, answer, PROBLEM.setting(skip=skip))
    except Violation as violation:
        return violation.check
    return "passes"


@pytest.mark.parametrize(
    ("answer", "changes", "expected"),
    [
        ([1.0, 1.0], {}, "passes"),
        ([2, 0], {}, "optimal"),
        ([2, 0], {"c": [-2.0, -1.0]}, "optimal"),
        ([2, 0], {"c": [1, 1 + 2e-6]}, "passes"),
        ([2, 0], {"c": [1, 1 + 4e-6]}, "optimal"),
        ([0, 2], {}, "bounds"),
        ([3, -1], {}, "bounds"),
        ([-1, 1], {"b": [0]}, "bounds"),
        ([2, 1], {}, "feasible"),
        ([0, 1], {}, "feasible"),
        ("infeasible", {}, "status"),
        ("infeasible", {"b": [4]}, "passes"),
        ("unbounded", {}, "malformed"),
        ("feasible", {}, "malformed"),
        (None, {}, "malformed"),
        ([1.5, 0.5], {}, "malformed"),
    ],
)
def test_verdicts(answer, changes, expected):
    assert verdict(answer, **changes) == expected


def test_a_skipped_check_leaves_the_others():
    assert verdict([0, 0], skip=["feasible"]) == "optimal"
    assert verdict([0, 3], skip=["bounds"]) == "feasible"
    assert verdict("infeasible", skip=["status"]) == "passes"


def test_an_undecidable_case_is_skipped():
    with pytest.raises(Skip):
        verdict("infeasible", A=[[3, 5, -7]], c=[1.0, 1, 1], upper=[10**9] * 3)


@pytest.mark.parametrize("family", PROBLEM.family)
def test_deleting_a_column_keeps_the_status(family):
    instance = PROBLEM.build(family, 5, PROBLEM.setting(), np.random.default_rng(0))
    smaller = PROBLEM.keep(instance, "columns", np.array([0, 2, 3]))
    assert ilp.solve(**smaller).status == ilp.solve(**instance).status


def test_closeness_is_the_share_of_the_tolerance_that_is_used():
    """The loss is the lead of c[1], and 1e-6 (1 + |c|.x) = 3e-6 is allowed."""
    near = PROGRAM | {"c": np.array([1, 1 + 2.9e-6])}
    assert PROBLEM.judge(near, [2, 0], PROBLEM.setting()) == pytest.approx(2.9 / 3, rel=1e-5)
    assert verdict([2, 0], c=[1, 1 + 3.1e-6]) == "optimal"


@pytest.mark.parametrize(
    ("b", "answer", "skip"),
    [(2, [1, 1], []), (4, "infeasible", []), (2, [2, 0], ["optimal"]), (2, [2, 1], ["feasible"])],
)
def test_where_no_loss_counts_closeness_is_zero(b, answer, skip):
    assert PROBLEM.judge(PROGRAM | {"b": np.array([b])}, answer, PROBLEM.setting(skip=skip)) == 0


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("entry", [0, 1])
def test_a_rounded_tie_is_no_loss_even_with_no_tolerance(sign, entry):
    """All zeros and all ones are the only points, and both are worth exactly 0."""
    chain = np.eye(3, 4, dtype=np.int64) - np.eye(3, 4, 1, dtype=np.int64)
    tied = {"A": chain, "b": np.zeros(3, np.int64), "upper": np.ones(4, np.int64)}
    tied["c"] = sign * np.array([0.1, 0.2, -0.1, -0.2])
    assert PROBLEM.judge(tied, [entry] * 4, PROBLEM.setting(tol=0)) == 0


def test_large_entries_that_cancel_buy_no_tolerance():
    assert verdict([100, 100], A=[[1, -1]], b=[0], c=[100, -100 - 1e-4], upper=[100, 100]) == "optimal"


@pytest.mark.parametrize(("c", "gross"), [([1, 2], True), ([1e4, 1e4 + 1], False), ([0, 1e-5], False)])
def test_a_loss_within_a_solvers_gap_is_not_gross(c, gross):
    with pytest.raises(Violation) as raised:
        PROBLEM.judge(PROGRAM | {"c": np.array(c, float)}, [2, 0], PROBLEM.setting())
    assert (raised.value.miss.grossness > 1) == gross


@pytest.mark.parametrize(
    ("changes", "ordinary"),
    [
        ({}, True),
        ({"A": [[10**4, 1]]}, True),
        ({"A": [[10**4 + 1, 1]]}, False),
        ({"upper": [10**5, 1]}, False),
        ({"c": [1e-7, 1]}, False),
    ],
)
def test_on_ordinary_rows_no_tolerance_reaches_a_whole_unit(changes, ordinary):
    instance = PROGRAM | {key: np.array(value) for key, value in changes.items()}
    assert any(scale.excess for scale in PROBLEM.scales(instance, PROBLEM.setting())) != ordinary


def test_the_reference_declines_what_needs_many_states():
    wide = {"A": np.array([[3, 5, -7]]), "b": np.array([1]), "c": np.ones(3), "upper": np.full(3, 10**4)}
    with pytest.raises(Skip):
        PROBLEM.reference(**wide)


@pytest.mark.parametrize(
    ("answer", "evidence", "bars"),
    [
        ([2, 0], {"better": [1, 1]}, ["returned", "better"]),
        ("infeasible", {"better": [1, 1]}, ["better"]),
        ([[2], [1]], {"row": 0}, ["returned"]),
        ([1, 1], {}, []),
        ("infeasible", {}, []),
        (None, {"traceback": ""}, []),
    ],
)
def test_the_picture_shows_a_wrong_answer_or_else_the_matrix(answer, evidence, bars):
    axes = Figure().subplots()
    PROBLEM.draw(axes, PROGRAM, answer, evidence)
    assert [container.get_label() for container in axes.containers] == bars
    assert bool(axes.images) != bool(bars)
