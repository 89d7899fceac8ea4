"""Families, noise, mutation and shrinking keep their promises."""

import numpy as np
import pytest
from scipy import stats

from smoothcheck.problems.two_opt import PROBLEM, solve

SETTING = PROBLEM.setting()


def assert_valid(instance, n):
    points = instance["points"]
    assert points.shape == (n, 2) and points.flags.c_contiguous
    assert ((points == 0) | ((points >= 1e-12) & (points <= 1))).all()
    assert sorted(instance["tour"]) == list(range(n))


@pytest.mark.parametrize("family", PROBLEM.family)
def test_noise_and_mutation_stay_in_the_square_and_leave_their_input_alone(family):
    rng = np.random.default_rng(0)
    for n in PROBLEM.family[family].sizes[:5]:
        centre = mutated = PROBLEM.build(family, n, SETTING, rng)
        before = centre["points"].copy(), centre["tour"].copy()
        for model in PROBLEM.noise:
            for sigma in 1e-12, 0.3, 1e6:
                assert_valid(PROBLEM.add_noise(centre, sigma, rng, model), n)
        for _ in range(60):
            assert_valid(mutated := PROBLEM.neighbour(mutated, rng), n)
        assert np.array_equal(centre["points"], before[0]) and np.array_equal(centre["tour"], before[1])


@pytest.mark.parametrize(
    ("model", "sigma", "law"),
    [
        ("box", 0.1, stats.uniform(0.05, 0.1)),
        ("box", 0.5, stats.uniform(0, 0.5)),
        ("box", 3, stats.uniform(0, 1)),
        ("gaussian", 0.2, stats.truncnorm(-0.5, 4.5, 0.1, 0.2)),
        ("gaussian", 1, stats.truncnorm(-0.1, 0.9, 0.1, 1)),
    ],
)
def test_noise_follows_its_law(model, sigma, law):
    noisy = PROBLEM.add_noise({"points": np.full((10_000, 2), 0.1)}, sigma, np.random.default_rng(0), model)
    assert stats.kstest(noisy["points"].ravel(), law.cdf).pvalue > 1e-4


def test_deleting_points_keeps_the_order_of_the_start():
    instance = {
        "points": np.arange(10.0).reshape(5, 2) / 10,
        "tour": np.array([3, 0, 4, 1, 2]),
        "metric": "l1",
    }
    smaller = PROBLEM.keep(instance, "points", np.array([1, 3, 4]))
    assert smaller["points"][smaller["tour"]].tolist() == instance["points"][[3, 4, 1]].tolist()


@pytest.mark.parametrize("pick", [0, -1])
def test_simplifying_runs_out(pick):
    instance = PROBLEM.build("tiny", 6, SETTING, np.random.default_rng(3))
    for _ in range(4):
        if simpler := list(PROBLEM.simplify(instance)):
            instance = simpler[pick]
    assert not list(PROBLEM.simplify(instance))
    assert instance["points"].max() == 1


def test_slow_sweeps_outlast_a_cap_of_a_hundred():
    instance = PROBLEM.build("slow-sweeps", 318, SETTING, np.random.default_rng(0))
    tour, last, sweeps = instance["tour"].tolist(), (0, 0), 1
    for u, _, x, _ in solve(instance["points"], tour, rule="first", trace=True).swaps.tolist():
        pair = i, j = tour.index(u), tour.index(x)
        sweeps, last = sweeps + (pair <= last), pair
        tour[i + 1 : j + 1] = tour[j:i:-1]
    assert sweeps > 100


@pytest.mark.parametrize("metric", ["l1", "l2"])
def test_noise_cuts_the_script_short(metric):
    rng = np.random.default_rng(0)
    centre = PROBLEM.build(f"gadgets-{metric}", 96, SETTING, rng)
    steps = [
        PROBLEM.solvers["scripted"](PROBLEM.add_noise(centre, sigma, rng), SETTING).steps
        for sigma in (0, 1e-5, 0.01)
    ]
    assert steps[0] >= 2**15 - 14 > steps[1] > 500 > steps[2]


def test_the_bound_is_for_l1_under_noise():
    """With n = 4 and phi = 4, K = 4 * 4 * 24, and there are 3 tours."""
    centre = {"points": np.zeros((4, 2)), "metric": "l1"}
    assert PROBLEM.bound("first", centre, 0.5) == pytest.approx(384 * (1 + np.log(3)))
    assert PROBLEM.bound("first", centre, 0) is None
    assert PROBLEM.bound("first", centre | {"metric": "l2"}, 0.5) is None
