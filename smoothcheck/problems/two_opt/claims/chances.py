"""Claims about how likely a small gain is, in l1."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.claims import Evidence, require
from smoothcheck.core.trial import Trial
from smoothcheck.core.types import Floats
from smoothcheck.problems.two_opt import square
from smoothcheck.problems.two_opt.claims.gains import kernel_improves, snap

_SPOT_CHECKS = 200


def swaps_of(n: int) -> list[tuple[int, int, int, int]]:
    """All 6 C(n, 4) swaps on n points, each named once: u is the lowest of its four."""
    fours = itertools.combinations(range(n), 4)
    return [(u, v, x, y) for u, *others in fours for v, x, y in itertools.permutations(others)]


def _gains(samples: Floats, four: tuple[int, int, int, int] = (0, 1, 2, 3)) -> Floats:
    """One swap's exact gain in each sample of snapped points. The kernels must agree on the first signs."""
    u, v, x, y = (samples[:, k] for k in four)
    shares = (np.abs(u - v) + np.abs(x - y)) - (np.abs(u - x) + np.abs(v - y))
    gains = shares[:, 0] + shares[:, 1]
    for points, gain in zip(samples[:_SPOT_CHECKS], gains, strict=False):
        require(kernel_improves(points, "l1", four) == (gain > 0), f"the kernels misjudge a gain of {gain}")
    return gains


def _perturbed(trial: Trial, centres: ArrayLike, sigma: float, count: int, model: str = "box") -> Floats:
    """`count` noisy copies of the centres, from the product's own noise models."""
    noise = square.box_noise if model == "box" else square.gaussian_noise
    copies = {"points": np.tile(np.array(centres, dtype=np.float64), (count, 1))}
    return snap(noise(copies, sigma, trial.rng)["points"]).reshape(count, -1, 2)


def _count_bad(gains: Floats, eps: float) -> int:
    """The samples, one a column, in which some swap, one a row, gains between 0 and eps."""
    return int(np.atleast_2d((gains > 0) & (gains < eps)).any(axis=0).sum())


def conditioning_fails(trial: Trial) -> Evidence:
    t, count = 2.0**-10, trial.count(20_000)
    samples = _perturbed(trial, [(0.5, 0.5)] * 4, 1.0, count)
    samples[:, :3] = (0, 0), (2 * t, 2 * t), (t, t)
    gains, beyond = _gains(samples), (samples[:, 3] >= 2 * t).all(axis=1)
    require((gains[beyond] == 4 * t).all(), "the gain depends on y beyond v")
    bad = _count_bad(gains, 5 * t)
    trial.at_least(bad, count, (1 - 2 * t) ** 2, "the witness is bad")
    return Evidence(f"P[bad] = {bad / count:.4f}", f"2 phi eps = {10 * t:.4f}")


def bad_swaps_are_rare(trial: Trial) -> Evidence:
    count, middle = trial.count(30_000), [(0.5, 0.5)] * 4
    line, corner = [(0.3, 0.3), (0.6, 0.6), (0.4, 0.4), (0.7, 0.7)], [(0.0, 0.0)] * 4
    gaussian_phi = 1 / (math.tau * 0.5**2 * math.erf(1 / math.sqrt(2)) ** 2)
    # The bound is closest when the noise is wide, so that is where a fault shows.
    cases = [(middle, 1.0, "box", 1.0), (middle, 0.5, "gaussian", gaussian_phi)]
    cases += [(centres, sigma, "box", sigma**-2) for centres in (line, corner) for sigma in (0.7, 0.1)]
    shares = []
    for centres, sigma, model, phi in cases:
        eps = 0.03 / phi
        bad = _count_bad(_gains(_perturbed(trial, centres, sigma, count, model)), eps)
        trial.at_most(bad, count, 2 * phi * eps, f"under {model} noise of {sigma} the swap is bad")
        shares.append(bad / count / (phi * eps))
    n, eps, count = 5, 0.002, count // 6
    samples = _perturbed(trial, [(0.5, 0.5)] * n, 1.0, count)
    bad = _count_bad(np.array([_gains(samples, four) for four in swaps_of(n)]), eps)
    trial.at_most(bad, count, eps * math.perm(n, 4) / 2, "some swap is bad")
    return Evidence(f"P[bad] = {max(shares):.2f} phi eps", "2 phi eps")


def ties_survive(trial: Trial) -> Evidence:
    count = trial.count(100_000)
    tied = int((_gains(_perturbed(trial, [(0.5, 0.5)] * 4, 1.0, count)) == 0).sum())
    trial.at_most(tied, count, 1 / 9, "the gain is 0")
    trial.at_least(tied, count, 1 / 9, "the gain is 0")
    trial.cases -= count  # Both tests saw the same samples.
    apart = _perturbed(trial, [(0.25, 0.25), (0.75, 0.75), (0.75, 0.75), (0.25, 0.25)], 0.5, 1000)
    require(not _gains(apart).any(), "a gain is not 0 with u and y below and left of v and x")
    return Evidence(f"P[gain = 0] = {tied / count:.4f}", "1/9 = 0.1111")
