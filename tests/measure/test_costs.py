"""What a run costs, and what becomes of runs that don't end well."""

import gc
import random
import time

import numba
import numpy as np
import pytest

import smoothcheck
from smoothcheck.core.types import Result
from tests.measure import toy
from tests.measure.toy import measure


def loop(values):
    total = 0
    for value in values:
        total += value
    return total


def test_a_generators_steps_leave_out_its_starting_state():
    result = measure(toy.insertion, family="descending")
    assert (result.plan.cost, result.cells[0].mean, result.cells[0].censored) == ("steps", 28, 0)


def test_lines_are_counted_exactly():
    """Two lines an item, the loop's last test, and the two lines around it."""
    result = measure(loop, size=(5, 100))
    assert result.plan.cost == "lines"
    assert [(cell.low, cell.high) for cell in result.cells] == [(13, 13), (203, 203)]


def test_lines_include_helpers_but_not_numpy_or_the_standard_library():
    def outer(values):
        np.median(values), random.sample(range(9), 3)
        return loop(values)

    assert measure(outer, size=5).cells[0].mean == 13 + 2


def test_a_first_calls_imports_are_not_counted(tmp_path, monkeypatch):
    (tmp_path / "imported_late.py").write_text("for _ in range(999):\n    pass\n")
    monkeypatch.syspath_prepend(tmp_path)

    def late(values):
        if values[0] > 0.9:
            import imported_late  # noqa: F401

    assert measure(late, family="uniform", samples=60).cells[0].maximum == 2


def test_a_first_call_may_take_longer_than_the_limit():
    table = []

    def builds_a_table_once(values):
        until = time.process_time() + 0.3
        while not table and time.process_time() < until:
            pass
        table.append(None)
        yield

    assert measure(builds_a_table_once, family="uniform", limit=0.2, samples=2).cells[0].censored == 0


def test_time_is_cpu_time_without_compiling_or_sleeping():
    @numba.njit
    def jitted(values):
        return values.sum()

    def sleeps(values):
        time.sleep(0.02)

    def spins(values):
        until = time.thread_time() + 0.02
        while time.thread_time() < until:
            pass

    result = measure(jitted, sleeps, spins, family="uniform", samples=3)
    assert result.plan.cost == "time"
    compiled, slept, spun = result.cells
    assert 0 < compiled.maximum < spun.median and 0 < slept.median < 0.02 <= spun.median
    with pytest.raises(smoothcheck.InputError, match="executes no lines"):
        measure(jitted, cost="lines")


def test_a_randomised_variant_gets_a_new_seed_for_each_sample_and_repeats_with_the_runs():
    def coin(values):
        yield from range(random.randint(1, 50) + np.random.randint(50))

    first, again, other = (measure(coin, family="ascending", seed=seed).cells[0] for seed in (1, 1, 2))
    assert len(set(first.costs)) > 10
    assert first.costs.tolist() == again.costs.tolist() != other.costs.tolist()


@pytest.mark.parametrize("cost", ["steps", "lines"])
def test_an_endless_run_is_censored_at_the_cap(cost):
    def endless(values):
        while True:
            try:  # noqa: SIM105
                yield
            except Exception:
                pass

    result = measure(endless, cost=cost, cap=500, search_evals=50)
    assert (result.cells[0].mean, result.cells[0].censored, result.ok) == (500, 20, True)
    assert "lower bounds" in result.notes[0]


def test_a_run_of_exactly_the_cap_is_not_censored():
    cells = [measure(toy.insertion, family="descending", cap=cap).cells[0] for cap in (28, 27)]
    assert [(cell.mean, cell.censored) for cell in cells] == [(28, 0), (27, 20)]


def test_undecided_results_are_censored_at_their_steps():
    def returns_a_result(values):
        return Result(None, "undecided", None, 10)

    for cell in measure("giving-up", returns_a_result, family="descending", cost="steps").cells:
        assert (cell.samples, cell.censored, cell.mean) == (20, 20, 10)


def test_hangs_crashes_and_exceptions_are_censored_and_none_is_dropped():
    def is_high(values):
        yield from range(1 + (values[0] > 0.5))

    targets = is_high, toy.hangs_when_high, toy.crashes_when_high, toy.raises_when_high
    result = measure(*targets, family="uniform", samples=12, limit=0.05)
    high = int(result.cells[0].costs.sum())
    assert 0 < high < 12
    assert [(c.samples, c.censored, c.mean) for c in result.cells[1:]] == [(12, high, n) for n in (2, 1, 1)]
    crash, exception = result.failures
    assert "signal 11" in crash.message and crash.instance["values"][0] > 0.5
    assert "ValueError: <b>too" in exception.message and "toy.py:" in exception.message
    assert not result.ok


def test_a_hang_costs_the_limit_in_time():
    [cell] = measure(toy.hangs_when_high, family="descending", cost="time", limit=0.05, samples=2).cells
    assert (cell.mean, cell.censored) == (0.05, 2)


def test_skipped_draws_are_counted_apart():
    def picky(values):
        if len(values) > 8 or values[0] > 0.5:
            raise smoothcheck.Skip

    result = measure(picky, family="uniform", size=(8, 9))
    [cell] = result.cells
    assert cell.skipped > 0 and cell.samples + cell.skipped == 20 and cell.censored == 0
    assert any("no result in 1 cells" in note for note in result.notes)
    with pytest.raises(smoothcheck.InputError, match="nothing was measured"):
        measure(picky, size=9, search_evals=5)


def test_lines_that_never_change_get_a_hint():
    assert "--cost time" in measure(lambda values: np.sort(values), size=(4, 8)).notes[0]


def test_the_garbage_collectors_callbacks_are_not_the_variants_lines():
    def callback(phase, info):
        return phase

    def collects(values):
        gc.collect(0)

    gc.callbacks.append(callback)
    try:
        assert measure(collects, size=4, sigma=0, samples=2, cost="lines").cells[0].mean == 1
    finally:
        gc.callbacks.remove(callback)
