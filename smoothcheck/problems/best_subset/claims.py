"""Best subset's claims."""

import math

import numpy as np
from hypothesis import assume

from smoothcheck.core.claims import SLIDES, Claim, Evidence, require
from smoothcheck.core.trial import FALLBACKS, Trial
from smoothcheck.core.types import Instance
from smoothcheck.problems.best_subset import solver, thresholding
from smoothcheck.problems.best_subset.contract import exact_loss
from smoothcheck.problems.best_subset.inputs import POWERS
from smoothcheck.problems.best_subset.problem import PROBLEM
from smoothcheck.problems.best_subset.reference import reference
from smoothcheck.problems.regression.conditioning import well_posed
from smoothcheck.problems.regression.families import planted

_AGREEMENT = 1e-6
"""A share of the loss at h = 0. Rounding coefficients of 1e8 to floats can cost a tenth of this."""
_MOST_ROWS = 16
"""The exact simplex method is too slow for a quick run on more."""


def _unit(instance: Instance) -> float:
    return float((np.abs(instance["y"]) ** POWERS[instance["loss"]]).sum()) or 1.0


def _misses(trial: Trial, rows: int, columns: int, s: int, sigma: float, samples: int) -> int:
    """How often thresholding misses a support of coefficients +-1."""
    misses = 0
    for _ in range(samples):
        X, y, truth = planted(trial.rng, rows, columns, s, sigma)
        h = thresholding.thresholded_least_squares(X, y, s)
        misses += bool(((h != 0) != (truth != 0)).any())
    return misses


def _thresholding_recovers(trial: Trial) -> Evidence:
    samples, seen = trial.count(600), []
    for rows, columns, s, sigma in ((4, 2, 1, 0.3), (32, 16, 4, 0.5), (128, 64, 16, 1.0)):
        misses = _misses(trial, rows, columns, s, sigma, samples)
        bound = thresholding.thresholding_failure_bound(rows, columns, 1.0, sigma)
        trial.at_most(misses, samples, bound, f"a missed support at D = {columns}")
        seen.append((misses / samples, bound))
    rates, bounds = (", ".join(f"{value:.2g}" for value in values) for values in zip(*seen, strict=True))
    return Evidence(f"missed {rates}", bounds)


def _agreement(trial: Trial) -> Evidence:
    errors = [0.0]

    def agree(drawn: Instance) -> None:
        instance = drawn | {"X": drawn["X"][:_MOST_ROWS], "y": drawn["y"][:_MOST_ROWS]}
        X, y, s, loss = (instance[key] for key in ("X", "y", "s", "loss"))
        exact, result = reference(X, y, s, loss=loss), solver.solve(X, y, s, loss=loss)
        optimum = exact.objective
        assume(well_posed(X[:, exact.support]))
        require(result.status == "optimal", f"the search ends {result.status}")
        require(len(result.support) <= s, f"{len(result.support)} columns where s = {s}")
        for value in (result.objective, float(exact_loss(instance, result.answer))):
            errors.append(abs(value - optimum) / _unit(instance))
            require(errors[-1] <= _AGREEMENT, f"the search gets {value}, and enumeration {optimum}")

    trial.for_all(PROBLEM.instances(size=(1, 8), loss="l2"), agree, quick=80)
    trial.for_all(PROBLEM.instances(size=(1, 6), loss="l1"), agree, quick=50)
    for loss in POWERS:
        trial.for_all(
            PROBLEM.instances(size=6, family=("decoys", "near-collinear"), loss=loss), agree, quick=8
        )
    return Evidence(f"losses within {max(errors):.1e}", f"{_AGREEMENT:g}")


def _interrupted_search_brackets(trial: Trial) -> Evidence:
    cut_short = []

    def brackets(instance: Instance) -> None:
        data, slack = [instance[key] for key in ("X", "y", "s", "loss")], _AGREEMENT * _unit(instance)
        optimum = float(exact_loss(instance, solver.search(*data).answer))
        for effort in (4**power for power in range(4, 10)):
            early = solver.search(*data, effort=effort)
            cut_short.append(early.status == "undecided")
            reached = float(exact_loss(instance, early.answer))
            require(early.lower_bound <= optimum + slack, f"a bound of {early.lower_bound} on {optimum}")
            require(optimum <= reached + slack, f"the full search gets {optimum}, a part of it {reached}")
            require(
                cut_short[-1] or reached <= optimum + slack, f"{reached} is called optimal, not {optimum}"
            )

    trial.for_all(PROBLEM.instances(size=(4, 13)), brackets, quick=50)
    trial.for_all(PROBLEM.instances(size=(8, 14), family=("pure-noise", "wide")), brackets, quick=50)
    X, y, _ = planted(trial.rng, 12, 6, 2, 0.0)
    for loss in POWERS:
        require(
            solver.search(X, y, 2, loss).answer.any(), "the full search, which the rest rely on, fits nothing"
        )
    return Evidence(f"{sum(cut_short)} searches cut short", vacuous=not any(cut_short))


def _bounds_prune(trial: Trial) -> Evidence:
    """Without its bounds the search is still right, by trying every subset."""
    columns, s, samples, nodes = 16, 4, trial.count(30), []
    most = math.comb(columns, s) // 10
    for loss in POWERS:
        drawn = (planted(trial.rng, 3 * columns, columns, s, 0.25) for _ in range(samples))
        runs = [solver.search(X, y, s, loss) for X, y, _ in drawn]
        slow = sum(run.steps > most or len(run.support) < s for run in runs)
        trial.at_most(slow, samples, FALLBACKS, f"in {loss}, no fit to {s} columns within {most} nodes")
        nodes += [run.steps for run in runs]
    return Evidence(f"median {np.median(nodes):.0f} nodes", f"{most} nodes")


CLAIMS = [
    Claim(
        "D9",
        "Thresholded least squares, which keeps the S largest entries, misses the support with probability "
        "at most D P[|t| >= beta sqrt(nu) / (2 sigma)], for Student's t on nu = M - D + 1 degrees of "
        "freedom. This is not the slides' main theorem, whose proof fails (D4, D6, D8).",
        _thresholding_recovers,
        source="textbook least squares",
        note=f"{SLIDES} claim polynomial-time recovery from O(S) samples by SMOOTHROUND. No row here "
        "supports that, and this one doesn't run SMOOTHROUND. Any such result needs a floor beta on the true "
        "non-zeros. With one, and S a fixed share of D, M = 2D is O(S) and thresholded least squares is "
        "enough. M < D is not settled.",
    ),
    Claim(
        "best-subset-bounds",
        "A search that is cut short has the optimum between its lower bound and its incumbent.",
        _interrupted_search_brackets,
    ),
    Claim(
        "best-subset-fast-paths",
        "In 95% of runs on a planted support, the bounds cut the search to a tenth as many nodes as subsets.",
        _bounds_prune,
    ),
    Claim(
        "best-subset-agreement",
        "Branch and bound reaches the loss of exact enumeration, in both losses.",
        _agreement,
    ),
]
