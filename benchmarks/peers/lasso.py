"""The LASSO against scikit-learn, celer and skglm, each tuned to just reach the same duality gap."""

import warnings
from functools import partial

import numpy as np

from benchmarks.peers.harness import GAVE_UP, Race
from smoothcheck.problems import lasso

SIZES = [(100, 50), (500, 1000), (2000, 5000)]
CORRELATIONS = {"uniform": 0.0, "correlated": 0.7}
GAP = 1e-8
"""As a share of the objective."""


def draw(rng, rows, columns, correlation):
    """Neighbouring columns are correlated, rows / 10 of them matter, and lam is 1% of its maximum."""
    X = np.asfortranarray(rng.standard_normal((rows, columns)))
    for j in range(1, columns):
        X[:, j] = correlation * X[:, j - 1] + np.sqrt(1 - correlation**2) * X[:, j]
    used = rng.permutation(columns)[: rows // 10]
    y = X[:, used] @ rng.standard_normal(len(used)) + rng.standard_normal(rows)
    return X, y, 0.01 * 2 * np.abs(y @ X).max() / rows


def relative_gap(X, y, lam, h):
    """The textbook gap, worked out here so that no solver is taken at its word."""
    penalty, residual = lam * len(y) / 2, y - X @ h
    dual = residual * min(1, penalty / np.abs(residual @ X).max())
    return 1 - dual @ (2 * y - dual) / (residual @ residual + 2 * penalty * np.abs(h).sum())


def with_sklearn(X, y, lam, tol):
    from sklearn.linear_model import lasso_path

    return lasso_path(X, y, alphas=[lam / 2], tol=tol, max_iter=100_000, copy_X=False)[1][:, 0]


def with_celer(X, y, lam, tol):
    from celer import celer_path

    return celer_path(X, y, "lasso", alphas=[lam / 2], tol=tol, max_iter=200, prune=True)[1][:, 0]


def with_skglm(X, y, lam, tol):
    from skglm import Lasso

    return Lasso(alpha=lam / 2, tol=tol, fit_intercept=False, max_iter=200).fit(X, y).coef_


def tuned(peer, X, y, lam):
    """The peer's call at the loosest of its own tolerances that reaches the gap."""
    for tol in 10.0 ** np.arange(-6, -14, -1):
        try:
            with warnings.catch_warnings(action="ignore"):
                reached = relative_gap(X, y, lam, peer(X, y, lam, tol)) <= GAP
        except ModuleNotFoundError:
            reached = True  # The harness meets the same error, and names the peer as missing.
        if reached:
            return partial(peer, X, y, lam, tol)
    return lambda: GAVE_UP


def agree(X, y, lam, ours, theirs):
    return ours.status == "optimal" and all(relative_gap(X, y, lam, h) <= GAP for h in (ours.answer, theirs))


def races(rng, quick):
    peers = {"scikit-learn": with_sklearn, "celer": with_celer, "skglm": with_skglm}
    for kind, correlation in CORRELATIONS.items():
        for rows, columns in SIZES[:2] if quick else SIZES:
            X, y, lam = draw(rng, rows, columns, correlation)
            yield Race(
                job="LASSO at equal gap",
                kind=kind,
                size=f"{rows}x{columns}",
                ours=partial(lasso.solve, X, y, lam, tol=GAP),
                peers={name: tuned(peer, X, y, lam) for name, peer in peers.items()},
                agree=partial(agree, X, y, lam),
                target=3,
                aggregate="geometric mean",
                floor=1,
            )
