import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems import lasso
from smoothcheck.problems.lasso import solver
from smoothcheck.problems.lasso.kernels.descent import descend
from smoothcheck.problems.lasso.kernels.gap import objective_and_gap
from smoothcheck.problems.lasso.kernels.goldfarb_idnani import active_set
from smoothcheck.problems.regression.families import DESIGNS
from tests.support import array_forms

CALLS = {
    "working-set": lasso.solve,
    "active-set": lambda *data: lasso.solve(*data, method="active-set"),
    "reference": lasso.reference,
}
X = [[1, 2, 0], [0, 1, 3], [2, 0, 1], [1, 1, 1]]
Y = [3, -1, 4, 2]


@pytest.fixture(params=CALLS)
def call(request):
    return CALLS[request.param]


def gap_share(X, y, lam, h):
    """The textbook duality gap over the loss at 0, independent of the solver's own."""
    penalty, residual = lam * len(y) / 2, y - X @ h
    dual = residual * min(1, penalty / np.abs(residual @ X).max())
    return (residual @ residual + 2 * penalty * np.abs(h).sum() - dual @ (2 * y - dual)) / (y @ y)


@pytest.mark.parametrize(
    ("X", "y", "lam", "h", "objective"),
    [
        pytest.param(np.eye(2), [1, 1], 0.2, [0.8, 0.8], 0.36, id="tied"),
        pytest.param([[1, 2]], [1], 0.4, [0, 0.45], 0.19, id="the longer of parallel columns"),
        pytest.param([[0, 1], [0, 1]], [1, 3], 1, [0, 1.5], 2.75, id="zero column"),
        pytest.param([[0.0]], [2], 1, [0], 4, id="zero design"),
        pytest.param([[1, 2]], [0], 1, [0, 0], 0, id="zero target"),
        pytest.param([[1.0]], [1], 2, [0], 1, id="at the threshold"),
        pytest.param([[1e6, 0], [0, 1e-6]], [1, 1], 1e-7, [1e-6, 9e5], 0.095, id="unscaled"),
        pytest.param([[1], [1]], [1, 3], 1e-300, [2], 1, id="vanishing lam"),
    ],
)
def test_known_optima(call, X, y, lam, h, objective):
    result = call(X, y, lam)
    assert result.status == "optimal"
    assert result.answer == pytest.approx(h, rel=1e-4)
    assert result.objective == pytest.approx(objective)


def test_tiny_lam_picks_the_shortest_exact_fit(call):
    """Every exact fit is within the gap of the loss at 0, but only the third column alone is optimal."""
    assert call([[1, 0, 1], [0, 1, 1]], [1, 1], 1e-20).answer == pytest.approx([0, 0, 1], abs=1e-9)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("share", [0.1, 1e-5, 1e-14])
def test_every_design_matches_the_reference(design, share):
    X, y = DESIGNS[design](np.random.default_rng(3), 6)
    lam = share * (np.abs(y @ X).max() or 1) / len(y)
    result = lasso.solve(X, y, lam)
    assert result.status == "optimal"
    assert result.objective == pytest.approx(lasso.reference(X, y, lam).objective, abs=1e-8 * np.mean(y**2))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shared", [0, 3])
def test_large_data_is_certified_without_the_slow_method(monkeypatch, order, shared):
    rng = np.random.default_rng(0)
    X = np.asarray(rng.standard_normal((200, 600)) + shared * rng.standard_normal((200, 1)), order=order)
    y = X[:, :20] @ rng.standard_normal(20) + rng.standard_normal(200)
    lam = 0.02 * np.abs(y @ X).max() / 200
    monkeypatch.setattr(solver, "by_active_set", None)
    assert gap_share(X, y, lam, lasso.solve(X, y, lam).answer) <= 1e-8


def test_a_step_limit_gives_undecided_and_an_honest_gap():
    result = lasso.solve(X, Y, 0.01, method="active-set", max_steps=1)
    assert (result.status, result.steps) == ("undecided", 1)
    assert 0 < result.objective - lasso.reference(X, Y, 0.01).objective <= result.gap


@pytest.mark.parametrize("x_unit", [1e-150, 1e-40, 1, 1e40, 1e150])
@pytest.mark.parametrize("y_unit", [1e-150, 1, 1e150])
def test_extreme_magnitudes(x_unit, y_unit):
    result = lasso.solve(np.multiply(X, x_unit), np.multiply(Y, y_unit), 0.5 * x_unit * y_unit)
    assert result.status == "optimal"
    assert result.answer * x_unit / y_unit == pytest.approx(lasso.reference(X, Y, 0.5).answer, abs=1e-6)


@pytest.mark.parametrize("method", solver.METHODS)
def test_input_forms_give_one_answer_and_compile_once(method):
    expected = lasso.solve(X, Y, 0.5, method=method).answer
    kernels = (active_set, descend, objective_and_gap)
    compiled = [len(kernel.signatures) for kernel in kernels]
    for design, target in zip(array_forms(X).values(), array_forms(Y).values(), strict=True):
        assert lasso.solve(design, target, 0.5, method=method).answer == pytest.approx(expected)
        assert np.array_equal(design, X) and np.array_equal(target, Y)
    assert [len(kernel.signatures) for kernel in kernels] == compiled


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lam": 0}, "lam must be positive"),
        ({"lam": np.nan}, "lam must be a finite"),
        ({"lam": "1"}, "lam must be a finite"),
        ({"X": [1, 2, 3, 4]}, "X must be a matrix"),
        ({"X": np.empty((4, 0))}, "at least one row and one column"),
        ({"X": [["a"]] * 4}, "real numbers"),
        ({"X": [[1], [np.nan], [1], [1]]}, r"X\[1, 0\] is nan"),
        ({"X": [[1], [np.inf], [1], [1]], "y": [1, 0, 1, 1]}, r"X\[1, 0\] is inf"),
        ({"X": np.full((4, 1), 1e200)}, "norm of column 0"),
        ({"y": [1, 2]}, "y has 2 entries"),
        ({"y": [1, 2, 3, np.inf]}, r"y\[3\] is inf"),
        ({"tol": -1}, "tol must be"),
        ({"method": "lars"}, "unknown method"),
        ({"max_steps": 0.5}, "max_steps must be"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        lasso.solve(**{"X": X, "y": Y, "lam": 1} | change)
