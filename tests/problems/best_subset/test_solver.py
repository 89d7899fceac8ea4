from itertools import combinations

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems import best_subset
from smoothcheck.problems.best_subset.kernels import deviations, squares
from smoothcheck.problems.best_subset.types import POWERS
from smoothcheck.problems.regression.families import DESIGNS
from tests.support import array_forms

X = [[1, 2, 0], [0, 1, 3], [2, 0, 1], [1, 1, 1]]
Y = [3, -1, 4, 5]
both_losses = pytest.mark.parametrize("loss", POWERS)


@pytest.mark.parametrize("call", [best_subset.solve, best_subset.reference])
@pytest.mark.parametrize(
    ("X", "y", "s", "squared", "absolute"),
    [
        pytest.param(np.eye(3), [1, -3, 2], 0, 14, 6, id="s = 0"),
        pytest.param(np.eye(3), [1, -3, 2], 1, 5, 3, id="orthogonal"),
        pytest.param(np.eye(3, 2), [1, -3, 2], 9, 4, 2, id="s past the columns"),
        pytest.param([[1], [1], [1]], [0, 0, 9], 1, 54, 9, id="mean and median"),
        pytest.param([[1, 2, -1]] * 2, [1, 3], 3, 2, 2, id="collinear"),
        pytest.param([[1, 0, 1], [0, 1, 2]], [5, 7], 2, 0, 0, id="fewer rows"),
        pytest.param(np.zeros((2, 2)), [3, 4], 1, 25, 7, id="zero design"),
        pytest.param(np.eye(2), [0, 0], 1, 0, 0, id="zero target"),
        pytest.param([[1, 1, 0], [0, 2**-26, 1], [0, 0, 1]], [0, 1, 0], 2, 0, 0, id="needs weights of 7e7"),
    ],
)
def test_known_optima(call, X, y, s, squared, absolute):
    for loss, optimum in (("l2", squared), ("l1", absolute)):
        result = call(X, y, s, loss=loss)
        assert result.status == "optimal" and len(result.support) <= s
        assert result.lower_bound == result.objective == pytest.approx(optimum, abs=1e-7)
        assert np.sum(np.abs(y - np.dot(X, result.answer)) ** POWERS[loss]) == pytest.approx(
            optimum, abs=1e-7
        )


@both_losses
@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_matches_enumeration(design, loss):
    X, y = (values[:14] for values in DESIGNS[design](np.random.default_rng(5), 7))
    for s in (2, 4):
        optimum = best_subset.reference(X, y, s, loss=loss).objective
        allowed = 1e-7 * np.sum(np.abs(y) ** POWERS[loss])
        assert best_subset.solve(X, y, s, loss=loss).objective == pytest.approx(optimum, abs=allowed)


@both_losses
def test_rounding_error_is_not_fitted(loss):
    """The third column is exactly (second - first) 2^24, which floats can't see from the first two."""
    rng = np.random.default_rng(0)
    a, b = rng.integers(-99, 99, (2, 8))
    X, y = np.column_stack([a, a + b * 2.0**-24, b]), rng.standard_normal(8)
    optimum = best_subset.reference(X, y, 3, loss=loss).objective
    assert best_subset.solve(X, y, 3, loss=loss).objective == pytest.approx(optimum, rel=1e-6)


@both_losses
def test_ties_between_copies_are_not_enumerated(loss):
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.standard_normal((40, 12)), 4), rng.standard_normal(40)
    result = best_subset.solve(X, y, 20, loss=loss)
    assert result.objective == pytest.approx(best_subset.solve(X[:, :12], y, 12, loss=loss).objective)
    assert result.steps < 100


@both_losses
def test_many_rows(loss):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((50_000, 6))
    h = best_subset.solve(X, X[:, 1] - 2 * X[:, 4] + rng.standard_normal(len(X)), 2, loss=loss).answer
    assert h == pytest.approx([0, 1, 0, 0, -2, 0], abs=0.03)


@both_losses
def test_a_time_limit_gives_the_incumbent_and_a_lower_bound(loss):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((80, 70)), rng.standard_normal(80)
    result = best_subset.solve(X, y, 20, loss=loss, time_limit=0.2)
    assert result.status == "undecided" and len(result.support) <= 20
    assert result.objective == pytest.approx(np.sum(np.abs(y - X @ result.answer) ** POWERS[loss]))
    assert 0 <= result.lower_bound < result.objective


@both_losses
@pytest.mark.parametrize("x_unit", [1e-150, [1e-150, 1, 1e150], 1e150])
@pytest.mark.parametrize("y_unit", [1e-150, 1e150])
def test_extreme_magnitudes(loss, x_unit, y_unit):
    h = best_subset.solve(np.multiply(X, x_unit), np.multiply(Y, y_unit), 2, loss=loss).answer
    loss_here = np.sum(np.abs(Y - np.dot(X, h * x_unit / y_unit)) ** POWERS[loss])
    assert loss_here == pytest.approx(best_subset.reference(X, Y, 2, loss=loss).objective)


@both_losses
def test_input_forms_give_one_answer_and_compile_once(loss):
    expected = best_subset.solve(X, Y, 2, loss=loss).answer
    for design, target in zip(array_forms(X).values(), array_forms(Y).values(), strict=True):
        assert np.array_equal(best_subset.solve(design, target, np.int8(2), loss=loss).answer, expected)
        assert np.array_equal(design, X) and np.array_equal(target, Y)
    assert len((squares if loss == "l2" else deviations).search.signatures) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"s": -1}, "s must be a whole number"),
        ({"s": 1.5}, "s must be a whole number"),
        ({"s": None}, "s must be a whole number"),
        ({"loss": "huber"}, "unknown loss"),
        ({"time_limit": -1}, "time_limit must be"),
        ({"X": [[1], [np.nan], [1], [1]]}, r"X\[1, 0\] is nan"),
        ({"X": np.empty((0, 2)), "y": []}, "at least one row"),
        ({"y": [1, 2]}, "y has 2 entries"),
        ({"y": [[1, 2]] * 4}, "y must be a vector"),
        ({"y": [1e-200] * 4}, "norm of y"),
        ({"X": np.ones((700, 700)), "y": np.ones(700), "s": 700}, "lower s or drop columns"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        best_subset.solve(**{"X": X, "y": Y, "s": 1} | change)


def test_thresholding_keeps_the_largest_magnitudes():
    assert best_subset.thresholded_least_squares(np.diag([1, 1, 4]), [2, -3, 4], 2) == pytest.approx(
        [2, -3, 0]
    )


@pytest.mark.parametrize(("rows", "columns", "bound"), [(32, 16, 0.88), (128, 64, 0.0095), (8, 16, 1)])
def test_thresholding_bound(rows, columns, bound):
    assert best_subset.thresholding_failure_bound(rows, columns, 1, 1) == pytest.approx(bound, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_absolute_loss_on_tall_data_with_a_strong_signal(seed):
    """Here most bounds are skipped. The oracle fits each triple of columns on its own."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((60, 16)) + 2 * rng.standard_normal((60, 1))
    X[:, 0] = X[:, 1] - X[:, 2]
    y = X[:, 3] - X[:, 4] + 0.5 * X[:, 5] + 0.1 * rng.standard_normal(60)
    fits = (best_subset.solve(X[:, c], y, 3, loss="l1").objective for c in combinations(range(16), 3))
    assert best_subset.solve(X, y, 3, loss="l1").objective == pytest.approx(min(fits))
