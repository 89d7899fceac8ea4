"""Makes a given sequence of swaps, checking each one: the kernel of the rule `scripted`."""

import numpy as np

from smoothcheck.core.jit import kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.two_opt.kernels.nearby import beside, make_swap
from smoothcheck.problems.two_opt.kernels.signs import NO_SWAP, gains_more


@kernel
def play(points: Floats, metric: int, tour: Ints, swaps: Ints) -> int:
    """Makes the swaps in place, up to the first that doesn't fit the tour or improve it. Counts them."""
    place = np.empty(len(tour), np.int64)
    for k in range(len(tour)):
        place[tour[k]] = k
    for step in range(len(swaps)):
        poll()
        swap = u, v, x, y = swaps[step, 0], swaps[step, 1], swaps[step, 2], swaps[step, 3]
        side = 1 if beside(tour, place, u, 1) == v else -1
        fits = beside(tour, place, u, side) == v and beside(tour, place, x, side) == y
        if not (fits and gains_more(points, metric, swap, NO_SWAP)):
            return step
        make_swap(tour, place, swap)
    return len(swaps)
