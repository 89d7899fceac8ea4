"""The linear relaxation: a price for weight, and each item's reduced cost at that price.

At any price, the relaxation packs the items with profit > price * weight, and values the room left over
at that price. No packing earns more than that, less the cost |profit - price * weight| of each item on
which it differs. So the items of least cost are the first to change.
Floats suffice here, as a price a little off only weakens the bound.
"""

import numpy as np

from smoothcheck.core.jit import inlined, inner
from smoothcheck.core.types import Floats, Ints

ROUNDING = 2.0**-47
"""Well above the relative error of any term in a bound."""


@inner
def break_ratio(profits: Floats, weights: Floats, items: Ints, room: float) -> float:
    """The ratio of the first item that the greedy packing can't fit, or 0. A weighted quickselect."""
    ratios, loads, count = np.empty(len(items), np.float64), np.empty(len(items), np.float64), 0
    for item in items:
        ratios[count], loads[count] = profits[item] / weights[item], weights[item]
        count += weights[item] > 0
    draw = 1
    while count:
        draw = draw * 48271 % 2147483647
        pivot, above, level = ratios[draw % count], 0.0, 0.0
        for i in range(count):
            above += loads[i] * (ratios[i] > pivot)
            level += loads[i] * (ratios[i] == pivot)
        if above <= room < above + level:
            return pivot
        side, kept = 1.0 if above > room else -1.0, 0
        room -= (above + level) * (side < 0)
        for i in range(count):
            ratios[kept], loads[kept] = ratios[i], loads[i]
            kept += side * ratios[i] > side * pivot
        count = kept
    return 0.0


@inlined
def pack_at(
    price: float, profits: Floats, weights: Floats, items: Ints, room: float, x: Ints, costs: Floats
) -> float:
    """Fills in the greedy packing and the least that each item costs. Returns a bound on their rounding.

    Items that cost nothing get small negative costs, which make packed and unpacked ones take turns.
    """
    for i in range(len(items)):
        profit, weight = profits[items[i]], weights[items[i]]
        costs[i] = abs(profit - price * weight) - ROUNDING * (profit + price * weight)
        x[items[i]] = (costs[i] > 0) & (profit > price * weight)
        room -= x[items[i]] * weight
    cost_error, packed, unpacked = 0.0, 0, 0
    for i in range(len(items)):
        if costs[i] <= 0:
            cost_error += 4 * ROUNDING * profits[items[i]]
            if weights[items[i]] <= room:
                x[items[i]], room, packed = 1, room - weights[items[i]], packed + 1
                costs[i] = -1 / packed
            else:
                unpacked += 1
                costs[i] = -1 / unpacked
    return cost_error


@inlined
def sift(costs: Floats, items: Ints, place: int, size: int) -> None:
    """Moves an entry down to its place in a heap with the least cost on top."""
    cost, item = costs[place], items[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += costs[min(child + 1, size - 1)] < costs[child]
        if costs[child] >= cost:
            break
        costs[place], items[place], place = costs[child], items[child], child
    costs[place], items[place] = cost, item
