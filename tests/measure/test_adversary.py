"""The choice of the centre, the pairing of targets, the fits and the gate."""

import json
import tracemalloc

import numpy as np
import pytest

import smoothcheck
from smoothcheck.engine.measure import planning
from tests.measure import toy
from tests.measure.toy import measure


def test_without_a_search_a_cell_is_its_familys_plain_mean():
    """A random order of n items has n (n - 1) / 4 inversions, with variance n (n - 1) (2 n + 5) / 72."""
    [cell] = measure(family="uniform", samples=2000).cells
    assert cell.low < 14 < cell.high and cell.high - cell.low < 0.4
    assert cell.costs.var() == pytest.approx(8 * 7 * 21 / 72, rel=0.1)
    assert toy.inversions(cell.worst["values"]) == cell.maximum
    assert (cell.bound, cell.evals) == (32, 0)


def test_the_worst_family_wins_and_noise_turns_it_into_the_average_case():
    worst, average = measure(sigma=(0, 1000), samples=400).cells
    assert (worst.origin, worst.mean) == ("descending", 28)
    assert average.mean == pytest.approx(14, abs=0.7)


def test_the_search_climbs_from_the_best_case_to_the_worst():
    exact, noisy = measure(family="ascending", sigma=(0, 0.01), size=6, search_evals=1500).cells
    assert exact.mean == toy.inversions(exact.centre["values"]) == 15
    assert noisy.mean > 13.5
    assert exact.evals == noisy.evals == 1500


def test_a_timed_search_climbs_too():
    [cell] = measure(family="ascending", search=0.2).cells
    assert cell.evals > 0 and cell.mean > 0


def test_the_search_cannot_cancel_the_noise_by_growing_the_scale():
    unbounded = smoothcheck.Problem(**toy.FIELDS | {"repair": None})
    [cell] = measure(problem=unbounded, sigma=3, search_evals=600, samples=100).cells
    assert 0 <= cell.centre["values"].min() <= cell.centre["values"].max() <= 1
    assert cell.mean < 18


def test_selection_does_not_inflate_the_winner():
    """The noise swamps the centre, so every centre has the mean 3, however well it did in the search."""
    means = [measure(size=4, sigma=1e9, search_evals=60, seed=seed).cells[0].mean for seed in range(8)]
    assert np.mean(means) == pytest.approx(3, abs=0.35)


def test_the_search_stops_at_a_hang_and_reports_an_exception():
    hung = measure(toy.hangs_when_high, family="ascending", search_evals=3000, limit=0.05, samples=3)
    assert hung.cells[0].censored == 3 and hung.cells[0].evals < 3000
    raised = measure(toy.raises_when_high, family="ascending", search_evals=1000)
    assert raised.failures[0].instance["values"][0] > 0.5 and raised.cells[0].censored == 0


def test_a_solver_that_hangs_during_the_search_is_contained_too():
    def stuck(instance, setting):
        return toy.Result(None, "optimal", None, len(list(toy.hangs_when_high(instance["values"]))))

    problem = smoothcheck.Problem(**toy.FIELDS | {"solvers": {"stuck": stuck}})
    [cell] = measure(problem=problem, family="ascending", search_evals=2000, limit=0.1, samples=2).cells
    assert cell.censored == 2 and cell.centre["values"][0] > 0.5


def test_equal_targets_share_their_instances_even_under_a_timed_search():
    result = measure("counted", toy.insertion, "counted", sigma=0.3, search=0.02)
    assert result.plan.targets[2] == "counted (2)"
    assert len({tuple(cell.costs) for cell in result.cells}) == 1
    assert [(c.low, c.high, c.worst_for, c.dearer) for c in result.comparisons] == [(1, 1, "both", 0)] * 2


def test_targets_with_different_worst_cases_meet_on_both():
    def backwards(values):
        yield from toy.insertion(values[::-1])

    result = measure("counted", backwards, sigma=0.2, samples=50)
    assert [cell.origin for cell in result.cells] == ["descending", "ascending"]
    theirs, own = result.comparisons
    assert (theirs.worst_for, theirs.cheaper, own.worst_for, own.dearer) == ("baseline", 50, "target", 50)
    assert theirs.ratio == pytest.approx(28 / result.cells[0].mean - 1)
    assert theirs.high < 1 < own.low


def test_counted_budgets_give_the_same_for_any_number_of_jobs_and_start_method(monkeypatch):
    settings = {"size": (5, 7), "sigma": (0, 0.1), "search_evals": 40, "seed": 3}
    one, two = (measure("counted", toy.insertion, jobs=jobs, **settings).to_json() for jobs in (1, 2))
    monkeypatch.setenv("SMOOTHCHECK_START_METHOD", "spawn")
    assert one == two == measure("counted", toy.insertion, **settings).to_json()


def test_around_and_start_take_the_users_instance(tmp_path):
    path = tmp_path / "mine.json"
    path.write_text(json.dumps({"values": [0.9, 0.1, 0.5]}))
    [cell] = measure(around=path, size=None, search=None).cells
    assert (cell.size, cell.mean, cell.origin, cell.evals) == (3, 2, "mine.json", 0)
    cells = measure(start=path, family="ascending", size=(3, 4)).cells
    assert [cell.origin for cell in cells] == ["mine.json", "ascending"]
    with pytest.raises(smoothcheck.InputError, match=r"mine\.json has size 3"):
        measure(around=path, size=(3, 4))


def test_the_default_target_is_the_chosen_rule_the_first_or_the_reference():
    plain = smoothcheck.Problem(**toy.FIELDS | {"solvers": {}, "reference": toy.insertion})
    assert measure().plan.targets == ("counted",)
    assert measure(rule="giving-up").plan.targets == ("giving-up",)
    assert measure(problem=plain).plan.targets[0].endswith("insertion")


def test_the_showcases_family_is_used_only_for_the_showcase():
    showcase = {"size": (4, 5), "sigma": (0,), "family": "ascending", "samples": 7}
    problem = smoothcheck.Problem(**toy.FIELDS, showcase=showcase)
    shown = smoothcheck.measure(problem, jobs=1).cells
    assert [(c.size, c.origin, c.samples, c.evals) for c in shown] == [(n, "ascending", 7, 0) for n in (4, 5)]
    assert measure(problem=problem).cells[0].origin == "descending"


def test_slow_cells_get_fewer_samples_unless_a_count_is_given(monkeypatch):
    monkeypatch.setattr(planning, "_SAMPLE_SECONDS", 0)
    result = measure(toy.hangs_when_high, family="descending", samples=None, limit=0.06)
    assert result.cells[0].samples == result.cells[0].censored == 10
    assert "fewer than 200 samples" in result.notes[1]


def test_the_gate():
    sizes = (8, 16, 32, 64)
    passed = measure(family="descending", size=sizes, samples=2, max_exponent=2.2)
    assert passed.ok and passed.fits[0].shape == "polynomial"
    assert passed.fits[0].exponent == pytest.approx(2.05, abs=0.02)
    assert "above 1.5" in measure(family="descending", size=sizes, samples=2, max_exponent=1.5).breaches[0]
    assert measure(family="ascending", size=sizes, samples=2, max_exponent=1).ok


def test_the_gate_lets_through_neither_censored_runs_nor_exponential_growth():
    def doubling(values):
        yield from range(2 ** len(values))

    assert "cut short" in measure("giving-up", size=(3, 4, 8), max_exponent=9).doubts[0]
    assert "exponentially" in measure(doubling, size=(4, 6, 8, 10), samples=2, max_exponent=9).breaches[0]


def test_under_a_heavy_tail_the_medians_are_fitted():
    def heavy(values):
        yield from range(int(10 * len(values) / max(values[0], 1e-3)))

    result = measure(heavy, family="uniform", size=(2, 8), samples=300)
    assert all(cell.heavy for cell in result.cells)
    [fit] = result.fits
    assert fit.statistic == "median" and fit.low < 1 < fit.high


def test_the_exponent_in_one_over_sigma():
    def inverse(values):
        yield from range(round(1 / np.std(values - np.linspace(0, 1, len(values)))))

    [fit] = measure(inverse, family="ascending", size=200, sigma=(1e-3, 3e-3, 1e-2)).fits
    assert (fit.variable, fit.at) == ("1/sigma", 200) and fit.exponent == pytest.approx(1, abs=0.03)


def test_memory_grows_only_by_the_costs():
    def peak(samples):
        tracemalloc.start()
        try:
            measure("trivial", problem=trivial, family="uniform", size=500, samples=samples)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    solvers = {"trivial": lambda instance, _: toy.Result(instance["values"], "optimal", None, 1)}
    trivial = smoothcheck.Problem(**toy.FIELDS | {"solvers": solvers})
    peak(100)
    assert peak(5100) - peak(100) < 5000 * 64  # An instance takes 4,000 bytes.


def broken_family(rng, size):
    return {"values": np.zeros(size)} if size < 8 else {}["oops"]


@pytest.mark.parametrize(
    ("targets", "settings", "message"),
    [
        (["countd"], {}, "Did you mean 'counted'"),
        (["missing.py:f"], {}, "unknown file"),
        ([lambda valuse: 0], {}, "Did you mean 'values'"),
        ([lambda values: 0], {"cost": "steps"}, "no steps to count"),
        (["counted"], {"cost": "lines"}, "executes no lines"),
        ([], {"cost": "joules"}, "unknown cost"),
        ([], {"size": "8;9"}, "size takes numbers"),
        ([], {"size": "4,,8"}, "size takes numbers"),
        ([], {"size": 0}, "size must be a whole number"),
        ([], {"size": 2.5}, "size must be a whole number"),
        ([], {"size": 10**9}, "size must be a whole number"),
        ([], {"sigma": -1}, "sigma must be"),
        ([], {"sigma": "nan"}, "sigma must be"),
        ([], {"sigma": 1e-320}, "at least 1e-100"),
        ([], {"samples": 0}, "samples must be"),
        ([], {"samples": 10**12}, "samples must be"),
        ([], {"search": -1}, "search must be"),
        ([], {"search": 1, "search_evals": 1}, "not both"),
        ([], {"limit": 0}, "limit must be"),
        ([], {"cap": 0}, "cap must be"),
        ([], {"seed": -1}, "seed must be"),
        ([], {"family": "unifrom"}, "Did you mean 'uniform'"),
        ([], {"noise": "pink"}, "unknown toy noise model"),
        ([], {"colour": "red"}, "unknown toy option"),
        ([], {"max_exponent": 2}, "at least two sizes"),
        ([], {"around": "missing.json"}, "missing.json"),
        ([], {"around": "x.json", "family": "uniform"}, "one instance alone"),
        ([], {"problem": smoothcheck.Problem(**toy.FIELDS | {"solvers": {}})}, "name a TARGET"),
        (
            [],
            {"problem": smoothcheck.Problem(**toy.FIELDS | {"families": {"broken": broken_family}})},
            r"test_adversary\.py, line \d+: KeyError",
        ),
    ],
)
def test_bad_input_is_refused_in_a_line(targets, settings, message):
    with pytest.raises(smoothcheck.InputError, match=message) as refusal:
        measure(*targets, **settings)
    assert "\n" not in str(refusal.value)
