"""Ctrl-C reaches a running kernel. Each job would take minutes at least, so only an interrupt can end it."""

import functools
import signal

import numpy as np
import pytest

from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.problems import best_subset, perceptron, smooth_round, two_opt


def _regression(rng, size):
    return rng.normal(size=(size * 2 // 3, size)), rng.normal(size=size * 2 // 3), size // 3


JOBS = {
    "two-opt": lambda rng, n: two_opt.solve(rng.random((n * n, 2)), np.arange(n * n), rule="best"),
    "perceptron": lambda rng, n: perceptron.solve([[1.0], [1.0]], [1, -1], max_updates=2 ** (n // 2)),
    "best-subset": lambda rng, n: best_subset.solve(*_regression(rng, n), time_limit=1e6),
    "best-subset l1": lambda rng, n: best_subset.solve(*_regression(rng, n), loss="l1", time_limit=1e6),
    "smooth-round": lambda rng, n: smooth_round.solve(*_regression(rng, n), max_steps=2**50),
}


def _interrupted(name, _):
    job = functools.partial(JOBS[name], np.random.default_rng(0))
    job(6)  # It compiles, or loads, the kernels.
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
    try:
        clock.timed(20, job, 90)
    except KeyboardInterrupt:
        return True
    return False


@pytest.mark.parametrize("name", JOBS)
def test_a_long_solve_can_be_interrupted(name):
    with Pool(None, 1) as pool:
        assert pool.run(functools.partial(_interrupted, name))
