"""`solve`, and the built-in rules that `measure` runs, on top of the kernels."""

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.problems.two_opt.kernels import nearby, replay, sweeps
from smoothcheck.problems.two_opt.kernels.exact import INTEGER_FALLBACKS
from smoothcheck.problems.two_opt.kernels.metrics import CODES, tour_length
from smoothcheck.problems.two_opt.types import (
    GADGET_POINTS,
    MOST_GADGETS,
    MOST_POINTS,
    Descent,
    checked_arguments,
)

_NO_LOG = np.empty((0, 4), np.int64)
_RESET = np.array([
    (0, 2, 10, 11), (9, 8, 3, 1), (9, 3, 6, 7), (5, 4, 2, 11), (0, 10, 1, 8), (6, 9, 4, 11), (2, 5, 3, 7)
])  # fmt: skip
"""The swaps that straighten a block, numbered 0 to 3, and cross the next gadget, numbered 4 to 11."""
_LEAST_SIGMA = 1e-100
"""Below this no bound is given, since it could overflow."""


def solve(
    points: ArrayLike,
    tour: ArrayLike | None = None,
    *,
    metric: str = "l1",
    rule: str = "nearby",
    trace: bool = False,
) -> Descent:
    """Swaps pairs of edges until no swap shortens the tour, with exact signs on any finite floats.

    `first` sweeps the pairs in order and swaps at once, `best` takes the largest gain, and `nearby`
    searches a spatial index. Without `tour`, the start is the nearest-neighbour tour from point 0.
    `path` is `floats`, or `integers` if some sign needed Python's integers, which are far slower.
    """
    points, tour = checked_arguments(points, tour, metric, rule)
    if not trace:
        return descend(points, CODES[metric], tour, rule)
    # A first run counts the swaps, so that the second can log them all.
    steps = descend(points, CODES[metric], None if tour is None else tour.copy(), rule).steps
    return descend(points, CODES[metric], tour, rule, np.empty((steps, 4), np.int64))


def descend(data: Floats, metric: int, tour: Ints | None, rule: str, log: Ints | None = None) -> Descent:
    """`solve` on checked arguments and any metric's code. It changes `tour` in place."""
    construct = tour is None
    rows = _NO_LOG if log is None else log
    fallbacks_before = INTEGER_FALLBACKS.count
    if tour is None:
        tour = np.empty(len(data), np.int64)
    if construct or rule == "nearby":
        steps = nearby.search(data, metric, tour, rows, construct, rule == "nearby")
    if rule != "nearby":
        steps = (sweeps.first if rule == "first" else sweeps.best)(data, metric, tour, rows)
    descent = Descent(tour, "local-optimum", tour_length(data, metric, tour), steps, log)
    descent.path = "floats" if fallbacks_before == INTEGER_FALLBACKS.count else "integers"
    return descent


def best_swap(data: Floats, metric: int, tour: Ints, floor: float) -> list[int] | None:
    """The tour's best swap if it gains more than `floor`; otherwise an improving swap or None."""
    i, j = sweeps.best_pair(data, metric, tour, floor)
    return None if i == j else [int(point) for point in sweeps.swap_at(tour, i, j)]


@functools.cache
def script(depth: int) -> Ints:
    """The 2^(depth + 3) - 14 swaps on the largest `depth` of `families.gadgets`, as rows u, v, x, y."""
    if depth == 1:
        return np.array([(0, 2, 1, 3), (4, 6, 5, 7)])
    resets = [np.where(_RESET < 4, _RESET + block, _RESET + 4) for block in (0, 4)]
    rest = script(depth - 1) + GADGET_POINTS
    return np.concatenate([resets[0], rest, resets[1], rest])


def follow_script(instance: Instance, setting: Setting) -> Descent:
    """Plays the script on as many gadgets as noise has left intact, then finishes with the rule `first`."""
    points, metric = instance["points"], CODES[instance["metric"]]
    tour, played = instance["tour"].copy(), 0
    for depth in range(1, min(len(points) // GADGET_POINTS, MOST_GADGETS) + 1):
        deeper = instance["tour"].copy()
        if replay.play(points, metric, deeper, script(depth)) < len(script(depth)):
            break
        tour, played = deeper, len(script(depth))
    result = descend(points, metric, tour, "first")
    result.steps += played
    return result


def _follow_rule(rule: str, instance: Instance, setting: Setting) -> Descent:
    return descend(instance["points"], CODES[instance["metric"]], instance["tour"].copy(), rule)


SOLVERS: dict[str, Callable[[Instance, Setting], Descent]] = {
    **{rule: functools.partial(_follow_rule, rule) for rule in MOST_POINTS},
    "scripted": follow_script,
}


def mean_steps_bound(n: int, phi: float) -> float:
    """Claim A4: the mean number of swaps in l1 under any rule, when no density exceeds phi."""
    return phi * n * math.perm(n, 4) * (1 + math.lgamma(n) - math.log(2))


def bound(solver: str, centre: Instance, sigma: float) -> float | None:
    """`mean_steps_bound` under box noise. Nothing is proven here for l2, or without noise."""
    if centre["metric"] != "l1" or sigma < _LEAST_SIGMA:
        return None
    return mean_steps_bound(len(centre["points"]), min(sigma, 1.0) ** -2)
