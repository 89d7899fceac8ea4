"""The gap between the best grid point and the next: noise on y doesn't open one, and a tilt does."""

import math

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import SLIDES, Evidence, claim, require
from smoothcheck.core.trial import Trial, for_all, generators
from smoothcheck.core.types import Rng
from smoothcheck.problems.smooth_round.claims.strategies import tiny_programs
from smoothcheck.problems.smooth_round.reference import enumerate_grid
from smoothcheck.problems.smooth_round.solver import adaptive, smoothing
from smoothcheck.problems.smooth_round.types.program import Program, make_program


def _plateau() -> Program:
    """Two equal rows with targets -1 and 1: every h between the targets has the same loss."""
    return make_program([[1], [1]], [-1, 1], 1, 2, [-8], [8])


@claim("D4", source=f"{SLIDES}, step 3", refutes=True)
def noise_on_y_can_leave_a_tie(trial: Trial) -> Evidence:
    """Noise on y opens a gap between the best grid point and the next.

    Two points whose residuals have the same signs differ by an amount that y doesn't enter.
    With X = (1, 1) and y = (-1, 1) the optimum ties under every draw. D5 is the repair.
    """

    @for_all(noise=st.floats(0.01, 0.1), rng=generators(), cases=100)
    def plateau_stays_tied(noise: float, rng: Rng) -> None:
        program = smoothing.smoothed(_plateau(), noise, 0, rng)
        solution = adaptive.certify(program, bits=40)
        best, second = solution.H, solution.certificate.runner_up
        tied = second is not None and (second != best).any() and program.value(second) == program.value(best)
        require(tied and solution.status == "undecided", f"noise of {noise} gave a winner, {best}")

    plateau_stays_tied(trial)
    return Evidence(f"exact tie in {trial.cases} of {trial.cases} draws", "gap > 0")


@claim("D5", source=f"{SLIDES}, step 3, repaired")
def tilt_isolates_the_optimum(trial: Trial) -> Evidence:
    """With a tilt c.h, c uniform on [-tau, tau], P[gap <= eps] <= eps 2^k sum(K_d - 1) / tau.

    The slides have no tilt. K_d counts the values of H_d, and the tilt costs at most 2 tau W.
    """
    # On a loss that is flat in three two-valued entries, the bound is all but attained.
    tau, eps, samples = 0.01, 0.01 / 80, trial.count(1200)
    flat = make_program(np.ones((2, 3)), [-9, 9], 3, 2, [0, 0, 0], [1, 1, 1])
    bound, hits = eps * 2**flat.k * int((flat.choices - 1).sum()) / tau, 0
    for _ in range(samples):
        hits += adaptive.certify(smoothing.smoothed(flat, 0, tau, trial.rng), bits=40).certificate.gap <= eps
    trial.at_most(hits, samples, bound, "a gap of at most eps")

    @for_all(plain=tiny_programs(), rng=generators(), cases=20)
    def tilt_costs_little(plain: Program, rng: Rng) -> None:
        large_tau, W = 0.2, plain.reach / 2**plain.k
        tilted = adaptive.certify(smoothing.smoothed(plain, 0, large_tau, rng))
        extra = plain.value(tilted.H) - plain.value(enumerate_grid(plain).H)
        require(extra <= 2 * large_tau * W, f"the tilt costs {float(extra):.3g}, above 2 tau W")

    tilt_costs_little(trial)
    freed = adaptive.certify(smoothing.smoothed(_plateau(), 0.1, tau, trial.rng))
    require(freed.status == "optimal", "the tilt left D4's witness tied")
    return Evidence(f"P = {hits / samples:.3f} +- {math.sqrt(bound / samples):.3f}", f"{bound:.3f}")
