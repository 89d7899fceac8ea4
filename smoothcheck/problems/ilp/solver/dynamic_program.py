"""`solve`: picks a branch decomposition and runs the jitted dynamic program over it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.inputs import as_count
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Ints, Result
from smoothcheck.problems.ilp.kernels import dynamic_program
from smoothcheck.problems.ilp.kernels.dynamic_program import INFEASIBLE, OVER_LIMIT
from smoothcheck.problems.ilp.kernels.modular import PRIME, running_ranks
from smoothcheck.problems.ilp.solver import heuristics
from smoothcheck.problems.ilp.types import MAX_STATES, TooManyStates, Tree, as_program

_FIRST_BUDGET = 40_000
"""The states that the columns in their given order may take, before other trees are tried."""
_BUDGET_GROWTH = 8
_FINALISTS = 2
"""Only this many trees, those that got furthest, are given the full limit."""


class _Attempt(NamedTuple):
    """One run of the dynamic program, on one tree."""

    outcome: int
    x: Ints
    states: int
    placed: int
    """How many columns it got through."""


def _normals(columns: Ints, spans: Ints) -> Ints:
    """For each node, a generic vector orthogonal to the columns that aren't below it."""
    n = len(columns)
    if not spans[:, 0].any():
        return running_ranks(columns, -1, -1)[1][n - spans[:, 1]]
    normals = np.empty((len(spans), columns.shape[1]), dtype=np.int64)
    for start in np.unique(spans[:, 0]).tolist():
        nodes = spans[:, 0] == start
        normals[nodes] = running_ranks(columns, start - 1, -1)[1][n - spans[nodes, 1] + start]
    return normals


def _attempt(A: Ints, b: Ints, c: Floats, upper: Ints, tree: Tree, limit: int) -> _Attempt:
    order = tree.order
    columns = np.ascontiguousarray(A.T[order])
    normals = _normals(columns, tree.spans)
    outcome, ordered, states, placed = dynamic_program.run(
        columns, b, c[order], upper[order], tree.spans, normals, limit
    )
    x = np.empty_like(ordered)
    x[order] = ordered
    return _Attempt(outcome, x, states, placed)


def _distinct(trees: list[Tree]) -> list[Tree]:
    return list({(tree.order.tobytes(), tree.spans.tobytes()): tree for tree in trees}.values())


def _race(A: Ints, b: Ints, c: Floats, upper: Ints, limit: int) -> tuple[_Attempt, str]:
    """Tries several trees on growing budgets: width alone doesn't tell how many sums are reachable.

    Returns the last attempt, and the name of its path.
    """
    column_order, budget = Tree.path(np.arange(len(c))), min(limit, _FIRST_BUDGET)
    attempt = _attempt(A, b, c, upper, column_order, budget)
    if attempt.outcome != OVER_LIMIT:
        return attempt, "column-order"
    # A variable with a wide range is best placed late, where its values are solved for.
    candidates = heuristics.candidate_trees(A % PRIME, penalty=np.floor(np.log2(upper + 1.0)))
    trees = _distinct([*candidates, column_order])
    while True:
        budget, placed = min(limit, _BUDGET_GROWTH * budget), {}
        is_final = budget == limit and limit > _BUDGET_GROWTH * _FIRST_BUDGET
        for tree in trees[:_FINALISTS] if is_final else trees:
            attempt = _attempt(A, b, c, upper, tree, budget)
            if attempt.outcome != OVER_LIMIT:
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
    if attempt.outcome == OVER_LIMIT:
        raise TooManyStates(limit, attempt.states)
    if attempt.outcome == INFEASIBLE:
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


def solve_instance(instance: Instance, setting: Setting) -> Result:
    """`solve` as the engine runs it: too many states leave the instance undecided."""
    A, b, c, upper = (instance[key] for key in ("A", "b", "c", "upper"))
    try:
        result = solve(A, b, c, upper, max_states=setting.options["max_states"])
    except TooManyStates as refusal:
        return Result(None, "undecided", None, refusal.states)
    return replace(result, answer="infeasible") if result.answer is None else result
