"""The model of smoothed analysis: the adversary picks an instance, and noise perturbs it.

`fuzz`, `measure` and the Hypothesis strategies all draw their instances here.
"""

import itertools
from typing import NamedTuple

import numpy as np

from smoothcheck.core.adversary import Adversary
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Rng

_LEAST_SIGMA = 1e-12
_LEAN = 1.5
"""At 1, sigma would be log-uniform. Above that it leans to the large, which differ more among themselves."""
_SMALL_SIZES = (5, 9)


class Sample(NamedTuple):
    centre: Instance
    """The adversary's instance, before noise."""
    noisy: Instance | None
    """None if the noise kept breaking the contract's promises."""


def sample(
    problem: Adversary,
    setting: Setting,
    origin: str | Instance,
    size: int,
    sigma: float,
    rng: Rng,
    model: str | None = None,
) -> Sample:
    """Perturbs a new instance of the family that `origin` names, or the instance that it is."""
    centre = problem.build(origin, size, setting, rng) if isinstance(origin, str) else origin
    return Sample(centre, problem.add_noise(centre, sigma, rng, model))


def sigma_at(quantile: float, low: float, high: float) -> float:
    """The noise level at this quantile, from 0 to 1, of the distribution that every search draws from.

    It spreads over the orders of magnitude from low to high. If low is 0, the lower half is exactly 0,
    because the least noise already hides the faults that need a tie.
    """
    if not low:
        if quantile < 0.5 or not high:
            return 0.0
        quantile, low = 2 * quantile - 1, min(high, _LEAST_SIGMA)
    return float(max(low, high * (low / high) ** ((1 - quantile) ** _LEAN)))


def between(rng: Rng, low: int, high: int) -> int:
    """Uniform from low to high, both included; several times quicker than `rng.integers`."""
    return low + int(rng.random() * (high - low + 1))


def load_kernels(problem: Adversary, setting: Setting) -> None:
    """Draws a small instance of each family under each noise model, so that their code is compiled."""
    rng = np.random.default_rng(0)
    for family in problem.family.values():
        for size, model in itertools.product(family.within(*_SMALL_SIZES)[:1], problem.noise):
            centre, _ = sample(problem, setting, family.name, size, 0.01, rng, model)
            if problem.repair:
                problem.repair(centre)
