import numpy as np
import pytest

from benchmarks.corpus import best_subset as corpus
from smoothcheck.core.errors import InputError, Skip, Violation
from smoothcheck.problems.best_subset import PROBLEM, contract, moves, solve

SETTING = PROBLEM.setting()
SQUARED = PROBLEM.setting(takes=["X", "y", "s"])
SMALL = {"X": np.eye(2), "y": np.array([3.0, 4.0]), "s": 1, "loss": "l2"}


def test_even_a_tiny_extra_coefficient_is_too_dense():
    with pytest.raises(Violation, match="too-dense: 2 non-zeros where s = 1"):
        PROBLEM.judge(SMALL, [1e-300, 4], SETTING)


@pytest.mark.parametrize(
    ("loss", "inside", "outside"), [("l2", 4.0029, 4.0031), ("l1", 4.0000029, 4.0000031)]
)
def test_the_tolerance_is_a_share_of_the_optimum(loss, inside, outside):
    assert 0.9 < PROBLEM.judge(SMALL | {"loss": loss}, [0, inside], SETTING) < 1
    with pytest.raises(Violation, match="suboptimal"):
        PROBLEM.judge(SMALL | {"loss": loss}, [0, outside], SETTING)


def violation(instance, h):
    with pytest.raises(Violation, match="suboptimal") as caught:
        PROBLEM.judge(instance, h, SETTING)
    return caught.value


@pytest.mark.parametrize("loss", ["l2", "l1"])
def test_an_offset_in_the_target_does_not_hide_the_wrong_column(loss):
    X = np.array([[1.0, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]])
    instance = {"X": X, "y": X @ [1e5, 0, 5], "s": 2, "loss": loss}
    assert PROBLEM.judge(instance, [1e5, 0, 5], SETTING) < 1
    assert violation(instance, [1e5, 0, 0]).miss.grossness > 1
    assert not any(scale.excess for scale in PROBLEM.scales(instance, SETTING))


@pytest.mark.parametrize(("loss", "off"), [("l2", 2e-7), ("l1", 4.02e-5)])
def test_a_perfect_fit_may_be_off_by_rounding_and_single_precision_is_not_gross(loss, off):
    """The residual's terms are y and X h, 2e6 together. Absolute loss gets 4e-11 of y more."""
    instance = {"X": np.ones((1, 1)), "y": np.array([1e6]), "s": 1, "loss": loss}
    assert PROBLEM.judge(instance, [1e6 + 0.95 * off], SETTING) < 1
    assert violation(instance, [1e6 + 1.05 * off]).miss.grossness < 1
    assert violation(instance, [1e6 + 0.1]).miss.grossness < 1


def test_huge_coefficients_that_cancel_buy_no_tolerance():
    twins = {"X": np.ones((1, 2)), "y": np.array([1.5]), "s": 2, "loss": "l2"}
    assert violation(twins, [1e15 + 1, -1e15]).miss == violation(twins, [1, 0]).miss


def test_a_miss_that_needs_an_ill_conditioned_subset_is_a_limit():
    X = np.array([[1, 1, 0], [0, 1e-7, 1]])
    wide = {"X": X, "y": X[:, 0].copy(), "s": 2, "loss": "l2"}
    assert "condition number of 2e+07" in violation(wide, [1, 1, 0]).limit
    assert not violation(wide, [0, 0, 1]).limit


def test_huge_weights_are_judged_exactly():
    """In floats, 0.1 * 3e17 - 0.1 * (3e17 - 64) is 8 and fits y; it is really 6.4."""
    instance = {"X": np.array([[0.1, 0.1]]), "y": np.array([8.0]), "s": 2, "loss": "l2"}
    with pytest.raises(Violation, match=r"its objective is 2\.56"):
        PROBLEM.judge(instance, [3e17, 64 - 3e17], SETTING)


def test_an_unsettled_optimum_is_skipped_but_a_better_subset_still_counts(monkeypatch):
    rng = np.random.default_rng(0)
    instance = {"X": rng.standard_normal((14, 20)), "y": rng.standard_normal(14), "s": 6, "loss": "l2"}
    monkeypatch.setattr(contract, "_EFFORT", 30_000)
    with pytest.raises(Skip):
        PROBLEM.judge(instance, solve(**instance).answer, SETTING)
    with pytest.raises(Violation):
        PROBLEM.judge(instance, np.zeros(20), SETTING)


def test_only_a_variant_that_takes_loss_meets_l1():
    rng = np.random.default_rng(0)
    for setting, losses in ((SETTING, {"l1", "l2"}), (SQUARED, {"l2"})):
        assert {PROBLEM.build("gaussian", 3, setting, rng)["loss"] for _ in range(30)} == losses


def test_a_variant_without_s_needs_it_set_and_shrinking_keeps_it():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="--set s="):
        PROBLEM.build("gaussian", 3, PROBLEM.setting(takes=["X", "y"]), rng)
    instance = PROBLEM.build("gaussian", 3, PROBLEM.setting({"s": 2}, takes=["X", "y"]), rng)
    assert PROBLEM.repair(instance | {"s": 1})["s"] == 2


def test_hardness_is_the_number_of_supports():
    assert PROBLEM.hardness(SMALL | {"X": np.eye(5), "s": 2}) == 1 + 5 + 10
    assert PROBLEM.hardness(SMALL | {"loss": "l1"}) == 100 * (1 + 2)


@pytest.mark.parametrize(
    ("family", "variant"),
    [
        ("decoys", corpus.forward_selection),
        ("decoys", corpus.backward_elimination),
        ("decoys", corpus.best_of_beam_backward_and_swaps),
        ("near-collinear", corpus.ridge_for_stability),
        ("tiny-or-huge", corpus.bounded_coefficients),
    ],
)
def test_families_defeat_shortcuts(family, variant):
    rng = np.random.default_rng(0)
    with pytest.raises(Violation, match="suboptimal"):
        for _ in range(30):
            instance = PROBLEM.build(family, 9, SQUARED, rng)
            PROBLEM.judge(instance, variant(instance["X"], instance["y"], instance["s"]), SQUARED)


def test_a_check_that_is_turned_off_leaves_the_other():
    assert PROBLEM.judge(SMALL, [3, 0], PROBLEM.setting(skip=["suboptimal"])) == 0
    assert PROBLEM.judge(SMALL, [3, 4], PROBLEM.setting(skip=["too-dense"])) == 0
    with pytest.raises(Violation, match="suboptimal"):
        PROBLEM.judge(SMALL, [1, 1], PROBLEM.setting(skip=["too-dense"]))


@pytest.mark.parametrize(
    ("rows", "h", "raised"),
    [(2, [1, 1, 0], Skip), (2, [0, 0, 1], Violation), (3, [1, 1, 0], Violation), (4, [1, 1, 0], Violation)],
)
def test_an_ill_conditioned_subset_is_skipped_only_in_a_wide_design(rows, h, raised):
    X = np.zeros((rows, 3))
    X[:2] = [1, 1, 0], [0, 1e-10, 1]
    with pytest.raises(raised):
        PROBLEM.judge({"X": X, "y": X[:, 0].copy(), "s": 2, "loss": "l2"}, h, SETTING)


@pytest.mark.parametrize(("rows", "losses"), [(20_000, {"l1", "l2"}), (20_001, {"l2"})])
def test_a_large_design_gets_squared_loss(rows, losses):
    rng, tall = np.random.default_rng(0), {"X": np.ones((rows, 1)), "y": np.ones(rows), "s": 1}
    assert {moves.dress(tall, SETTING, rng)["loss"] for _ in range(30)} == losses


def test_a_column_is_dropped_or_projected_out():
    X, y = np.array([[2.0, 1], [0, 3], [0, 0]]), np.array([4.0, 5, 6])
    case = SMALL | {"X": X, "y": y, "s": 2}
    simpler = [(less["X"].ravel().tolist(), less["y"].tolist(), less["s"]) for less in moves.simplify(case)]
    assert len(simpler) == 4
    assert simpler[:2] == [([1, 3, 0], [4, 5, 6], 1), ([0, 3, 0], [0, 5, 6], 1)]
    for least in ({"s": 1}, {"s": 0}, {"X": X[:, :1]}):
        assert list(moves.simplify(case | least)) == []


def test_repair_keeps_s_at_zero_and_refuses_less():
    assert PROBLEM.repair(SMALL | {"s": 0})["s"] == 0
    assert PROBLEM.repair(SMALL | {"s": -1}) is None
