"""The plain data that solvers, contracts and the engine pass around."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Rng = np.random.Generator
Status = Literal["optimal", "local-optimum", "separated", "infeasible", "unbounded", "undecided"]

Instance = dict[str, Any]
"""Named float64 or int64 arrays and Python scalars. Never changed in place: make a new one."""


@dataclass(slots=True)
class Result:
    """What every `solve` and `reference` returns. Problems subclass it to add certificates."""

    answer: Any
    status: Status
    objective: float | None
    steps: int
    path: str = field(default="direct", kw_only=True)
    """Which way through the solver gave the answer; `direct` where there is only one.

    A fallback's answer is as right as a fast path's, so only this shows that a fast path gave up.
    """
