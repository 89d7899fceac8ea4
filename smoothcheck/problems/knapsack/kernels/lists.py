"""Lists of undominated states, sorted by weight, and how a state is traced back to its items.

A state is a row: the change in weight, the change in profit, and a tag. The tag's low half says which
of the last 32 items were changed, and its high half is the state's place in the list 32 items ago.
"""

from typing import NamedTuple

import numpy as np

from smoothcheck.core.jit import inlined, inner
from smoothcheck.core.types import Ints
from smoothcheck.problems.knapsack.kernels import limbs
from smoothcheck.problems.knapsack.kernels.limbs import MINUS, PLUS, Field
from smoothcheck.problems.knapsack.kernels.pricing import ROUNDING

TAG_BITS = 32
CHANGE, ROOM, BEST, ZERO, SHIFTED, GOAL, TRIAL = range(7)
"""The rows of the scratch array: the item at hand, the first packing's room, the best gain so far, zeros,
and three for work in progress."""


class Cut(NamedTuple):
    """When a state is dropped: it cannot pay for one more change and still beat the best packing."""

    price: float
    cost: float
    """The least that any further change costs."""
    slope: float
    """The least that a unit of excess or unused weight costs."""
    needed: float
    """A better packing gains at least this."""
    removable: float
    addable: float
    """The most weight that can still be taken out, and put in."""


@inlined
def _hopeless(excess: float, lead: float, cut: Cut) -> bool:
    """Whether to drop a state that is `excess` over the capacity and `lead` ahead of the best profit."""
    worth, unused = cut.price * excess, -excess - cut.addable
    least_cost = max(cut.cost + cut.price * max(unused, 0.0), cut.slope * abs(excess))
    bound = lead - worth - least_cost + ROUNDING * (abs(lead) + abs(worth) + least_cost)
    return (excess > cut.removable) | (bound < cut.needed)


@inlined
def _shift(out: Ints, state: Ints, change: Ints, sign: int, weight: Field, profit: Field) -> None:
    limbs.add(out, state, change, sign, weight)
    limbs.add(out, state, change, sign, profit)
    tag = profit.first + profit.limbs
    out[tag] = state[tag] | change[tag]


@inlined
def best_pair(
    states: Ints, others: Ints, scratch: Ints, sign: int, weight: Field, profit: Field
) -> tuple[int, int]:
    """The state that, changed by the item, beats the best so far by most, and its partner; or -1, -1."""
    change, best, goal, trial = scratch[CHANGE], scratch[BEST], scratch[GOAL], scratch[TRIAL]
    limbs.add(goal, scratch[ROOM], change, -sign, weight)
    limbs.add(goal, best, change, -sign, profit)
    state, found = len(states) - 1, (-1, -1)
    for other in range(len(others)):
        limbs.add(trial, goal, others[other], MINUS, weight)
        while state >= 0 and limbs.compare(states[state], trial, weight) > 0:
            state -= 1
        if state < 0:
            break
        limbs.add(trial, states[state], others[other], PLUS, profit)
        if limbs.compare(trial, goal, profit) > 0:
            limbs.add(best, trial, change, sign, profit)
            limbs.add(goal, best, change, -sign, profit)
            found = (state, other)
    return found


@inlined
def merge(states: Ints, out: Ints, scratch: Ints, sign: int, weight: Field, profit: Field, cut: Cut) -> int:
    """Merges the list with its copy in which the item is changed, and returns the new length."""
    change, shifted, count = scratch[CHANGE], scratch[SHIFTED], len(states)
    width = profit.first + profit.limbs + 1
    plain = changed = kept = 0
    _shift(shifted, states[0], change, sign, weight, profit)
    while plain < count or changed < count:
        order = plain - changed
        if plain < count and changed < count:
            order = limbs.compare(states[plain], shifted, weight)
            if order == 0:
                order = limbs.compare(shifted, states[plain], profit)
        state = out[kept]
        if order <= 0:
            limbs.copy(state, states[plain], width)
            plain += 1
        else:
            limbs.copy(state, shifted, width)
            changed += 1
            _shift(shifted, states[min(changed, count - 1)], change, sign, weight, profit)
        if kept == 0 or limbs.compare(state, out[kept - 1], profit) > 0:
            excess = limbs.difference(state, scratch[ROOM], weight)
            kept += not _hopeless(excess, limbs.difference(state, scratch[BEST], profit), cut)
    return kept


@inner
def archive(states: Ints) -> Ints:
    """Takes the full tags off the states, and gives each a fresh one that points to its old one."""
    tags = np.empty(len(states), np.int64)
    for state in range(len(states)):
        tags[state], states[state, -1] = states[state, -1], state << TAG_BITS
    return tags


@inner
def undo(x: Ints, tag: int, stage: int, side: int, merged: Ints, archives: list[Ints]) -> None:
    """Applies to x the changes behind a tag that a state had at this stage. The two lists archive in turn."""
    for earlier in range(stage, -1, -1):
        x[merged[earlier]] ^= tag >> (earlier % TAG_BITS) & 1
        if earlier % TAG_BITS == 0:
            tag = archives[2 * (earlier // TAG_BITS) + side][tag >> TAG_BITS]
