"""Kaul & Gordon's whole algorithm, as corrected: seed, box, grid, noise, truncation, certificate."""

import itertools
from typing import Any

from smoothcheck.core.inputs import as_count
from smoothcheck.problems.smooth_round.adaptive import certify, step_limit
from smoothcheck.problems.smooth_round.program import Solution
from smoothcheck.problems.smooth_round.reference import enumerate_grid
from smoothcheck.problems.smooth_round.smoothing import draws


def solve(
    X: Any,
    y: Any,
    s: int,
    *,
    k: int = 3,
    radius: float = 1.0,
    noise: float | None = None,
    seed: int = 0,
    tilt: float | None = None,
    lam: float | None = None,
    centre: Any = None,
    restarts: int = 2,
    max_bits: int | None = None,
    max_steps: int | None = None,
) -> Solution:
    """The best fit in mean absolute residual by s multiples of 2^-k, each within `radius` of LASSO's.

    `lam` is the LASSO's penalty; give `centre` to put the box round other coefficients instead.
    `noise` is the standard deviation added to y (default: a millionth of the mean of |y|), and `tilt`
    the range of the random linear term (default: small enough to cost at most `noise`). With noise=0
    this is plain ROUND. A draw that `max_bits` cannot certify is drawn again, up to `restarts` times.

    The status is `optimal` if the answer is proved the one optimum of the smoothed program, within
    its box. After a tie, or `max_steps` in all, it is `undecided`, and the answer is the best of the
    draws. `objective` is the loss on the caller's own y. `path` is `first-bits` or `more-bits`
    if the first draw gave the answer, and otherwise `redrawn`.
    """
    restarts = as_count("restarts", restarts)
    plain, programs = draws(
        X, y, s, k=k, radius=radius, noise=noise, tilt=tilt, lam=lam, centre=centre, seed=seed
    )
    allowed = step_limit(plain) if max_steps is None else as_count("max_steps", max_steps, 1)
    tried, steps = [], 0
    for program in itertools.islice(programs, restarts + 1):
        tried.append(certify(program, max_bits=max_bits, max_steps=allowed - steps))
        steps += tried[-1].steps
        if tried[-1].certificate.holds or steps >= allowed:
            break
    best = min(tried, key=lambda solution: (not solution.certificate.holds, plain.loss(solution.h)))
    best.objective, best.steps, best.restarts = plain.loss(best.h), steps, len(tried) - 1
    if best is not tried[0]:
        best.path = "redrawn"
    return best


def reference(
    X: Any,
    y: Any,
    s: int,
    *,
    k: int = 3,
    radius: float = 1.0,
    noise: float | None = None,
    seed: int = 0,
    tilt: float | None = None,
    lam: float | None = None,
    centre: Any = None,
) -> Solution:
    """The first program that `solve` draws from the same arguments, solved by enumeration.

    The program is the input that both searches must be given, so `draws` is the same for both.
    """
    plain, programs = draws(
        X, y, s, k=k, radius=radius, noise=noise, tilt=tilt, lam=lam, centre=centre, seed=seed
    )
    solution = enumerate_grid(next(programs))
    solution.objective = plain.loss(solution.h)
    return solution
