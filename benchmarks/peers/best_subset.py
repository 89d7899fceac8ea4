"""Best subset against okridge (squared loss) and `scipy.optimize.milp` (absolute loss)."""

import contextlib
import gc
import io
from functools import partial

import numpy as np

from benchmarks.peers.harness import GAVE_UP, Race
from smoothcheck.problems import best_subset

SIZES = [20, 40, 60]
CORRELATIONS = {"uniform": 0.0, "correlated": 0.7}
PEER_SECONDS = 10
GAP = 1e-4
"""The relative gap at which the peers may stop."""
BIG_M = 2.0
"""Twice the planted coefficients: as tight a bound as a user could hope to know."""


def draw(rng, columns, correlation):
    """Twice as many rows as columns, a quarter of the columns at +-1, and noise of 0.25."""
    distance = np.abs(np.subtract.outer(range(columns), range(columns)))
    X = rng.standard_normal((2 * columns, columns)) @ np.linalg.cholesky(correlation**distance).T
    s = columns // 4
    y = X[:, rng.permutation(columns)[:s]] @ rng.choice([-1.0, 1.0], s) + 0.25 * rng.standard_normal(len(X))
    return X, y, s


def with_okridge(X, y, s):
    from okridge.tree import BNBTree

    # okridge collects garbage at every node, and shouldn't pay for scanning this process's other objects.
    gc.freeze()
    with contextlib.redirect_stdout(io.StringIO()):
        _, h, gap, _, _ = BNBTree(X, y, lambda2=1e-5).solve(s, gap_tol=GAP, time_limit=PEER_SECONDS)
    gc.unfreeze()
    return h if gap <= GAP else GAVE_UP


def with_milp(X, y, s):
    """The variables are h, an indicator for each column, and the two parts of each residual."""
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    rows, columns = X.shape
    each, parts = sparse.eye_array(columns), sparse.hstack([sparse.eye_array(rows), -sparse.eye_array(rows)])
    matrix = sparse.block_array(
        [
            [X, None, parts],
            [each, -BIG_M * each, None],
            [-each, -BIG_M * each, None],
            [None, np.ones((1, columns)), None],
        ]
    )
    low, high = (
        np.append(y, np.full(2 * columns + 1, -np.inf)),
        np.concatenate([y, np.zeros(2 * columns), [s]]),
    )
    by_kind = partial(np.repeat, repeats=[columns, columns, 2 * rows])
    result = milp(
        by_kind([0, 0, 1]),
        constraints=LinearConstraint(matrix, low, high),
        integrality=by_kind([0, 1, 0]),
        bounds=Bounds(by_kind([-BIG_M, 0, 0]), by_kind([BIG_M, 1, np.inf])),
        options={"time_limit": PEER_SECONDS, "mip_rel_gap": GAP},
    )
    return result.x[:columns] if result.status == 0 else GAVE_UP


def agree(X, y, power, ours, theirs):
    """Ours is no worse, and theirs is within their gap. okridge's is a share of the explained squares."""
    mine, other, at_zero = (np.sum(np.abs(y - X @ h) ** power) for h in (ours.answer, theirs, 0 * theirs))
    return ours.status == "optimal" and -1e-6 <= (other - mine) / at_zero <= 2 * GAP


def races(rng, quick):
    for loss, power, name, peer, target in (
        ("l2", 2, "okridge", with_okridge, 200),
        ("l1", 1, "scipy.optimize.milp", with_milp, 50),
    ):
        for kind, correlation in CORRELATIONS.items():
            for columns in SIZES[:1] if quick else SIZES:
                X, y, s = draw(rng, columns, correlation)
                yield Race(
                    job=f"best subset {loss}",
                    kind=kind,
                    size=columns,
                    ours=partial(best_subset.solve, X, y, s, loss=loss),
                    peers={name: partial(peer, X, y, s)},
                    agree=partial(agree, X, y, power),
                    target=target,
                )
