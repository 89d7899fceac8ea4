import numpy as np
import pytest

from smoothcheck.problems.best_subset import PROBLEM, thresholding
from smoothcheck.problems.best_subset.jitted import deviations, squares
from tests.support import assert_catches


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


FAULTS = {
    "D9": thresholds_correlations,
    "best-subset-bounds": forgets_the_open_ancestors,
    "best-subset-agreement": hidden_ridge,
}


@pytest.mark.parametrize("claim", FAULTS)
def test_claim_catches_its_fault(claim, monkeypatch):
    FAULTS[claim](monkeypatch)
    assert_catches(PROBLEM, claim)


def test_every_claim_has_a_fault():
    assert {claim.id for claim in PROBLEM.load_claims()} == set(FAULTS)
