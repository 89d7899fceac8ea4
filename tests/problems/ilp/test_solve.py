import pickle

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems import ilp
from smoothcheck.problems.ilp import families
from smoothcheck.problems.ilp.kernels import dynamic_program
from tests.support import array_forms

both = pytest.mark.parametrize("run", [ilp.solve, ilp.reference])


@both
@pytest.mark.parametrize(
    ("A", "b", "c", "upper", "expected"),
    [
        pytest.param([[2]], [4], [1], [3], [2], id="one column"),
        pytest.param([[2, -3]], [1], [1, 1], [9, 9], [8, 5], id="signed"),
        pytest.param([[2, 4]], [3], [1, 1], [9, 9], None, id="feasible only in reals"),
        pytest.param([[1, 1], [0, 0]], [1, 1], [1, 1], [1, 1], None, id="a zero row"),
        pytest.param([[1, 1], [2, 2]], [1, 3], [1, 1], [1, 1], None, id="contradictory rows"),
        pytest.param([[0, 0, 1]], [1], [1, -1, 1], [10**12, 5, 1], [10**12, 0, 1], id="zero columns"),
        pytest.param([[1, 1]], [1], [9, 1], [0, 1], [0, 1], id="a zero bound"),
        pytest.param(np.zeros((0, 2)), [], [1, -1], [2, 2], [2, 0], id="no rows"),
        pytest.param([[2**50, 2**50 + 1]], [2**50], [1, 2], [1, 1], [1, 0], id="large entries"),
        pytest.param([[ilp.PRIME, 1]], [ilp.PRIME], [1, 2], [1, 1], [1, 0], id="a multiple of the prime"),
        pytest.param([[1, 1]], [1], [1e-150, 2e-150], [1, 1], [0, 1], id="tiny costs"),
        pytest.param([[1, 1]], [1], [-1e150, -2e150], [1, 1], [1, 0], id="huge costs"),
    ],
)
def test_known_answers(run, A, b, c, upper, expected):
    result = run(A, b, c, upper)
    assert result.status == ("infeasible" if expected is None else "optimal")
    if expected is not None:
        assert (result.answer.tolist(), result.objective) == (expected, np.dot(c, expected))


@pytest.mark.parametrize("slack", [0, 2])
def test_a_wide_slack_is_solved_for_wherever_it_stands(slack):
    order = np.roll([0, 1, 2], slack + 1)
    A, c, upper = np.array([[10**9, 7, 1]]), np.array([1, 1, 0]), np.array([5, 5, 10**12])
    result = ilp.solve(A[:, order], [3 * 10**9 + 20], c[order], upper[order])
    assert result.objective == 7
    assert result.steps < 100


@both
def test_a_join_leaves_alone_the_rows_that_its_tables_have_closed(run):
    A = np.kron(np.eye(2, dtype=int), [[1, 1, 0, 0], [0, 1, 1, 1]])
    tree = ilp.Tree.from_merges([(0, 1), (8, 2), (9, 3), (4, 5), (11, 6), (12, 7), (10, 13)])
    assert run(A, [1] * 4, range(8), [1] * 8, tree=tree).objective == 14


def test_mixing_rows_keeps_the_tables_small():
    """Every row then meets most columns, so only the test of the span can discard states."""
    rng = np.random.default_rng(0)
    band, x, c = families.band(rng, 200), rng.integers(0, 3, 200), rng.normal(size=200)
    plain, mixed = (ilp.solve(A, A @ x, c, [2] * 200) for A in (band, families.mix_rows(rng, band)))
    assert mixed.objective == pytest.approx(plain.objective)
    assert mixed.steps < 4 * plain.steps


@pytest.mark.parametrize("form", array_forms([1, 2]))
def test_input_forms(form):
    A, b, c, upper = (array_forms(v)[form] for v in ([[2, -3], [4, -6]], [1, 2], [1, 1], [9, 9]))
    assert ilp.solve(A, b, c, upper).answer.tolist() == [8, 5]
    assert np.asarray(A).tolist() == [[2, -3], [4, -6]]
    assert len(dynamic_program.run.signatures) == 1


@both
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": [[1.5, 1]]}, "whole number"),
        ({"A": [1, 1]}, "A must be a matrix"),
        ({"b": [1, 2]}, "b has 2 entries"),
        ({"c": [1]}, "c has 1 entries"),
        ({"c": [1, np.nan]}, "finite"),
        ({"c": [1, 1e300]}, "rescale"),
        ({"upper": [1, -1]}, r"upper\[1\] is -1"),
        ({"upper": [1, np.inf]}, "finite"),
        ({"A": [[2**40, 1]], "upper": [2**40, 1]}, "2\\^61"),
        ({"A": np.ones((2001, 2)), "b": np.ones(2001)}, "2,000 rows"),
        ({"tree": ilp.Tree.path(np.arange(3))}, "leaves"),
        ({"max_states": 0}, "max_states"),
    ],
)
def test_bad_input(run, change, message):
    with pytest.raises(InputError, match=message):
        run(**{"A": [[1, 1]], "b": [1], "c": [1, 1], "upper": [1, 1]} | change)


@pytest.mark.parametrize(("run", "limit"), [(ilp.solve, ilp.MAX_STATES), (ilp.reference, 5000)])
def test_a_wide_program_is_refused_long_before_the_limit(run, limit):
    A = np.random.default_rng(0).integers(-50, 50, (4, 60))
    with pytest.raises(ilp.TooManyStates, match=f"max_states={limit}") as refusal:
        run(A, A[:, ::2].sum(axis=1), np.ones(60), [1] * 60, max_states=limit)
    assert pickle.loads(pickle.dumps(refusal.value)).states < limit / 4


@both
def test_huge_ranges_are_refused_before_any_is_listed(run):
    with pytest.raises(ilp.TooManyStates) as refusal:
        run([[3, 5, -7]], [1], [1, 1, 1], [10**12] * 3)
    assert refusal.value.states == 0
