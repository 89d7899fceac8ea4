import numpy as np
import pytest

from smoothcheck.core.errors import InputError, Violation
from smoothcheck.problems.knapsack import PROBLEM


def instance_of(profits, weights, capacity):
    return {"profits": np.array(profits), "weights": np.array(weights), "capacity": capacity}


def verdict(profits, weights, capacity, answer, **setting):
    try:
        PROBLEM.judge(instance_of(profits, weights, capacity), answer, PROBLEM.setting(**setting))
    except Violation as violation:
        return violation.check
    return "passes"


@pytest.mark.parametrize(
    ("profits", "weights", "capacity", "answer", "expected"),
    [
        ([0.5, 0.6], [0.1, 0.2], 0.3, [1, 1], "passes"),
        ([0.5, 0.6], [0.1, 0.2], 0.3, [0, 1], "passes"),
        ([0.5, 0.6], [0.1, 0.2], 0.3 - 2e-9, [1, 1], "fits"),
        ([0.5, 0.6], [0.1, 0.2], 0.3 + 0.5e-9, [0, 1], "passes"),
        ([0.5, 0.6], [0.1, 0.2], 0.3 + 2e-9, [0, 1], "optimal"),
        ([0.5, 0.6], [0.25, 0.5], 0.75, [0, 1], "optimal"),
        ([0.5], [2.0**-20], 2.0**-20, [0], "optimal"),
        ([0.5], [2.0**-21], 2.0**-21, [0], "passes"),
        ([0.5], [0.3], 0.3 - 1.1e-9, [1], "fits"),
        ([5, 6], [1, 2], 3, [False, True], "optimal"),
        ([0.5, 0.5 + 0.5e-9], [0.3, 0.3], 0.4, [1, 0], "passes"),
        ([0.5, 0.5 + 1.1e-9], [0.3, 0.3], 0.4, [1, 0], "optimal"),
        ([0.5, 0.5], [0.0, 0.3], 0.0, [0, 0], "optimal"),
        ([0.5, 0.5], [0.1, 0.3], 1.0, [2, 0], "malformed"),
        ([0.5, 0.5], [0.1, 0.3], 1.0, [-1, 0], "malformed"),
        ([0.5, 0.5], [0.1, 0.3], 1.0, [1, 0.5], "malformed"),
        ([0.5, 0.5], [0.1, 0.3], 1.0, [1], "malformed"),
    ],
)
def test_tolerances(profits, weights, capacity, answer, expected):
    assert verdict(profits, weights, capacity, answer) == expected


def test_a_skipped_check_leaves_the_other():
    assert verdict([0.1, 0.9], [0.9, 0.1], 0.5, [1, 0], skip=["fits"]) == "optimal"
    assert verdict([0.1, 0.9], [0.9, 0.1], 0.5, [0, 0], skip=["optimal"]) == "passes"


@pytest.mark.parametrize("family", PROBLEM.family)
def test_whole_numbers_stay_whole(family):
    rng, setting = np.random.default_rng(0), PROBLEM.setting({"integers": True})
    built = PROBLEM.build(family, 9, setting, rng)
    noisy = [PROBLEM.add_noise(built, 0.1, rng, model) for model in PROBLEM.noise]
    mutated = [PROBLEM.neighbour(built, rng) for _ in range(40)]
    for instance in (built, *noisy, *mutated, *map(PROBLEM.repair, PROBLEM.simplify(built))):
        assert type(instance["capacity"]) is int
        for values in (instance["profits"], instance["weights"]):
            assert values.dtype == np.int64
            assert 0 <= values.min() <= values.max() <= 1024


def test_largest_is_checked():
    with pytest.raises(InputError, match="largest"):
        PROBLEM.build(
            "uniform", 3, PROBLEM.setting({"integers": True, "largest": 0}), np.random.default_rng(0)
        )


def test_noise_keeps_its_width_at_the_ends():
    """Clipping would put mass on 0 and 1, and so break the bound on the density."""
    centre = {"profits": np.ones(2000), "weights": np.repeat([0.0, 1.0], 1000), "capacity": 1.0}
    weights = PROBLEM.add_noise(centre, 0.1, np.random.default_rng(0))["weights"]
    assert weights[:1000].mean() == pytest.approx(0.05, abs=0.005)
    assert weights[1000:].mean() == pytest.approx(0.95, abs=0.005)


def test_the_bound_is_met_exactly_without_noise():
    instance = PROBLEM.build("powers-of-two", 10, PROBLEM.setting(), np.random.default_rng(0))
    steps = PROBLEM.solvers["pareto"](instance, PROBLEM.setting()).steps
    assert steps + 1 == PROBLEM.bound("pareto", instance, 0) == 2**11 - 2


def test_drawing_marks_the_answer_and_the_better_packing():
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    instance = {"profits": np.array([0.5, 0.6, 0.1]), "weights": np.array([0.1, 0.2, 1]), "capacity": 0.5}
    PROBLEM.draw(axes, instance, [0, 1, 0], {"better": [1, 1, 0]})
    assert [len(marks.get_offsets()) for marks in axes.collections] == [3, 1, 2]


@pytest.mark.parametrize(
    ("profits", "weights", "capacity", "closeness"),
    [
        ([0.5, 0.1], [0.3, 0.3], 0.4, 0),
        ([0.5, 0.1], [0.5, 0.5], 0.5, 0),
        ([0.5, 0.1], [0.3, 0.3], 0.3 - 0.9e-9, 0.9),
        ([0.5, 0.5 + 0.9e-9], [0.3, 0.3], 0.4, 0.9),
    ],
)
def test_closeness_is_the_share_of_the_tolerance_that_is_used(profits, weights, capacity, closeness):
    found = PROBLEM.judge(instance_of(profits, weights, capacity), [1, 0], PROBLEM.setting())
    assert found == pytest.approx(closeness, rel=1e-5)


def test_with_no_tolerance_the_optimum_has_closeness_zero():
    assert PROBLEM.judge(instance_of([0.5], [0.3], 0.3), [1], PROBLEM.setting(tol=0)) == 0


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([1, 1, 1], "the load is 0.2 over the capacity, 0.7"),
        (
            [1, 1, 0],
            "the profit is 0.6, but taking out items [0] and putting in items [2] fits and gains 0.3",
        ),
        ([0, 2, 3], "entry 1 of the answer is 2, not 0 or 1"),
    ],
)
def test_a_finding_says_what_is_off(answer, message):
    with pytest.raises(Violation) as caught:
        PROBLEM.judge(instance_of([0.1, 0.5, 0.4], [0.3] * 3, 0.7), answer, PROBLEM.setting())
    assert caught.value.message == message


def test_hardness_counts_subsets_and_for_whole_numbers_a_tables_cells():
    small = instance_of([1, 2, 3], [4, 5, 6], 10)
    assert (PROBLEM.hardness(small), PROBLEM.hardness(small | {"scale": 1024})) == (8, 8 + 30)


@pytest.mark.parametrize(
    ("profits", "weights", "capacity", "answer", "gross"),
    [
        ([0.5], [0.3], 0.3 - 1e-7, [1], False),
        ([0.5], [0.3], 0.29, [1], True),
        ([5], [30], 29, [1], True),
        ([5], [10**6], 10**6 - 1, [1], False),
        ([0.5, 0.5001], [0.3, 0.3], 0.4, [1, 0], False),
        ([0.5, 0.51], [0.3, 0.3], 0.4, [1, 0], True),
        ([0.5], [0.3], 0.3 + 1e-7, [0], False),
        ([0.5, 0.2], [0.3, 0.1], 0.3 + 1e-7, [0, 0], True),
        ([0.5], [0.25], 0.25, [0], True),
        ([5], [30], 30, [0], True),
        ([0.5, 0.5], [0.3, 0.0], 0.3 + 1e-7, [1, 0], True),
    ],
)
def test_a_miss_is_gross_unless_a_tolerance_on_the_load_or_the_profit_explains_it(
    profits, weights, capacity, answer, gross
):
    with pytest.raises(Violation) as raised:
        PROBLEM.judge(instance_of(profits, weights, capacity), answer, PROBLEM.setting())
    assert (raised.value.miss.grossness > 1) == gross


@pytest.mark.parametrize(("weight", "ordinary"), [(0.0, True), (1e-4, True), (1e-5, False)])
def test_tiny_entries_are_not_ordinary(weight, ordinary):
    scales = PROBLEM.scales(instance_of([0.5], [weight], 1.0), PROBLEM.setting())
    assert any(scale.excess for scale in scales) != ordinary
