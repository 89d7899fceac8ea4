"""What a packing must satisfy, and how much work it may take to find one."""

import math
import reprlib
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact
from smoothcheck.core.errors import Skip, Violation
from smoothcheck.core.grades import Miss, Scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.problems.knapsack.kernels import methods

CHECKS = {
    "fits": "the load is at most the capacity + tol",
    "optimal": "the profit is at least the optimum at the capacity - tol, less tol",
}
_ORACLE_STATES = 1_500_000
"""Past this many states the check gives up, unless it has found a better packing already."""
_GRID = 2.0**20
"""On multiples of one over this, float sums are exact, so the capacity gets no tolerance."""
_COARSE_GRID = 2.0**6
"""Multiples of one over this survive float32 and six decimals, so a tight fit must be seen."""
_MOST_ITEMS_COUNTED = 990
"""With more, the number of subsets would come close to overflowing a float."""


def _packing(answer: Any, n: int) -> Ints:
    x = answers.whole_vector(answer, n)
    if (higher_bits := x >> 1).any():
        where = int(np.flatnonzero(higher_bits)[0])
        raise Violation("malformed", f"entry {where} of the answer is {x[where]}, not 0 or 1")
    return x


def _on_grid(weights: Floats, capacity: float, grid: float) -> bool:
    return not (capacity * grid % 1 or (weights * grid % 1).any())


def _best(profits: Floats, weights: Floats, room: float) -> tuple[Ints, bool]:
    """The best packing that was found, and whether it is optimal."""
    best, optimal, _, _ = methods.search(
        profits, profits[:, None], weights, weights[:, None], np.array([room]), room, True, _ORACLE_STATES
    )
    return best, optimal


def _changes(x: Ints, best: Ints) -> str:
    """How to get from one packing to the other, in words."""
    moves = {"taking out": np.flatnonzero(x > best).tolist(), "putting in": np.flatnonzero(x < best).tolist()}
    return " and ".join(f"{move} items {reprlib.repr(items)}" for move, items in moves.items() if items)


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    """Raises `Violation`, or returns the share of the tolerance that the answer uses."""
    profits, weights = (np.ascontiguousarray(instance[key], np.float64) for key in ("profits", "weights"))
    capacity, tol, x = float(instance["capacity"]), setting.tol, _packing(answer, len(profits))
    slack = 0.0 if _on_grid(weights, capacity, _GRID) else tol
    packed = weights[x == 1].tolist()
    # fsum rounds once, at the end, so its sign is exact.
    excess = math.fsum([*packed, -capacity])
    if excess > 0 and math.fsum([*packed, -capacity, -slack]) > 0 and "fits" not in setting.skip:
        message = f"the load is {excess:.3g} over the capacity, {capacity:.9g}"
        raise Violation("fits", message, {"excess": excess}, Miss(excess, capacity + excess))
    closeness = min(1.0, max(0.0, excess) / slack) if slack else 0.0
    if "optimal" in setting.skip:
        return closeness

    room = max(0.0, math.nextafter(capacity - slack, 0)) if slack else capacity
    best, optimal = _best(profits, weights, room)
    gains = (profits * (best - x)).tolist()
    loss = math.fsum(gains)
    if loss > 0 and math.fsum([*gains, -tol]) > 0:
        raise _suboptimal(profits, weights, capacity, x, best, room, tol)
    if not optimal:
        raise Skip("too many states to check the answer")
    return max(closeness, loss / tol) if tol else closeness


def _suboptimal(
    profits: Floats, weights: Floats, capacity: float, x: Ints, best: Ints, room: float, tol: float
) -> Violation:
    """The violation of an answer x that `best` beats.

    A variant's tolerance on the capacity can cost it a whole item. So the miss is the lesser of what a
    better packing gains and of the room that it leaves. If that is small, a packing that leaves more
    room may still show a gross miss, and then it is the witness.
    """

    def gain(packing: Ints) -> float:
        return math.fsum((profits * (packing - x)).tolist())

    def miss(packing: Ints) -> Miss:
        gained = Miss(gain(packing), float(profits @ packing))
        if _on_grid(weights, capacity, _COARSE_GRID) or not weights[packing > x].any():
            return gained
        spare = Miss(max(0.0, capacity - math.fsum(weights[packing == 1].tolist())), capacity)
        return min(gained, spare, key=lambda each: each.grossness)

    if miss(best).grossness <= 1 and capacity:
        # Just over the least spare room that counts as gross.
        margin = 1.001 * capacity / Miss(capacity, capacity).grossness
        roomier, _ = _best(profits, weights, max(0.0, min(room, capacity - margin)))
        if gain(roomier) > tol and miss(roomier).grossness > 1:
            best = roomier
    if exact.dot(weights, best) > room:
        raise RuntimeError("the built-in solver returned a packing that doesn't fit")
    message = f"the profit is {profits @ x:.9g}, but {_changes(x, best)} fits and gains {gain(best):.3g}"
    return Violation("optimal", message, {"better": best.tolist()}, miss(best))


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """The magnitudes of the inputs that the variant takes."""
    received = [instance[key] for key in ("profits", "weights", "capacity") if key in setting.takes]
    return entry_scales(*received) if received else []


def hardness(instance: Instance) -> float:
    """The number of subsets, plus for whole numbers the cells of a table over the capacity."""
    n = len(instance["weights"])
    cells = n * instance["capacity"] if "scale" in instance else 0
    return 2.0 ** min(n, _MOST_ITEMS_COUNTED) + cells
