"""The core method against OR-Tools' branch and bound, its quickest solver on these inputs."""

from functools import partial

from benchmarks.peers.harness import GAVE_UP, Race
from smoothcheck.problems import knapsack

SCALE = 10**7
"""OR-Tools takes only whole numbers, so both sides get the same ones."""
PEER_SECONDS = 5


def uniform(rng, weights):
    return rng.integers(1, SCALE, len(weights))


def correlated(rng, weights):
    """Profit = weight + 0.1 +- 0.1."""
    return weights + rng.integers(0, SCALE // 5, len(weights))


def with_or_tools(profits, weights, capacity, reduce):
    from ortools.algorithms.python import knapsack_solver

    kind = knapsack_solver.SolverType.KNAPSACK_MULTIDIMENSION_BRANCH_AND_BOUND_SOLVER
    solver = knapsack_solver.KnapsackSolver(kind, "race")
    solver.set_use_reduction(reduce)
    solver.set_time_limit(PEER_SECONDS)
    solver.init(profits, [weights], [capacity])
    profit = solver.solve()
    return profit if solver.is_solution_optimal() else GAVE_UP


def races(rng, quick):
    for n in (1000,) if quick else (1000, 10_000):
        for kind in (uniform, correlated):
            for _ in range(2 if quick else 5):
                weights = rng.integers(1, SCALE, n)
                profits, capacity = kind(rng, weights), int(weights.sum()) // 2
                peer = partial(with_or_tools, profits.tolist(), weights.tolist(), capacity)
                yield Race(
                    job="knapsack",
                    kind=kind.__name__,
                    size=n,
                    ours=partial(knapsack.solve, profits, weights, capacity),
                    peers={"OR-Tools": partial(peer, True), "OR-Tools, no reduction": partial(peer, False)},
                    agree=lambda ours, theirs: ours.status == "optimal" and ours.objective == theirs,
                    target=30,
                )
