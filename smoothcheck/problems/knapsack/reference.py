"""The three methods in plain Python, on exact whole numbers."""

import bisect
import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.inputs import as_count
from smoothcheck.core.types import Status
from smoothcheck.problems.knapsack.types import (
    LIST_SHARE,
    MAX_STATES,
    Packing,
    as_items,
    scaled_to_integers,
    table_cells,
)


class Item(NamedTuple):
    """An item, or a set of them: `mask` has a bit for each."""

    weight: int
    profit: int
    mask: int


class Solution(NamedTuple):
    """What a method returns: a `Packing` whose answer is still a mask."""

    mask: int
    optimal: bool
    steps: int
    last: int = 0
    bits: int | None = None


def _add_item(states: list[Item], item: Item, capacity: int) -> list[Item]:
    """The Pareto set once the item may be packed too: by weight, each more profitable than the last."""
    grown = [
        Item(weight + item.weight, profit + item.profit, mask | item.mask) for weight, profit, mask in states
    ]
    front: list[Item] = []
    for state in sorted(states + grown, key=lambda state: (state.weight, -state.profit)):
        if state.weight <= capacity and (not front or state.profit > front[-1].profit):
            front.append(state)
    return front


def _pareto(items: list[Item], capacity: int, limit: int, hopeful: Callable | None = None) -> Solution:
    """Nemhauser and Ullmann's method. `hopeful(state, items done, best profit)` may thin out the lists."""
    best = Item(0, 0, 0)
    states, steps = [best], 0
    for done, item in enumerate(items, 1):
        if steps > limit or len(states) > limit // LIST_SHARE + 1:
            return Solution(best.mask, False, steps, len(states))
        states = _add_item(states, item, capacity)
        best = max([best, *states[-1:]], key=lambda state: state.profit)
        if hopeful:
            states = [state for state in states if hopeful(state, done, best.profit)]
        steps += len(states)
    return Solution(best.mask, True, steps, len(states))


def _core(items: list[Item], capacity: int, limit: int) -> Solution:
    """Pareto lists by falling ratio, without states that Dantzig's bound puts below the greedy packing."""
    items = sorted(items, key=lambda item: Fraction(item.weight, item.profit))
    weights = [0, *itertools.accumulate(item.weight for item in items)]
    profits = [0, *itertools.accumulate(item.profit for item in items)]
    greedy = profits[bisect.bisect_right(weights, capacity) - 1]

    def hopeful(state: Item, done: int, best: int) -> bool:
        reach = weights[done] + capacity - state.weight
        split = bisect.bisect_right(weights, reach) - 1
        bound = state.profit + profits[split] - profits[done]
        if split < len(items):
            bound += (reach - weights[split]) * items[split].profit // items[split].weight
        return bound >= max(greedy, best + 1)

    return _pareto(items, capacity, limit, hopeful)


def _table(items: list[Item], capacity: int) -> Item:
    """The best packing, from the lightest one for each total profit."""
    lightest = {0: Item(0, 0, 0)}
    for item in items:
        for weight, profit, mask in list(lightest.values()):
            grown = Item(weight + item.weight, profit + item.profit, mask | item.mask)
            rival = lightest.get(grown.profit)
            if grown.weight <= capacity and (rival is None or grown.weight < rival.weight):
                lightest[grown.profit] = grown
    return lightest[max(lightest)]


def _rounding(items: list[Item], capacity: int, limit: int) -> Solution:
    """A packing is optimal if it wins with its own profits rounded down and all others rounded up."""
    unit, steps = 1 << max((item.profit.bit_length() for item in items), default=0), 0
    for bits in itertools.count(2, 2):
        down = [item._replace(profit=(item.profit << bits) // unit) for item in items]
        up = [item._replace(profit=-(-(item.profit << bits) // unit)) for item in items]
        cells = len(items) * (sum(item.profit for item in up) + 1)
        if cells > table_cells(len(items)) or steps + 2 * cells > limit:
            break
        winner, steps = _table(down, capacity), steps + 2 * cells
        against = [low if low.mask & winner.mask else high for low, high in zip(down, up, strict=True)]
        if _table(against, capacity).profit == winner.profit:
            return Solution(winner.mask, True, steps, bits=bits)
    found = _pareto(items, capacity, limit - steps)
    return found._replace(steps=found.steps + steps)


def reference(
    profits: Any, weights: Any, capacity: Any, *, method: str = "core", max_states: int = MAX_STATES
) -> Packing:
    """The same call as `solve`."""
    data, limit = as_items(profits, weights, capacity, method), as_count("max_states", max_states, 1)
    gains = scaled_to_integers(data.profits.fractions())
    *loads, room = scaled_to_integers(
        [*data.weights.fractions(), sum(map(Fraction, data.capacity), Fraction(0))]
    )
    items = [Item(loads[i], gain, 1 << i) for i, gain in enumerate(gains) if gain > 0 and loads[i] <= room]
    found = {"core": _core, "pareto": _pareto, "rounding": _rounding}[method](items, room, limit)
    x = np.array([found.mask >> i & 1 for i in range(len(gains))], dtype=np.int64)
    status: Status = "optimal" if found.optimal else "undecided"
    return Packing(x, status, data.profits.total(x), found.steps, found.last, found.bits)
