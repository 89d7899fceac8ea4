"""The dynamic program of Cunningham and Geelen, "On Integer Programming and the Branch-Width of the
Constraint Matrix", with bounded variables and signed entries. Dictionaries and exact arithmetic."""

from collections import defaultdict
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core.inputs import as_count
from smoothcheck.core.types import Ints, Result
from smoothcheck.problems.ilp.program import MAX_STATES, TABLE_SHARE, TooManyStates, as_program
from smoothcheck.problems.ilp.tree import Tree

Table = dict[tuple[int, ...], tuple[Fraction, dict[int, int]]]
"""For each sum of some columns, the best value that gives it and the variables that do so."""


def _normals(columns: Ints) -> np.ndarray:
    """Rows that span all that is orthogonal to these columns."""
    from flint import fmpz_mat

    m, n = columns.shape
    basis, nullity = fmpz_mat(n, m, columns.T.ravel().tolist()).nullspace()
    entries = [int(entry) for entry in basis.transpose().entries()]
    return np.array(entries, dtype=object).reshape(m, m)[:nullity]


def _join(left: Table, right: Table, b: Ints, rest: Ints, rest_upper: Ints, limit: int) -> Table:
    """The sums of a left and a right state that leave a remainder in the span and range of the rest."""
    normals, reach = _normals(rest), rest * rest_upper
    low, high = np.minimum(reach, 0).sum(axis=1), np.maximum(reach, 0).sum(axis=1)
    partners = defaultdict(list)
    for sums, entry in right.items():
        partners[tuple(normals @ np.array(sums, dtype=object))].append(
            (np.array(sums, dtype=np.int64), entry)
        )
    table: Table = {}
    for sums, (value, x) in left.items():
        needed = b - np.array(sums, dtype=np.int64)
        for other, (other_value, other_x) in partners[tuple(normals @ needed.astype(object))]:
            remainder = needed - other
            if (low <= remainder).all() and (remainder <= high).all():
                total = tuple((b - remainder).tolist())
                if total not in table or value + other_value > table[total][0]:
                    table[total] = (value + other_value, x | other_x)
        if len(table) > limit:
            break
    return table


def reference(
    A: Any, b: Any, c: Any, upper: Any, *, tree: Tree | None = None, max_states: int = MAX_STATES
) -> Result:
    """As `solve`, with exact values. Without a tree it takes the columns one by one as they stand."""
    A, b, c, upper = as_program(A, b, c, upper)
    limit = as_count("max_states", max_states, 1)
    A[:, upper == 0] = 0
    tree = tree.require_columns(len(c)) if tree else Tree.path(np.arange(len(c)))

    def leaf(j: int) -> Table:
        if not A[:, j].any():
            values: Any = [int(upper[j]) if c[j] > 0 else 0]
        elif len(values := range(upper[j] + 1)) > limit // TABLE_SHARE + 1:
            raise TooManyStates(limit, states)
        return {tuple((A[:, j] * value).tolist()): (Fraction(c[j]) * value, {j: value}) for value in values}

    tables: list[Table] = []
    states = previous_stop = 0
    for start, stop in tree.spans.tolist():
        right = tables.pop() if stop == previous_stop else leaf(int(tree.order[stop - 1]))
        left = tables.pop() if stop - start > 1 else {(0,) * len(b): (Fraction(0), {})}
        rest = np.delete(tree.order, slice(start, stop))
        room = min(limit - states, limit // TABLE_SHARE + 1)
        tables.append(_join(left, right, b, A[:, rest], upper[rest], room))
        states, previous_stop = states + len(tables[-1]), stop
        if len(tables[-1]) > room:
            raise TooManyStates(limit, states)
        if not tables[-1]:
            return Result(None, "infeasible", None, states)
    value, x = tables[-1][tuple(b.tolist())]
    return Result(np.array([x[j] for j in range(len(c))], dtype=np.int64), "optimal", float(value), states)
