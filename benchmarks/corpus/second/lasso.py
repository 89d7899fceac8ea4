"""LASSO variants, most of them built on an exact search of sign patterns."""

from itertools import combinations, product

import numpy as np
from numba import njit

from benchmarks.corpus import correct, faulty
from benchmarks.corpus.second.exact import rational, solve

_MOMENTS: dict[tuple[tuple[int, ...], bytes], tuple[np.ndarray, np.ndarray]] = {}


def _moments(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Hessian of the squared error, and minus its gradient at zero."""
    X, y = rational(X), rational(y)
    return 2 * (X.T @ X) / len(y), 2 * (X.T @ y) / len(y)


def _search_signs(gram: np.ndarray, pull: np.ndarray, lam: float) -> np.ndarray:
    """Some optimum has independent columns, so one of these systems meets the optimality conditions."""
    penalty, h = rational(np.array([lam]))[0], np.zeros(len(pull))
    order = np.argsort(-np.abs(pull)).tolist()
    for size in range(1, len(pull) + 1):
        for support in map(list, combinations(order, size)):
            for signs in product((1, -1), repeat=size):
                values = solve(gram[np.ix_(support, support)], pull[support] - [penalty * s for s in signs])
                if values is None:
                    break
                if min(values * signs) > 0 and max(abs(pull - gram[:, support] @ values)) <= penalty:
                    h[support] = values
                    return h
    return h


def _fit_columns(X: np.ndarray, y: np.ndarray, lam: float, keep: np.ndarray) -> np.ndarray:
    h = np.zeros(X.shape[1])
    if keep.any():
        h[keep] = _search_signs(*_moments(X[:, keep], y), lam)
    return h


@faulty("lasso", "coordinate descent stops after 1,000 sweeps")
@njit
def capped_sweeps(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    h, residual, squares = np.zeros(X.shape[1]), y.copy(), (X * X).sum(axis=0)
    for _ in range(1000):
        for j in np.flatnonzero(squares):
            pull = (X[:, j] * residual).sum() + squares[j] * h[j]
            value = np.sign(pull) * max(abs(pull) - lam * len(y) / 2, 0.0) / squares[j]
            residual -= (value - h[j]) * X[:, j]
            h[j] = value
    return h


@faulty("lasso", "strong-rule screening with no check of the discarded columns")
def strong_rule(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    pull = np.abs(2 * X.T @ y / len(y))
    return _fit_columns(X, y, lam, pull >= 2 * lam - pull.max())


@faulty("lasso", "drops constant columns, though there is no intercept")
def constant_columns_dropped(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    return _fit_columns(X, y, lam, np.ptp(X, axis=0) > 0)


@faulty("lasso", "a cache keyed by X alone keeps an earlier y")
def stale_moments(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    key = (X.shape, X.tobytes())
    if key not in _MOMENTS:
        _MOMENTS[key] = _moments(X, y)
    return _search_signs(*_MOMENTS[key], lam)


@correct("lasso", "exhaustive sign patterns in fractions")
def every_sign_pattern(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    return _search_signs(*_moments(X, y), lam)
