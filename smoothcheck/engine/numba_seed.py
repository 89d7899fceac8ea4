"""numba keeps its own random generators, which only jitted code can seed."""

import random

import numpy as np

from smoothcheck.core.jit import kernel


@kernel
def seed_numba(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
