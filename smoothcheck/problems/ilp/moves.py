"""How an integer program is changed: noise, repair, mutation and shrinking."""

from collections.abc import Iterator

import numpy as np

from smoothcheck.core.errors import Skip
from smoothcheck.core.noise import LARGEST, in_range, nudge
from smoothcheck.core.types import Instance, Ints, Rng
from smoothcheck.problems.ilp.contract import optimum
from smoothcheck.problems.ilp.types import sums_fit

_COST_MOVES, _SIDE_MOVES = 0.6, 0.2
"""The shares of mutations that change c and b. The rest change A."""


def perturb(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Adds N(0, sigma^2) to each entry of c."""
    return instance | {"c": in_range(instance["c"] + rng.normal(0, sigma, len(instance["c"])))}


def repair(instance: Instance) -> Instance | None:
    """Clips the costs and negative bounds. None if the matrix is empty or a whole number is too large."""
    A, b, upper = instance["A"], instance["b"], np.maximum(instance["upper"], 0)
    if (
        not A.size
        or max(np.abs(A).max(), np.abs(b).max(), upper.max()) > LARGEST
        or not sums_fit(A, b, upper)
    ):
        return None
    return instance | {"c": in_range(instance["c"]), "upper": upper}


def mutate(instance: Instance, rng: Rng) -> Instance | None:
    """Changes a cost within the present scale, or moves b along a column, or swaps two entries of a row."""
    A, c = instance["A"], instance["c"]
    kind, row, first, second = rng.random(4).tolist()
    i, j, k = int(row * len(A)), int(first * len(c)), int(second * len(c))
    if kind < _COST_MOVES:
        reach = np.abs(c).max()
        return repair(instance | {"c": np.clip(nudge(c, rng), -reach, reach)})
    if kind < _COST_MOVES + _SIDE_MOVES:
        return repair(instance | {"b": instance["b"] + A[:, j] - A[:, k]})
    swapped = A.copy()
    swapped[i, j], swapped[i, k] = A[i, k], A[i, j]
    return repair(instance | {"A": swapped})


def _optimum_or_zero(instance: Instance) -> Ints:
    """The point that shrinking keeps feasible. Blind changes would make nearly every program infeasible."""
    try:
        best = optimum(instance)
    except Skip:
        best = None
    return np.zeros_like(instance["upper"]) if best is None else best


def select(instance: Instance, axis: str, indices: Ints) -> Instance:
    """A deleted variable is fixed at its optimal value."""
    A, b = instance["A"], instance["b"]
    if axis == "rows":
        return instance | {"A": A[indices], "b": b[indices]}
    fixed = _optimum_or_zero(instance)
    fixed[indices] = 0
    kept = {key: instance[key].take(indices, -1) for key in ("A", "c", "upper")}
    return instance | kept | {"b": b - A @ fixed}


def _with_a_variable_fixed(instance: Instance, x: Ints) -> Iterator[Instance]:
    """Each variable deleted at either bound. `select` has already tried its value in x."""
    A, b, upper = instance["A"], instance["b"], instance["upper"]
    for j in range(len(upper)):
        rest = {key: np.delete(instance[key], j, -1) for key in ("A", "c", "upper")}
        for value in sorted({0, int(upper[j])} - {int(x[j])}):
            yield instance | rest | {"b": b - value * A[:, j]}


def _with_a_smaller_bound(instance: Instance, x: Ints) -> Iterator[Instance]:
    """Each variable shifted down, by its whole value in x or by 1."""
    for j in np.flatnonzero(x).tolist():
        for step in sorted({1, int(x[j])}, reverse=True):
            upper = instance["upper"].copy()
            upper[j] -= step
            yield instance | {"b": instance["b"] - step * instance["A"][:, j], "upper": upper}


def _with_a_smaller_entry(instance: Instance, x: Ints) -> Iterator[Instance]:
    """Each entry of A replaced by 0, its sign or its half."""
    A = instance["A"]
    for i, j in np.argwhere(A):
        for entry in sorted({0, int(np.sign(A[i, j])), int(A[i, j] / 2)} - {int(A[i, j])}, key=abs):
            smaller = A.copy()
            smaller[i, j] = entry
            yield instance | {"A": smaller, "b": instance["b"] + (smaller - A) @ x}


def simplify(instance: Instance) -> Iterator[Instance]:
    """Variables fixed at a bound; then smaller bounds and entries, which leave the optimum feasible."""
    x = _optimum_or_zero(instance)
    if len(x) > 1:
        yield from _with_a_variable_fixed(instance, x)
    yield from _with_a_smaller_bound(instance, x)
    yield from _with_a_smaller_entry(instance, x)
