"""Each claim must catch a realistic fault."""

import numpy as np

from smoothcheck.problems.ilp import PROBLEM, Tree
from smoothcheck.problems.ilp.kernels import dynamic_program as kernel
from smoothcheck.problems.ilp.solver import dynamic_program as solver
from smoothcheck.problems.ilp.solver import heuristics, widths
from tests.support import replaced, seeded_fault_tests


def exclusive_bounds(monkeypatch):
    run = kernel.run
    monkeypatch.setattr(kernel, "run", lambda A, b, c, upper, *rest: run(A, b, c, upper - (upper > 1), *rest))


def no_span_test(monkeypatch):
    """Answers stay right, but useless states are kept."""
    normals = solver._normals
    monkeypatch.setattr(solver, "_normals", lambda *arguments: 0 * normals(*arguments))


def ranks_modulo_two(monkeypatch):
    residues = widths._residues
    monkeypatch.setattr(widths, "_residues", lambda A: residues(np.asarray(A) % 2))


FAULTS = {
    "D7": [
        exclusive_bounds,
        no_span_test,
        replaced(heuristics, "_eliminate_rows", lambda matrix: Tree.path(np.arange(matrix.shape[1]))),
    ],
    "ilp-fast-paths": [
        replaced(solver, "_FIRST_BUDGET", 1),
        replaced(heuristics, "candidate_trees", lambda matrix, penalty: ()),
        replaced(heuristics, "_GREEDY_WORK", 0),
    ],
    "ilp-agreement": no_span_test,
    "ilp-branchwidth": ranks_modulo_two,
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
