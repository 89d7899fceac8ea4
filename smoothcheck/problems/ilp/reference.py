"""The dynamic program of Cunningham and Geelen, "On Integer Programming and the Branch-Width of the
Constraint Matrix", with bounded variables and signed entries. Dictionaries and exact arithmetic."""

from collections import defaultdict
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core.errors import Skip
from smoothcheck.core.inputs import as_count
from smoothcheck.core.types import Floats, Ints, Result
from smoothcheck.problems.ilp.types import MAX_STATES, TABLE_SHARE, TooManyStates, Tree, as_program

Table = dict[tuple[int, ...], tuple[Fraction, dict[int, int]]]
"""For each sum of some columns, the best value that gives it and the variables that do so."""

_VARIANT_STATES = 30_000
"""As a variant the reference declines past this many states, since exact arithmetic is slow."""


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
    table_limit = limit // TABLE_SHARE + 1
    A[:, upper == 0] = 0
    tree = tree.require_columns(len(c)) if tree else Tree.path(np.arange(len(c)))

    def leaf(j: int) -> Table:
        """The table of one column. A column of zeros needs only its best value."""
        values = range(upper[j] + 1) if A[:, j].any() else [int(upper[j]) if c[j] > 0 else 0]
        if len(values) > table_limit:
            raise TooManyStates(limit, states)
        return {tuple((A[:, j] * value).tolist()): (Fraction(c[j]) * value, {j: value}) for value in values}

    tables: list[Table] = []
    states = previous_stop = 0
    for start, stop in tree.spans.tolist():
        right = tables.pop() if stop == previous_stop else leaf(int(tree.order[stop - 1]))
        left = tables.pop() if stop - start > 1 else {(0,) * len(b): (Fraction(0), {})}
        rest = np.delete(tree.order, slice(start, stop))
        room = min(limit - states, table_limit)
        tables.append(_join(left, right, b, A[:, rest], upper[rest], room))
        states, previous_stop = states + len(tables[-1]), stop
        if len(tables[-1]) > room:
            raise TooManyStates(limit, states)
        if not tables[-1]:
            return Result(None, "infeasible", None, states)
    value, x = tables[-1][tuple(b.tolist())]
    return Result(np.array([x[j] for j in range(len(c))], dtype=np.int64), "optimal", float(value), states)


def reference_variant(A: Ints, b: Ints, c: Floats, upper: Ints) -> Result:
    """`reference` as a variant, which declines a program that needs many states."""
    try:
        return reference(A, b, c, upper, max_states=_VARIANT_STATES)
    except TooManyStates:
        raise Skip("too many states for exact arithmetic") from None
