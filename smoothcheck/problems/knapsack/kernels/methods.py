"""The search over lists of states, and the table over profits. All sums and comparisons are exact.

`pareto` is Nemhauser and Ullmann's method. `core` starts from the greedy packing and changes the cheapest
items first (see `pricing`), so it seldom looks past a few of them. It adds them to two lists in turn and
pairs their states, as Horowitz and Sahni do, which keeps both far shorter than one would be.
"""

import numpy as np

from smoothcheck.core.jit import inlined, inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.knapsack.kernels import limbs, lists, pricing
from smoothcheck.problems.knapsack.kernels.limbs import FIRST, MINUS, Field
from smoothcheck.problems.knapsack.kernels.lists import BEST, CHANGE, ROOM, TAG_BITS, ZERO, Cut
from smoothcheck.problems.knapsack.types import LIST_SHARE

_USUAL_WIDTH = 5
"""The limit on a list is for rows of two limbs a number. Wider rows get fewer."""
_SUM_ERROR = 1 + 2.0**-20
"""Times this, a float sum is surely above the true one."""
_MOST_TAGGED = 2**30
"""The longest list whose places fit in the high half of a tag."""
_FEW_WEIGHTS = 2.0**14
"""With weights of so few units, states coincide so often that one list does better than two."""


@inner
def _useful_items(profits: Floats, weights: Floats, room: float) -> tuple[Ints, float]:
    """The items that gain something and may fit, and the greatest of their weights."""
    items, count, heaviest = np.empty(len(profits), np.int64), 0, 0.0
    for item in range(len(profits)):
        if profits[item] > 0 and weights[item] <= room:
            items[count], count, heaviest = item, count + 1, max(heaviest, weights[item])
    return items[:count], heaviest


@inlined
def _set_room(
    room: Ints, spare: Ints, weight: Field, capacity: Floats, total: float, parts: Floats, x: Ints
) -> None:
    """The capacity less the weight of x. A capacity far past the total weight is cut to fit the field."""
    limbs.store(room, weight, capacity)
    if capacity[-1] > 2 * total:
        room[weight.first] = 1 << limbs.BITS
    for item in range(len(x)):
        if x[item]:
            limbs.store(spare, weight, parts[item])
            limbs.add(room, room, spare, MINUS, weight)


@inner
def _greedy(
    profits: Floats, weights: Floats, items: Ints, room: float, x: Ints, costs: Floats
) -> tuple[float, float]:
    """Packs x and makes a heap of the items by cost. Returns the price, and the costs' rounding error."""
    price = pricing.break_ratio(profits, weights, items, room)
    cost_error = pricing.pack_at(price, profits, weights, items, room, x, costs)
    for place in range(len(items) // 2 - 1, -1, -1):
        pricing.sift(costs, items, place, len(items))
    return price, cost_error


@kernel
def search(
    profits: Floats,
    profit_parts: Floats,
    weights: Floats,
    weight_parts: Floats,
    capacity: Floats,
    room: float,
    bounded: bool,
    limit: int,
) -> tuple[Ints, bool, int, int]:
    """The method `core` if `bounded`, else `pareto`. The arguments before it are the parts of `Items`.

    Returns the best packing found, whether it is optimal, the states in all, and in the last list.
    """
    items, heaviest = _useful_items(profits, weights, room)
    weight, total = limbs.field_for(weight_parts, items, FIRST)
    profit, _ = limbs.field_for(profit_parts, items, weight.limbs)
    n, width = len(items), weight.limbs + profit.limbs + 1
    x, merged = np.zeros(len(profits), np.int64), np.empty(len(profits), np.int64)
    costs, scratch = np.empty(n, np.float64), np.zeros((7, width), np.int64)
    price, cost_error = _greedy(profits, weights, items, room, x, costs) if bounded else (0.0, 0.0)
    _set_room(scratch[ROOM], scratch[CHANGE], weight, capacity, total, weight_parts, x)
    fits = limbs.compare(scratch[ROOM], scratch[ZERO], weight) >= 0  # Rounding may have misled `_greedy`.
    scratch[BEST, profit.first] = 0 if fits else -(1 << limbs.BITS)

    removable = addable = 0.0
    for item in items:
        removable += x[item] * weights[item] * _SUM_ERROR
        addable += (1 - x[item]) * weights[item] * _SUM_ERROR
    paired = bounded and heaviest > _FEW_WEIGHTS * 2.0**weight.exponent
    most = min(limit // LIST_SHARE * _USUAL_WIDTH // max(_USUAL_WIDTH, width) + 1, _MOST_TAGGED)
    front, back = np.zeros((1, width), np.int64), np.zeros((1, width), np.int64)
    spare, archives = np.zeros((0, width), np.int64), [merged][:0]
    count, back_count, stage, steps = 1, 1, 0, 0
    best_stage, best_tag, partner_tag = -1, 0, 0
    cut = Cut(0.0, 0.0, 0.0, -np.inf, 0.0, 0.0)
    while stage < n and 0 < count <= most and 0 < back_count <= most and steps <= limit:
        poll()
        item, left = items[0 if bounded else stage], n - stage - 1
        if bounded:
            costs[0], items[0] = costs[left], items[left]
            pricing.sift(costs, items, FIRST, left)
            cost = max(costs[0], 0.0)
            slope = 0.0 if paired else min(price, cost / heaviest)
            cut = Cut(price, cost, slope, 2.0**profit.exponent - cost_error, removable, addable)
        states, others, change, sign = front[:count], back[:back_count], scratch[CHANGE], 1 - 2 * x[item]
        if stage % TAG_BITS == 0:
            archives.append(lists.archive(states))
            archives.append(lists.archive(others))
        limbs.store(change, weight, weight_parts[item])
        limbs.store(change, profit, profit_parts[item])
        change[-1], merged[stage] = 1 << (stage % TAG_BITS), item
        state, other = lists.best_pair(states, others, scratch, sign, weight, profit)
        if state >= 0:
            best_stage, best_tag, partner_tag = stage, states[state, -1] | change[-1], others[other, -1]
        if len(spare) < 2 * count:
            spare = np.empty((3 * count + 64, width), np.int64)
        count = lists.merge(states, spare, scratch, sign, weight, profit, cut)
        front, spare, stage, steps = spare, front, stage + 1, steps + count
        if paired:
            front, back, count, back_count = back, front, back_count, count

    side = best_stage % 2 if paired else 0
    lists.undo(x, best_tag, best_stage, side, merged, archives)
    lists.undo(x, partner_tag, best_stage, 1 - side, merged, archives)
    if best_stage < 0 and not fits:
        x = np.zeros(len(x), np.int64)
    return x, stage == n or min(count, back_count) == 0, steps, count


@kernel
def table(levels: Ints, weight_parts: Floats, capacity: Floats, items: Ints) -> Ints:
    """The pseudopolynomial table: the packing of `items` with the greatest sum of `levels`.

    For each sum it keeps the most room that a packing leaves.
    """
    weight, total = limbs.field_for(weight_parts, items, FIRST)
    x, cells, top = np.zeros(len(levels), np.int64), 1, 0
    for item in items:
        cells += levels[item]
    rooms, scratch = np.zeros((cells, weight.limbs), np.int64), np.zeros((2, weight.limbs), np.int64)
    change, trial = scratch[0], scratch[1]
    _set_room(rooms[0], change, weight, capacity, total, weight_parts, x)
    for level in range(1, cells):
        rooms[level, 0] = -1  # No room stands for no packing.
    taken = np.zeros((len(items), cells), np.bool_)
    for row in range(len(items)):
        poll()
        limbs.store(change, weight, weight_parts[items[row]])
        for level in range(top, -1, -1):
            higher = level + levels[items[row]]
            limbs.add(trial, rooms[level], change, MINUS, weight)
            if trial[0] >= 0 and limbs.compare(trial, rooms[higher], weight) > 0:
                limbs.copy(rooms[higher], trial, weight.limbs)
                taken[row, higher], top = True, max(top, higher)
    for row in range(len(items) - 1, -1, -1):
        x[items[row]] = taken[row, top]
        top -= x[items[row]] * levels[items[row]]
    return x
