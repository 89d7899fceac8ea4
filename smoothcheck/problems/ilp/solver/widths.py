"""The connectivity function of a matrix's columns, and its branchwidth.

connectivity(X) = rank(X) + rank(the rest) - rank(all) + 1. A tree's width is the greatest connectivity
of the columns below a node, and the branchwidth is the least width of any tree. Floats count as the
rationals that they are. `connectivity` is exact; the others take ranks modulo `PRIME`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from smoothcheck.core import exact
from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_floats, as_ints
from smoothcheck.core.types import Ints
from smoothcheck.problems.ilp.kernels.branchwidth import best_splits, subset_ranks
from smoothcheck.problems.ilp.kernels.modular import PRIME, reduce_rows, running_ranks
from smoothcheck.problems.ilp.solver import heuristics
from smoothcheck.problems.ilp.types import Decomposition, Tree, require_size

MAX_EXACT_COLUMNS = 18
_EXACT_BY_DEFAULT = 14
"""Up to this many columns, `decompose` finds an optimal tree."""
_MINORS, _MINOR_SIDE = 6, 7
"""The lower bound comes from this many minors, each with a dense part of this many rows and columns."""
_MINOR_ROUNDS = 3
"""How often the search for a dense part alternates between choosing columns and choosing rows."""


def _as_integers(A: Any) -> np.ndarray:
    """A matrix of integers with the same ranks."""
    floats = as_floats("A", A, 2)
    require_size(*floats.shape)
    given = np.asarray(A)
    return given.astype(object) if given.dtype.kind in "iu" else exact.integers(floats)[0]


def _residues(A: Any) -> Ints:
    """The matrix modulo `PRIME`."""
    return np.ascontiguousarray(_as_integers(A) % PRIME, dtype=np.int64)


def connectivity(A: Any, columns: Iterable[int]) -> int:
    """The connectivity of a set of columns, from exact ranks."""
    from flint import fmpz_mat

    matrix, chosen = _as_integers(A), as_ints("columns", list(columns), 1)
    if ((chosen < 0) | (chosen >= matrix.shape[1])).any():
        raise InputError(f"columns must be indices from 0 to {matrix.shape[1] - 1}")
    inside = np.isin(np.arange(matrix.shape[1]), chosen)
    ranks = [fmpz_mat(part.tolist()).rank() for part in (matrix[:, inside], matrix[:, ~inside], matrix)]
    return ranks[0] + ranks[1] - ranks[2] + 1


def _optimal_decomposition(matrix: Ints) -> Decomposition:
    reduced = matrix.copy()
    width, halves = best_splits(subset_ranks(reduced[reduce_rows(reduced) >= 0]))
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
    return _optimal_decomposition(matrix).upper


def _tree_width(matrix: Ints, tree: Tree) -> int:
    n = matrix.shape[1]
    columns = np.ascontiguousarray(matrix.T[tree.order])
    basis = matrix.copy()
    coloops = (reduce_rows(basis) >= 0) & (np.count_nonzero(basis, axis=1) == 1)
    # One column has connectivity 2 unless it is zero or independent of all the others.
    widest = 2 if np.count_nonzero(matrix.any(axis=0)) > coloops.sum() else 1
    for start in np.unique(tree.spans[:, 0]).tolist():
        sizes = tree.spans[tree.spans[:, 0] == start, 1] - start
        inside, _ = running_ranks(columns, start, 1)
        outside, _ = running_ranks(columns, start - 1, -1)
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
        for _ in range(_MINOR_ROUNDS):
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
        return _optimal_decomposition(matrix)
    trees = [Tree.path(np.arange(n)), *heuristics.candidate_trees(matrix, np.zeros(n))]
    widths = [_tree_width(matrix, tree) for tree in trees]
    lower, upper = 1, min(widths)
    for minor in _dense_minors(matrix):
        if lower < upper:
            lower = max(lower, _optimal_decomposition(minor).upper)
    return Decomposition(trees[widths.index(upper)], lower, upper)
