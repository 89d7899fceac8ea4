"""Kaul & Gordon's whole algorithm, as corrected: seed, box, grid, noise, truncation, certificate."""

import itertools
from typing import Any

from smoothcheck.core.inputs import as_count
from smoothcheck.problems.smooth_round.solver.adaptive import certify
from smoothcheck.problems.smooth_round.solver.search import step_limit
from smoothcheck.problems.smooth_round.solver.smoothing import draws
from smoothcheck.problems.smooth_round.types.solution import Solution


def solve(
    X: Any,
    y: Any,
    s: int,
    *,
    restarts: int = 2,
    max_bits: int | None = None,
    max_steps: int | None = None,
    **smoothing: Any,
) -> Solution:
    """The best fit in mean absolute residual by s multiples of 2^-k, each within `radius` of LASSO's.

    The keywords in `smoothing` say which program is solved, and `reference` takes them too:

        k, radius   the grid's bits (default 3) and the box's reach (default 1)
        lam         the LASSO's penalty
        centre      other coefficients to put the box round, in place of the LASSO's
        noise       the standard deviation added to y (default: a millionth of the mean of |y|);
                    with noise=0 this is plain ROUND
        tilt        the range of the random linear term (default: small enough to cost at most `noise`)
        seed        of the noise and the tilt (default 0)

    A draw that `max_bits` cannot certify is drawn again, up to `restarts` times.

    The status is `optimal` if the answer is proved the one optimum of the smoothed program, within
    its box. After a tie, or `max_steps` in all, it is `undecided`, and the answer is the best of the
    draws. `objective` is the loss on the caller's own y. `path` is `first-bits` or `more-bits`
    if the first draw gave the answer, and otherwise `redrawn`.
    """
    restarts = as_count("restarts", restarts)
    plain, programs = draws(X, y, s, **smoothing)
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
