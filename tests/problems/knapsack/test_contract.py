import numpy as np
import pytest

from smoothcheck.core.errors import InputError, Violation
from smoothcheck.problems.knapsack import PROBLEM


def verdict(profits, weights, capacity, answer, **setting):
    instance = {"profits": np.array(profits), "weights": np.array(weights), "capacity": capacity}
    try:
        PROBLEM.judge(instance, answer, PROBLEM.setting(**setting))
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
        ([5, 6], [1, 2], 3, [False, True], "optimal"),
        ([0.5, 0.5 + 0.5e-9], [0.3, 0.3], 0.4, [1, 0], "passes"),
        ([0.5, 0.5 + 2e-9], [0.3, 0.3], 0.4, [1, 0], "optimal"),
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
    bred = [PROBLEM.neighbour(built, rng) for _ in range(40)]
    for instance in (built, *noisy, *bred, *map(PROBLEM.repair, PROBLEM.simplify(built))):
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
