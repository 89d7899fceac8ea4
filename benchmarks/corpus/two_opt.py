"""2-OPT variants as people write them. The faulty ones each differ from a correct one in one decision."""

import math
import random
from fractions import Fraction

import numpy as np
from numba import njit

from benchmarks.corpus import correct, faulty, limit
from smoothcheck.problems.two_opt import Step

EPS = 1e-12


@njit
def _reverse(tour, low, high):
    while low < high:
        tour[low], tour[high] = tour[high], tour[low]
        low, high = low + 1, high - 1


@njit
def _sweep(d, tour, threshold, last, longest):
    """One pass over the edges before position `last`, reversing at most `longest` points at a time."""
    n, swaps = len(tour), 0
    for i in range(n - 2):
        for j in range(i + 2, min(last, i + longest + 1)):
            u, v, x, y = tour[i], tour[i + 1], tour[j], tour[j + 1 if j + 1 < n else 0]
            if (d[u, v] + d[x, y]) - (d[u, x] + d[v, y]) > threshold:
                _reverse(tour, i + 1, j)
                swaps += 1
    return swaps


def _descend(d, tour, threshold=EPS):
    while _sweep(d, tour, threshold, len(tour), len(tour)):
        pass
    return tour


def _gains(d, tour):
    """The gain of swapping the edges that leave positions i < j, for all pairs."""
    after = np.roll(tour, -1)
    edges = d[tour, after]
    return np.triu(edges[:, None] + edges - d[np.ix_(tour, tour)] - d[np.ix_(after, after)], 2)


def _best_swaps(d, tour):
    while (gains := _gains(d, tour)).max() > EPS:
        i, j = divmod(int(gains.argmax()), len(tour))
        yield i, j, gains[i, j]


@correct("two-opt", "jitted, in place")
@njit
def jitted(distances, tour):
    while _sweep(distances, tour, EPS, len(tour), len(tour)):
        pass
    return tour


@correct("two-opt", "generator with gains, best improvement in NumPy")
def best_improvement(distances, tour):
    yield Step(tour)
    for i, j, gain in _best_swaps(distances, tour):
        tour[i + 1 : j + 1] = tour[j:i:-1]
        yield Step(tour, gain=gain)


@correct("two-opt", "slow exact fractions", metric="l1")
def exact_fractions(points, tour):
    exact = [(Fraction(x), Fraction(y)) for x, y in points.tolist()]
    d = np.array([[abs(x - p) + abs(y - q) for p, q in exact] for x, y in exact])
    while (gains := _gains(d, tour)).max() > 0:
        i, j = divmod(int(gains.argmax()), len(tour))
        tour[i + 1 : j + 1] = tour[j:i:-1]
    return tuple(tour)


@correct("two-opt", "randomised, lists, its own start, printing")
def random_order(points, metric):
    cities = points.tolist()
    d = math.dist if metric == "l2" else lambda a, b: abs(a[0] - b[0]) + abs(a[1] - b[1])
    n, improved = len(cities), True
    tour, pairs = random.sample(range(n), n), [(i, j) for j in range(n) for i in range(j - 1)]
    while improved:
        improved = False
        random.shuffle(pairs)
        for i, j in pairs:
            u, v, x, y = (cities[tour[k % n]] for k in (i, i + 1, j, j + 1))
            if d(u, v) + d(x, y) > d(u, x) + d(v, y) + EPS:
                tour[i + 1 : j + 1], improved = tour[j:i:-1], True
    print("done with", n, "points")
    return tour[::-1]


@correct("two-opt", "grouped float comparison with no threshold, overwrites its inputs")
def grouped_comparison(distances, tour, points):
    answer = np.roll(_descend(distances, tour, 0.0), 1).astype(np.float64)
    distances[:], points[:], tour[:] = -1, np.nan, 0
    return answer


@faulty("two-opt", "off by one: skips the closing edge")
def skips_closing_edge(distances, tour):
    while _sweep(distances, tour, EPS, len(tour) - 1, len(tour)):
        pass
    return tour


@faulty("two-opt", "loops on rounding error, jitted")
@njit
def delta_below_zero(distances, tour):
    d, n, improved = distances, len(tour), True
    while improved:
        improved = False
        for i in range(n - 2):
            for j in range(i + 2, n if i else n - 1):
                u, v, x, y = tour[i], tour[i + 1], tour[j], tour[(j + 1) % n]
                if d[u, x] + d[v, y] - d[u, v] - d[x, y] < 0:
                    _reverse(tour, i + 1, j)
                    improved = True
    return tour


@faulty("two-opt", "fewer than four points")
def kicks_first(distances, tour):
    i, j = sorted(random.sample(range(1, len(tour)), 2))
    kicked = np.concatenate((tour[:i], tour[i:j][::-1], tour[j:]))
    tours = _descend(distances, tour), _descend(distances, kicked)
    return min(tours, key=lambda t: distances[t, np.roll(t, -1)].sum())


@limit("two-opt", "tolerance of 1e-8")
def loose_threshold(distances, tour):
    return _descend(distances, tour, 1e-8)


@limit("two-opt", "float32 distances")
def single_precision(distances, tour):
    return _descend(distances.astype(np.float32).astype(np.float64), tour)


@faulty("two-opt", "narrow integers: int8 indices")
def int8_tour(distances, tour):
    return _descend(distances, tour).astype(np.int8)


@faulty("two-opt", "narrow integers: uint8 indices")
def uint8_tour(distances, tour):
    return _descend(distances, tour.astype(np.uint8))


@faulty("two-opt", "cap of 100 sweeps")
def hundred_sweeps(distances, tour):
    for _ in range(100):
        if not _sweep(distances, tour, EPS, len(tour), len(tour)):
            break
    return tour


@faulty("two-opt", "cap of 1,000 swaps")
def swap_budget(distances, tour):
    left = 1000
    while left > 0 and (swaps := _sweep(distances, tour, EPS, len(tour), len(tour))):
        left -= swaps
    return tour


@faulty("two-opt", "heuristic pruning: reverses at most 100 points")
def short_reversals(distances, tour):
    while _sweep(distances, tour, EPS, len(tour), 100):
        pass
    return tour


@njit
def _from_neighbours(d, tour, neighbours, look_again):
    """The usual search over neighbour lists in both directions, with or without don't-look bits."""
    n, place, asleep, improved = len(tour), np.empty_like(tour), np.zeros(len(tour), np.bool_), True
    for k in range(n):
        place[tour[k]] = k
    while improved:
        improved = False
        for u in range(n):
            if asleep[u] and not look_again:
                continue
            asleep[u] = True
            for side in (1, -1):
                for x in neighbours[u]:
                    v, y = tour[(place[u] + side) % n], tour[(place[x] + side) % n]
                    if x != u and (d[u, v] + d[x, y]) - (d[u, x] + d[v, y]) > EPS:
                        i, j = (place[u], place[x]) if side == 1 else (place[v], place[y])
                        _reverse(tour, min(i, j) + 1, max(i, j))
                        for k in range(min(i, j) + 1, max(i, j) + 1):
                            place[tour[k]] = k
                        asleep[u] = asleep[v] = asleep[x] = asleep[y] = False
                        improved = True
    return tour


@correct("two-opt", "complete neighbour lists")
def all_neighbours(distances, tour):
    return _from_neighbours(distances, tour, distances.argsort(axis=1), True)


@faulty("two-opt", "heuristic pruning: lists of 20 neighbours")
def short_neighbour_lists(distances, tour):
    return _from_neighbours(distances, tour, distances.argsort(axis=1)[:, :21].copy(), True)


@faulty("two-opt", "heuristic pruning: don't-look bits with no final pass")
def dont_look_bits(distances, tour):
    return _from_neighbours(distances, tour, distances.argsort(axis=1), False)


@faulty("two-opt", "dropped duplicates")
def indexes_by_position(points, distances, tour):
    name = {tuple(point): k for k, point in enumerate(points.tolist())}
    return [name[tuple(point)] for point in points[_descend(distances, tour)].tolist()]


_MATRICES = {}


@faulty("two-opt", "stale state between calls")
def caches_by_size(distances, tour):
    return _descend(_MATRICES.setdefault(len(tour), distances), tour)


@faulty("two-opt", "ignores its start")
def restarts(distances, tour):
    return _descend(distances, np.arange(len(tour)))


@faulty("two-opt", "generator: reports a gain in the wrong metric")
def gain_in_l2(points, distances, tour):
    yield Step(tour)
    for i, j, _ in _best_swaps(distances, tour):
        u, v, x, y = points[tour[[i, i + 1, j, (j + 1) % len(tour)]]]
        tour[i + 1 : j + 1] = tour[j:i:-1]
        yield Step(tour, math.dist(u, v) + math.dist(x, y) - math.dist(u, x) - math.dist(v, y))


@faulty("two-opt", "rare: stops when a sweep's gain is below a millionth of the length")
def relative_progress(distances, tour):
    length = math.inf
    while True:
        _sweep(distances, tour, EPS, len(tour), len(tour))
        before, length = length, distances[tour, np.roll(tour, -1)].sum()
        if length >= before * (1 - 1e-6):
            return tour
