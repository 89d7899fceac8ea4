"""Pareto sets are small under noise and huge without it; winners are isolated; the methods agree."""

import math

import numpy as np

from smoothcheck.core import exact
from smoothcheck.core.claims import Claim, Evidence, require
from smoothcheck.core.trial import FALLBACKS, Trial
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.knapsack.items import METHODS
from smoothcheck.problems.knapsack.problem import PROBLEM, pareto_bound
from smoothcheck.problems.knapsack.reference import reference
from smoothcheck.problems.knapsack.solver import solve

_BEIER = "Beier, Roeglin & Voecking"


def _pareto_size(profits: Floats, weights: Floats) -> int:
    """With room for everything, the last list is the whole Pareto set.

    That holds every greedy packing, so a solver that loses states doesn't pass for one with small sets.
    """
    size = solve(profits, weights, 2 * weights.sum(), method="pareto").last
    require(size > np.count_nonzero(profits * weights), f"only {size} Pareto points for {len(profits)} items")
    return size


def _powers_of_two(n: int) -> Instance:
    return PROBLEM.family["powers-of-two"].build(np.random.default_rng(0), n)


def _small_pareto_sets(trial: Trial) -> Evidence:
    """A bound on a mean is tested through Markov's inequality, at sizes where 2^n is far above it."""
    worst = (0.0, 0.0, 0.0)
    for n, sigma in ((16, 1.0), (16, 0.1), (18, 0.03)):
        centre, bound, samples = _powers_of_two(n), pareto_bound(n, sigma), trial.count(40)
        draws = (PROBLEM.add_noise(centre, sigma, trial.rng) or centre for _ in range(samples))
        sizes = np.array([_pareto_size(draw["profits"], draw["weights"]) for draw in draws])
        trial.at_most(int((sizes >= 4 * bound).sum()), samples, 1 / 4, "a Pareto set of four times the bound")
        worst = max(worst, (sizes.mean() / bound, sizes.mean(), bound))
    return Evidence(f"mean size {worst[1]:.0f}", f"{worst[2]:.0f}")


def _exponential_family(trial: Trial) -> Evidence:
    for n in range(1, 17):
        instance = _powers_of_two(n)
        size = _pareto_size(instance["profits"], instance["weights"])
        require(size == 2**n, f"{size} Pareto points for {n} powers of two")
        weights = trial.rng.random(min(n, 12))
        sums = (
            exact.integers(weights)[0] @ np.indices((2,) * len(weights)).reshape(len(weights), -1)
        ).tolist()
        size = _pareto_size(weights, weights)
        require(size == len(set(sums)), f"{size} Pareto points, but random w = p has {len(set(sums))} sums")
        trial.cases += 2
    return Evidence("65,536 points at n = 16", "2^n")


def _winner_gap(profits: Floats, weights: Floats, capacity: float) -> float:
    """The lead of the best packing over the next, which is the best with some one item treated otherwise."""
    best, rivals = solve(profits, weights, capacity).answer, []
    for item in np.flatnonzero(weights <= capacity):
        others, forced = profits.copy(), 1 - best[item]
        others[item] = 0
        rival = solve(others, weights, capacity - forced * weights[item]).answer
        rivals.append(profits @ rival + forced * profits[item])
    return float(profits @ best - max(rivals))


def _isolation(trial: Trial) -> Evidence:
    """On the whole cube, with profits centred on zero, the constant 2 is tight."""
    rng, n, samples = trial.rng, 3, trial.count(1500)
    eps, hits = 0.06, []
    for capacity, centre in ((3.0, 0.0), (0.75, 0.5)):
        weights = np.array([0.25, 0.5, 0.5])
        draws = centre + rng.random((samples, n)) - 0.5
        hits.append(sum(_winner_gap(profits, weights, capacity) <= eps for profits in draws))
        trial.at_most(hits[-1], samples, 2 * n * eps, f"a winner gap of at most {eps}")

    # Any feasible set of whole vectors, and any fixed part of the objective.
    points = np.unique(rng.integers(0, 3, (14, n)), axis=0)
    points = np.unique(np.vstack([points, np.eye(n, dtype=np.int64)]), axis=0)
    values = np.sort((rng.random((20 * samples, n)) - 0.5) @ points.T + rng.normal(0, 0.05, len(points)))
    spread = sum(len(set(column)) - 1 for column in points.T.tolist())
    close = int((values[:, -1] - values[:, -2] <= eps).sum())
    trial.at_most(close, len(values), 2 * eps * spread, f"a winner gap of at most {eps} among whole vectors")
    return Evidence(f"P[gap <= eps] = {max(hits) / samples:.3f}", f"{2 * n * eps:.3f}")


def _rounding_certifies(trial: Trial) -> Evidence:
    """With u the last bit's worth, the gap exceeds n u except with probability 2 n^2 u, by isolation."""
    rng, n, bits, samples = trial.rng, 8, 12, trial.count(300)
    used = []
    for _ in range(samples):
        profits, weights = rng.random((2, n))
        rounded = solve(profits, weights, weights.sum() / 2, method="rounding")
        best = reference(profits, weights, weights.sum() / 2)
        require(
            exact.dot(profits, rounded.answer - best.answer) == 0,
            f"a false certificate at {rounded.bits} bits",
        )
        used.append(rounded.bits or math.inf)
    trial.at_most(
        sum(count > bits for count in used), samples, 2 * n**2 * 2.0**-bits, f"more than {bits} bits"
    )
    return Evidence(f"median {np.median(used):.0f} bits of 53", f"{bits} bits, 97% of runs")


def _fast_paths(trial: Trial) -> Evidence:
    """Behind both `core`'s bounds and `rounding`'s tables lie the full Pareto lists."""
    samples, shares = trial.count(30), []
    for profits, weights in trial.rng.random((samples, 2, 60)):
        core, pareto = (solve(profits, weights, weights.sum() / 2, method=method) for method in METHODS[:2])
        shares.append(core.steps / pareto.steps)
    trial.at_most(
        sum(share > 0.1 for share in shares), samples, FALLBACKS, "core keeps over a tenth of the states"
    )
    drawn = trial.rng.random((samples, 2, 8))
    runs = (solve(profits, weights, weights.sum() / 2, method="rounding") for profits, weights in drawn)
    fallbacks = trial.answered_by("rounding", runs, "uniform items")
    return Evidence(
        f"core keeps {np.median(shares):.1%} of the states; fallbacks: {fallbacks}", "10%; 5% of runs"
    )


def _agree(instance: Instance) -> None:
    profits, weights, capacity = data = [instance[key] for key in ("profits", "weights", "capacity")]
    methods = METHODS if len(profits) <= 7 else METHODS[:2]
    results = {(run, method): run(*data, method=method) for run in (reference, solve) for method in methods}
    optimum = exact.dot(profits, results[reference, "pareto"].answer)
    for (run, method), result in results.items():
        name = f"{run.__name__} with method {method}"
        require(exact.dot(weights, result.answer) <= capacity, f"{name} overfills")
        require(
            result.status == "optimal" and exact.dot(profits, result.answer) == optimum, f"{name} differs"
        )
    ours, textbook = results[solve, "pareto"], results[reference, "pareto"]
    require(ours.steps == textbook.steps, f"{ours.steps} Pareto states against {textbook.steps}")


def _agreement(trial: Trial) -> Evidence:
    trial.for_all(PROBLEM.instances(size=(1, 11)), _agree, 100)
    trial.for_all(PROBLEM.instances(size=(1, 40), integers=True, largest=50), _agree, 25)
    trial.for_all(PROBLEM.instances(size=(33, 50), family=["uniform", "decimals", "duplicates"]), _agree, 6)
    return Evidence("same exact optima and lists")


CLAIMS = (
    Claim(
        "E1",
        "With independent weights of density at most phi, the Pareto set's mean size is at most n^2 phi + 1",
        _small_pareto_sets,
        source=_BEIER,
        note="Here the slides' step from pseudopolynomial to smoothed polynomial does hold. The weights must "
        "be independent of the profits (E2).",
    ),
    Claim(
        "E2",
        "With weight = profit = 2^i, all 2^n subsets are Pareto-optimal; random weight = profit is no better",
        _exponential_family,
        source="textbook",
    ),
    Claim(
        "E3",
        "With independent coefficients of density at most phi, the best two solutions lie within eps with "
        "probability at most 2 phi eps sum(K_i - 1); for 0/1 vectors, 2 n phi eps",
        _isolation,
        source="Beier & Voecking",
        note="K_i is the number of values that coordinate i takes. The constant 2 is tight.",
    ),
    Claim(
        "knapsack-rounding",
        "Adaptive rounding certifies only optima, and on uniform profits needs more than b bits with "
        "probability at most 2 n^2 / 2^b",
        _rounding_certifies,
        source="Beier & Voecking",
    ),
    Claim(
        "knapsack-fast-paths",
        "In 95% of runs on uniform items, core keeps at most a tenth of the Pareto lists' states, and "
        "rounding answers without those lists",
        _fast_paths,
    ),
    Claim(
        "knapsack-agreement",
        "Every method, reference and jitted, finds the same exact optimum; the Pareto lists are as long",
        _agreement,
    ),
)
