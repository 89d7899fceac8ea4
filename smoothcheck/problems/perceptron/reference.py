"""The perceptron as in the textbook. w is kept in floats, and every comparison is exact."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smoothcheck.core.exact import integers
from smoothcheck.problems.perceptron.types import MAX_UPDATES, PerceptronResult, checked, entry_bound


def _next_row(activations: NDArray[Any], rule: str, last: int) -> int | None:
    """The row to update on. An activation of zero is a mistake; ties go to the lowest index."""
    mistakes = [i for i, activation in enumerate(activations) if activation <= 0]
    if not mistakes:
        return None
    if rule == "worst":
        return min(mistakes, key=lambda i: activations[i])
    if rule == "cyclic":
        return next((i for i in mistakes if i > last), mistakes[0])
    return mistakes[0]


def reference(
    X: ArrayLike, y: ArrayLike, *, rule: str = "cyclic", max_updates: int = MAX_UPDATES, trace: bool = False
) -> PerceptronResult:
    """The same call and the same updates as `solve`."""
    X, y, max_updates = checked(X, y, rule, max_updates)
    entry_bound(X, float(np.vdot(X, X)))
    Z = X * y[:, None]
    whole_Z, _ = integers(Z)
    w = np.zeros(Z.shape[1])
    updates: list[int] = []
    while True:
        activations = whole_Z @ integers(w)[0]  # Z @ w without rounding, times a power of two.
        row = _next_row(activations, rule, updates[-1] if updates else -1)
        if row is None or len(updates) == max_updates:
            break
        w += Z[row]
        updates.append(row)
    return PerceptronResult(
        w,
        "separated" if row is None else "undecided",
        int((activations <= 0).sum()),
        len(updates),
        np.array(updates if trace else [], dtype=np.int64),
    )
