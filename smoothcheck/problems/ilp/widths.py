"""The connectivity function of a matrix's columns, and its branchwidth.

connectivity(X) = rank(X) + rank(the rest) - rank(all) + 1. A tree's width is the greatest connectivity
of the columns below a node, and the branchwidth is the least width of any tree. Floats count as the
rationals that they are. `connectivity` is exact; the others take ranks modulo `PRIME`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from smoothcheck.core import exact
from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_floats, as_ints
from smoothcheck.core.jit import kernel, poll
from smoothcheck.core.types import Ints
from smoothcheck.problems.ilp import heuristics
from smoothcheck.problems.ilp.modular import PRIME, first_nonzero, pivot, reduce_rows, sweep
from smoothcheck.problems.ilp.program import require_size
from smoothcheck.problems.ilp.tree import Tree

MAX_EXACT_COLUMNS = 18
_EXACT_BY_DEFAULT = 14
_MINOR_SIDE = 7
_MINORS = 6


@dataclass(frozen=True)
class Decomposition:
    """A tree and what it shows: lower <= branchwidth <= upper, where `upper` is the tree's width."""

    tree: Tree
    lower: int
    upper: int


def _whole(A: Any) -> np.ndarray:
    """A matrix of integers with the same ranks."""
    floats = as_floats("A", A, 2)
    require_size(*floats.shape)
    given = np.asarray(A)
    return given.astype(object) if given.dtype.kind in "iu" else exact.integers(floats)[0]


def _residues(A: Any) -> Ints:
    return np.ascontiguousarray(_whole(A) % PRIME, dtype=np.int64)


def connectivity(A: Any, columns: Iterable[int]) -> int:
    """The connectivity of a set of columns, from exact ranks."""
    from flint import fmpz_mat

    matrix, chosen = _whole(A), as_ints("columns", list(columns), 1)
    if ((chosen < 0) | (chosen >= matrix.shape[1])).any():
        raise InputError(f"columns must be indices from 0 to {matrix.shape[1] - 1}")
    inside = np.isin(np.arange(matrix.shape[1]), chosen)
    ranks = [fmpz_mat(part.tolist()).rank() for part in (matrix[:, inside], matrix[:, ~inside], matrix)]
    return ranks[0] + ranks[1] - ranks[2] + 1


@kernel
def _subset_ranks(matrix: Ints) -> Ints:
    """The rank of every set of columns, by its bit mask. Each set extends one with a column fewer."""
    m, n = matrix.shape
    ranks = np.zeros(1 << n, np.int64)
    contracted = np.zeros((n + 1, m, n), np.int64)  # With the set's first k columns contracted.
    for i in range(m):
        for j in range(n):
            contracted[0, i, j] = matrix[i, j]
    for mask in range(1, 1 << n):
        column = size = 0
        while not mask >> column & 1:
            column += 1
        for j in range(column, n):
            size += mask >> j & 1
        current = contracted[size]
        for i in range(m):
            for j in range(n):
                current[i, j] = contracted[size - 1, i, j]
        row = first_nonzero(current[:, column].copy())
        ranks[mask] = ranks[mask & (mask - 1)] + (row >= 0)
        if row >= 0:
            pivot(current, row, column)
            for j in range(n):
                current[row, j] = 0
    return ranks


@kernel
def _best_splits(ranks: Ints) -> tuple[int, Ints]:
    """The branchwidth, and for each set of columns one half of its best split."""
    everything = len(ranks) - 1
    widths, halves = np.zeros(len(ranks), np.int64), np.zeros(len(ranks), np.int64)
    for mask in range(1, len(ranks)):
        poll()
        own = ranks[mask] + ranks[everything ^ mask] - ranks[everything] + 1
        half = others = mask & (mask - 1)  # The lowest column always goes to the other half.
        best = len(ranks) if others else own
        while half and best > own:
            below = max(widths[half], widths[mask ^ half])
            if below < best:
                best, halves[mask] = below, half
            half = (half - 1) & others
        widths[mask] = max(own, best)
    return widths[everything], halves


def _optimal(matrix: Ints) -> Decomposition:
    reduced = matrix.copy()
    width, halves = _best_splits(_subset_ranks(reduced[reduce_rows(reduced) >= 0]))
    n = matrix.shape[1]
    merges: list[tuple[int, int]] = []

    def node_of(mask: int) -> int:
        if not (half := int(halves[mask])):
            return mask.bit_length() - 1
        merges.append((node_of(half), node_of(mask ^ half)))
        return n + len(merges) - 1

    node_of((1 << n) - 1)
    return Decomposition(Tree.from_merges(merges), width, width)


def branchwidth(A: Any) -> int:
    """The exact branchwidth, by dynamic programming over all sets of up to 18 columns."""
    matrix = _residues(A)
    if matrix.shape[1] > MAX_EXACT_COLUMNS:
        raise InputError(
            f"A has {matrix.shape[1]} columns, but the exact branchwidth takes at most {MAX_EXACT_COLUMNS}: "
            "`decompose` gives bounds"
        )
    return _optimal(matrix).upper


def _tree_width(matrix: Ints, tree: Tree) -> int:
    n = matrix.shape[1]
    columns = np.ascontiguousarray(matrix.T[tree.order])
    basis = matrix.copy()
    coloops = (reduce_rows(basis) >= 0) & (np.count_nonzero(basis, axis=1) == 1)
    # One column has connectivity 2 unless it is zero or independent of all the others.
    widest = 2 if np.count_nonzero(matrix.any(axis=0)) > coloops.sum() else 1
    for start in np.unique(tree.spans[:, 0]).tolist():
        sizes = tree.spans[tree.spans[:, 0] == start, 1] - start
        inside, outside = sweep(columns, start, 1)[0], sweep(columns, start - 1, -1)[0]
        widest = max(widest, int((inside[sizes] + outside[n - sizes]).max() - inside[n] + 1))
    return widest


def width(A: Any, tree: Tree) -> int:
    """The greatest connectivity of the columns below any node of the tree."""
    matrix = _residues(A)
    return _tree_width(matrix, tree.require_columns(matrix.shape[1]))


def _dense_minors(matrix: Ints) -> Iterable[Ints]:
    """Small minors [I | D], with D a dense part of the reduced matrix. None is wider than the whole."""
    reduced = matrix.copy()
    basic = reduce_rows(reduced)
    D = np.delete(reduced[basic >= 0], basic[basic >= 0], axis=1)
    support = (D != 0).astype(np.float64)
    for first in np.argsort(-support.sum(axis=1), kind="stable")[:_MINORS]:
        rows = np.array([first])
        for _ in range(3):
            columns = np.argsort(-support[rows].sum(axis=0), kind="stable")[:_MINOR_SIDE]
            rows = np.argsort(-support[:, columns].sum(axis=1), kind="stable")[:_MINOR_SIDE]
        yield np.hstack([np.eye(len(rows), dtype=np.int64), D[np.ix_(rows, columns)]])


def decompose(A: Any) -> Decomposition:
    """A narrow tree, with bounds on the branchwidth. Up to 14 columns it is optimal.

    Beyond that it is the best of several guesses, and the lower bound, which never passes 6, is the
    exact branchwidth of small minors.
    """
    matrix = _residues(A)
    n = matrix.shape[1]
    if n <= _EXACT_BY_DEFAULT:
        return _optimal(matrix)
    trees = [Tree.path(np.arange(n)), *heuristics.guesses(matrix, np.zeros(n))]
    widths = [_tree_width(matrix, tree) for tree in trees]
    lower, upper = 1, min(widths)
    for minor in _dense_minors(matrix):
        if lower < upper:
            lower = max(lower, _optimal(minor).upper)
    return Decomposition(trees[widths.index(upper)], lower, upper)
