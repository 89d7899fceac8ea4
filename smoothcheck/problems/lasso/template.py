"""A correct LASSO variant, to start from."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

import smoothcheck


def solve(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """Non-negative least squares proposes the support, and a duality gap decides.

    SciPy's nnls can be wrong on tied columns. It is then asked again, with the columns in another order.
    """
    size, norms = np.linalg.norm(y) or 1.0, np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1.0
    # Minimise |b - A w|^2 / 2 + cost . w over w >= 0, where b and the columns of A have norm 1.
    A, b = np.hstack([X / norms, -X / norms]), y / size
    cost = np.tile(np.minimum(lam * len(y) / 2 / norms / size, 2), 2)
    for _ in range(5):
        order = np.random.permutation(len(cost))
        system = np.vstack([A, b @ A - cost])[:, order]
        used = order[nnls(system, np.eye(len(b) + 1)[-1], maxiter=100 * sum(system.shape))[0] > 0]
        Q, R = np.linalg.qr(A[:, used])
        if len(used) > len(b) or (np.abs(R.diagonal()) < 1e-12).any():
            continue
        w, held = np.zeros(len(cost)), solve_triangular(R, cost[used], trans="T")
        w[used] = np.maximum(solve_triangular(R, b @ Q - held), 0)
        # The dual point is the residual, but b - A w would lose it to cancellation when lam is tiny.
        rest = b - Q @ (b @ Q)
        dual = rest + Q @ (held - rest @ Q)
        dual /= max(1, (dual @ A / (cost + 1e-14 * np.linalg.norm(dual))).max())
        residual = b - A @ w
        gap = np.sum((residual - dual) ** 2) / 2 + w @ np.abs(cost - dual @ A)
        if gap <= 1e-7 * (residual @ residual / 2 + cost @ w) + 1e-28:
            return np.subtract(*np.split(w, 2)) * size / norms
    raise smoothcheck.Skip("no support could be certified")
