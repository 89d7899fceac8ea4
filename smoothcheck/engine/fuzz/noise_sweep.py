"""Perturbs a failing input at rising sigmas, to see whether the failure survives noise."""

import time
from collections.abc import Callable

import numpy as np

from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance
from smoothcheck.engine.results import NoiseLevel, NoiseSweep

SIGMAS = (1e-12, 1e-9, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1)
_SAMPLES = 20


def _try_sigmas(
    problem: Problem, instance: Instance, model: str, fails: Callable[[Instance], object], deadline: float
) -> list[NoiseLevel]:
    """Takes a sample at every sigma in turn, so that running out of time costs samples and not sigmas."""
    rng, outcomes = np.random.default_rng(0), {sigma: list[bool]() for sigma in SIGMAS}
    for _ in range(_SAMPLES):
        for sigma in SIGMAS:
            noisy = problem.add_noise(instance, sigma, rng, model) if time.perf_counter() < deadline else None
            if noisy and any(not np.array_equal(noisy[key], instance[key]) for key in instance):
                outcomes[sigma].append(bool(fails(noisy)))
    return [NoiseLevel(sigma, sum(failed), len(failed)) for sigma, failed in outcomes.items() if failed]


def sweep_noise(
    problem: Problem,
    shrunk: Instance,
    original: Instance,
    fails: Callable[[Instance], object],
    seconds: float,
) -> list[NoiseSweep]:
    """One sweep for each noise model, within about so many seconds in all."""
    found, end = [], time.perf_counter() + seconds
    for left, model in zip(range(len(problem.noise), 0, -1), problem.noise, strict=True):
        deadline = time.perf_counter() + (end - time.perf_counter()) / left
        sweep = NoiseSweep(model, _try_sigmas(problem, shrunk, model, fails, deadline))
        if not sweep.survives and original is not shrunk:
            unshrunk = NoiseSweep(model, _try_sigmas(problem, original, model, fails, deadline), shrunk=False)
            sweep = unshrunk if unshrunk.survives else sweep
        if sweep.levels:
            found.append(sweep)
    return found
