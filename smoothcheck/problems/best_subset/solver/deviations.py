"""Sets up the search in absolute loss, and runs it a slice at a time."""

import numpy as np

from smoothcheck.core.types import Floats
from smoothcheck.problems.best_subset.kernels.deviations import (
    FIRST,
    SLACK,
    STALLED,
    Tree,
    absorb,
    offer,
    search,
)

_JITTER = 1e-11
"""The share of the loss at h = 0 by which y is moved, to rule out degenerate pivots."""


class Search:
    """A search that can be paused. The first `free` columns are in every fit, and are not counted."""

    def __init__(self, vectors: Floats, s: int, free: int) -> None:
        columns, rows = len(vectors) - 1, vectors.shape[1]
        self.vectors, self.free = vectors, free
        self.tree = tree = Tree(
            np.empty((s + 2, FIRST + columns, rows)),
            np.empty((s + 2, rows + FIRST + columns), np.int64),
            np.empty((s + 2, columns), np.int64),
            np.zeros((s + 1, columns)),
            np.full(s + 1, columns - free),
            np.full(s + 1, columns - free),
            np.full(s + 1, -1.0),
        )
        loss = float(np.abs(vectors[-1]).sum())
        slack = _JITTER * loss
        root = tree.tableaus[0]
        root[0] = vectors[-1] + slack / rows * np.sin(np.arange(1.0, rows + 1) ** 2)
        root[1], root[FIRST:] = vectors[-1], vectors[:-1]
        tree.owners[0] = ~np.arange(rows + len(root))
        self.h, self.best = np.zeros(columns), np.array([loss - 2 * slack, loss, 2 * slack, 0.0])
        self.depth, self.nodes = 0, 1
        self._scratch = np.empty((2, rows)), np.empty(rows, np.int64)
        for j in range(free):
            absorb(root, tree.owners[0], FIRST + j, len(root), j, np.inf, *self._scratch)
            offer(root, tree.owners[0], FIRST + j + 1, vectors, self.best, self.h)
        tree.labels[0, : columns - free] = np.arange(free, columns)
        self._rank_root(np.abs(vectors[:-1] @ vectors[-1]))
        self._unfitted = []
        if 1 < s < columns - free and columns < rows:
            self._unfitted = tree.labels[0, : columns - free].tolist()
            tree.tableaus[-1, : FIRST + free], tree.owners[-1] = root[: FIRST + free], tree.owners[0]
            tree.tableaus[-1, FIRST + free :] = root[FIRST + free :][::-1]

    def _rank_root(self, scores: Floats) -> None:
        candidates = self.tree.tableaus[0, FIRST + self.free :]
        labels = self.tree.labels[0, : len(candidates)]
        order = np.argsort(scores[labels], kind="stable")
        candidates[:], labels[:] = candidates[order], labels[order]

    def advance(self, effort: int) -> int:
        """Searches on for about this much effort, and returns what it spent. At the end, `depth` is -1."""
        if self._unfitted:
            return self._fit_everything(effort)
        self.depth, self.nodes, spent = search(
            self.tree, self.vectors, self.free, self.depth, self.nodes, self.best, self.h, effort
        )
        return spent

    def _fit_everything(self, effort: int) -> int:
        """Works on the fit to all columns, which bounds the root and ranks its candidates.

        The columns most like y go first, so that its early stages are incumbents if time runs out.
        """
        tableau, owners, spent = self.tree.tableaus[-1], self.tree.owners[-1], 0
        while spent < effort and self._unfitted:
            slot = len(tableau) - len(self._unfitted)
            loss, pivots = absorb(
                tableau, owners, slot, len(tableau), self._unfitted.pop(), np.inf, *self._scratch
            )
            spent += (1 + pivots) * tableau.size
            if pivots and slot - FIRST - self.free < len(self.tree.remaining) - 1:
                offer(tableau, owners, slot + 1, self.vectors, self.best, self.h)
        if not self._unfitted:
            weights, owners = np.zeros(len(self.h)), owners[: tableau.shape[1]]
            weights[owners[owners >= 0]] = np.abs(tableau[1, owners >= 0])
            self._rank_root(weights)
            self.tree.bounds[0] = max(loss, 0.0)
        return spent

    def open_bounds(self) -> list[float]:
        """For each node on the path with children left, a lower bound on their loss."""
        if self.best[STALLED]:
            return [0.0]
        remaining = self.tree.remaining
        levels = range(min(self.depth + 1, len(remaining) - 1))
        slack = self.best[SLACK]
        return [max(self.tree.bounds[d, : remaining[d]].min() - slack, 0.0) for d in levels if remaining[d]]
