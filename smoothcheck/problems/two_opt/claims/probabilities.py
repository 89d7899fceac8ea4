"""Claims about how likely a small gain is, in l1. A swap is bad if it gains between 0 and eps."""

import math

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.claims import LECTURE, Evidence, claim, require
from smoothcheck.core.trial import Trial
from smoothcheck.core.types import Floats
from smoothcheck.problems.two_opt import moves
from smoothcheck.problems.two_opt.claims.gains import kernel_improves, snap, swaps_of
from smoothcheck.problems.two_opt.reference import Swap

_SPOT_CHECKS = 200
"""On so many samples, the kernels must agree with the sign of the gain."""
_MIDDLE = (0.5, 0.5)


def _gains(samples: Floats, four: Swap = (0, 1, 2, 3)) -> Floats:
    """One swap's exact gain in each sample of snapped points."""
    u, v, x, y = (samples[:, k] for k in four)
    by_axis = (np.abs(u - v) + np.abs(x - y)) - (np.abs(u - x) + np.abs(v - y))
    gains = by_axis[:, 0] + by_axis[:, 1]
    for points, gain in zip(samples[:_SPOT_CHECKS], gains, strict=False):
        require(kernel_improves(points, "l1", four) == (gain > 0), f"the kernels misjudge a gain of {gain}")
    return gains


def _perturbed(trial: Trial, centres: ArrayLike, sigma: float, count: int, model: str = "box") -> Floats:
    """`count` independent noisy copies of the centres, snapped."""
    noise = moves.box_noise if model == "box" else moves.gaussian_noise
    copies = {"points": np.tile(np.array(centres, dtype=np.float64), (count, 1))}
    return snap(noise(copies, sigma, trial.rng)["points"]).reshape(count, -1, 2)


def _uniform(trial: Trial, n: int, count: int) -> Floats:
    """`count` samples of n uniform points: box noise as wide as the square."""
    return _perturbed(trial, [_MIDDLE] * n, 1.0, count)


def _count_bad(gains: Floats, eps: float) -> int:
    """How many samples have a bad swap. `gains` has a row for each swap and a column for each sample."""
    return int(np.atleast_2d((gains > 0) & (gains < eps)).any(axis=0).sum())


@claim("A2", source=f"{LECTURE}, proof of Lemma 3.2", refutes=True)
def three_fixed_points_can_make_a_swap_almost_surely_bad(trial: Trial) -> Evidence:
    """With u, v and x fixed, at most three values of y1 give one value of S1, so a bad swap is unlikely.

    S1 is constant once y1 passes v1 and x1. With u = (0, 0), x = (t, t) and v = (2t, 2t), the gain is 4t
    for every y beyond v, so for eps = 5t the swap is almost surely bad.
    """
    t, count = 2.0**-10, trial.count(20_000)
    samples = _uniform(trial, 4, count)
    samples[:, :3] = (0, 0), (2 * t, 2 * t), (t, t)
    gains, beyond = _gains(samples), (samples[:, 3] >= 2 * t).all(axis=1)
    require((gains[beyond] == 4 * t).all(), "the gain depends on y beyond v")
    bad = _count_bad(gains, 5 * t)
    trial.at_least(bad, count, (1 - 2 * t) ** 2, "the witness is bad")
    return Evidence(f"P[bad] = {bad / count:.4f}", f"2 phi eps = {10 * t:.4f}")


@claim("A3", source=f"{LECTURE}, Lemma 3.2")
def small_positive_gains_are_rare_under_noise(trial: Trial) -> Evidence:
    """An l1 swap gains between 0 and eps with probability at most 2 phi eps, and some swap does with
    probability at most phi eps n(n-1)(n-2)(n-3)/2.

    The lemma holds, but not by the lecture's proof (A2). The gain has slope 0 or +-2 in each of the 8
    coordinates, and by A1 a bad swap has a non-zero slope in at least two of them.
    """
    count, middle, corner = trial.count(30_000), [_MIDDLE] * 4, [(0.0, 0.0)] * 4
    line = [(0.3, 0.3), (0.6, 0.6), (0.4, 0.4), (0.7, 0.7)]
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

    n, eps, count = 5, 0.002, trial.count(5000)
    samples = _uniform(trial, n, count)
    bad = _count_bad(np.array([_gains(samples, four) for four in swaps_of(n)]), eps)
    trial.at_most(bad, count, eps * math.perm(n, 4) / 2, "some swap is bad")
    return Evidence(f"P[bad] = {max(shares):.2f} phi eps", "2 phi eps")


@claim("A5", source=f"{LECTURE}, section 3.2")
def zero_gains_survive_noise(trial: Trial) -> Evidence:
    """Gains of exactly zero survive noise: in l1, 1/9 of the swaps on uniform points have one.

    The lecture rightly counts a swap as bad only if its gain is strictly between 0 and eps.
    """
    count = trial.count(100_000)
    tied = int((_gains(_uniform(trial, 4, count)) == 0).sum())
    trial.at_most(tied, count, 1 / 9, "the gain is 0")
    trial.at_least(tied, count, 1 / 9, "the gain is 0")
    trial.cases -= count  # Both tests saw the same samples.
    apart = _perturbed(trial, [(0.25, 0.25), (0.75, 0.75), (0.75, 0.75), (0.25, 0.25)], 0.5, 1000)
    require(not _gains(apart).any(), "a gain is not 0 with u and y below and left of v and x")
    return Evidence(f"P[gain = 0] = {tied / count:.4f}", "1/9 = 0.1111")
