"""Compiling and setting up are charged to no budget, in a worker or in its parent."""

import time
from types import SimpleNamespace

import pytest

from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.stopwatch import Stopwatch
from smoothcheck.engine.workers.worker import Died


@pytest.fixture
def times():
    return SimpleNamespace(now=100, overhead=7)


def stopwatch(times, **options):
    return Stopwatch(lambda: times.now, lambda: times.overhead, **options)


def test_overhead_is_left_out_up_to_the_most_allowed(times):
    free, capped = stopwatch(times), stopwatch(times, most_overhead=2)
    times.now, times.overhead = 110, 13
    assert (free.seconds, capped.seconds) == (4, 8)


def test_overhead_during_a_pause_is_not_left_out_twice(times):
    watch = stopwatch(times)
    times.now = 105
    with watch.paused():
        times.now, times.overhead = 125, 10
    times.now = 126
    assert watch.seconds == 6


def test_a_discount_gives_no_credit_for_later(times):
    watch = stopwatch(times)
    times.now = 101
    watch.discount(5)
    times.now = 103
    assert watch.seconds == 2


def test_the_parent_knows_a_workers_overhead_even_after_its_death(pool):
    def set_up_and_hang(_):
        with clock.setting_up():
            time.sleep(0.3)
        clock.timed(0.01, time.sleep, 60)

    start, watch = time.perf_counter(), pool.stopwatch()
    with pytest.raises(Died):
        pool.run(set_up_and_hang)
    assert 0 < watch.seconds <= time.perf_counter() - start - 0.3
