"""The moves with which the engine breeds and shrinks integer programs."""

import math
from collections.abc import Iterator

import numpy as np

from smoothcheck.core.errors import Skip
from smoothcheck.core.noise import LARGEST, in_range, nudge
from smoothcheck.core.types import Instance, Ints, Rng
from smoothcheck.problems.ilp.contract import optimum
from smoothcheck.problems.ilp.program import sums_fit


def hardness(instance: Instance) -> float:
    """The points in the box: no enumeration, branching or list of states visits more."""
    return math.exp(min(600.0, np.log1p(instance["upper"]).sum()))


def repair(instance: Instance) -> Instance | None:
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
    if kind < 0.6:
        reach = np.abs(c).max()
        return repair(instance | {"c": np.clip(nudge(c, rng), -reach, reach)})
    if kind < 0.8:
        return repair(instance | {"b": instance["b"] + A[:, j] - A[:, k]})
    swapped = A.copy()
    swapped[i, j], swapped[i, k] = A[i, k], A[i, j]
    return repair(instance | {"A": swapped})


def _anchor(instance: Instance) -> Ints:
    """The point that shrinking keeps feasible. Blind changes would make nearly every program infeasible."""
    try:
        best = optimum(instance)
    except Skip:
        best = None
    return 0 * instance["upper"] if best is None else best


def select(instance: Instance, axis: str, indices: Ints) -> Instance:
    """A deleted variable is fixed at its optimal value."""
    A, b = instance["A"], instance["b"]
    if axis == "rows":
        return instance | {"A": A[indices], "b": b[indices]}
    fixed = _anchor(instance)
    fixed[indices] = 0
    kept = {key: instance[key].take(indices, -1) for key in ("A", "c", "upper")}
    return instance | kept | {"b": b - A @ fixed}


def simplify(instance: Instance) -> Iterator[Instance]:
    """Smaller entries and bounds, with b moved to keep the optimum feasible; variables fixed at a bound."""
    A, b, upper = instance["A"], instance["b"], instance["upper"]
    x = _anchor(instance)
    for j in range(len(upper) if len(upper) > 1 else 0):
        rest = {key: np.delete(instance[key], j, -1) for key in ("A", "c", "upper")}
        for value in sorted({0, int(upper[j])} - {int(x[j])}):
            yield instance | rest | {"b": b - value * A[:, j]}
    for j in np.flatnonzero(x).tolist():
        for step in sorted({1, int(x[j])}, reverse=True):
            yield instance | {"b": b - step * A[:, j], "upper": upper - step * (np.arange(len(x)) == j)}
    for i, j in np.argwhere(A):
        for entry in sorted({0, int(np.sign(A[i, j])), int(A[i, j] / 2)} - {int(A[i, j])}, key=abs):
            smaller = A.copy()
            smaller[i, j] = entry
            yield instance | {"A": smaller, "b": b + (smaller - A) @ x}
