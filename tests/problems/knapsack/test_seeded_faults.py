"""Each claim must catch a realistic fault."""

import numpy as np

from smoothcheck.problems.knapsack import PROBLEM, moves, solver
from smoothcheck.problems.knapsack.kernels import methods
from tests.support import replaced, seeded_fault_tests, wrapped


def rounded_profits(places):
    def seed(monkeypatch):
        def rounded(profits, _, *rest):
            coarse = np.round(profits, places)
            return search(coarse, coarse[:, None], *rest)

        search = methods.search
        monkeypatch.setattr(methods, "search", rounded)

    return seed


def faint_noise(monkeypatch):
    """The noise is far narrower than the density that the bound is told of."""
    monkeypatch.setitem(PROBLEM.noise, "weights", lambda i, sigma, rng: moves.noisy_weights(i, sigma**4, rng))


def trusting_certificate(monkeypatch):
    certified = solver._certified
    monkeypatch.setattr(solver, "_certified", lambda *arguments: (certified(*arguments)[0], True))


def packs_nothing(monkeypatch):
    monkeypatch.setattr(methods, "search", lambda profits, *_: (np.zeros(len(profits), np.int64), True, 0, 1))
    monkeypatch.setattr(methods, "table", lambda levels, *_: 0 * levels)


def core_drops_its_bounds(search, *given):
    return search(*given[:-2], False, given[-1])


FAULTS = {
    "E1": [faint_noise, packs_nothing],
    "E2": rounded_profits(3),
    "E3": rounded_profits(0),
    "knapsack-rounding": [trusting_certificate, packs_nothing],
    "knapsack-fast-paths": [
        wrapped(methods, "search", core_drops_its_bounds),
        replaced(solver, "table_cells", lambda items: 0),
    ],
    "knapsack-agreement": rounded_profits(6),
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
