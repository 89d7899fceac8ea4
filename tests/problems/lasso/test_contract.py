import copy
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.corpus import lasso as corpus
from smoothcheck.core.errors import InputError, Skip, Violation
from smoothcheck.problems.lasso import PROBLEM, contract

SETTING = PROBLEM.setting()
TIED = {"X": np.eye(2), "y": np.ones(2), "lam": 0.2}
TALL = {"X": np.array([[1.0, 0], [0, 2], [1, 1]]), "y": np.array([1.0, 2, 3]), "lam": 0.5}


def violation(instance, h):
    with pytest.raises(Violation, match="suboptimal") as caught:
        PROBLEM.judge(instance, h, SETTING)
    return caught.value


def unusual(instance, setting=SETTING):
    return [scale.name for scale in PROBLEM.scales(instance, setting) if scale.excess]


def test_the_tolerance_is_a_share_of_the_optimum():
    """Moving one coefficient by d costs d^2 / 2, and the optimum is 0.36."""
    assert PROBLEM.judge(TIED, [0.80084, 0.8], SETTING) == pytest.approx(0.98, rel=1e-5)
    found = violation(TIED, [0.80086, 0.8])
    assert "h = (0.8, 0.8) gets 0.36" in found.message
    assert found.evidence["better"] == pytest.approx([0.8, 0.8])


def test_a_dense_fit_at_a_tiny_lam_is_wrong_but_not_grossly():
    """Least squares pays 1.2 times the penalty, which is 2e-10 of the loss at h = 0."""
    instance = {"X": np.array([[1.0, 2]]), "y": np.ones(1), "lam": 2e-9}
    assert PROBLEM.judge(instance, [0, 0.5], SETTING) < 1
    assert violation(instance, [0.2, 0.4]).miss.grossness < 1


def test_a_miss_is_gross_only_past_the_gap_at_which_released_solvers_stop():
    """scikit-learn's default allows 2e-4 of the loss at h = 0, here 1e6, whatever the optimum."""
    instance = {"X": np.ones((1, 1)), "y": np.array([1e3]), "lam": 1e-3}
    assert violation(instance, [1e3 - 200**0.5]).miss.grossness < 1
    assert violation(instance, [950]).miss.grossness > 1


@pytest.mark.parametrize(
    ("X", "y", "lam", "names"),
    [
        ([[1, 1], [1, 1]], [1, 2], 0.1, []),
        ([[0]], [0], 0.1, []),
        ([[1]], [1], 1e-5, ["an entry"]),
        ([[1, 1], [1, 1.001]], [1, 2], 0.1, ["a squared condition number"]),
        ([[1e3, 1e3, 1e-4], [1e3, 1001, -1e-4]], [1, 2], 1e-4, ["a squared condition number"]),
        ([[1e5]], [1], 0.1, ["a ratio of y to a column"]),
    ],
)
def test_what_is_ordinary(X, y, lam, names):
    assert unusual({"X": np.array(X, float), "y": np.array(y, float), "lam": lam}) == names


def test_a_lam_that_the_variant_has_built_in_is_ordinary():
    assert unusual(TIED | {"lam": 1e-9}, PROBLEM.setting(takes=["X", "y"])) == []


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
    """Past the optimum by d, the gap is 0.8 d, or 2.2e-4 of what is allowed."""
    monkeypatch.delattr(contract, "by_active_set")
    assert PROBLEM.judge(TIED, [0.8 + 1e-10, 0.8], SETTING) == pytest.approx(0.8e-4 / 0.36, rel=1e-3)


def test_an_uncertified_optimum_is_skipped_but_a_better_point_still_counts(monkeypatch):
    solve = contract.by_active_set
    monkeypatch.setattr(contract, "by_active_set", lambda *data: replace(solve(*data), gap=1e-6))
    with pytest.raises(Skip):
        PROBLEM.judge(TIED, [0.8005, 0.8], SETTING)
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


TIES = [
    {
        "X": np.array([[0.0, 0, -1, 0], [-1, 0, -1, 1], [1, -1, -1, 1]]),
        "y": np.array([0, 2, 2.984785317196158]),
        "lam": 0.4,
    },
    {
        "X": np.eye(10)[:, [1, 3, 4, 5, 6, 7]] + 0.5,
        "y": np.array([2.0, 3, 1, 3, 1, 2, 2, 3, 1, 1]),
        "lam": 0.2,
    },
]
"""Ordinary inputs on which SciPy 1.17.1's `nnls` is grossly wrong."""


@pytest.mark.parametrize("instance", TIES)
def test_the_template_is_right_on_ties_in_any_order_of_the_columns(instance):
    module = {}
    exec(PROBLEM.template, module)
    np.random.seed(0)
    assert all(PROBLEM.judge(instance, module["solve"](**instance), SETTING) < 1 for _ in range(200))


@pytest.mark.parametrize("name", ["nnls", "least_distance", "working_set"])
def test_an_uncertified_nnls_is_grossly_wrong_on_a_tie(name):
    instance = TIES[0]
    np.random.seed(5)
    answer = getattr(corpus, f"uncertified_{name}")(**copy.deepcopy(instance))
    try:
        PROBLEM.judge(instance, list(answer)[-1] if name == "working_set" else answer, SETTING)
    except Violation as found:
        assert found.miss.grossness > 1 and unusual(instance) == []
    else:
        pytest.skip("this build of SciPy rounds the tie the other way")
