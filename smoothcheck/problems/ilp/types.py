"""An integer program's data and its limits, and branch decompositions of its matrix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_floats, as_ints, same_length
from smoothcheck.core.types import Floats, Ints

MAX_STATES = 20_000_000
"""The default limit on the states in all tables together."""
TABLE_SHARE = 32
"""One table may hold `max_states` / `TABLE_SHARE` states, so that exponential growth is stopped early."""
MAX_ROWS = 2_000
MAX_COLUMNS = 20_000
MAX_ENTRIES = 4_000_000
"""Rows times columns: the matrix is held densely."""
_MAX_ROW_SUM = 2.0**61
_MAX_COST = 1e280


class TooManyStates(InputError):
    """The dynamic program's tables would pass `max_states`. `states` is how many it had made."""

    def __init__(self, limit: int, states: int) -> None:
        super().__init__(limit, states)
        self.limit, self.states = limit, states

    def __str__(self) -> str:
        return (
            f"the dynamic program needs more than max_states={self.limit} states, or 1/{TABLE_SHARE} of that "
            "in one table: the matrix is too wide or its numbers too large"
        )


def require_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or not 1 <= columns <= MAX_COLUMNS or rows * columns > MAX_ENTRIES:
        raise InputError(
            f"the matrix has {rows:,} rows and {columns:,} columns; the limits are {MAX_ROWS:,} rows, "
            f"1 to {MAX_COLUMNS:,} columns and {MAX_ENTRIES:,} entries"
        )


def sums_fit(A: Ints, b: Ints, upper: Ints) -> bool:
    """Whether every sum along a row, and the difference of two, fits in 64 bits."""
    return bool((np.abs(A) @ upper.astype(np.float64) + np.abs(b)).max(initial=0) < _MAX_ROW_SUM)


def as_program(A: Any, b: Any, c: Any, upper: Any) -> tuple[Ints, Ints, Floats, Ints]:
    """The data of: maximise c.x subject to A x = b, 0 <= x <= upper, x whole."""
    A, b, c, upper = as_ints("A", A, 2), as_ints("b", b, 1), as_floats("c", c, 1), as_ints("upper", upper, 1)
    rows, columns = A.shape
    same_length("b", len(b), "rows of A", rows)
    same_length("c", len(c), "columns of A", columns)
    same_length("upper", len(upper), "columns of A", columns)
    require_size(rows, columns)
    if upper.min() < 0:
        raise InputError(f"upper[{upper.argmin()}] is {upper.min()}: bounds must be at least 0")
    if not sums_fit(A, b, upper):
        raise InputError("a row of A can sum to 2^61 or more within the bounds: tighten `upper`")
    if np.abs(c).max() > _MAX_COST:
        raise InputError("c has an entry above 1e280, so the objective could overflow: rescale it")
    return A, b, c, upper


@dataclass(frozen=True, eq=False)
class Tree:
    """A rooted binary tree, laid out so that the columns below any node are a slice of `order`.

    `spans` lists the nodes' slices (start, stop), children first. A leaf that is a right child is
    left out, so each span does one of three things: it starts from one column, it adds the next
    column to the span before it, or it joins two earlier spans.
    """

    order: Ints
    spans: Ints

    @classmethod
    def path(cls, order: Ints) -> "Tree":
        """The tree that adds one column at a time."""
        spans = np.zeros((len(order), 2), dtype=np.int64)
        spans[:, 1] = np.arange(1, len(order) + 1)
        return cls(order, spans)

    @classmethod
    def from_merges(cls, merges: Iterable[Sequence[int]]) -> "Tree":
        """The columns are nodes 0 to n - 1, and merge k of n - 1 joins two nodes into node n + k."""
        pairs = [(int(left), int(right)) for left, right in merges]
        n = len(pairs) + 1
        children = sorted(child for pair in pairs for child in pair)
        if children != list(range(2 * n - 2)) or any(max(pair) >= n + k for k, pair in enumerate(pairs)):
            raise InputError("merges must use each column and each earlier merge exactly once")
        sizes = [1] * n
        for left, right in pairs:
            sizes.append(sizes[left] + sizes[right])
        order, spans = np.zeros(n, dtype=np.int64), []
        stack = [(2 * n - 2, 0, True)]
        while stack:
            node, start, listed = stack.pop()
            if listed:
                spans.append((start, start + sizes[node]))
            if node < n:
                order[start] = node
                continue
            small, large = sorted(pairs[node - n], key=sizes.__getitem__)
            stack += [(large, start, True), (small, start + sizes[large], small >= n)]
        return cls(order, np.array(spans[::-1], dtype=np.int64))

    def clusters(self) -> list[list[int]]:
        """The columns below each of `spans`."""
        return [self.order[start:stop].tolist() for start, stop in self.spans]

    def require_columns(self, columns: int) -> "Tree":
        if sorted(self.order.tolist()) != list(range(columns)):
            raise InputError(f"the tree's leaves must be the columns 0 to {columns - 1}, once each")
        return self


@dataclass(frozen=True)
class Decomposition:
    """A tree and what it shows: lower <= branchwidth <= upper, where `upper` is the tree's width."""

    tree: Tree
    lower: int
    upper: int
