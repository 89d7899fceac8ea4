"""The answer to a program, and the certificate that proves it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from smoothcheck.core.types import Floats, Ints, Result, Status
from smoothcheck.problems.smooth_round.types.program import Program


@dataclass(frozen=True)
class Certificate:
    """The two best grid points at b bits. A lead of more than 2E proves the winner for the exact data."""

    runner_up: Ints | None
    """None if the grid has one point."""
    gap: Fraction | float
    """The runner-up's truncated objective less the winner's; infinite without a runner-up."""
    error: Fraction
    """E, the bound on what truncation changes."""
    complete: bool = True
    """False if the search ran out of steps, so that these are only the best two that it saw."""

    @property
    def holds(self) -> bool:
        return self.complete and self.gap > 2 * self.error

    @property
    def status(self) -> Status:
        return "optimal" if self.holds else "undecided"


@dataclass(slots=True)
class Solution(Result):
    """`answer` is H. The status is `optimal` only if H is proved the one optimum of `program`."""

    program: Program
    """What was solved: the box, the noisy y and the tilt, before truncation."""
    b: int | None
    """The bits of the last truncation; None from the reference, which doesn't truncate."""
    certificate: Certificate
    restarts: int = 0

    @property
    def H(self) -> Ints:
        return self.answer

    @property
    def h(self) -> Floats:
        return self.program.coefficients(self.answer)

    @property
    def on_edge(self) -> Ints:
        """The chosen columns that sit on the edge of their box, where a larger radius may do better."""
        H, low, high = self.answer, self.program.low, self.program.high
        return np.flatnonzero((H != 0) & ((low == H) | (high == H)))
