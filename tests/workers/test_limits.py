"""Nothing that a call does switches its limit off, and only compiling is left out of it."""

import contextlib
import subprocess
import sys
import time

import psutil
import pytest
from numba.core import compiler_lock

from smoothcheck.engine.workers import watchdog
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.worker import Died


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def imports():
    with contextlib.suppress(ImportError):
        import an_optional_back_end  # noqa: F401


def takes_the_compilers_lock(work=int):
    with compiler_lock.global_compiler_lock:
        work()


def sleeps_between_compilations():
    takes_the_compilers_lock()
    time.sleep(0.01)


def waits_for_a_busy_child():
    subprocess.run([sys.executable, "-c", "while True: pass"], check=False)


def death_of(pool, step):
    def loop():
        while True:
            step()

    with pytest.raises(Died) as death:
        pool.run(lambda _: clock.timed(0.1, loop))
    return death.value


@pytest.mark.parametrize(
    "step", [imports, takes_the_compilers_lock, sleeps_between_compilations, waits_for_a_busy_child]
)
def test_an_endless_loop_meets_its_limit(pool, step):
    death = death_of(pool, step)
    assert (death.cause, "after 0.1 s" in death.detail) == ("hang", True)


def test_compiling_has_an_allowance(pool, monkeypatch):
    monkeypatch.setattr(watchdog, "COMPILE_ALLOWANCE", 0.3)
    assert (
        death_of(pool, lambda: takes_the_compilers_lock(lambda: spin(60))).detail
        == "still compiling after 0.3 s"
    )


@pytest.mark.parametrize("work", [spin, time.sleep])
def test_compiling_is_left_out_of_the_limit_and_of_the_calls_time(pool, work):
    def call():
        takes_the_compilers_lock(lambda: work(0.6))
        imports()

    seconds, disturbed = pool.run(lambda _: (clock.timed(0.3, call), clock.seconds, clock.disturbed)[1:])
    assert disturbed
    assert 0 < seconds < 0.6


@pytest.fixture
def all_seem_to_run(monkeypatch):
    """As on macOS and Windows."""
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)


@pytest.mark.parametrize("nap", [0.01, 1000])
def test_sleeping_is_stopped_where_the_status_does_not_show_it(pool, all_seem_to_run, nap):
    assert death_of(pool, lambda: time.sleep(nap)).cause == "hang"
