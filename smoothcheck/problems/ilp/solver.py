"""`solve`: picks a branch decomposition and runs the jitted dynamic program over it."""

from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.inputs import as_count
from smoothcheck.core.types import Floats, Ints, Result
from smoothcheck.problems.ilp import heuristics, jitted
from smoothcheck.problems.ilp.modular import PRIME, sweep
from smoothcheck.problems.ilp.program import MAX_STATES, TooManyStates, as_program
from smoothcheck.problems.ilp.tree import Tree

_FIRST_BUDGET = 40_000
_FINALISTS = 2


class _Attempt(NamedTuple):
    outcome: int
    x: Ints
    states: int
    placed: int


def _normals(columns: Ints, spans: Ints) -> Ints:
    """For each node, a generic vector orthogonal to the columns that aren't below it."""
    n = len(columns)
    if not spans[:, 0].any():
        return sweep(columns, -1, -1)[1][n - spans[:, 1]]
    normals = np.empty((len(spans), columns.shape[1]), dtype=np.int64)
    for start in np.unique(spans[:, 0]).tolist():
        nodes = spans[:, 0] == start
        normals[nodes] = sweep(columns, start - 1, -1)[1][n - spans[nodes, 1] + start]
    return normals


def _attempt(A: Ints, b: Ints, c: Floats, upper: Ints, tree: Tree, limit: int) -> _Attempt:
    order = tree.order
    columns = np.ascontiguousarray(A.T[order])
    normals = _normals(columns, tree.spans)
    outcome, ordered, states, placed = jitted.run(
        columns, b, c[order], upper[order], tree.spans, normals, limit
    )
    x = np.empty_like(ordered)
    x[order] = ordered
    return _Attempt(outcome, x, states, placed)


def _race(A: Ints, b: Ints, c: Floats, upper: Ints, limit: int) -> tuple[_Attempt, str]:
    """Tries several trees on growing budgets: width alone doesn't tell how many sums are reachable.

    Returns the last attempt, and the name of its path.
    """
    trees, budget = [Tree.path(np.arange(len(c)))], min(limit, _FIRST_BUDGET)
    attempt = _attempt(A, b, c, upper, trees[0], budget)
    if attempt.outcome != jitted.OVER_LIMIT:
        return attempt, "column-order"
    guessed = heuristics.guesses(A % PRIME, np.floor(np.log2(upper + 1.0)))
    trees = list({(t.order.tobytes(), t.spans.tobytes()): t for t in (*guessed, *trees)}.values())
    while True:
        budget, placed = min(limit, 8 * budget), {}
        for tree in trees[:_FINALISTS] if budget == limit > 8 * _FIRST_BUDGET else trees:
            attempt = _attempt(A, b, c, upper, tree, budget)
            if attempt.outcome != jitted.OVER_LIMIT:
                return attempt, "race"
            placed[tree] = attempt.placed
        if budget == limit:
            return attempt, "race"
        trees.sort(key=placed.__getitem__, reverse=True)


def solve_checked(A: Ints, b: Ints, c: Floats, upper: Ints, tree: Tree | None, limit: int) -> Result:
    """`solve`, for data that is known to be valid."""
    A = A * (upper > 0)
    in_a_row = A.any(axis=0)
    if tree is None:
        attempt, path = _race(A, b, c, upper * in_a_row, limit)
    else:
        attempt, path = _attempt(A, b, c, upper * in_a_row, tree, limit), "given-tree"
    if attempt.outcome == jitted.OVER_LIMIT:
        raise TooManyStates(limit, attempt.states)
    if attempt.outcome == jitted.INFEASIBLE:
        return Result(None, "infeasible", None, attempt.states, path=path)
    x = np.where(in_a_row, attempt.x, upper * (c > 0))
    return Result(x, "optimal", float(c @ x), attempt.states, path=path)


def solve(
    A: Any, b: Any, c: Any, upper: Any, *, tree: Tree | None = None, max_states: int = MAX_STATES
) -> Result:
    """Maximises c.x subject to A x = b and 0 <= x <= upper, over whole numbers.

    Feasibility is exact; values are compared as float64 sums, which are exact for whole numbers below
    2^53. `steps` counts states. Past `max_states` it raises `TooManyStates`, an `InputError`.

    `path` is `given-tree`; or `column-order`, if the columns as they stand need few states; or else
    `race`, among guessed trees.
    """
    A, b, c, upper = as_program(A, b, c, upper)
    limit = as_count("max_states", max_states, 1, 2**31)
    return solve_checked(A, b, c, upper, tree and tree.require_columns(len(c)), limit)
