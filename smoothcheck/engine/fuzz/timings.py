"""What a variant has needed so far, by size and hardness. It steers time limits, and decides no verdict."""

import functools
import math
from dataclasses import dataclass

SLOW = 1.0
"""A search cuts a call off after so many seconds, to look into it, unless longer ones have ended."""
SET_UP_RATIO = 5
"""A call was setting the variant up, if it is so many times quicker when it is repeated."""
_MARGIN, _SHORTEST = 100, 0.005
"""While shrinking, a call gets so many times its usual need, and at least so many seconds."""


@functools.lru_cache(4096)
def band(size: int) -> int:
    """Sizes in steps of about 1.4. A band starts just past each power of two, where integers overflow."""
    if size <= 4:
        return size
    top = (size - 1).bit_length()
    return 2 * top - 1 + (size > 3 << (top - 2))


def _level(hardness: float) -> int:
    """Hardness in steps of a factor 4."""
    return int(math.log(min(hardness, 1e300), 4)) if hardness >= 4 else 0


@dataclass(slots=True)
class _Times:
    calls: int = 0
    total: float = 0.0
    longest: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.calls


class Timings:
    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], _Times] = {}

    def __bool__(self) -> bool:
        return bool(self._cells)

    def record(self, size: int, hardness: float, seconds: float) -> None:
        self._add((band(size), _level(hardness)), 1, seconds, seconds)

    def merge(self, other: "Timings") -> None:
        for key, times in other._cells.items():
            self._add(key, times.calls, times.total, times.longest)

    def _add(self, key: tuple[int, int], calls: int, total: float, longest: float) -> None:
        times = self._cells.get(key) or self._cells.setdefault(key, _Times())
        times.calls += calls
        times.total += total
        if longest > times.longest:
            times.longest = longest

    @property
    def quickest(self) -> float:
        """The mean time on the easiest instances."""
        return min((times.mean for times in self._cells.values()), default=0.0)

    @property
    def longest(self) -> float:
        return max((times.longest for times in self._cells.values()), default=0.0)

    def ample(self, size: int, hardness: float = math.inf) -> float:
        """Seconds that are far more than instances up to this size and hardness have needed."""
        if not self:
            return SLOW
        here = band(size), _level(hardness)
        below = [times for key, times in self._cells.items() if key[0] <= here[0] and key[1] <= here[1]]
        below = below or [self._cells[min(self._cells)]]
        mean, longest = max(times.mean for times in below), max(times.longest for times in below)
        return max(_SHORTEST, min(_MARGIN * mean, max(0.1, 4 * longest)))
