"""Best subset's claims."""

import math
import sys

import numpy as np
from hypothesis import assume

from smoothcheck.core.claims import Evidence, claim, claims_in, require
from smoothcheck.core.trial import FALLBACKS, Trial
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.best_subset import solver
from smoothcheck.problems.best_subset.contract import exact_loss
from smoothcheck.problems.best_subset.reference import reference
from smoothcheck.problems.best_subset.solver import thresholding
from smoothcheck.problems.best_subset.types import POWERS
from smoothcheck.problems.regression.conditioning import well_posed
from smoothcheck.problems.regression.families import planted

_AGREEMENT = 1e-6
"""A share of the loss at h = 0. Rounding coefficients of 1e8 to floats can cost a tenth of this."""
_MOST_ROWS = 16
"""The exact simplex method is too slow for a quick run on more."""


def _data(instance: Instance) -> tuple[Floats, Floats, int, str]:
    return instance["X"], instance["y"], instance["s"], instance["loss"]


def _loss_at_zero(instance: Instance) -> float:
    return float((np.abs(instance["y"]) ** POWERS[instance["loss"]]).sum()) or 1.0


@claim("D9", source="textbook least squares")
def thresholded_least_squares_recovers_the_support(trial: Trial) -> Evidence:
    """Thresholded least squares, which keeps the S largest entries, misses the support with probability
    at most D P[|t| >= beta sqrt(nu) / (2 sigma)], for Student's t on nu = M - D + 1 degrees of
    freedom. This is not the slides' main theorem, whose proof fails (D4, D6, D8).

    Kaul & Gordon claim polynomial-time recovery from O(S) samples by SMOOTHROUND. No row here
    supports that, and this one doesn't run SMOOTHROUND. Any such result needs a floor beta on the true
    non-zeros. With one, and S a fixed share of D, M = 2D is O(S) and thresholded least squares is
    enough. M < D is not settled.
    """
    samples, rates, bounds = trial.count(600), [], []
    for rows, columns, s, sigma in ((4, 2, 1, 0.3), (32, 16, 4, 0.5), (128, 64, 16, 1.0)):
        misses = 0
        for _ in range(samples):
            X, y, truth = planted(trial.rng, rows, columns, s, sigma)
            h = thresholding.thresholded_least_squares(X, y, s)
            misses += not np.array_equal(h != 0, truth != 0)
        bound = thresholding.thresholding_failure_bound(rows, columns, 1.0, sigma)
        trial.at_most(misses, samples, bound, f"a missed support at D = {columns}")
        rates.append(f"{misses / samples:.2g}")
        bounds.append(f"{bound:.2g}")
    return Evidence(f"missed {', '.join(rates)}", ", ".join(bounds))


@claim("best-subset-bounds")
def interrupted_search_brackets_the_optimum(trial: Trial) -> Evidence:
    """A search that is cut short has the optimum between its lower bound and its incumbent."""
    statuses = []

    def brackets(instance: Instance) -> None:
        X, y, s, loss = _data(instance)
        if (column := X[:, 0].copy()).any():
            fit = solver.search(X, column, 1, loss).answer
            require(fit.any(), "the full search, which the rest rely on, cannot fit a column of X")
        optimum = float(exact_loss(instance, solver.search(X, y, s, loss).answer))
        slack = _AGREEMENT * _loss_at_zero(instance)
        for effort in (4**power for power in range(4, 10)):
            early = solver.search(X, y, s, loss, effort=effort)
            reached = float(exact_loss(instance, early.answer))
            require(early.lower_bound <= optimum + slack, f"a bound of {early.lower_bound} on {optimum}")
            require(optimum <= reached + slack, f"the full search gets {optimum}, a part of it {reached}")
            if early.status != "undecided":
                require(reached <= optimum + slack, f"{reached} is called optimal, not {optimum}")
            statuses.append(early.status)

    trial.for_all(trial.problem.instances(size=(4, 13)), brackets, 50)
    trial.for_all(trial.problem.instances(size=(8, 14), family=("pure-noise", "wide")), brackets, 50)
    cut_short = statuses.count("undecided")
    return Evidence(f"{cut_short} searches cut short", vacuous=not cut_short)


@claim("best-subset-fast-paths")
def bounds_prune_most_subsets(trial: Trial) -> Evidence:
    """In 95% of runs on a planted support, the bounds cut the search to a tenth as many nodes as subsets."""
    # Without its bounds the search is still right, by trying every subset, so no other claim would notice.
    columns, s, samples, nodes = 16, 4, trial.count(30), []
    most = math.comb(columns, s) // 10
    for loss in POWERS:
        drawn = (planted(trial.rng, 3 * columns, columns, s, 0.25) for _ in range(samples))
        runs = [solver.search(X, y, s, loss) for X, y, _ in drawn]
        slow = sum(run.steps > most or len(run.support) < s for run in runs)
        trial.at_most(slow, samples, FALLBACKS, f"in {loss}, no fit to {s} columns within {most} nodes")
        nodes += [run.steps for run in runs]
    return Evidence(f"median {np.median(nodes):.0f} nodes", f"{most} nodes")


@claim("best-subset-agreement")
def branch_and_bound_matches_exact_enumeration(trial: Trial) -> Evidence:
    """Branch and bound reaches the loss of exact enumeration, in both losses."""
    errors = [0.0]

    def agree(drawn: Instance) -> None:
        instance = drawn | {"X": drawn["X"][:_MOST_ROWS], "y": drawn["y"][:_MOST_ROWS]}
        X, y, s, loss = _data(instance)
        exact, result = reference(X, y, s, loss=loss), solver.solve(X, y, s, loss=loss)
        assume(well_posed(X[:, exact.support]))
        require(result.status == "optimal", f"the search ends {result.status}")
        require(len(result.support) <= s, f"{len(result.support)} columns where s = {s}")
        for value in (result.objective, float(exact_loss(instance, result.answer))):
            errors.append(abs(value - exact.objective) / _loss_at_zero(instance))
            require(errors[-1] <= _AGREEMENT, f"the search gets {value}, and enumeration {exact.objective}")

    trial.for_all(trial.problem.instances(size=(1, 8), loss="l2"), agree, 80)
    trial.for_all(trial.problem.instances(size=(1, 6), loss="l1"), agree, 50)
    for loss in POWERS:
        misleading = trial.problem.instances(size=6, family=("decoys", "near-collinear"), loss=loss)
        trial.for_all(misleading, agree, 8)
    return Evidence(f"losses within {max(errors):.1e}", f"{_AGREEMENT:g}")


CLAIMS = claims_in(sys.modules[__name__])
