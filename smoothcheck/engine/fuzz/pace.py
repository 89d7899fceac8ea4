"""What a variant has needed so far, by size and hardness, and the time limits that follow.

Slow is not wrong. A call is a hang only if it outlasts by orders of magnitude what the same variant
needs on instances as large and as hard.
"""

import functools
import math
from dataclasses import dataclass

MARGIN = 100
"""How many times its usual need a call gets."""
SHORTEST, SECOND, UNCOMPARED, LONGEST = 0.005, 1.0, 10.0, 12.0
"""The least cut-off in shrinking; the least limit that confirms a hang; that limit when no call has
ever finished; and the longest that is worth waiting for."""


@functools.lru_cache(4096)
def band(size: int) -> int:
    """Sizes in steps of about 1.4. A band starts just past each power of two, where integers overflow."""
    if size <= 4:
        return size
    top = (size - 1).bit_length()
    return 2 * top - 1 + (size > 3 << (top - 2))


def _level(hardness: float) -> int:
    return int(math.log(min(hardness, 1e300), 4)) if hardness >= 4 else 0


@dataclass(slots=True)
class _Times:
    size: int
    calls: int = 0
    total: float = 0.0
    longest: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.calls


class Pace:
    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], _Times] = {}

    def __bool__(self) -> bool:
        return bool(self._cells)

    def record(self, size: int, hardness: float, seconds: float) -> None:
        self._add((band(size), _level(hardness)), size, 1, seconds, seconds)

    def merge(self, other: "Pace") -> None:
        for key, times in other._cells.items():
            self._add(key, times.size, times.calls, times.total, times.longest)

    def _add(self, key: tuple[int, int], size: int, calls: int, total: float, longest: float) -> None:
        times = self._cells.get(key) or self._cells.setdefault(key, _Times(size))
        times.calls += calls
        times.total += total
        if longest > times.longest:
            times.longest = longest
        if size > times.size:
            times.size = size

    def usual(self, size: int, hardness: float = math.inf) -> tuple[float, float]:
        """The mean and the longest time on instances up to this size and hardness.

        Past the largest size on record, both are stretched as for a cubic algorithm.
        """
        here = band(size), _level(hardness)
        below = [times for key, times in self._cells.items() if key[0] <= here[0] and key[1] <= here[1]]
        below = below or [self._cells[min(self._cells)]]
        stretch = max(1.0, size / max(times.size for times in self._cells.values())) ** 3
        return stretch * max(times.mean for times in below), stretch * max(times.longest for times in below)

    def cut_off(self, size: int, hardness: float) -> float:
        """The short limit under which a hang is shrunk. It only steers: `full_limit` decides."""
        if not self:
            return SECOND
        mean, longest = self.usual(size, hardness)
        return max(SHORTEST, min(MARGIN * mean, max(0.25, 4 * longest)))

    def full_limit(self, size: int, hardness: float) -> float:
        """The time after which a call is a hang."""
        if not self:
            return UNCOMPARED
        mean, longest = self.usual(size, hardness)
        return max(SECOND, MARGIN * mean, 20 * longest, 10 * self._worst_case(hardness))

    def _worst_case(self, hardness: float) -> float:
        """The time that this hardness would take if the variant's time kept in step with hardness.

        Hard instances are often lucky, so finishing some proves little where the time has been seen to
        grow with hardness at a fixed size. Far easier ones are left out: their time is all overhead.
        """
        level = _level(hardness)
        easier = {key: times for key, times in self._cells.items() if key[1] <= level}
        lowest = min(level // 2, max((key[1] for key in easier), default=0))
        near = {key: times for key, times in easier.items() if key[1] >= lowest}
        if sum(times.calls for key, times in self._cells.items() if key[1] >= level) >= 20:
            quickest: dict[int, float] = {}
            for (size_band, _), times in self._cells.items():
                quickest[size_band] = min(quickest.get(size_band, math.inf), times.mean)
            near = {key: times for key, times in near.items() if times.longest > 10 * quickest[key[0]]}
        return max((times.longest * 4.0 ** (level - key[1]) for key, times in near.items()), default=0.0)
