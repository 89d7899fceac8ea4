"""Knapsack variants: Pareto lists, branch and bound, and a table over weights."""

from fractions import Fraction

import numpy as np
from numba import njit

from benchmarks.corpus import correct, faulty, limit
from benchmarks.corpus.second.exact import rational


def _pareto(profits: np.ndarray, weights: np.ndarray, capacity: float, beam: int | None = None) -> list[int]:
    front = [(0, 0, 0)]
    for item, (profit, weight) in enumerate(zip(profits.tolist(), weights.tolist(), strict=True)):
        grown = [(w + weight, p + profit, mask | 1 << item) for w, p, mask in front if w + weight <= capacity]
        states, front = sorted(front + grown, key=lambda state: (state[0], -state[1])), []
        for state in states:
            if not front or state[1] > front[-1][1]:
                front.append(state)
        if beam:
            front = front[-beam:]
    return [front[-1][2] >> item & 1 for item in range(len(profits))]


def _by_density(profits: np.ndarray, weights: np.ndarray) -> list[int]:
    useful = np.flatnonzero(profits > 0).tolist()
    return sorted(useful, key=lambda item: weights[item] / profits[item])


def _branch_and_bound(
    profits: np.ndarray, weights: np.ndarray, capacity: float, gap: float = 0
) -> np.ndarray:
    profits, weights = rational(profits), rational(weights)
    order = _by_density(profits, weights)

    def relaxation(depth: int, room: Fraction) -> Fraction:
        total = Fraction(0)
        for item in order[depth:]:
            if weights[item] > room:
                return total + profits[item] * room / weights[item]
            total, room = total + profits[item], room - weights[item]
        return total

    best, chosen = Fraction(0), []
    stack = [(0, Fraction(capacity), Fraction(0), [])]
    while stack:
        depth, room, profit, taken = stack.pop()
        if profit > best:
            best, chosen = profit, taken
        if profit + relaxation(depth, room) > best * (1 + Fraction(gap)):
            item = order[depth]
            stack.append((depth + 1, room, profit, taken))
            if weights[item] <= room:
                stack.append((depth + 1, room - weights[item], profit + profits[item], [*taken, item]))
    return np.isin(np.arange(len(profits)), chosen).astype(int)


@faulty("knapsack", "keeps only the 1,000 most profitable states")
def beam(profits: np.ndarray, weights: np.ndarray, capacity: float) -> list[int]:
    return _pareto(profits, weights, capacity, beam=1000)


@faulty("knapsack", "fixes every item more than 8 places from the break item")
def fixed_core(profits: np.ndarray, weights: np.ndarray, capacity: float) -> np.ndarray:
    order = _by_density(profits, weights)
    split = int(np.searchsorted(np.cumsum(weights[order]), capacity, side="right"))
    start = max(split - 8, 0)
    packed, core = order[:start], order[start : split + 9]
    x = np.zeros(len(profits), dtype=int)
    x[packed] = 1
    x[core] = _pareto(profits[core], weights[core], capacity - weights[packed].sum())
    return x


@limit("knapsack", "prunes within a relative gap of 1e-4")
def relative_gap(profits: np.ndarray, weights: np.ndarray, capacity: float) -> np.ndarray:
    return _branch_and_bound(profits, weights, capacity, gap=1e-4)


@limit("knapsack", "rounds its weights to float32")
def single_precision(profits: np.ndarray, weights: np.ndarray, capacity: float) -> list[int]:
    return _pareto(profits, weights.astype(np.float32), float(np.float32(capacity)))


@faulty("knapsack", "the table's loop stops at load 1, so weightless items miss load 0", integers=True)
@njit
def table_from_one(profits: np.ndarray, weights: np.ndarray, capacity: float) -> np.ndarray:
    n, room = len(profits), int(min(capacity, weights.sum() + 1))
    table = np.zeros((n + 1, room + 1))
    for item in range(n):
        weight = int(weights[item])
        table[item + 1] = table[item]
        for load in range(max(weight, 1), room + 1):
            table[item + 1, load] = max(table[item, load], table[item, load - weight] + profits[item])
    x = np.zeros(n, dtype=np.int64)
    for item in range(n - 1, -1, -1):
        if table[item + 1, room] > table[item, room]:
            x[item] = 1
            room -= int(weights[item])
    return x


@correct("knapsack", "plain branch and bound in fractions")
def branch_and_bound(profits: np.ndarray, weights: np.ndarray, capacity: float) -> np.ndarray:
    return _branch_and_bound(profits, weights, capacity)


@correct("knapsack", "exact Pareto lists, with the answer written over the weights")
def overwrites_weights(profits: np.ndarray, weights: np.ndarray, capacity: float) -> np.ndarray:
    weights[:] = _pareto(rational(profits), rational(weights), capacity)
    return weights
