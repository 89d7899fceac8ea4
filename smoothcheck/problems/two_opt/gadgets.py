"""Instances with improving sequences of exponential length, and the order of swaps that takes them.

The l2 gadgets follow Englert, Roeglin and Voecking, "Worst Case and Probabilistic Analysis of the
2-Opt Algorithm for the TSP". Each gadget has two blocks of four points. While a block goes from
crossed to straight, it crosses both blocks of the next smaller gadget again.
"""

import functools

import numpy as np

from smoothcheck.core.jit import kernel, poll
from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.problems.two_opt.interface import Descent
from smoothcheck.problems.two_opt.jitted import descend
from smoothcheck.problems.two_opt.metrics import CODES
from smoothcheck.problems.two_opt.nearby import beside, make_swap
from smoothcheck.problems.two_opt.signs import NO_SWAP, gains_more

SIZES = range(8, 129, 8)
_SMALLEST = {
    "l1": [(2, 1), (-12, 12), (-8, -10), (6, -11), (12, 2), (3, 1), (-10, -11), (7, -12)],
    "l2": [(0, 0), (10, 0), (-1, 14), (-11, 48)] * 2,
}
_RESET = np.array([
    (0, 2, 10, 11), (9, 8, 3, 1), (9, 3, 6, 7), (5, 4, 2, 11), (0, 10, 1, 8), (6, 9, 4, 11), (2, 5, 3, 7)
])  # fmt: skip
"""The swaps between a block, numbered 0 to 3, and the next gadget, numbered 4 to 11."""


def _start(n: int) -> Ints:
    return np.r_[0, 2, 1, 3, 4, 6, 5, 7, 8:n]


@functools.cache
def instance(n: int, metric: str) -> Instance:
    """n / 8 gadgets. A whole shift and a power of two bring them into the unit square, without rounding."""
    gadgets = [np.array(_SMALLEST[metric], dtype=np.float64)]
    while 8 * len(gadgets) < n:
        x, y = gadgets[0].T
        gadgets.insert(0, np.column_stack((3 * x, 3 * y) if metric == "l1" else (3 * y - 12, 1 - 3 * x)))
    points = np.concatenate(gadgets)
    points -= points.min(axis=0)
    return {"points": points / 2 ** int(points.max()).bit_length(), "tour": _start(n), "metric": metric}


@functools.cache
def script(depth: int) -> Ints:
    """The 2^(depth + 3) - 14 swaps on the `depth` largest gadgets, a row u, v, x, y for each."""
    if depth == 1:
        return np.array([(0, 2, 1, 3), (4, 6, 5, 7)])
    resets = [np.where(_RESET < 4, _RESET + block, _RESET + 4) for block in (0, 4)]
    rest = script(depth - 1) + 8
    return np.concatenate([resets[0], rest, resets[1], rest])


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


def follow_script(instance: Instance) -> Descent:
    """Plays the script on as many gadgets as noise has left intact, then finishes with the rule `first`."""
    points, metric = instance["points"], CODES[instance["metric"]]
    tour, played = instance["tour"].copy(), 0
    for depth in range(1, min(len(points), SIZES[-1]) // 8 + 1):
        deeper = instance["tour"].copy()
        if play(points, metric, deeper, script(depth)) < len(script(depth)):
            break
        tour, played = deeper, len(script(depth))
    result = descend(points, metric, tour, "first")
    result.steps += played
    return result
