import numpy as np
import pytest
from matplotlib.figure import Figure

from smoothcheck.core.errors import Violation
from smoothcheck.problems import perceptron
from smoothcheck.problems.perceptron import PROBLEM
from smoothcheck.problems.perceptron.contract.margins import planted_margins, signed_rows

SETTING = PROBLEM.setting()


def instance(rows, labels=None):
    X = np.array(rows, dtype=float)
    y = np.ones(len(X)) if labels is None else np.array(labels, dtype=float)
    return PROBLEM.repair({"X": X, "y": y, "separator": np.zeros(X.shape[1])})


AXES = instance([[1, 0], [0, -1]], [1, -1])


def every_family(size, draws):
    rng = np.random.default_rng(0)
    for family in PROBLEM.family.values():
        for _ in range(draws):
            yield PROBLEM.build(family.name, family.within(1, size)[-1], SETTING, rng), rng


@pytest.mark.parametrize("w", [[1, 1], [1e300, 1e-300], [5e-324, 5e-324]])
def test_any_positive_activation_passes(w):
    assert 0 <= PROBLEM.judge(AXES, w, SETTING) <= 1


@pytest.mark.parametrize(
    ("w", "message"),
    [
        ([0, 0], "row 0 .* = 0,"),
        ([0.3, 0], "row 1 .* = 0,"),
        ([1, -0.25], r"row 1 .* = -0\.25"),
        ([1], "malformed"),
        ([1, -1e308], "row 1 .* = less than -1e300"),
    ],
)
def test_zero_and_negative_activations_fail(w, message):
    with pytest.raises(Violation, match=message):
        PROBLEM.judge(AXES, w, SETTING)


def test_an_exact_tie_between_halves_fails():
    with pytest.raises(Violation, match="misclassified"):
        PROBLEM.judge(instance([[1, 1, 1, 1], [1, 1, -1, -1]]), [1.5] * 4, SETTING)


def is_gross(found):
    return not found.limit and (found.miss is None or found.miss.grossness > 1)


def grossly_wrong(case, w, setting=SETTING):
    with pytest.raises(Violation, match="misclassified") as caught:
        PROBLEM.judge(case, w, setting)
    return is_gross(caught.value)


def test_a_tie_that_a_learning_rate_rounds_away_is_a_limit():
    """These floats cancel exactly, but a sum of them rounds on the way."""
    assert not grossly_wrong(instance([[1, 1, 1, -1]]), [0.1, 0.2, 0.1, 0.4])


@pytest.mark.parametrize("length", [2.0**-40, 1, 2.0**40])
def test_a_wrong_sign_is_never_passed_and_is_gross_from_a_tenth_of_the_least_margin(length):
    turned = instance([[0.6, 0.8]])
    assert PROBLEM.judge(turned, length * np.array([np.nextafter(0.8, 1), -0.6]), SETTING) == 1
    for distance, gross in ((0, False), (0.9e-5, False), (1.1e-5, True)):
        assert grossly_wrong(turned, length * ([0.8, -0.6] - distance * turned["X"][0])) == gross


def test_an_exact_zero_is_gross_beside_a_slight_miss():
    assert grossly_wrong(instance(np.eye(3)), [1, -1e-9, 0])
    assert grossly_wrong(AXES, [0, 0])


def test_a_sign_that_is_wrong_by_less_than_a_stated_tol_is_a_limit():
    assert not grossly_wrong(AXES, [1, -1e-3], PROBLEM.setting(tol=1e-2))


def watch(case, states, setting=SETTING):
    watcher = PROBLEM.watch(case, setting)
    for state in states:
        watcher(state)


@pytest.mark.parametrize(
    ("states", "broken"),
    [
        ([[1, 0]], "start"),
        ([[0, 0], [1, 0], [2, 0]], "norm-growth"),
        ([[0, 0], [1 + 1e-8, 0]], "norm-growth"),
        ([[0, 0], [1e308, 1e308]], "norm-growth"),
        ([[0, 0], [0.5, 0]], "progress"),
        ([[0, 0], [1, 0], [0, 0]], "progress"),
    ],
)
def test_a_bad_step_is_named_unless_its_check_is_skipped(states, broken):
    with pytest.raises(Violation) as caught:
        watch(AXES, states)
    assert caught.value.check == broken
    assert is_gross(caught.value) == (states[-1] != [1 + 1e-8, 0])
    watch(AXES, states, PROBLEM.setting(skip=[broken]))


def test_real_runs_pass_every_step_without_tolerance_even_if_states_repeat():
    for case, _ in every_family(size=9, draws=3):
        updates = perceptron.solve(case["X"], case["y"], max_updates=200, trace=True).updates
        states = np.cumsum(np.vstack([0 * case["separator"], signed_rows(case)[updates]]), axis=0)
        watch(case, np.repeat(states, 2, axis=0), PROBLEM.setting(tol=0))


def test_noise_mutation_and_shrinking_keep_the_promises():
    for case, rng in every_family(size=30, draws=6):
        narrower = PROBLEM.keep(case, "columns", np.arange(max(1, len(case["separator"]) - 1)))
        blind = [narrower, case | {"X": case["X"].round(1)}, *PROBLEM.simplify(case)]
        noisy = [PROBLEM.add_noise(case, sigma, rng) for sigma in (1e-12, 1e-4, 0.3)]
        for changed in filter(None, [*noisy, PROBLEM.neighbour(case, rng), *map(PROBLEM.repair, blind)]):
            assert planted_margins(changed).min() >= 1e-4
            np.testing.assert_allclose(np.linalg.norm(changed["X"], axis=1), 1, rtol=0, atol=1e-14)
            assert np.abs(changed["X"][changed["X"] != 0]).min() >= 1e-12


def test_repair_refuses_what_has_no_margin():
    assert instance([[1, 0], [-1, 1e-4]]) is None
    assert instance([[1, 0], [0, 0]]) is None
    assert planted_margins(instance([[1, 0], [-1, 3e-4]])).min() == pytest.approx(1.5e-4)


def test_hardness_bounds_the_updates():
    for case, _ in every_family(size=8, draws=5):
        assert perceptron.solve(case["X"], case["y"]).steps <= PROBLEM.hardness(case) * (1 + 1e-9)


def test_the_bound_on_the_mean_holds_and_falls_with_noise():
    rng = np.random.default_rng(0)
    centre = PROBLEM.build("exponential", 8, SETTING, rng)
    steps = [PROBLEM.solvers["cyclic"](PROBLEM.add_noise(centre, 0.1, rng), SETTING).steps for _ in range(50)]
    assert (
        np.mean(steps) < PROBLEM.bound("cyclic", centre, 0.1) < PROBLEM.bound("cyclic", centre, 0.01) <= 1e8
    )


@pytest.mark.parametrize("columns", [1, 2, 5])
def test_the_picture_marks_the_wrong_row(columns):
    axes = Figure().subplots()
    PROBLEM.draw(axes, instance(np.eye(columns)), -np.ones(columns), {"rows": [0]})
    (marked,) = axes.collections[-1].get_offsets()
    assert axes.collections[-1].get_label() == "misclassified" and np.abs(marked).max() > 0.4


def test_closeness_is_how_far_the_margin_has_fallen_toward_rounding():
    """It is 1 at a margin of 2^-40, and here the margin is 2^-0.5."""
    assert PROBLEM.judge(AXES, [3, 3], SETTING) == pytest.approx(1 / 80)
    assert PROBLEM.judge(AXES, [-1, -1], PROBLEM.setting(skip=["misclassified"])) == 0


def test_the_worst_row_is_named_first():
    with pytest.raises(Violation, match=r"row 1 has y \* \(x \. w\) = -2, .* and 1 more") as caught:
        PROBLEM.judge(AXES, [-1, -2], SETTING)
    assert caught.value.evidence == {"rows": [1, 0]}


@pytest.mark.parametrize(
    ("w", "gross"), [([1, 0, 1, 0], True), ([2**-12] * 4, True), ([2**-13] * 4, False), ([0.5] * 4, False)]
)
def test_a_tie_is_gross_only_in_short_numbers_that_were_not_normalised(w, gross):
    assert grossly_wrong(instance([[1, 1, 1, 1], [1, 1, -1, -1]]), w) == gross


@pytest.mark.parametrize(
    ("tol", "inside", "outside", "broken"),
    [
        (None, (1 + 0.9e-9) ** 0.5, (1 + 1.1e-9) ** 0.5, "norm-growth"),
        (None, 1 - 0.9e-9, 1 - 1.1e-9, "progress"),
        (0, 1 + 17 * 2.0**-52, 1 + 19 * 2.0**-52, "norm-growth"),
    ],
)
def test_a_step_may_be_off_by_the_tolerance_and_rounding(tol, inside, outside, broken):
    """In the plane, rounding may add 2^-48 + 10 * 2^-51 = 18 * 2^-51 to a squared norm of 1."""
    single = {"X": np.eye(1, 2), "y": np.ones(1), "separator": np.array([1.0, 0])}
    watch(single, [[0, 0], [inside, 0]], PROBLEM.setting(tol=tol))
    with pytest.raises(Violation, match=broken):
        watch(single, [[0, 0], [outside, 0]], PROBLEM.setting(tol=tol))


def test_a_short_step_is_found_late_in_a_run():
    with pytest.raises(Violation, match=r"progress: step 3 moves w by 0\.0707") as caught:
        watch(AXES, [[0, 0], [1, 0], [1, 1], [1.1, 1]])
    assert caught.value.evidence == {"step": 3}
