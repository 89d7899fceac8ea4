"""Decides whether a search that found no fault has tested enough to pass."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from smoothcheck.core.adversary import Family

MAX_SKIPPED = 0.5
"""The share of the smallest instances that may go unjudged, by default."""
FEWEST_CASES = 10
"""A timed search that judged fewer has tested next to nothing."""
SMALLEST_SIZES = 8
"""So many sizes, from the least that was asked for, are the smallest."""


class SmallCases:
    """Counts which of the families' smallest instances were judged."""

    def __init__(self, families: Sequence[Family], sizes: tuple[int, int]) -> None:
        least = min(family.within(*sizes)[0] for family in families)
        self._smallest = range(least, min(least + SMALLEST_SIZES, sizes[1] + 1))
        self._families = {family.name for family in families}
        self._calls: dict[int, dict[str, Counter[bool]]] = defaultdict(lambda: defaultdict(Counter))

    def count(self, source: str, size: int, judged: bool, calls: int = 1) -> None:
        """Those of a local search don't count: they descend from those that the variant accepts."""
        if size in self._smallest and source in self._families:
            self._calls[size][source][judged] += calls

    @property
    def share_skipped(self) -> float:
        """Each size weighs the same, and so does each family in it: declining is quick, so it is met more."""
        by_size = [
            statistics.fmean(calls[False] / calls.total() for calls in families.values())
            for families in self._calls.values()
        ]
        return statistics.fmean(by_size) if by_size else 0.0

    def doubts(self, judged: int, asked: int | None, max_skipped: float) -> Iterator[str]:
        """Each way in which too little was tested. `asked` is None for a timed search."""
        if asked is not None and judged < asked:
            yield f"it judged {judged:,} of the {asked:,} cases asked for"
        elif asked is None and judged < FEWEST_CASES:
            yield f"it judged {judged} of the {FEWEST_CASES} cases that a pass needs"
        if (share := self.share_skipped) > max_skipped:
            low, high = self._smallest[0], self._smallest[-1]
            sizes = f"size {low}" if low == high else f"sizes {low} to {high}"
            yield (
                f"{share:.0%} of the smallest instances ({sizes}) were declined, given up on or cut off, "
                f"and --max-skipped allows {max_skipped:.0%}"
            )
