"""The three verdicts of a gate, and the two grades of a violation.

A *fault* is a gross violation on ordinary input: a bug that the code's maintainer would fix. A *limit*
is any other violation: the code has met the edge of floating point, or of its own tolerances.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

Verdict = Literal["pass", "fail", "inconclusive"]
Grade = Literal["fault", "limit"]

EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "inconclusive": 4}

SMALLEST, LARGEST, WORST_CONDITION = 1e-4, 1e6, 1e6
"""Ordinary input has its non-zero magnitudes between the first two, and is conditioned at most the third."""
GROSS_ABSOLUTE, GROSS_RELATIVE = 1e-5, 1e-3
"""Together they are past the default tolerances of released solvers."""


@dataclass(frozen=True)
class Miss:
    """By how much an answer breaks a numerical promise, and the magnitude of the terms involved."""

    amount: float
    terms: float

    @property
    def grossness(self) -> float:
        """The miss as a multiple of the largest that a tolerance explains. Above 1 it is gross."""
        ratio = self.amount / (GROSS_ABSOLUTE + GROSS_RELATIVE * self.terms)
        return math.inf if math.isnan(ratio) else ratio


@dataclass(frozen=True)
class Scale:
    """One figure of an input, such as its condition number, and the range in which it is ordinary."""

    name: str
    """It completes the phrase "needs ... of 6e-11": "an entry", "a condition number"."""
    value: float
    low: float = 0.0
    high: float = math.inf

    @property
    def excess(self) -> float:
        """The orders of magnitude by which the value is out of its range; 0 within it."""
        if self.low <= self.value <= self.high:
            return 0.0
        bound = self.low if self.value < self.low else self.high
        return abs(math.log10(min(max(self.value, 1e-300), 1e300) / bound))


def entry_scales(*inputs: ArrayLike, low: float = SMALLEST, high: float = LARGEST) -> list[Scale]:
    """The least and the greatest non-zero magnitude in some arrays and numbers."""
    magnitudes = np.abs(np.concatenate([np.ravel(values) for values in inputs], dtype=np.float64))
    magnitudes = magnitudes[magnitudes > 0]
    if not magnitudes.size:
        return []
    return [
        Scale("an entry", float(magnitudes.min()), low=low),
        Scale("an entry", float(magnitudes.max()), high=high),
    ]


def condition_scale(condition: float) -> Scale:
    return Scale("a condition number", condition, high=WORST_CONDITION)
