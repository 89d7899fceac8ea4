"""`solve`: the three methods, on top of the compiled lists and table."""

import functools
import math
from typing import Any

import numpy as np

from smoothcheck.core.inputs import as_count
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.problems.knapsack.kernels import methods
from smoothcheck.problems.knapsack.types import MAX_STATES, Items, Packing, as_items, table_cells

_LARGEST_EXPONENT = 1000
"""Powers of two up to this are safely within the range of floats."""


def _lists(items: Items, bounded: bool, limit: int) -> Packing:
    profits, weights, capacity, room = items
    x, optimal, steps, last = methods.search(*profits, *weights, capacity, room, bounded, limit)
    path = "core" if bounded else "pareto"
    return Packing(x, "optimal" if optimal else "undecided", profits.total(x), steps, last, path=path)


def _certified(items: Items, order: Ints, scaled: Floats) -> tuple[Ints, bool]:
    """The best packing for profits rounded down, and whether it is surely the best for the true ones.

    It surely is if it stays the best when all other items' profits are rounded up instead, as that
    gives every rival back at least what rounding took from it.
    """
    down = np.floor(scaled).astype(np.int64)
    x = methods.table(down, items.weights.parts, items.capacity, order)
    levels = np.where(x, down, np.ceil(scaled).astype(np.int64))
    rival = methods.table(levels, items.weights.parts, items.capacity, order)
    return x, bool(levels @ rival == levels @ x)


def _rounding(items: Items, limit: int) -> Packing:
    """Adaptive rounding, after Beier and Voecking: more bits of each profit until the answer is certain.

    Tied floats never give a certificate. So once the table is too large, the last round takes every
    bit and stores only the undominated cells, which is the Pareto list.
    """
    profits, steps = items.profits, 0
    order = np.flatnonzero((profits.rounded > 0) & (items.weights.rounded <= items.room))
    gains = np.zeros(len(profits.rounded))
    gains[order] = profits.rounded[order]
    magnitude, bits = math.frexp(gains.max(initial=0))[1], 2
    # Whole numbers from 2^53 up may have been rounded across a level, so they get no table.
    while profits.parts.shape[1] == 1:
        scaled = np.ldexp(gains, bits - magnitude)
        cells = len(order) * (int(np.ceil(scaled).sum()) + 1)
        if cells > table_cells(len(order)) or steps + 2 * cells > limit:
            break
        x, certain = _certified(items, order, scaled)
        steps += 2 * cells
        if certain:
            return Packing(x, "optimal", profits.total(x), steps, bits=bits, path="rounding")
        bits += 2
    packing = _lists(items, False, limit - steps)
    packing.steps += steps
    return packing


def solve(
    profits: Any, weights: Any, capacity: Any, *, method: str = "core", max_states: int = MAX_STATES
) -> Packing:
    """The most profitable set of items whose weights sum to at most the capacity.

    Every sum and comparison is exact, for floats as the rationals that they are and for whole numbers
    of any size. Past `max_states` the status is `undecided`, with the best packing found. `path` names
    the method that answered: `rounding` hands over to `pareto` when no table certifies.
    """
    items, limit = as_items(profits, weights, capacity, method), as_count("max_states", max_states, 1)
    return _rounding(items, limit) if method == "rounding" else _lists(items, method == "core", limit)


def _solve_instance(method: str, instance: Instance, setting: Setting) -> Packing:
    profits, weights, capacity = instance["profits"], instance["weights"], instance["capacity"]
    return solve(profits, weights, capacity, method=method, max_states=setting.options["max_states"])


SOLVERS = {method: functools.partial(_solve_instance, method) for method in ("pareto", "core", "rounding")}
"""`pareto` comes first, as it is the one that `measure` has a bound for."""


def pareto_bound(items: int, sigma: float) -> float:
    """The expected size of the Pareto set is at most this, if the weights have density at most 1/sigma."""
    return items**2 / min(sigma, 1.0) + 1


def bound(solver: str, centre: Instance, sigma: float) -> float | None:
    """Claim E1, summed over the lists of `pareto`.

    Rounding to whole numbers leaves no density, so nothing is proven for them.
    """
    if solver != "pareto" or "scale" in centre:
        return None
    n = len(centre["weights"])
    if sigma == 0:
        return 2.0 ** (n + 1) - 2 if n < _LARGEST_EXPONENT else None
    return sum(min(2 ** min(i, _LARGEST_EXPONENT), pareto_bound(i, sigma)) for i in range(1, n + 1))
