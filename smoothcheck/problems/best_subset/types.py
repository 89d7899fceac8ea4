"""Best subset's losses and result, the check of its arguments, and the size of its search space."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from smoothcheck.core.errors import unknown
from smoothcheck.core.inputs import as_count
from smoothcheck.core.types import Floats, Ints, Result
from smoothcheck.problems.regression.types import as_data

POWERS = {"l2": 2, "l1": 1}
"""Each loss is the sum of the residuals' magnitudes to this power."""
_COUNT_CAP = 10**300
"""Counts stop here, so that they fit a float."""


@dataclass(slots=True)
class SubsetResult(Result):
    objective: float
    lower_bound: float
    """No subset has a lower loss. It equals `objective` when the status is `optimal`."""

    @property
    def support(self) -> Ints:
        """The chosen columns, ascending."""
        return np.flatnonzero(self.answer)


def as_arguments(X: Any, y: Any, s: Any, loss: Any) -> tuple[Floats, Floats, int]:
    """The data, and s cut down to the most columns that can be independent."""
    X, y = as_data(X, y)
    if not isinstance(loss, str) or loss not in POWERS:
        raise unknown("loss", loss, POWERS)
    return X, y, min(as_count("s", s), *X.shape)


@functools.cache
def supports(columns: int, s: int) -> int:
    """The number of subsets with at most s columns."""
    return min(sum(math.comb(columns, size) for size in range(min(s, columns) + 1)), _COUNT_CAP)
