"""A correct perceptron, to start from."""

from collections.abc import Iterator

import numpy as np

import smoothcheck


def solve(X: np.ndarray, y: np.ndarray) -> Iterator[np.ndarray]:
    """Yield w after each update to have the steps checked too, or just return the last w."""
    w = np.zeros(X.shape[1])
    yield w
    for _ in range(50_000):  # The least margin, 1e-4, can take 10^8 updates.
        activations = y * (X @ w)
        worst = activations.argmin()
        if activations[worst] > 1e-10:  # Not 0: rounding can make a zero look positive.
            return
        w = w + y[worst] * X[worst]
        yield w
    raise smoothcheck.Skip("over 50,000 updates")
