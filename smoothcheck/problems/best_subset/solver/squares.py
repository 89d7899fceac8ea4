"""Sets up the search in squared loss, and runs it a slice at a time."""

import numpy as np

from smoothcheck.core.types import Floats
from smoothcheck.problems.best_subset.kernels.squares import SLACK, Tree, search

_SLAB = 2**18
"""How many entries are factored in one call of LAPACK."""


def _compress(data: Floats) -> Floats:
    """Few rows with the same inner products between columns. Working in slabs lets Ctrl-C through."""
    width = data.shape[1]
    if len(data) <= 3 * width:
        return data
    factor, slab = data[:0], max(_SLAB // width, 2 * width)
    for first in range(0, len(data), slab):
        factor = np.asarray(np.linalg.qr(np.vstack([factor, data[first : first + slab]]), mode="r"))
    return factor


def new_tree(vectors: Floats, s: int) -> Tree:
    columns = len(vectors) - 1
    factor = _compress(vectors.T)
    rows = len(factor)
    tree = Tree(
        np.empty((s + 1, rows + 1, columns + 1)),
        np.empty((s + 1, columns), np.int64),
        np.empty((s + 1, columns), np.int64),
        np.zeros((s + 1, rows + 1)),
        np.zeros(s + 1, np.int64),
    )
    tree.blocks[0, 1:, 0], tree.blocks[0, 1:, 1:] = factor[:, -1], factor[:, :-1]
    tree.labels[0], tree.heights[0], tree.remaining[0] = np.arange(columns), rows, columns
    return tree


class Search:
    """A search that can be paused."""

    def __init__(self, vectors: Floats, s: int) -> None:
        self.tree = new_tree(vectors, s)
        self.h = np.zeros(len(vectors) - 1)
        self.depth = self.nodes = 0
        loss = float(vectors[-1] @ vectors[-1])
        self.best = np.array([loss * (1 - SLACK), np.sqrt(loss)])

    def advance(self, effort: int) -> int:
        """Searches on for about this much effort, and returns what it spent. At the end, `depth` is -1."""
        self.depth, self.nodes, spent = search(self.tree, self.depth, self.nodes, self.best, self.h, effort)
        return spent

    def open_bounds(self) -> list[float]:
        """For each node on the path with children left, a lower bound on their loss."""
        _, _, heights, bounds, remaining = self.tree
        levels = range(min(self.depth + 1, len(remaining) - 1))
        return [bounds[d, heights[d, remaining[d] - 1]] for d in levels if remaining[d]]
