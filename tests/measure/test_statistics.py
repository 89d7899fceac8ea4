"""Intervals are tried on distributions whose truth is known. Each coverage is from 600 trials, +-0.02."""

import math

import numpy as np
import pytest
from scipy import stats

from smoothcheck.engine.measure.growth import fit_growth
from smoothcheck.engine.measure.statistics import (
    mean_interval,
    median_interval,
    ratio_interval,
    summarise,
    tail_index,
)

TRIALS = 600
KNOWN = {
    "normal": stats.norm(50, 5),
    "uniform": stats.uniform(0, 9),
    "exponential": stats.expon(),
    "geometric": stats.geom(0.2),
    "lognormal": stats.lognorm(1),
    "skewed left": stats.beta(8, 0.6),
}


def draws(distribution, count):
    return distribution.rvs((TRIALS, count), random_state=1).astype(float)


def fit(sizes, costs, widths=0.0):
    sizes = np.array(sizes, dtype=float)
    return fit_growth(sizes, np.array(costs, dtype=float), np.broadcast_to(widths, sizes.shape))


def fit_sampled(sizes, law, rng, shape=4.0):
    cells = [mean_interval(law(size) * rng.gamma(shape, 1 / shape, 40)) for size in sizes]
    return fit(sizes, [mean for mean, _, _ in cells], [high - low for _, low, high in cells])


@pytest.mark.parametrize("count", [30, 200])
@pytest.mark.parametrize("name", KNOWN)
def test_the_interval_covers_the_mean(name, count):
    truth = KNOWN[name].mean()
    covered = np.mean(
        [low <= truth <= high for _, low, high in map(mean_interval, draws(KNOWN[name], count))]
    )
    assert 0.925 <= covered <= 0.985


def test_it_beats_students_interval_on_skewed_costs():
    samples, truth = draws(KNOWN["lognormal"], 30), KNOWN["lognormal"].mean()
    students = samples.mean(axis=1) + stats.t(29).ppf(0.975) * stats.sem(samples, axis=1)
    ours = np.array([mean_interval(row)[2] for row in samples])
    assert np.mean(ours < truth) < 0.7 * np.mean(students < truth)


def test_symmetric_costs_get_students_interval():
    values = np.array([1.0, 2, 3, 4, 5])
    assert mean_interval(values) == pytest.approx((3, *stats.t(4, 3, stats.sem(values)).interval(0.95)))


def test_the_stretched_end_solves_halls_equation_and_mirrors():
    values = np.array([1.0, 1, 2, 2, 3, 3, 4, 5, 7, 12])
    mean, low, high = mean_interval(values)
    skew = np.mean(stats.zscore(values, ddof=1) ** 3) / math.sqrt(10)
    t = (mean - high) / stats.sem(values)
    assert t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6 == pytest.approx(stats.t(9).ppf(0.025))
    assert mean_interval(-values) == pytest.approx((-mean, -high, -low))


@pytest.mark.parametrize("count", [6, 25, 200])
def test_the_interval_covers_the_median_of_a_tail_with_no_mean(count):
    pareto = stats.pareto(0.5)
    truth, ends = pareto.median(), map(median_interval, np.sort(draws(pareto, count)))
    assert 0.93 <= np.mean([low <= truth <= high for low, high in ends]) <= 0.99


@pytest.mark.parametrize(("count", "ranks"), [(1, (1, 1)), (5, (1, 5)), (9, (2, 8)), (100, (40, 61))])
def test_the_medians_ranks_are_the_tabulated_ones(count, ranks):
    assert median_interval(np.arange(1.0, count + 1)) == ranks


def test_a_summary_of_known_values():
    summary = summarise(np.arange(101.0)[::-1], censored=3)
    assert (summary.samples, summary.censored, summary.mean, summary.maximum) == (101, 3, 50, 100)
    assert (summary.median, summary.q90, summary.q99, summary.heavy) == (50, 90, 99, False)
    assert summary.median_low < 50 < summary.median_high
    assert summarise(np.array([0.0, 0, 9])).low == 0


@pytest.mark.parametrize("costs", [[7.0], [0.1] * 300, [0.0] * 300])
def test_constant_costs_have_no_spread_and_no_tail(costs):
    summary = summarise(np.array(costs))
    assert summary.low == summary.mean == summary.high == costs[0]
    assert summary.tail_index is None


@pytest.mark.parametrize("index", [0.5, 1.0, 3.0])
def test_hills_estimate_finds_a_pareto_index(index):
    quantiles = stats.pareto(index).ppf((np.arange(10_000) + 0.5) / 10_000)
    assert tail_index(quantiles) == pytest.approx(index, rel=0.02)
    assert tail_index(quantiles[-49:]) is None


@pytest.mark.parametrize(
    ("distribution", "least", "most"),
    [(stats.pareto(0.5), 0.98, 1), (stats.pareto(1), 0.93, 1), (stats.pareto(4), 0, 0.02)]
    + [(KNOWN[name], 0, 0.01) for name in ("normal", "exponential", "geometric")],
)
def test_heavy_tails_are_told_from_light_ones(distribution, least, most):
    assert least <= np.mean([summarise(row).heavy for row in draws(distribution, 200)[:200]]) <= most


def test_the_paired_interval_covers_the_ratio_and_gains_from_pairing():
    rng = np.random.default_rng(2)
    shared = rng.exponential(100, (TRIALS, 60))
    costs = 0.8 * shared * rng.uniform(0.9, 1.1, shared.shape)
    _, lows, highs = np.transpose(list(map(ratio_interval, costs, shared)))
    assert 0.92 <= np.mean((lows <= 0.8) & (highs >= 0.8)) <= 0.985
    assert np.median(highs - lows) < 0.06  # Unpaired, it would be about 0.6.
    assert ratio_interval(costs[0], np.zeros(60)) is None
    assert ratio_interval(np.array([0.0, 0, 9]), np.ones(3))[:2] == (3, 0)


@pytest.mark.parametrize("sizes", [(10, 40), (10, 20, 40), (8, 16, 32, 64, 128)])
def test_the_interval_covers_the_exponent(sizes):
    rng = np.random.default_rng(3)
    fits = [fit_sampled(sizes, lambda n: 3 * n**1.5, rng) for _ in range(TRIALS)]
    assert np.mean([f.low <= 1.5 <= f.high for f in fits]) >= 0.93
    assert np.median([f.high - f.low for f in fits]) < 1
    assert not any(f.shape == "exponential" for f in fits)


@pytest.mark.parametrize("count", [3, 4, 5])
def test_without_sampling_noise_the_interval_is_that_of_least_squares(count):
    sizes, costs = [10, 20, 40, 80, 160][:count], [95, 420, 1500, 6600, 25000][:count]
    line, growth = stats.linregress(np.log(sizes), np.log(costs)), fit(sizes, costs)
    expected = stats.t(count - 2, line.slope, line.stderr).interval(0.95)
    assert (growth.exponent, growth.low, growth.high) == pytest.approx((line.slope, *expected))


@pytest.mark.parametrize(
    ("sizes", "law", "shape"),
    [
        ((16, 32, 64, 128), lambda n: n * (n - 1) / 2, "polynomial"),
        ((16, 32, 64, 128), lambda n: n * math.log(n), "polynomial"),
        ((4, 6, 8, 10), lambda n: n**6, "polynomial"),
        ((4, 6, 8, 10), lambda n: 2**n - 1, "exponential"),
        ((10, 13, 16, 20), lambda n: 2**n, "exponential"),
        ((10, 20, 30, 40), lambda n: n * 1.3**n, "exponential"),
        ((4, 8, 16), lambda n: 2**n, "can't tell"),
        ((20, 21, 22, 23), lambda n: 2**n, "can't tell"),
        ((4, 8, 16, 32, 64), lambda n: 1000 + n**2, "can't tell"),
        ((4, 8, 16, 32), lambda n: 7, "can't tell"),
    ],
)
def test_polynomial_against_exponential(sizes, law, shape):
    assert fit(sizes, [law(n) for n in sizes]).shape == shape


def test_noise_that_hides_the_shape_gives_no_wrong_verdict():
    rng = np.random.default_rng(4)
    shapes = [fit_sampled((4, 6, 8, 10), lambda n: 1.5**n, rng, shape=0.5).shape for _ in range(300)]
    assert shapes.count("polynomial") <= 3
    assert shapes.count("can't tell") > 250


@pytest.mark.parametrize(("last_exponent", "shape"), [(2.9, "can't tell"), (3.1, "exponential")])
def test_an_exponential_is_named_only_once_it_is_steeper_than_a_cubic(last_exponent, shape):
    sizes, rate = np.array([5, 10, 20, 30, 40]), last_exponent * math.log(40 / 30) / 10
    assert fit(sizes, np.exp(rate * sizes)).shape == shape


@pytest.mark.parametrize("unit", [1, 2.0**-100])
def test_hills_estimate_uses_the_top_15_of_100(unit):
    """They are 1 to 15 doublings above the next value: 8 on average."""
    assert tail_index(unit * 2.0 ** np.arange(100)) == pytest.approx(1 / (8 * math.log(2)))
    assert tail_index(np.append(np.zeros(85), unit * np.arange(1.0, 16))) is None
