"""LASSO variants. Most faulty ones are a sound solver with one realistic slip."""

import warnings
from fractions import Fraction

import numba
import numpy as np
from scipy.optimize import nnls

from benchmarks.corpus import correct, faulty, limit
from smoothcheck import Skip
from smoothcheck.problems import lasso


def _sound(X, y, lam, columns=None):
    """The built-in solver, so that a variant's slip is its only fault. `columns` restricts it."""
    h, used = np.zeros(X.shape[1]), list(range(X.shape[1]) if columns is None else columns)
    if used:
        h[used] = lasso.solve(X[:, used], y, lam, method="active-set").answer
    return h


def _by_nnls(X, y, lam, columns=None):
    """The dual is a least-distance problem. `columns` restricts it to some of them."""
    h = np.zeros(X.shape[1])
    norms = np.linalg.norm(X, axis=0)
    used = [j for j in (range(len(h)) if columns is None else columns) if norms[j] > 0]
    if used and y.any():
        size, unit = np.linalg.norm(y), X[:, used] / norms[used]
        signed = np.hstack([unit, -unit])
        excess = np.maximum((y @ signed - np.tile(lam * len(y) / 2 / norms[used], 2)) / size, -2)
        system = np.vstack([signed, excess])
        u = nnls(system, np.eye(len(y) + 1)[-1], maxiter=100 * sum(system.shape))[0]
        plus, minus = np.split(u / (1 - excess @ u), 2)
        h[used] = (plus - minus) * size / norms[used]
    return h


@numba.njit
def _sweep(X, residual, h, penalty):
    """One pass of coordinate descent. Returns the largest change."""
    largest = 0.0
    for j in range(len(h)):
        square = pull = 0.0
        for i in range(len(residual)):
            square += X[i, j] ** 2
            pull += X[i, j] * (residual[i] + X[i, j] * h[j])
        new = np.sign(pull) * (abs(pull) - penalty) / square if abs(pull) > penalty else 0.0
        for i in range(len(residual)):
            residual[i] -= X[i, j] * (new - h[j])
        largest, h[j] = max(largest, abs(new - h[j])), new
    return largest


@faulty("lasso", "cap on steps")
def thousand_sweeps(X, y, lam):
    h = np.zeros(X.shape[1])
    for _ in range(1000):
        if _sweep(X, y, h, lam * len(y) / 2) == 0:
            break
    return h


@faulty("lasso", "tolerance")
def stops_on_a_small_change(X, y, lam):
    h = np.zeros(X.shape[1])
    while _sweep(X, y, h, lam * len(y) / 2) > 1e-6:
        pass
    return h


@limit("lasso", "tolerance")
def clears_small_coefficients(X, y, lam):
    h = _sound(X, y, lam)
    return np.where(np.abs(h) < 1e-10, 0.0, h)


@limit("lasso", "float32")
def single_precision_data(X, y, lam):
    return _sound(X.astype(np.float32).astype(float), y, lam)


@faulty("lasso", "off by one")
def divides_by_rows_less_one(X, y, lam):
    return _sound(X, y, lam * max(len(y) - 1, 1) / len(y))


@faulty("lasso", "heuristic pruning")
def strong_rule_without_a_recheck(X, y, lam):
    levels = 2 * np.abs(y @ X) / len(y)
    return _sound(X, y, lam, np.flatnonzero(levels >= 2 * lam - levels.max()))


@faulty("lasso", "dropped duplicates")
def drops_repeated_rows(X, y, lam):
    data = np.unique(np.column_stack([X, y]), axis=0)
    return _sound(data[:, :-1], data[:, -1], lam)


@faulty("lasso", "dropped duplicates")
def keeps_the_first_of_parallel_columns(X, y, lam):
    unit = X / np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    repeats = np.triu(np.abs(unit.T @ unit) >= 1 - 1e-15, 1).any(axis=0)
    return _sound(X, y, lam, np.flatnonzero(~repeats))


@limit("lasso", "tiny lam")
def least_squares_at_tiny_lam(X, y, lam):
    return np.linalg.lstsq(X, y)[0] if lam < 1e-9 else _sound(X, y, lam)


@faulty("lasso", "zero column")
def standardises_blindly(X, y, lam):
    with np.errstate(all="ignore"):
        norms = np.linalg.norm(X, axis=0)
        return _sound(X, y, lam) * norms / norms


@faulty("lasso", "narrow integer")
def int8_column_numbers(X, y, lam):
    return _sound(X, y, lam, np.unique(np.arange(X.shape[1]).astype(np.int8) % X.shape[1]))


@faulty("lasso", "rare: an exact tie")
def skips_a_column_tied_with_the_first(X, y, lam):
    levels = np.abs(y @ X)
    first = levels.argmax()
    return _sound(X, y, lam, [first, *np.flatnonzero(levels < levels[first])])


_LAST_SUPPORT = {}


@faulty("lasso", "stale state")
def reuses_the_last_support(X, y, lam):
    h = _sound(X, y, lam, _LAST_SUPPORT.get(X.shape))
    _LAST_SUPPORT[X.shape] = np.flatnonzero(h)
    return h


@faulty("lasso", "rare: trusts SciPy's nnls on tied columns")
def uncertified_nnls(X, y, lam):
    size, norms = np.linalg.norm(y) or 1.0, np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1.0
    signed = np.hstack([X / norms, -X / norms])
    excess = (y @ signed - np.tile(lam * len(y) / 2 / norms, 2)) / size
    system = np.vstack([signed, np.maximum(excess, -2)])
    u = nnls(system, np.eye(len(y) + 1)[-1], maxiter=100 * sum(system.shape))[0]
    plus, minus = np.split(u / (1 - system[-1] @ u), 2)
    return (plus - minus) * size / norms


@faulty("lasso", "rare: trusts SciPy's nnls on tied columns")
def uncertified_least_distance(X, y, lam):
    return _by_nnls(X, y, lam).tolist()


@faulty("lasso", "rare: trusts SciPy's nnls on tied columns")
def uncertified_working_set(X, y, lam):
    order = np.random.permutation(len(y))
    X[:], y[:] = X[order], y[order]
    yield np.zeros(X.shape[1])
    columns = np.random.permutation(X.shape[1])
    for share in (0.25, 0.5, 1):
        yield _by_nnls(X, y, lam, columns[: int(share * len(columns))])


def _plain_sweep(X, y, lam, h):
    """One pass of coordinate descent in NumPy. Returns the largest change."""
    residual, largest = y - X @ h, 0.0
    for j, column in enumerate(X.T):
        if square := column @ column:
            pull = column @ residual + square * h[j]
            new = np.sign(pull) * max(abs(pull) - lam * len(y) / 2, 0.0) / square
            residual -= column * (new - h[j])
            largest, h[j] = max(largest, abs(new - h[j])), new
    return largest


class ConvergenceWarning(UserWarning):
    pass


@limit("lasso", "tolerance: plain coordinate descent that warns at its cap")
def plain_descent_with_a_cap(X, y, lam):
    h = np.zeros(X.shape[1])
    for _ in range(1000):
        if _plain_sweep(X, y, lam, h) < 1e-10:
            return h
    warnings.warn("no convergence in 1,000 sweeps", ConvergenceWarning, stacklevel=2)
    return h


@faulty("lasso", "plain coordinate descent with no cap: a large h never changes by under 1e-10")
def plain_descent(X, y, lam):
    h = np.zeros(X.shape[1])
    while _plain_sweep(X, y, lam, h) >= 1e-10:
        pass
    return h


def _certified(X, y, lam, h):
    """h if its duality gap is small, else the exact solution: NNLS in floats is off on rare inputs."""
    residual, penalty = y - X @ h, lam * len(y) / 2
    dual = residual * penalty / max(penalty, np.abs(residual @ X).max())
    objective = residual @ residual + 2 * penalty * np.abs(h).sum()
    gap = np.sum((residual - dual) ** 2) + 2 * (penalty * np.abs(h).sum() - dual @ X @ h)
    if gap <= 1e-7 * objective:
        return h
    if X.size > 400:
        raise Skip("too large to solve exactly")
    return exact_dual_active_set(X, y, lam)


@correct("lasso", "lists, printing")
def least_distance(X, y, lam):
    print("solving", X.shape)
    return _certified(X, y, lam, _by_nnls(X, y, lam)).tolist()


@correct("lasso", "randomised generator that overwrites its inputs")
def shuffled_working_set(X, y, lam):
    order = np.random.permutation(len(y))
    X[:], y[:] = X[order], y[order]
    yield np.zeros(X.shape[1])
    columns = np.random.permutation(X.shape[1])
    for share in (0.25, 0.5, 1):
        yield (h := _by_nnls(X, y, lam, columns[: int(share * len(columns))]))
    yield _certified(X, y, lam, h)


def _solve_fractions(A, b):
    """Gauss-Jordan elimination on a positive definite system."""
    table = np.column_stack([A, b])
    for i in range(len(b)):
        row = table[i] / table[i, i]
        table -= np.outer(table[:, i], row)
        table[i] = row
    return table[:, -1]


@correct("lasso", "slow exact fractions")
def exact_dual_active_set(X, y, lam):
    exact = np.vectorize(Fraction, otypes=[object])
    X, y, penalty = exact(np.hstack([X, -X])), exact(y), Fraction(lam) * len(y) / 2
    w, active = exact(np.zeros(X.shape[1])), []
    while (excess := (y - X @ w) @ X - penalty).max() > 0:
        new = excess.argmax()
        while new not in active:
            rates = _solve_fractions(X[:, active].T @ X[:, active], X[:, new] @ X[:, active])
            outside = X[:, new] - X[:, active] @ rates
            steps = [(w[j] / rate, j) for j, rate in zip(active, rates, strict=True) if rate > 0]
            if outside.any():
                steps.append((((y - X @ w) @ X[:, new] - penalty) / (outside @ outside), new))
            step, changing = min(steps)
            w[active] -= step * rates
            w[new] += step
            active = [*active, new] if changing == new else [j for j in active if j != changing]
    return np.subtract(*np.split(w, 2))
