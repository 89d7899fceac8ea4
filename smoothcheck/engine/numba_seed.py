"""numba keeps its own random generators, one set a thread, which only jitted code can seed."""

import random

import numba
import numpy as np

from smoothcheck.core.jit import kernel


@kernel
def seed_numba(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


@kernel(parallel=True)
def seed_prange(seed: int) -> None:
    """Seeds the thread that runs `prange` loops, where there is only one."""
    for _ in numba.prange(1):
        random.seed(seed)
        np.random.seed(seed)
