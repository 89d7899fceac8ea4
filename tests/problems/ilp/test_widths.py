import itertools

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems import ilp
from smoothcheck.problems.ilp import families


def incidence(edges):
    A = np.zeros((np.max(edges) + 1, len(edges)), dtype=int)
    for j, ends in enumerate(edges):
        A[list(ends), j] = 1, -1
    return A


@pytest.mark.parametrize(
    ("A", "expected"),
    [
        pytest.param([[1]], 1, id="one column"),
        pytest.param(np.zeros((2, 3)), 1, id="zeros"),
        pytest.param(np.eye(4), 1, id="independent columns"),
        pytest.param([[1, 2, 3]], 2, id="one row"),
        pytest.param(incidence([(0, 1), (1, 2), (2, 3), (3, 0)]), 2, id="a cycle"),
        pytest.param(incidence(list(itertools.combinations(range(4), 2))), 3, id="K4"),
        pytest.param(incidence(list(itertools.combinations(range(6), 2))), 4, id="K6"),
    ],
)
def test_known_branchwidths(A, expected):
    """A complete graph on n vertices has branchwidth ceil(2n/3), and so has its matroid."""
    assert ilp.branchwidth(A) == expected


@pytest.mark.parametrize("m", range(2, 9))
def test_generic_floats_give_the_uniform_matroid(m):
    A = np.hstack([np.random.default_rng(m).normal(size=(m, m)), -np.eye(m)])
    found = ilp.decompose(A)
    assert found.lower <= ilp.branchwidth(A) == -(-2 * m // 3) + 1 <= found.upper


def test_connectivity_is_exact():
    assert ilp.connectivity([[1, 1], [1, 1 + 2.0**-52]], [0]) == 1
    assert ilp.connectivity([[1, 1], [2**60, 2**60 + 1]], [0]) == 1
    assert ilp.connectivity([[1, 2], [0.1, 0.2]], [0]) == 2
    assert ilp.connectivity([[1, 2]], []) == 1


def test_a_shuffled_hierarchy_gets_a_narrow_tree_though_no_order_is_narrow():
    rng = np.random.default_rng(0)
    A = families.hierarchy(rng, 200)[:, rng.permutation(200)]
    found = ilp.decompose(A)
    assert 2 <= found.lower <= found.upper <= 3 < ilp.width(A, ilp.Tree.path(np.arange(200)))


def test_a_large_dense_matrix_gets_a_lower_bound():
    found = ilp.decompose(np.random.default_rng(0).normal(size=(12, 30)))
    assert (found.lower, found.upper) == (6, 13)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ilp.branchwidth(np.ones((2, 19))), "at most 18"),
        (lambda: ilp.branchwidth([[np.nan]]), "finite"),
        (lambda: ilp.connectivity([[1, 2]], [2]), "indices from 0 to 1"),
        (lambda: ilp.Tree.from_merges([(0, 1), (0, 2)]), "exactly once"),
        (lambda: ilp.Tree.from_merges([(0, 3), (1, 2)]), "exactly once"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
