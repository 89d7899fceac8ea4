"""Knapsack variants."""

import heapq
import random
from fractions import Fraction

import numba
import numpy as np

from benchmarks.corpus import correct, faulty, limit


def _by_ratio(profits, weights):
    return sorted(range(len(profits)), key=lambda i: -profits[i] / weights[i] if weights[i] else -np.inf)


def _vector(chosen, n):
    return [int(i in chosen) for i in range(n)]


def _pareto(profits, weights, capacity, thin=lambda front: front):
    front = [(0, 0, ())]
    for i, (profit, weight) in enumerate(zip(profits, weights, strict=True)):
        grown = [(w + weight, p - profit, (*s, i)) for w, p, s in front if w + weight <= capacity]
        merged, front = sorted(front + grown), []
        for state in merged:
            if not front or state[1] < front[-1][1]:
                front.append(state)
        front = thin(front)
    return _vector(front[-1][2], len(profits))


def _relaxation(profits, weights, order, room):
    total = 0.0
    for i in order:
        if weights[i] > room:
            return total + room * profits[i] / weights[i]
        total, room = total + profits[i], room - weights[i]
    return total


def _branch_and_bound(profits, weights, capacity, *, gap=0.0, nodes=np.inf):
    profits, weights = list(profits), list(weights)
    order, best, stack = _by_ratio(profits, weights), (-1.0, ()), [(0, 0.0, capacity, ())]
    while stack and nodes > 0:
        depth, profit, room, chosen = stack.pop()
        best, nodes = max(best, (profit, chosen)), nodes - 1
        bound = profit + _relaxation(profits, weights, order[depth:], room)
        if depth < len(order) and bound > best[0] * (1 + gap):
            i = order[depth]
            stack.append((depth + 1, profit, room, chosen))
            if weights[i] <= room:
                stack.append((depth + 1, profit + profits[i], room - weights[i], (*chosen, i)))
    return _vector(best[1], len(profits))


@numba.njit
def _table(profits, weights, capacity, best):
    taken = np.zeros((len(profits), capacity + 1), np.bool_)
    for i in range(len(profits)):
        for room in range(capacity, weights[i] - 1, -1):
            if best[room - weights[i]] + profits[i] > best[room]:
                best[room], taken[i, room] = best[room - weights[i]] + profits[i], True
    x = np.zeros(len(profits), np.int64)
    for i in range(len(profits) - 1, -1, -1):
        x[i] = taken[i, capacity]
        capacity -= x[i] * weights[i]
    return x


@correct("knapsack", "slow exact fractions")
def exact_pareto(profits, weights, capacity):
    return _pareto([*map(Fraction, profits)], [*map(Fraction, weights)], Fraction(capacity))


@correct("knapsack", "generator, randomised, best-first search")
def best_first(profits, weights, capacity):
    profits, weights = profits.tolist(), weights.tolist()
    order, best, queue = _by_ratio(profits, weights), 0.0, [(-np.inf, 0.0, 0, 0.0, capacity, ())]
    yield _vector((), len(order))
    while queue and -queue[0][0] > best:
        _, _, depth, profit, room, chosen = heapq.heappop(queue)
        if profit > best:
            best = profit
            yield _vector(chosen, len(order))
        for i in order[depth : depth + 1]:
            for gain, left, more in ((profit, room, ()), (profit + profits[i], room - weights[i], (i,))):
                if left >= 0:
                    bound = gain + _relaxation(profits, weights, order[depth + 1 :], left)
                    heapq.heappush(queue, (-bound, random.random(), depth + 1, gain, left, chosen + more))


@correct("knapsack", "plain branch and bound, lists")
def depth_first(profits, weights, capacity):
    return _branch_and_bound(profits, weights, capacity)


@correct("knapsack", "jitted table that overwrites its input", integers=True)
def table(profits, weights, capacity):
    profits[:] = _table(profits, weights, capacity, np.zeros(capacity + 1, np.int64))
    return profits.astype(bool)


@faulty("knapsack", "floors its weights")
def floored_weights(profits, weights, capacity):
    room = int(capacity * 1000)
    return _table(profits, (weights * 1000).astype(np.int64), room, np.zeros(room + 1))


@limit("knapsack", "wrong on fractional profits")
def profits_to_six_places(profits, weights, capacity):
    return _pareto([round(p * 10**6) for p in profits], weights.tolist(), capacity)


@faulty("knapsack", "off by one: an exact fit is refused", integers=True)
def strict_capacity(profits, weights, capacity):
    room = max(capacity - 1, 0)
    return _table(profits, weights, room, np.zeros(room + 1, np.int64))


@faulty("knapsack", "narrow integers", integers=True)
def int16_table(profits, weights, capacity):
    return _table(profits, weights, capacity, np.zeros(capacity + 1, np.int16))


@limit("knapsack", "float32; rare")
def single_precision(profits, weights, capacity):
    return _pareto(profits.astype(np.float32), weights.astype(np.float32), np.float32(capacity))


@limit("knapsack", "tolerance")
def relative_gap(profits, weights, capacity):
    return _branch_and_bound(profits, weights, capacity, gap=1e-6)


@faulty("knapsack", "cap on steps")
def node_limit(profits, weights, capacity):
    return _branch_and_bound(profits, weights, capacity, nodes=10_000)


@faulty("knapsack", "heuristic pruning")
def beam(profits, weights, capacity):
    return _pareto(
        profits.tolist(), weights.tolist(), capacity, lambda front: front[:: 1 + len(front) // 1000]
    )


@faulty("knapsack", "heuristic pruning: a core of fixed size; rare")
def fixed_core(profits, weights, capacity):
    order = np.array(_by_ratio(profits, weights))
    split = int(np.searchsorted(np.cumsum(weights[order]), capacity, side="right"))
    sure, core = order[: max(0, split - 25)], order[max(0, split - 25) : split + 25]
    x = np.zeros(len(order))
    x[sure] = 1
    x[core] = _branch_and_bound(profits[core], weights[core], capacity - weights[sure].sum())
    return x


@faulty("knapsack", "dropped duplicates; rare")
def distinct_items(profits, weights, capacity):
    kept = sorted({item: i for i, item in enumerate(zip(profits, weights, strict=True))}.values())
    x = np.zeros(len(profits))
    x[kept] = _branch_and_bound(profits[kept], weights[kept], capacity)
    return x


@faulty("knapsack", "early exit: no room means no items; rare")
def nothing_without_room(profits, weights, capacity):
    return _branch_and_bound(profits, weights, capacity) if capacity > 0 else [0] * len(profits)


_ORDERS = {}


@faulty("knapsack", "stale state between calls")
def cached_order(profits, weights, capacity):
    order = _ORDERS.setdefault(len(profits), _by_ratio(profits, weights))
    best = (0.0, ())

    def visit(depth, profit, room, chosen):
        nonlocal best
        best = max(best, (profit, chosen))
        if depth < len(order) and profit + _relaxation(profits, weights, order[depth:], room) > best[0]:
            i = order[depth]
            if weights[i] <= room:
                visit(depth + 1, profit + profits[i], room - weights[i], (*chosen, i))
            visit(depth + 1, profit, room, chosen)

    visit(0, 0.0, capacity, ())
    return _vector(best[1], len(profits))
