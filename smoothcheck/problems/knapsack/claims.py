"""Pareto sets are small under noise and huge without it; winners are isolated; the methods agree."""

import math
import sys

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core import exact
from smoothcheck.core.claims import Evidence, claim, claims_in, require
from smoothcheck.core.trial import FALLBACKS, Trial
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.knapsack.reference import reference
from smoothcheck.problems.knapsack.solver import pareto_bound, solve
from smoothcheck.problems.knapsack.types import METHODS

_MOST_ITEMS_ROUNDED = 7
"""Beyond this, the reference's `rounding` takes too long on ties."""


def _pareto_size(profits: Floats, weights: Floats) -> int:
    """The size of the Pareto set, which is the last list when there is room for everything.

    The set holds every greedy packing. That is required here, or a solver that loses states would pass
    for one with small sets.
    """
    size = solve(profits, weights, 2 * weights.sum(), method="pareto").last
    require(size > np.count_nonzero(profits * weights), f"only {size} Pareto points for {len(profits)} items")
    return size


def _powers_of_two(trial: Trial, n: int) -> Instance:
    return trial.problem.build("powers-of-two", n, trial.problem.setting(), trial.rng)


@claim("E1", source="Beier, Roeglin & Voecking")
def pareto_sets_are_small_under_noise(trial: Trial) -> Evidence:
    """With independent weights of density at most phi, the Pareto set's mean size is at most n^2 phi + 1.

    Here the slides' step from pseudopolynomial to smoothed polynomial does hold. The weights must be
    independent of the profits (E2).
    """
    seen = []
    # The bound on the mean is tested through Markov's inequality, at sizes where 2^n is far above it.
    for n, sigma in ((16, 1.0), (16, 0.1), (18, 0.03)):
        centre, bound, samples = _powers_of_two(trial, n), pareto_bound(n, sigma), trial.count(40)
        draws = (trial.problem.add_noise(centre, sigma, trial.rng) or centre for _ in range(samples))
        sizes = np.array([_pareto_size(draw["profits"], draw["weights"]) for draw in draws])
        trial.at_most(int((sizes >= 4 * bound).sum()), samples, 1 / 4, "a Pareto set of four times the bound")
        seen.append(Evidence(f"mean size {sizes.mean():.0f}", f"{bound:.0f}", tightness=sizes.mean() / bound))
    return max(seen, key=lambda evidence: evidence.tightness)


@claim("E2", source="textbook")
def pareto_sets_are_exponential_when_weight_equals_profit(trial: Trial) -> Evidence:
    """With weight = profit = 2^i, all 2^n subsets are Pareto-optimal; random weight = profit is no better."""

    def every_subset_is_a_pareto_point(n: int) -> None:
        instance = _powers_of_two(trial, n)
        size = _pareto_size(instance["profits"], instance["weights"])
        require(size == 2**n, f"{size} Pareto points for {n} powers of two")

    def every_subset_sum_is_a_pareto_point(instance: Instance) -> None:
        weights, sums = instance["weights"], {0}
        for weight in exact.integers(weights)[0]:
            sums |= {total + weight for total in sums}
        size = _pareto_size(weights, weights)
        require(size == len(sums), f"{size} Pareto points, but weight = profit has {len(sums)} sums")

    largest = 16
    # There are more cases than sizes, so Hypothesis tries every size.
    trial.for_all(st.sampled_from(range(1, largest + 1)), every_subset_is_a_pareto_point, 2 * largest)
    trial.for_all(trial.problem.instances(size=(1, 12)), every_subset_sum_is_a_pareto_point, 30)
    return Evidence(f"{2**largest:,} points at n = {largest}", "2^n")


def _winner_gap(profits: Floats, weights: Floats, capacity: float) -> float:
    """The lead of the best packing over the next, which is the best with some one item treated otherwise."""
    best, rivals = solve(profits, weights, capacity).answer, []
    for item in np.flatnonzero(weights <= capacity):
        others, forced = profits.copy(), 1 - best[item]
        others[item] = 0
        rival = solve(others, weights, capacity - forced * weights[item]).answer
        rivals.append(profits @ rival + forced * profits[item])
    return float(profits @ best - max(rivals))


@claim("E3", source="Beier & Voecking")
def noise_isolates_the_best_solution(trial: Trial) -> Evidence:
    """With independent coefficients of density at most phi, the best two solutions lie within eps with
    probability at most 2 phi eps sum(K_i - 1); for 0/1 vectors, 2 n phi eps.

    K_i is the number of values that coordinate i takes. The constant 2 is tight.
    """
    rng, n, samples = trial.rng, 3, trial.count(1500)
    weights, eps, hits = np.array([0.25, 0.5, 0.5]), 0.06, []
    # The bound is tight in the first case: everything fits, and the profits are centred on zero.
    for capacity, centre in ((3.0, 0.0), (0.75, 0.5)):
        draws = centre + rng.random((samples, n)) - 0.5
        hits.append(sum(_winner_gap(profits, weights, capacity) <= eps for profits in draws))
        trial.at_most(hits[-1], samples, 2 * n * eps, f"a winner gap of at most {eps}")

    # Any feasible set of whole vectors, and any fixed part of the objective.
    points = np.unique(np.vstack([rng.integers(0, 3, (14, n)), np.eye(n, dtype=np.int64)]), axis=0)
    values = np.sort((rng.random((20 * samples, n)) - 0.5) @ points.T + rng.normal(0, 0.05, len(points)))
    spread = sum(len(set(column)) - 1 for column in points.T.tolist())
    close = int((values[:, -1] - values[:, -2] <= eps).sum())
    trial.at_most(close, len(values), 2 * eps * spread, f"a winner gap of at most {eps} among whole vectors")
    return Evidence(f"P[gap <= eps] = {max(hits) / samples:.3f}", f"{2 * n * eps:.3f}")


@claim("knapsack-rounding", source="Beier & Voecking")
def adaptive_rounding_certifies_only_optima_and_needs_few_bits(trial: Trial) -> Evidence:
    """Adaptive rounding certifies only optima, and on uniform profits needs more than b bits with
    probability at most 2 n^2 / 2^b.
    """

    def bits_of_a_true_certificate(instance: Instance) -> float:
        profits, weights, capacity = instance["profits"], instance["weights"], instance["capacity"]
        rounded = solve(profits, weights, capacity, method="rounding")
        best = reference(profits, weights, capacity)
        lost = exact.dot(profits, best.answer - rounded.answer)
        require(lost == 0, f"a false certificate at {rounded.bits} bits")
        return rounded.bits or math.inf

    n, bits, samples = 8, 12, trial.count(300)
    trial.for_all(trial.problem.instances(size=(1, n)), bits_of_a_true_certificate, 50)

    # With u the last bit's worth, a winner gap above n u certifies, and E3 bounds the chance of less.
    used = [
        bits_of_a_true_certificate({"profits": profits, "weights": weights, "capacity": weights.sum() / 2})
        for profits, weights in trial.rng.random((samples, 2, n))
    ]
    chance = 2 * n**2 / 2**bits
    trial.at_most(sum(count > bits for count in used), samples, chance, f"more than {bits} bits")
    return Evidence(f"median {np.median(used):.0f} bits of 53", f"{bits} bits, {1 - chance:.0%} of runs")


@claim("knapsack-fast-paths")
def core_and_rounding_avoid_the_full_pareto_lists(trial: Trial) -> Evidence:
    """In 95% of runs on uniform items, core keeps at most a tenth of the Pareto lists' states, and
    rounding answers without those lists.
    """
    samples, shares = trial.count(30), []
    for profits, weights in trial.rng.random((samples, 2, 60)):
        core = solve(profits, weights, weights.sum() / 2, method="core")
        pareto = solve(profits, weights, weights.sum() / 2, method="pareto")
        shares.append(core.steps / pareto.steps)
    slow = sum(share > 0.1 for share in shares)
    trial.at_most(slow, samples, FALLBACKS, "core keeps over a tenth of the states")

    draws = trial.rng.random((samples, 2, 8))
    runs = (solve(profits, weights, weights.sum() / 2, method="rounding") for profits, weights in draws)
    fallbacks = trial.answered_by("rounding", runs, "uniform items")
    measured = f"core keeps {np.median(shares):.1%} of the states; fallbacks: {fallbacks}"
    return Evidence(measured, "10%; 5% of runs")


@claim("knapsack-agreement")
def every_method_finds_the_same_exact_optimum(trial: Trial) -> Evidence:
    """Every method, reference and jitted, finds the same exact optimum; the Pareto lists are as long."""

    def test(instance: Instance) -> None:
        profits, weights, capacity = instance["profits"], instance["weights"], instance["capacity"]
        methods = METHODS if len(profits) <= _MOST_ITEMS_ROUNDED else ("core", "pareto")
        results = {
            (run, method): run(profits, weights, capacity, method=method)
            for run in (reference, solve)
            for method in methods
        }
        ours, textbook = results[solve, "pareto"], results[reference, "pareto"]
        optimum = exact.dot(profits, textbook.answer)
        for (run, method), result in results.items():
            name = f"{run.__name__} with method {method}"
            require(result.status == "optimal", f"{name} is {result.status}")
            require(exact.dot(weights, result.answer) <= capacity, f"{name} overfills")
            require(exact.dot(profits, result.answer) == optimum, f"{name} differs")
        require(ours.steps == textbook.steps, f"{ours.steps} Pareto states against {textbook.steps}")

    instances = trial.problem.instances
    trial.for_all(instances(size=(1, 11)), test, 100)
    trial.for_all(instances(size=(1, 40), integers=True, largest=50), test, 25)
    # Past 32 items, the kernels trace an answer back through archived tags.
    trial.for_all(instances(size=(33, 50), family=["uniform", "decimals", "duplicates"]), test, 6)
    return Evidence("same exact optima and lists")


CLAIMS = claims_in(sys.modules[__name__])
