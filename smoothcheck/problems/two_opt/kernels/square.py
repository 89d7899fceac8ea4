"""Keeps points in the unit square. Families and noise do so for every instance, so it is compiled."""

from smoothcheck.core.jit import kernel
from smoothcheck.core.noise import SMALLEST
from smoothcheck.core.types import Floats


@kernel
def clip_to_square(points: Floats) -> Floats:
    """Clips the points to the unit square and flushes tiny coordinates to zero, in place."""
    for k in range(len(points)):
        for axis in range(2):
            points[k, axis] = 0.0 if points[k, axis] < SMALLEST else min(points[k, axis], 1.0)
    return points
