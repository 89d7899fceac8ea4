"""The Cunningham-Geelen dynamic program over a branch decomposition, for bounded variables.

A node's table has a state for each sum s that its columns reach and the other columns might complete:
b - s lies within their range in every row, and in their span. The span is tested by one generic normal
modulo a prime, which never drops a state that can be completed; the ranges make the root exact.
"""

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.ilp.kernels.modular import PRIME, inverse
from smoothcheck.problems.ilp.types import TABLE_SHARE

SOLVED, INFEASIBLE, OVER_LIMIT = range(3)
_LEAST, _MOST, _NORMAL = range(3)
"""The rows of a node's `conditions`, which have a column for each row of A that the node must track."""
_PAIRS_PER_STATE = 10
"""A run may try this many pairs of states for each state that its limit allows."""
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


@inner
def _running_ranges(columns: Ints, upper: Ints) -> tuple[Ints, Ints]:
    """The least and greatest sum of the first k columns, in each row."""
    n, m = columns.shape
    low, high = np.zeros((n + 1, m), np.int64), np.zeros((n + 1, m), np.int64)
    for j in range(n):
        for i in range(m):
            reach = columns[j, i] * upper[j]
            low[j + 1, i] = low[j, i] + min(reach, 0)
            high[j + 1, i] = high[j, i] + max(reach, 0)
    return low, high


@inner
def _conditions(low: Ints, high: Ints, b: Ints, normal: Ints, start: int, middle: int, stop: int) -> tuple:
    """What a state of the node must satisfy.

    Returns three things: the rows of A that the node must track; for each of those, the least and greatest
    sum that can be completed, and the normal's entry; and the product with the normal that a state needs.
    """
    rows, conditions = np.empty(len(b), np.int64), np.empty((3, len(b)), np.int64)
    count = target = 0
    for i in range(len(b)):
        rest_low = low[-1, i] - low[stop, i] + low[start, i]
        rest_high = high[-1, i] - high[stop, i] + high[start, i]
        left_moves = high[middle, i] - high[start, i] > low[middle, i] - low[start, i]
        right_moves = high[stop, i] - high[middle, i] > low[stop, i] - low[middle, i]
        if rest_low == rest_high and left_moves != right_moves and (left_moves or stop - middle > 1):
            continue  # The row lies within one table, whose states all meet it already.
        target = (target + b[i] % PRIME * normal[i]) % PRIME
        if left_moves or right_moves:
            rows[count] = i
            conditions[_LEAST, count] = b[i] - rest_high
            conditions[_MOST, count] = b[i] - rest_low
            conditions[_NORMAL, count] = normal[i]
            count += 1
    return rows[:count], conditions, target


@inner
def _project(recorded: Ints, sums: Ints, rows: Ints) -> Ints:
    """Each state's sums in `rows`, from those in the `recorded` rows. Both ascend; any other sum is zero."""
    projected = np.zeros((len(sums), len(rows)), np.int64)
    old = 0
    for new in range(len(rows)):
        while old < len(recorded) and recorded[old] < rows[new]:
            old += 1
        if old < len(recorded) and recorded[old] == rows[new]:
            for state in range(len(sums)):
                projected[state, new] = sums[state, old]
    return projected


@inner
def _product(sums: Ints, state: int, conditions: Ints) -> int:
    """A state's product with the normal."""
    total = 0
    for k in range(sums.shape[1]):
        if conditions[_NORMAL, k]:
            total = (total + sums[state, k] % PRIME * conditions[_NORMAL, k]) % PRIME
    return total


@inner
def _multiples(left: Ints, column: Ints, upper: int, conditions: Ints, target: int) -> tuple[Ints, int]:
    """For each state, the first value and the number of values of one more variable; and their stride.

    They are solved for, not tried, so a slack variable's wide range costs empty_sum.
    """
    choices = np.empty((len(left), 2), np.int64)
    weight = _product(column, 0, conditions)
    scale, stride = (inverse(weight), PRIME) if weight else (0, 1)
    for state in range(len(left)):
        first, last = 0, upper
        for k in range(left.shape[1]):
            entry = column[0, k]
            least, most = conditions[_LEAST, k] - left[state, k], conditions[_MOST, k] - left[state, k]
            if entry < 0:
                entry, least, most = -entry, -most, -least
            if entry and (least > 0 or most < entry * upper):
                first, last = max(first, -(-least // entry)), min(last, most // entry)
        missing = (target - _product(left, state, conditions)) % PRIME
        if weight:
            first += (missing * scale - first) % PRIME
        elif missing:
            last = -1
        choices[state, 0], choices[state, 1] = first, max(0, (last - first) // stride + 1)
    return choices, stride


@inner
def _slot_count(entries: int) -> int:
    """The size of a hash table: a power of two that leaves it at most half full."""
    slots = 4
    while slots < 2 * entries:
        slots *= 2
    return slots


@inner
def _slot_of(groups: Ints, product: int) -> int:
    """Linear probing in a table of (product, last member, number of members)."""
    slot = product & (len(groups) - 1)
    while groups[slot, 2] and groups[slot, 0] != product:
        slot = (slot + 1) & (len(groups) - 1)
    return slot


@inner
def _partners(left: Ints, right: Ints, conditions: Ints, target: int) -> tuple[Ints, Ints]:
    """A hash join on the normal: each left state's first partner and number of partners, and their chain."""
    groups, chain = np.zeros((_slot_count(len(right)), 3), np.int64), np.empty(len(right), np.int64)
    for state in range(len(right)):
        product = _product(right, state, conditions)
        slot = _slot_of(groups, product)
        chain[state] = groups[slot, 1]
        groups[slot, 0], groups[slot, 1], groups[slot, 2] = product, state, groups[slot, 2] + 1
    choices = np.empty((len(left), 2), np.int64)
    for state in range(len(left)):
        slot = _slot_of(groups, (target - _product(left, state, conditions)) % PRIME)
        choices[state, 0], choices[state, 1] = groups[slot, 1], groups[slot, 2]
    return choices, chain


@inner
def _find_or_insert(slots: Ints, sums: Ints, fresh: int) -> int:
    """The earlier state with the same sums as `fresh`; or else `fresh`, which joins the hash table."""
    code = 0
    for k in range(sums.shape[1]):
        code = (code ^ (code >> 29) ^ sums[fresh, k]) * _HASH_MULTIPLIER
    slot = (code >> 32) & (len(slots) - 1)
    while slots[slot]:
        state, differences = slots[slot] - 1, 0
        for k in range(sums.shape[1]):
            differences |= sums[state, k] ^ sums[fresh, k]
        if not differences:
            return state
        slot = (slot + 1) & (len(slots) - 1)
    slots[slot] = fresh + 1
    return fresh


@inner
def _combine(
    left: tuple, right: tuple, choices: Ints, chain: Ints, stride: int, conditions: Ints, room: int
) -> tuple:
    """The best pair for each sum that meets the conditions, as a table of sums, values and origins.

    With a stride, the right side is one column and a choice is its multiple; else it is a state.
    It stops at `room` + 1 states.
    """
    (left_sums, left_values), (right_sums, right_values) = left, right
    width, count = left_sums.shape[1], 0
    sums, values = np.empty((room + 1, width), np.int64), np.empty(room + 1, np.float64)
    origins, slots = np.empty((room + 1, 2), np.int64), np.zeros(_slot_count(room + 1), np.int64)
    for state in range(len(left_sums)):
        poll()
        choice = choices[state, 0]
        for _ in range(choices[state, 1]):
            partner, times = (0, choice) if stride else (choice, 1)
            inside = True
            for k in range(width):
                sums[count, k] = left_sums[state, k] + times * right_sums[partner, k]
                inside &= conditions[_LEAST, k] <= sums[count, k] <= conditions[_MOST, k]
            if inside:
                value = left_values[state] + times * right_values[partner]
                place = _find_or_insert(slots, sums, count)
                if place == count or value > values[place]:
                    values[place], origins[place, 0], origins[place, 1] = value, state, choice
                count += place == count
                if count > room:
                    return sums, values, origins
            choice = choice + stride if stride else chain[choice]
    return sums[:count], values[:count], origins[:count].copy()


@inner
def _trace_back(spans: Ints, origins: list[Ints], x: Ints) -> None:
    """Follows the root's one state down to the value of each variable."""
    pending, top = np.zeros(len(spans) + 1, np.int64), 0
    for node in range(len(spans) - 1, -1, -1):
        start, stop = spans[node, 0], spans[node, 1]
        state, choice = origins[node][pending[top], 0], origins[node][pending[top], 1]
        pending[top] = state
        if node and spans[node - 1, 1] == stop:
            top += 1
            pending[top] = choice
        else:
            x[stop - 1] = choice
            top -= stop - start == 1


@kernel
def run(columns: Ints, b: Ints, c: Floats, upper: Ints, spans: Ints, normals: Ints, limit: int) -> tuple:
    """Returns the outcome, x, the number of states, and how many columns were placed.

    The rows of `columns` are the columns of A, in the tree's order. A column of zeros must have the bound 0.
    """
    low, high = _running_ranges(columns, upper)
    x, every_row = np.zeros(len(c), np.int64), np.empty(len(b), np.int64)
    for i in range(len(b)):
        every_row[i] = i
        if not low[-1, i] <= b[i] <= high[-1, i]:
            return INFEASIBLE, x, 0, 0
    empty_sum = (every_row[:0], np.zeros((1, 0), np.int64), np.zeros(1, np.float64))
    tables, origins = [empty_sum], [spans][:0]
    states = pairs = 0
    for node in range(len(spans)):
        start, stop = spans[node, 0], spans[node, 1]
        joins = node > 0 and spans[node - 1, 1] == stop
        middle = spans[node - 1, 0] if joins else stop - 1
        right_table = tables.pop() if joins else (every_row, columns[middle:stop], c[middle:stop])
        left_table = tables.pop() if middle > start else empty_sum
        rows, conditions, target = _conditions(low, high, b, normals[node], start, middle, stop)
        if (len(left_table[2]) + len(right_table[2])) * len(rows) > 2 * limit:
            return OVER_LIMIT, x, states, stop
        left = _project(left_table[0], left_table[1], rows)
        right = _project(right_table[0], right_table[1], rows)
        if joins:
            (choices, chain), stride = _partners(left, right, conditions, target), 0
        else:
            (choices, stride), chain = _multiples(left, right, upper[middle], conditions, target), x
        tried = 0
        for state in range(len(left)):
            tried = min(tried + choices[state, 1], 1 << 61)
        pairs += tried
        if pairs > _PAIRS_PER_STATE * limit:
            return OVER_LIMIT, x, states, stop
        room = min(tried, limit - states, limit // TABLE_SHARE + 1, limit // (len(rows) + 1))
        sums, values, origin = _combine(
            (left, left_table[2]), (right, right_table[2]), choices, chain, stride, conditions, room
        )
        states += len(values)
        if not 0 < len(values) <= room:
            return OVER_LIMIT if len(values) else INFEASIBLE, x, states, stop
        tables.append((rows, sums, values))
        origins.append(origin)
    _trace_back(spans, origins, x)
    return SOLVED, x, states, len(c)
