"""Seeds the global random generators in a worker, so that a randomised variant replays.

Which of `prange`'s threads draws which numbers is a matter of chance. So a worker runs those loops
on one thread, as it does BLAS.
"""

import functools
import random
import sys
from collections.abc import Callable

import numpy as np

from smoothcheck.engine.numba_import import on_compiling, threading_layer, when_numba_loads


def _load_numba_seeder() -> Callable[[int], None]:
    from smoothcheck.engine.numba_seed import seed_numba

    seed_numba.compile("(int64,)")  # type: ignore[attr-defined]
    return seed_numba


class _NumbaSeeder:
    """numba may be imported, and its threads started, during a call. They then get that call's seed."""

    def __init__(self) -> None:
        self._seed, self._has_threads = 0, False
        self._kernels: list[Callable[[int], None]] = []
        when_numba_loads(self._start)

    def __call__(self, seed: int) -> None:
        self._seed = seed
        for kernel in self._kernels:
            kernel(seed)

    def _add(self, kernel: Callable[[int], None]) -> None:
        self._kernels.append(kernel)
        kernel(self._seed)

    def _start(self) -> None:
        self._add(_load_numba_seeder())
        self._look_for_threads()
        on_compiling(lambda: None, self._look_for_threads)

    def _look_for_threads(self) -> None:
        if self._has_threads or not (layer := threading_layer()):
            return
        self._has_threads = True
        sys.modules["numba"].set_num_threads(1)
        if layer == "workqueue":  # With the others, the one thread is the caller's own.
            from smoothcheck.engine.numba_seed import seed_prange

            self._add(lambda seed: seed_prange(seed ^ 0x5EED5EED))


@functools.cache
def _numba_seeder() -> _NumbaSeeder:
    return _NumbaSeeder()


def seed_jitted(seed: int) -> None:
    """Seeds numba's generators, which are all that a jitted function can reach."""
    _numba_seeder()(seed)


def seed_globals(seed: int) -> None:
    """Seeds `random`, NumPy's and numba's generators."""
    seed_jitted(seed)
    random.seed(seed)
    np.random.seed(seed)


def preload() -> None:
    """Loads the compiled code that seeding needs, for forks to inherit. It seeds nothing."""
    if "numba" in sys.modules:
        _load_numba_seeder()
