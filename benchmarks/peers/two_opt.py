"""2-OPT against fast-tsp and OR-Tools.

Both peers take a matrix of whole numbers. Making it is left out of their time, though it takes
longer than our whole solve.
"""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.peers.harness import GAVE_UP, Race
from smoothcheck.problems import two_opt

LONGEST_BUDGET = 3.0


def uniform(rng, n):
    return rng.random((n, 2))


def clustered(rng, n):
    centres = rng.random((max(4, n // 100), 2))
    return 0.1 + 0.8 * centres[rng.integers(len(centres), size=n)] + rng.normal(0, 0.02, (n, 2))


def lattice(rng, n):
    """Half of a grid's sites, so that many swaps tie."""
    side = round((2 * n) ** 0.5)
    return np.column_stack(np.divmod(rng.choice(side * side, n, replace=False), side)).astype(np.float64)


def length(points, tour):
    return np.linalg.norm(points[tour] - points[np.roll(tour, 1)], axis=1).sum()


def sixteen_bit_matrix(points):
    """The finest that fast-tsp takes."""
    points = points * (65535 / np.linalg.norm(np.ptp(points, axis=0)))
    blocks = np.array_split(points, len(points) // 500 + 1)
    return np.concatenate([np.rint(cdist(block, points)).astype(np.uint16) for block in blocks])


def with_fast_tsp(matrix, budget):
    import fast_tsp

    if budget is None:
        fast_tsp.find_tour(matrix, LONGEST_BUDGET, candidates="nearest")
        return GAVE_UP
    return fast_tsp.find_tour(matrix, budget, candidates="nearest")


def least_budget(points, matrix, goal):
    """fast-tsp runs until its budget is spent. Finds the least, within 5%, that reaches the goal."""

    def reaches(budget):
        tries = 7 if budget < 0.02 else 1  # Its clock is the wall's, which other processes disturb.
        return any(length(points, with_fast_tsp(matrix, budget)) <= goal for _ in range(tries))

    low = high = 1e-6 * len(points)
    while not reaches(high):
        if high >= LONGEST_BUDGET:
            return None
        low, high = high, min(2 * high, LONGEST_BUDGET)
    while high > 1.05 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high


def is_permutation(ours, theirs):
    return sorted(theirs) == sorted(ours.answer.tolist())


def with_or_tools(matrix, start):
    from ortools.constraint_solver import pywrapcp
    from ortools.util.optional_boolean_pb2 import BOOL_FALSE, BOOL_TRUE

    manager = pywrapcp.RoutingIndexManager(len(matrix), 1, start[0])
    model = pywrapcp.RoutingModel(manager)
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(matrix))
    parameters = pywrapcp.DefaultRoutingSearchParameters()
    for field in parameters.local_search_operators.DESCRIPTOR.fields:
        choice = BOOL_TRUE if field.name == "use_two_opt" else BOOL_FALSE
        setattr(parameters.local_search_operators, field.name, choice)
    model.CloseModelWithParameters(parameters)
    first = model.ReadAssignmentFromRoutes([[manager.NodeToIndex(node) for node in start[1:]]], True)
    solution = model.SolveFromAssignmentWithParameters(first, parameters)
    tour, index = [], model.Start(0)
    while not model.IsEnd(index):
        tour.append(manager.IndexToNode(index))
        index = solution.Value(model.NextVar(index))
    return tour


def both_two_optimal(points, ours, theirs):
    return all(two_opt.solve(points, tour, rule="best").steps == 0 for tour in (ours.answer, theirs))


def numpy_finds_a_swap(points):
    after = np.roll(points, -1, axis=0)
    edges = np.abs(points - after).sum(axis=1)
    added = cdist(points, points, "cityblock") + cdist(after, after, "cityblock")
    return bool(np.triu(edges[:, None] + edges > added, 2).any())


def nanoseconds_a_candidate(n, result, seconds):
    return f"{1e9 * seconds / (n * (n - 3) / 2):.2f} ns a candidate"


def races(rng, quick):
    points = np.rint(1e6 * uniform(rng, 2000))
    points = points[two_opt.solve(points).answer]
    yield Race(
        job="2-OPT first, one clean sweep in l1",
        kind="uniform",
        size=len(points),
        ours=partial(two_opt.solve, points, np.arange(len(points)), rule="first"),
        peers={"NumPy": partial(numpy_finds_a_swap, points)},
        agree=lambda ours, theirs: bool(ours.steps) == theirs,
        note=partial(nanoseconds_a_candidate, len(points)),
    )
    for layout in uniform, clustered, lattice:
        for _ in range(1 if quick else 3):
            points, start = np.rint(1e6 * layout(rng, 100)), rng.permutation(100)
            matrix = cdist(points, points, "cityblock").astype(np.int64).tolist()
            yield Race(
                job="2-OPT first, same start",
                kind=layout.__name__,
                size=100,
                ours=partial(two_opt.solve, points, start, rule="first"),
                peers={"OR-Tools": partial(with_or_tools, matrix, start.tolist())},
                agree=partial(both_two_optimal, points),
                target=300,
            )
    for n in (100, 1000) if quick else (100, 1000, 10_000):
        for layout in uniform, clustered, lattice:
            for _ in range(1 if quick or n > 1000 else 5):
                points = layout(rng, n)
                ours, matrix = partial(two_opt.solve, points, metric="l2"), sixteen_bit_matrix(points)
                budget = least_budget(points, matrix, ours().objective)
                yield Race(
                    job="2-OPT nearby, to an equally short tour",
                    kind=layout.__name__,
                    size=n,
                    ours=ours,
                    peers={"fast-tsp": partial(with_fast_tsp, matrix, budget)},
                    agree=is_permutation,
                    target=20 if n >= 10_000 else 4,
                )
