from smoothcheck.problems.lasso import PROBLEM, jitted, working_set
from tests.support import seeded_fault_tests


def doubled_penalty(monkeypatch):
    """The factor 2 between mean squared error and half the sum of squares is forgotten."""
    real = jitted.active_set
    monkeypatch.setattr(jitted, "active_set", lambda data, penalty, *rest: real(data, 2 * penalty, *rest))


def infeasible_dual_point(monkeypatch):
    """The residual is used as the dual point without being shrunk."""
    real = jitted.objective_and_gap
    monkeypatch.setattr(jitted, "objective_and_gap", lambda *arguments: real(*arguments[:-1], 1e300))


def loose_stop(monkeypatch):
    real = working_set.solve
    monkeypatch.setattr(working_set, "solve", lambda *arguments: real(*arguments[:-1], 1e-2))


FAULTS = {"D11": doubled_penalty, "lasso-gap": infeasible_dual_point, "lasso-agreement": loose_stop}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
