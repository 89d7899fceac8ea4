"""Typical inputs of any size, as `solve` takes them. They don't depend on smoothcheck's families."""

import numpy as np
from numpy.random import RandomState

Inputs = dict[str, np.ndarray | float | int]


def two_opt(rng: RandomState, size: int) -> Inputs:
    return {"points": rng.rand(size, 2)}


def _unit_rows(rng: RandomState, rows: int, columns: int) -> np.ndarray:
    matrix = rng.randn(rows, columns)
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def perceptron(rng: RandomState, size: int) -> Inputs:
    """The margin is 0.02 at every size, so the bound on the updates stays the same."""
    X = _unit_rows(rng, 2 * size + 50, 20)
    activation = X @ _unit_rows(rng, 1, 20)[0]
    clear = np.flatnonzero(np.abs(activation) > 0.02)[:size]
    return {"X": X[clear], "y": np.sign(activation[clear])}


def lp(rng: RandomState, size: int) -> Inputs:
    """Planes that touch the unit ball, so that no row is redundant."""
    columns = 5 if size < 100 else 30
    return {"A": _unit_rows(rng, size, columns), "b": np.ones(size), "c": rng.randn(columns)}


def _regression(rng: RandomState, rows: int, columns: int, support: int) -> tuple[np.ndarray, np.ndarray]:
    X = rng.randn(rows, columns) + 0.5 * rng.randn(rows, 1)
    planted = rng.choice(columns, support, replace=False)
    return X, X[:, planted] @ rng.uniform(0.3, 1, support) + 0.3 * rng.randn(rows)


def lasso(rng: RandomState, size: int) -> Inputs:
    rows = 40 if size < 100 else 200
    X, y = _regression(rng, rows, size, 8)
    return {"X": X, "y": y, "lam": 0.02 * 2 * np.abs(X.T @ y).max() / rows}


def subset(rng: RandomState, size: int) -> Inputs:
    X, y = _regression(rng, 12 if size < 10 else 100, size, 3)
    return {"X": X, "y": y, "s": 2 if size < 10 else 3}


def knapsack(rng: RandomState, size: int) -> Inputs:
    weights = rng.rand(size)
    profits = np.clip(weights + 0.1 + rng.uniform(-0.1, 0.1, size), 0, None) / 1.2
    return {"profits": profits, "weights": weights, "capacity": weights.sum() / 2}


def ilp(rng: RandomState, size: int) -> Inputs:
    """A band of constant width, feasible by construction."""
    A = np.zeros((size // 2, size), dtype=np.int64)
    for row in range(len(A)):
        band = A[row, 2 * row : 2 * row + 4]
        band[:] = rng.randint(1, 4, len(band))
    upper = np.full(size, 2)
    return {"A": A, "b": A @ rng.randint(0, 3, size), "c": rng.randn(size), "upper": upper}
