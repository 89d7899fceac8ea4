"""Keeps each source of a search away from the instances on which the variant has been too slow."""

import bisect
import math

from smoothcheck.engine.fuzz.timings import band

_SLOW_SOURCES = 3
"""A counted search gives up a size for all sources once so many were too slow at it."""


class Ceilings:
    """`easing` is the factor by which a slow call lowers the hardness; None if the problem tells none."""

    def __init__(self, easing: float | None, timed: bool) -> None:
        self._easing, self._timed = easing, timed
        self._hardest: dict[str, float] = {}
        self._too_large: dict[str, int] = {}
        self._too_large_for_all = math.inf

    def hardest(self, source: str) -> float:
        return self._hardest.get(source, math.inf)

    def allows(self, source: str, size: int) -> bool:
        return size < min(self._too_large.get(source, math.inf), self._too_large_for_all)

    def forget_hardness(self) -> None:
        self._hardest.clear()

    def lower(self, source: str, size: int, hardness: float) -> None:
        """A call took too long: its source gets easier instances, or else those of smaller bands.

        A counted search has no measured costs to go by, so it gives up sizes sooner.
        """
        if self._easing and hardness > self._easing:
            again = source in self._hardest
            self._hardest[source] = min(self.hardest(source), hardness / self._easing)
            if self._timed or not again:
                return
        start_of_band = bisect.bisect_left(range(size), band(size), key=band)
        self._too_large[source] = min(self._too_large.get(source, size), start_of_band)
        if not self._timed and len(self._too_large) >= _SLOW_SOURCES:
            self._too_large_for_all = sorted(self._too_large.values())[_SLOW_SOURCES - 1]
