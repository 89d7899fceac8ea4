import numpy as np

from smoothcheck.problems.best_subset import PROBLEM
from smoothcheck.problems.best_subset.solver import deviations, squares, thresholding
from tests.support import seeded_fault_tests, wrapped


def thresholds_correlations(monkeypatch):
    """X'y stands in for the least-squares fit."""
    real = thresholding.thresholded_least_squares
    monkeypatch.setattr(
        thresholding, "thresholded_least_squares", lambda X, y, s: real(np.eye(X.shape[1]), y @ X, s)
    )


def forgets_the_open_ancestors(monkeypatch):
    """The lower bound looks only at the deepest node."""
    for module in (squares, deviations):
        real = module.Search.open_bounds
        monkeypatch.setattr(module.Search, "open_bounds", lambda self, real=real: real(self)[-1:])


def hidden_ridge(monkeypatch):
    real = squares.new_tree

    def new_tree(vectors, s):
        return real(np.hstack([vectors, 1e-4 * np.eye(len(vectors), len(vectors) - 1)]), s)

    monkeypatch.setattr(squares, "new_tree", new_tree)


def never_prunes(module):
    """The loss to beat is forgotten after every step. The incumbent is kept, so answers stay right."""

    def advance(real, search, effort):
        search.best[0] = 1e300
        return real(search, 1)

    return wrapped(module.Search, "advance", advance)


def searches_nothing(monkeypatch):
    for module in (squares, deviations):
        monkeypatch.setattr(
            module.Search, "advance", lambda search, effort: setattr(search, "depth", -1) or 0
        )


FAULTS = {
    "D9": thresholds_correlations,
    "best-subset-bounds": [forgets_the_open_ancestors, searches_nothing],
    "best-subset-fast-paths": [never_prunes(squares), never_prunes(deviations), searches_nothing],
    "best-subset-agreement": hidden_ridge,
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
