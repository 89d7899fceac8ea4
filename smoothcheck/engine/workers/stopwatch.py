"""Time budgets that don't count *overhead*: compiling, and whatever else a process does only once.

A worker's `clock` and the parent's `Pool` know the overhead so far, and make these stopwatches. No other
code keeps account of it.
"""

import contextlib
import math
from collections.abc import Callable, Iterator


class Stopwatch:
    """The seconds since it was made, apart from overhead. `now` and `overhead` both only grow."""

    def __init__(
        self, now: Callable[[], float], overhead: Callable[[], float], most_overhead: float = math.inf
    ) -> None:
        """Overhead past `most_overhead` counts like any other time, so that a budget is sure to run out."""
        self._now, self._overhead, self._most_overhead = now, overhead, most_overhead
        self._started, self._earlier_overhead = now(), overhead()

    @property
    def seconds(self) -> float:
        overhead = min(self._overhead() - self._earlier_overhead, self._most_overhead)
        return max(0.0, self._now() - self._started - overhead)

    def discount(self, seconds: float) -> None:
        """Takes back seconds that have turned out to be overhead."""
        self._started += min(seconds, self.seconds)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        now, overhead = self._now(), self._overhead()
        try:
            yield
        finally:
            self._started += self._now() - now
            self._earlier_overhead += self._overhead() - overhead
