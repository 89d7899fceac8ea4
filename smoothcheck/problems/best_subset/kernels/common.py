"""What the searches in both losses use."""

from smoothcheck.core.jit import inner
from smoothcheck.core.types import Floats, Ints

DEPENDENT = 1e-12
"""A scaled column this near to the span of the chosen ones counts as lying in it."""


@inner
def rank_by(scores: Floats, order: Ints, count: int) -> None:
    """Fills `order` with the first `count` indices by ascending score. Shell sort compiles quickly."""
    for j in range(count):
        order[j] = j
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for j in range(gap, count):
            moving, place = order[j], j
            while place >= gap and scores[order[place - gap]] > scores[moving]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = moving
