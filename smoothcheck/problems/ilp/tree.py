"""A branch decomposition: a binary tree whose leaves are a matrix's columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.types import Ints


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
