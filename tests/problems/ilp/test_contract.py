import numpy as np
import pytest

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
        ([2, 0], {"c": [1, 1 + 2e-6]}, "passes"),
        ([2, 0], {"c": [1, 1 + 4e-6]}, "optimal"),
        ([0, 2], {}, "bounds"),
        ([3, -1], {}, "bounds"),
        ([2, 1], {}, "feasible"),
        ("infeasible", {}, "status"),
        ("infeasible", {"b": [4]}, "passes"),
        ("unbounded", {}, "malformed"),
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
