"""Each claim must catch a realistic fault."""

import numpy as np
import pytest

from smoothcheck.problems.ilp import PROBLEM, jitted, solver, widths
from tests.support import assert_catches


def exclusive_bounds(monkeypatch):
    run = jitted.run
    monkeypatch.setattr(jitted, "run", lambda A, b, c, upper, *rest: run(A, b, c, upper - (upper > 1), *rest))


def no_span_test(monkeypatch):
    """Answers stay right, but useless states are kept."""
    normals = solver._normals
    monkeypatch.setattr(solver, "_normals", lambda *arguments: 0 * normals(*arguments))


def ranks_modulo_two(monkeypatch):
    residues = widths._residues
    monkeypatch.setattr(widths, "_residues", lambda A: residues(np.asarray(A) % 2))


FAULTS = [
    ("D7", exclusive_bounds),
    ("D7", no_span_test),
    ("ilp-agreement", no_span_test),
    ("ilp-branchwidth", ranks_modulo_two),
]


@pytest.mark.parametrize(("claim", "seed"), FAULTS)
def test_the_claim_catches_its_fault(monkeypatch, claim, seed):
    seed(monkeypatch)
    assert_catches(PROBLEM, claim)


def test_no_claim_lacks_a_fault():
    assert {claim.id for claim in PROBLEM.load_claims()} == {claim for claim, _ in FAULTS}
