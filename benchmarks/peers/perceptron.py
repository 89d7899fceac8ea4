"""The cyclic perceptron against scikit-learn's, set up to make the very same updates."""

import warnings
from functools import partial

import numpy as np

from benchmarks.peers.harness import Race
from smoothcheck.problems import perceptron

SIZES = ((200, 10, 8), (10_000, 50, 4), (100_000, 100, 2))
"""Rows, columns and the target ratio."""


def uniform(rng, n, d):
    return rng.standard_normal((n, d))


def clustered(rng, n, d):
    return rng.standard_normal((20, d))[rng.integers(20, size=n)] + 0.3 * uniform(rng, n, d)


def correlated(rng, n, d):
    return 2 * rng.standard_normal((n, 1)) * rng.standard_normal(d) + uniform(rng, n, d)


KINDS = {
    "uniform": (uniform, 0.02),
    "clustered": (clustered, 0.02),
    "correlated": (correlated, 0.02),
    "small margin": (uniform, 0.003),
}


def separable(rng, draw, n, d, margin):
    """Unit rows in random order, from which those close to a random hyperplane are left out."""
    separator = rng.standard_normal(d)
    separator /= np.linalg.norm(separator)
    X = np.empty((0, d))
    while len(X) < n:
        rows = draw(rng, n, d)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        X = np.vstack([X, rows[np.abs(rows @ separator) >= margin]])
    X = X[:n] * rng.choice([-1.0, 1.0], (n, 1))
    return X, np.sign(X @ separator)


def epochs_needed(X, y):
    """The passes up to the last update. The peer is told this, and so is spared the final clean pass."""
    updates = perceptron.solve(X, y, trace=True).updates
    return 1 + int((np.diff(updates) <= 0).sum())


def with_scikit_learn(X, y, epochs):
    from sklearn.linear_model import Perceptron

    with warnings.catch_warnings(action="ignore"):
        return Perceptron(fit_intercept=False, shuffle=False, tol=None, max_iter=epochs).fit(X, y).coef_[0]


def races(rng, quick):
    for n, d, target in SIZES[:2] if quick else SIZES:
        for kind, (draw, margin) in KINDS.items():
            X, y = separable(rng, draw, n, d, margin)
            epochs = epochs_needed(X, y)
            yield Race(
                job="perceptron, same updates",
                kind=kind,
                size=f"{n}x{d}",
                ours=partial(perceptron.solve, X, y),
                peers={"scikit-learn": partial(with_scikit_learn, X, y, epochs)},
                agree=lambda ours, theirs: ours.status == "separated" and np.allclose(ours.answer, theirs),
                target=target,
                note=lambda _, seconds, rows=n * epochs: f"{1e9 * seconds / rows:.0f} ns a row",
            )
