import numpy as np

from smoothcheck.problems.lasso import PROBLEM, solver
from smoothcheck.problems.lasso.kernels import goldfarb_idnani
from smoothcheck.problems.lasso.solver import active_set, working_set
from smoothcheck.problems.lasso.types import LassoResult
from tests.support import replaced, seeded_fault_tests, wrapped


def doubled_penalty(monkeypatch):
    """The factor 2 between mean squared error and half the sum of squares is forgotten."""
    real = goldfarb_idnani.active_set
    monkeypatch.setattr(
        goldfarb_idnani, "active_set", lambda data, penalty, *rest: real(data, 2 * penalty, *rest)
    )


def infeasible_dual_point(monkeypatch):
    """The residual is used as the dual point without being shrunk."""
    real = active_set.objective_and_gap
    for method in active_set, working_set:
        monkeypatch.setattr(method, "objective_and_gap", lambda *arguments: real(*arguments[:-1], 1e300))


def loose_stop(monkeypatch):
    real = working_set.solve
    monkeypatch.setattr(working_set, "solve", lambda *arguments: real(*arguments[:-1], 1e-2))


def single_precision_gives_up(attempt, work, *rest):
    return None if work.precision is np.float32 else attempt(work, *rest)


def calls_zero_optimal(X, y, *_, **__):
    return LassoResult(np.zeros(X.shape[1]), "optimal", float(np.mean(y**2)), 0, 0.0)


FAULTS = {
    "D11": doubled_penalty,
    "lasso-gap": [infeasible_dual_point, replaced(solver, "solve", calls_zero_optimal)],
    "lasso-fast-paths": [
        replaced(working_set, "solve", lambda *_: None),
        wrapped(working_set, "_attempt", single_precision_gives_up),
        replaced(working_set._WorkingSet, "_newton_move", lambda work, slope: 0 * work.h),
        replaced(working_set, "_MOST_ROUNDS", 1),
    ],
    "lasso-agreement": loose_stop,
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
