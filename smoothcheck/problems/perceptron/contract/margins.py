"""Margins, in floats. Z holds the signed rows y[i] * X[i], so a separator has Z @ w > 0."""

import numpy as np

from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.problems.perceptron.types import LEAST_MARGIN

LEAST_FLOAT_MARGIN = 1.000001 * LEAST_MARGIN
"""What is asked of a margin in floats, so that the promise holds exactly."""

_BATCH = 64
"""The rows that `nearest_point` takes in at each round, at least."""
_ROUNDS = 200


def signed_rows(instance: Instance) -> Floats:
    return instance["X"] * instance["y"][:, None]


def lengths(rows: Floats) -> Floats:
    return np.sqrt(np.einsum("...j,...j->...", rows, rows))


def unit(rows: Floats) -> Floats:
    """A vector, or each row of a matrix, at length 1."""
    return rows / lengths(rows)[..., None]


def planted_margins(instance: Instance) -> Floats:
    """Each row's margin under the unit separator that the instance carries."""
    return instance["y"] * (instance["X"] @ instance["separator"])


def nearest_point(Z: Floats) -> tuple[Floats, Ints]:
    """A multiple of the point of the rows' hull that is nearest to 0, and the rows that make it up.

    Unless it is 0, it is the separator with the best margin. This is Lawson and Hanson's
    least-distance problem, on a growing set of rows. It only proposes: callers check what they use.
    """
    from scipy.optimize import nnls

    n, d = Z.shape
    goal = np.append(np.zeros(d), 1.0)
    point, support, fresh = Z[0], np.zeros(1, dtype=np.int64), np.arange(min(n, _BATCH))
    for _ in range(_ROUNDS):
        rows = np.union1d(support, fresh)
        try:
            weights, residual = nnls(np.vstack([Z[rows].T, np.ones(len(rows))]), goal, maxiter=30 * len(rows))
        except (RuntimeError, np.linalg.LinAlgError):
            break
        point, support = weights @ Z[rows], rows[weights > 0]
        activations = Z @ point
        lowest = np.argsort(activations)[: max(_BATCH, d)]
        fresh = np.setdiff1d(lowest[activations[lowest] < residual**2 * (1 - 1e-9)], rows)
        if residual < 1e-12 or not len(fresh):
            break
    return point, support


def best_separator(Z: Floats) -> Floats | None:
    """The unit separator with the best margin, or None if that margin is below the promised one."""
    point, _ = nearest_point(Z)
    if lengths(point) > 0 and (Z @ (separator := unit(point))).min() >= LEAST_FLOAT_MARGIN:
        return separator
    return None
