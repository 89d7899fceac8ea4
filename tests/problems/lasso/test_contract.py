from dataclasses import replace

import numpy as np
import pytest

from smoothcheck.core.errors import InputError, Skip, Violation
from smoothcheck.problems.lasso import PROBLEM, contract

SETTING = PROBLEM.setting()
TIED = {"X": np.eye(2), "y": np.ones(2), "lam": 0.2}
TALL = {"X": np.array([[1.0, 0], [0, 2], [1, 1]]), "y": np.array([1.0, 2, 3]), "lam": 0.5}


def test_the_tolerance_is_a_share_of_the_loss_at_zero():
    """Moving one coefficient by d costs d^2 / 2, and the loss at 0 is 1."""
    assert PROBLEM.judge(TIED, [0.8014, 0.8], SETTING) == pytest.approx(0.98)
    with pytest.raises(Violation, match=r"suboptimal.*h = \(0.8, 0.8\) gets 0.36") as caught:
        PROBLEM.judge(TIED, [0.8015, 0.8], SETTING)
    assert caught.value.evidence["better"] == pytest.approx([0.8, 0.8])


def test_any_optimum_of_duplicate_columns_passes():
    instance = {"X": np.ones((1, 2)), "y": np.ones(1), "lam": 1.0}
    assert all(PROBLEM.judge(instance, h, SETTING) < 1e-6 for h in ([0.5, 0], [0.25, 0.25], [0, 0.5]))


@pytest.mark.parametrize(("h", "check"), [([1e308, -1e308], "suboptimal"), ([0, np.nan], "malformed")])
def test_wild_answers_are_findings(h, check):
    with pytest.raises(Violation, match=check):
        PROBLEM.judge(TIED, h, SETTING)


def test_a_variant_without_lam_needs_it_set_and_shrinking_keeps_it():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="--set lam="):
        PROBLEM.build("gaussian", 3, PROBLEM.setting(takes=["X", "y"]), rng)
    instance = PROBLEM.build("gaussian", 3, PROBLEM.setting({"lam": 0.37}, takes=["X", "y"]), rng)
    assert PROBLEM.repair(instance | {"lam": 1.0})["lam"] == 0.37


@pytest.mark.parametrize("size", range(1, 7))
def test_the_long_path_has_exponentially_many_segments(size):
    """Counts the sign patterns that meet the optimality conditions on some interval of lam."""
    X, segments = PROBLEM.family["long-path"].build(None, size)["X"], 0
    for signs in np.indices([3] * size).reshape(size, -1).T - 1:
        used, unused = X[:, signs != 0], X[:, signs == 0]
        inverse = np.linalg.pinv(used)
        fit, drift = inverse.sum(axis=1), inverse.T @ signs[signs != 0]
        base, rate = (1 - used @ fit) @ unused, drift @ unused
        # Each condition reads constant + slope * lam >= 0.
        constant = np.concatenate([fit * signs[signs != 0], -base, base])
        slope = np.concatenate([-(inverse @ drift) * signs[signs != 0], 1 - rate, 1 + rate])
        roots = -constant / slope
        segments += roots[slope > 0].max(initial=0) < roots[slope < 0].min(initial=np.inf)
    assert segments == (3**size + 1) // 2


def test_lasso_lars_fails_on_a_tie_that_noise_hides():
    pytest.importorskip("sklearn")
    from benchmarks.released.lasso import lasso_lars

    tie = PROBLEM.build("identity", 2, SETTING, None)
    with pytest.raises(Violation, match="suboptimal"):
        PROBLEM.judge(tie, lasso_lars(**tie), SETTING)
    noisy = PROBLEM.add_noise(tie, 1e-9, np.random.default_rng(0))
    assert PROBLEM.judge(noisy, lasso_lars(**noisy), SETTING) < 1


def test_a_small_duality_gap_clears_an_answer_without_a_solve(monkeypatch):
    """Past the optimum by d, the gap is 0.8 d, or 0.8e-4 of what is allowed."""
    monkeypatch.delattr(contract, "by_active_set")
    assert PROBLEM.judge(TIED, [0.8 + 1e-10, 0.8], SETTING) == pytest.approx(0.8e-4, rel=1e-3)


def test_an_uncertified_optimum_is_skipped_but_a_better_point_still_counts(monkeypatch):
    solve = contract.by_active_set
    monkeypatch.setattr(contract, "by_active_set", lambda *data: replace(solve(*data), status="undecided"))
    with pytest.raises(Skip):
        PROBLEM.judge(TIED, [0.801, 0.8], SETTING)
    with pytest.raises(Violation, match="suboptimal"):
        PROBLEM.judge(TIED, [0.9, 0.8], SETTING)


def test_dropping_a_row_keeps_the_penalty_against_the_sum_of_squares():
    simpler = list(PROBLEM.simplify(TALL))
    assert [case["y"].tolist() for case in simpler] == [[2, 3], [1, 3], [1, 2]]
    assert (simpler[0]["X"].tolist(), simpler[0]["lam"]) == ([[0, 2], [1, 1]], 0.75)
    assert list(PROBLEM.simplify({"X": np.ones((1, 2)), "y": np.ones(1), "lam": 1.0})) == []


@pytest.mark.parametrize(("lam", "hardness"), [(0.2, 4 * 5), (2, 4 * 1)])
def test_hardness_grows_as_lam_falls_below_the_first_threshold(lam, hardness):
    assert PROBLEM.hardness(TIED | {"lam": lam}) == pytest.approx(hardness)


def test_a_perfect_fit_still_pays_its_penalty():
    twins = {"X": np.ones((1, 2)), "y": np.ones(1), "lam": 1e-6}
    with pytest.raises(Violation, match="suboptimal"):
        PROBLEM.judge(twins, [101, -100], SETTING)
    assert PROBLEM.judge(twins, [101, -100], PROBLEM.setting(skip=["suboptimal"])) == 0


@pytest.mark.parametrize("lam", [0.0, -1.0])
def test_repair_refuses_a_lam_that_is_not_positive(lam):
    assert PROBLEM.repair(TIED | {"lam": lam}) is None
