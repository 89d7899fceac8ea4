"""The check accepts every right answer and names each way of being wrong."""

import contextlib
from unittest.mock import Mock

import numpy as np
import pytest
from matplotlib.figure import Figure

from smoothcheck.core.errors import Skip, Violation
from smoothcheck.problems.smooth_round import PROBLEM, contract, moves
from smoothcheck.problems.smooth_round.solver import search
from smoothcheck.problems.smooth_round.solver.within_tolerance import solve_instance

SETTING = PROBLEM.setting()


def instance(X, y, s, low, high, k=0):
    arrays = {"X": np.array(X, float), "y": np.array(y, float), "low": np.array(low), "high": np.array(high)}
    return arrays | {"s": s, "k": k}


SMALL = instance(np.eye(2), [3, 1], 1, [2, -1], [4, 1])


@pytest.mark.parametrize("answer", [[3, 0], (3.0, 0.0), np.array([[3], [0]], np.int8)])
def test_the_optimum_passes_in_any_form(answer):
    assert PROBLEM.judge(SMALL, answer, SETTING) == 0


@pytest.mark.parametrize(
    ("answer", "check", "message"),
    [
        ([3], "malformed", "expected 2 numbers"),
        ([2.5, 0], "malformed", "not a whole number"),
        ([3, 1], "too-dense", "2 non-zeros, and s is 1"),
        ([1, 0], "outside-box", "H[0] is 1: neither zero nor from 2 to 4"),
        ([5, 0], "outside-box", "H[0] is 5"),
        ([0, -2], "outside-box", "H[1] is -2"),
        ([0, 1], "not-optimal", "its loss is 1.5, but H[0] = 3 has 1 less"),
    ],
)
def test_a_wrong_answer_is_named(answer, check, message):
    with pytest.raises(Violation) as caught:
        PROBLEM.judge(SMALL, answer, SETTING)
    assert caught.value.check == check
    assert message in caught.value.message


def test_a_check_that_is_turned_off_leaves_the_others():
    assert PROBLEM.judge(SMALL, [3, 1], PROBLEM.setting(skip=["too-dense"])) == 0
    assert PROBLEM.judge(SMALL, [0, 1], PROBLEM.setting(skip=["not-optimal"])) == 0
    with pytest.raises(Violation, match="not-optimal"):
        PROBLEM.judge(SMALL, [9, 0], PROBLEM.setting(skip=["outside-box"]))


def test_the_tolerance_is_a_share_of_the_optimum():
    def second_best(lead):
        return PROBLEM.judge(instance([[1, 1 + lead]] * 3, [2] * 3, 1, [0, 0], [1, 1]), [1, 0], SETTING)

    assert second_best(0) == 0
    assert second_best(0.9e-6) == pytest.approx(0.9, rel=1e-3)
    with pytest.raises(Violation, match="not-optimal"):
        second_best(1.1e-6)


def test_an_offset_in_the_target_does_not_hide_a_wrong_coefficient():
    offset = instance([[1e6, 0.5], [1e6, -0.5]], [1e6 + 1, 1e6 - 1], 2, [0, 0], [1, 2])
    assert solve_instance(offset, SETTING).answer.tolist() == [1, 2]
    with pytest.raises(Violation, match="not-optimal") as caught:
        PROBLEM.judge(offset, [1, 1], SETTING)
    assert caught.value.miss.grossness > 1


def test_the_solver_and_the_check_take_more_bits_for_a_near_perfect_fit():
    close = instance([[1 + 2e-11, 1, 1 - 2e-11]], [1], 1, [0] * 3, [1] * 3)
    assert solve_instance(close, SETTING).answer.tolist() == [0, 1, 0]
    with pytest.raises(Violation, match="not-optimal") as caught:
        PROBLEM.judge(close, [1, 0, 0], SETTING)
    assert caught.value.miss.grossness < 1


def test_with_a_zero_target_only_rounding_is_forgiven():
    zero = instance([[0.1, 0.2, 0.3]], [0], 3, [-1] * 3, [1] * 3)
    assert PROBLEM.judge(zero, [1, 1, -1], SETTING) < 1
    with pytest.raises(Violation, match="H = 0 has"):
        PROBLEM.judge(zero, [1, 0, 0], SETTING)


def test_an_optimum_that_cannot_be_proved_in_time_is_skipped(monkeypatch):
    hard = PROBLEM.build("slides", 16, SETTING, np.random.default_rng(0))
    answer = solve_instance(hard, SETTING).answer
    monkeypatch.setattr(contract, "_CHECK_WORK", 1e4)
    with pytest.raises(Skip):
        PROBLEM.judge(hard, answer, SETTING)


def test_repair_keeps_the_grid_within_reach_of_the_target():
    repaired = PROBLEM.repair(instance([[1e3, 1]], [1], 5, [-99, 7], [99, 3], k=1))
    assert (repaired["s"], repaired["low"].tolist(), repaired["high"].tolist()) == (2, [-20, 7], [20, 7])


def test_mutation_keeps_the_grid_and_the_scale():
    rng = np.random.default_rng(0)
    mutated = start = PROBLEM.build("slides", 8, SETTING, rng)
    for _ in range(500):
        mutated = PROBLEM.neighbour(mutated, rng) or mutated
    assert np.array_equal(mutated["high"] - mutated["low"], start["high"] - start["low"])
    assert 0.3 < np.linalg.norm(mutated["X"]) / np.linalg.norm(start["X"]) < 3
    assert not np.array_equal(mutated["X"], start["X"])


def test_the_grid_of_whole_numbers_has_the_same_optimum():
    fine = instance([[1.0]], [0.75], 1, [-8], [8], k=2)
    whole = next(moves.simplify(fine))
    assert whole["k"] == 0
    assert [solve_instance(case, SETTING).answer[0] for case in (fine, whole)] == [3, 3]


def test_options_fix_s_and_k():
    built = PROBLEM.build("gaussian", 5, PROBLEM.setting({"s": 3, "k": 7}), np.random.default_rng(0))
    assert (built["s"], built["k"]) == (3, 7)


def test_a_finding_is_drawn_with_both_points():
    axes = Figure().add_subplot()
    PROBLEM.draw(axes, SMALL, [0, 1], {"better": [3, 0]})
    drawn = {line.get_label(): list(line.get_ydata()) for line in axes.lines}
    assert (drawn["answer"], drawn["better"]) == ([0, 1], [3, 0])


def test_the_rounding_that_is_forgiven_is_a_share_of_the_terms():
    """The terms add up to 2, so 2e-13 is allowed."""

    def left_over(residual):
        return PROBLEM.judge(instance([[1, 1 + residual]], [0], 2, [-1, -1], [1, 1]), [1, -1], SETTING)

    assert left_over(1.5e-13) == pytest.approx(0.75, rel=1e-2)
    with pytest.raises(Violation, match="not-optimal"):
        left_over(2.5e-13)


def test_with_no_data_every_point_is_optimal():
    blank = instance([[0]], [0], 1, [-1], [1])
    assert PROBLEM.judge(blank, [1], SETTING) == 0
    solved = solve_instance(blank, SETTING)
    assert (solved.answer.tolist(), solved.status, solved.objective, solved.steps) == ([0], "optimal", 0, 1)


@pytest.mark.parametrize(
    ("answer", "feasible"), [([3, 0], True), ([0, 0], True), ([3, 1], False), ([9, 0], False)]
)
def test_the_search_starts_from_the_answer_only_if_that_is_feasible(monkeypatch, answer, feasible):
    spy = Mock(wraps=search.best_points)
    monkeypatch.setattr(search, "best_points", spy)
    with contextlib.suppress(Violation):
        PROBLEM.judge(SMALL, answer, PROBLEM.setting(skip=["too-dense", "outside-box"]))
    assert [start.tolist() for start in spy.call_args.args[2]] == ([answer] if feasible else [])


def test_shrinking_keeps_an_s_and_a_k_that_the_user_fixed():
    """The variant may have them built in, and would be blamed for an instance with others."""
    family = next(iter(PROBLEM.family))
    instance = PROBLEM.build(family, 4, PROBLEM.setting({"s": 2, "k": 3}), np.random.default_rng(0))
    simpler = [PROBLEM.repair(candidate) for candidate in PROBLEM.simplify(instance)]
    assert [(candidate["s"], candidate["k"]) for candidate in simpler] == [(2, 3)] * 3
