"""Adaptive rounding: solve the program at b bits, and raise b until the winner's lead proves it."""

import math

import numpy as np

from smoothcheck.core.inputs import as_count
from smoothcheck.core.types import Ints
from smoothcheck.problems.smooth_round.solver import search
from smoothcheck.problems.smooth_round.types.program import LEAST_BITS, Program
from smoothcheck.problems.smooth_round.types.solution import Certificate, Solution

_FIRST_ERROR = 2.0**-12
"""The first truncation error, as a share of the loss at zero. A coarser program is no quicker to search."""
_MORE_BITS = 8
"""What each further search adds."""


def certify(
    program: Program, *, bits: int | None = None, max_bits: int | None = None, max_steps: int | None = None
) -> Solution:
    """Solves one program, starting at `bits`. A tie never certifies: it ends `undecided` at `max_bits`.

    `path` is `first-bits` if one search was enough, and otherwise `more-bits`.
    """
    cap = program.finest_bits
    if max_bits is not None:
        cap = min(cap, as_count("max_bits", max_bits, LEAST_BITS))
    if bits is None:
        bits = program.bits_for(_FIRST_ERROR * float(np.abs(program.y).mean() or np.abs(program.X).mean()))
    bits = min(cap, as_count("bits", bits, LEAST_BITS))
    allowed = search.step_limit(program) if max_steps is None else as_count("max_steps", max_steps, 1)
    steps, path = 0, "first-bits"
    known: list[Ints] = []
    while True:
        truncated = program.truncated(bits)
        known, costs, taken, complete = search.best_points(truncated, allowed - steps, known)
        steps += taken
        if len(known) == 1:
            certificate = Certificate(None, math.inf, truncated.error, complete)
        else:
            gap = (costs[1] - costs[0]) * truncated.unit
            certificate = Certificate(known[1], gap, truncated.error, complete)
        if certificate.holds or not complete or bits == cap:
            loss = program.loss(program.coefficients(known[0]))
            return Solution(known[0], certificate.status, loss, steps, program, bits, certificate, path=path)
        bits, path = min(cap, bits + _MORE_BITS), "more-bits"
