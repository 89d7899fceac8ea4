"""2-opt variants: speed-ups from the literature that give up local optimality, and two that do not."""

import random
from collections import deque
from collections.abc import Iterator

import numpy as np
from numba import njit

from benchmarks.corpus import correct, faulty, limit

LEAST_GAIN = 1e-11


def _gain(distances: np.ndarray, tour: np.ndarray, i: int, j: int) -> float:
    """What is saved by exchanging the edges that leave positions i and j."""
    a, b, c, d = tour[i], tour[(i + 1) % len(tour)], tour[j], tour[(j + 1) % len(tour)]
    return distances[a, b] + distances[c, d] - distances[a, c] - distances[b, d]


def _swap(tour: np.ndarray, i: int, j: int) -> None:
    i, j = sorted((i, j))
    tour[i + 1 : j + 1] = tour[i + 1 : j + 1][::-1].copy()


def _gains(distances: np.ndarray, tour: np.ndarray) -> np.ndarray:
    after = np.roll(tour, -1)
    edges = distances[tour, after]
    return np.triu(
        edges[:, None] + edges - distances[np.ix_(tour, tour)] - distances[np.ix_(after, after)], 2
    )


def _steepest(distances: np.ndarray, tour: np.ndarray) -> Iterator[np.ndarray]:
    yield tour
    while (gains := _gains(distances, tour)).max() > LEAST_GAIN:
        _swap(tour, *divmod(int(gains.argmax()), len(tour)))
        yield tour


def _improve_around(distances: np.ndarray, tour: np.ndarray, city: int, partners: np.ndarray) -> list[int]:
    """Make one swap that joins the city to a partner, and return the four cities it touched."""
    place = np.argsort(tour)
    for partner in partners:
        for side in (0, 1):
            i, j = (place[city] - side) % len(tour), (place[partner] - side) % len(tour)
            if i != j and _gain(distances, tour, i, j) > LEAST_GAIN:
                touched = tour.take([i, i + 1, j, j + 1], mode="wrap").tolist()
                _swap(tour, i, j)
                return touched
    return []


@njit
def _first_swap(distances: np.ndarray, tour: np.ndarray, longest: int) -> bool:
    n = len(tour)
    for i in range(n - 2):
        for j in range(i + 2, n):
            a, b, c, d = tour[i], tour[i + 1], tour[j], tour[(j + 1) % n]
            gain = distances[a, b] + distances[c, d] - distances[a, c] - distances[b, d]
            if gain > LEAST_GAIN and min(j - i, n - j + i) <= longest:
                tour[i + 1 : j + 1] = tour[i + 1 : j + 1][::-1].copy()
                return True
    return False


@faulty("two-opt", "tries only the 20 nearest neighbours")
def neighbour_lists(distances: np.ndarray, tour: np.ndarray) -> np.ndarray:
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :21]
    while sum(bool(_improve_around(distances, tour, city, nearest[city])) for city in range(len(tour))):
        pass
    return tour


@faulty("two-opt", "don't-look bits with no final sweep")
def dont_look_bits(distances: np.ndarray, tour: np.ndarray) -> np.ndarray:
    nearest = np.argsort(distances, axis=1, kind="stable")
    awake = deque(tour.tolist())
    while awake:
        city = awake.popleft()
        awake.extend([c for c in _improve_around(distances, tour, city, nearest[city]) if c not in awake])
    return tour


@limit("two-opt", "distances rounded to whole millionths")
def integer_distances(distances: np.ndarray, tour: np.ndarray) -> np.ndarray:
    *_, last = _steepest(np.rint(distances * 1e6).astype(np.int64), tour)
    return last


@faulty("two-opt", "stops after 1,000 swaps")
def capped_swaps(distances: np.ndarray, tour: np.ndarray) -> np.ndarray:
    for _ in range(1000):
        if not _first_swap(distances, tour, len(tour)):
            break
    return tour


@faulty("two-opt", "reverses at most 50 cities")
def short_reversals(distances: np.ndarray, tour: np.ndarray) -> np.ndarray:
    while _first_swap(distances, tour, 50):
        pass
    return tour


@correct("two-opt", "generator that yields one array, changed in place")
def steepest_steps(distances: np.ndarray, tour: np.ndarray) -> Iterator[np.ndarray]:
    yield from _steepest(distances, tour)


@correct("two-opt", "random start and random swaps, returning a list", metric="l1")
def random_swaps(points: np.ndarray) -> list[int]:
    distances = np.abs(points[:, None] - points).sum(axis=2)
    tour = np.random.permutation(len(points))
    while swaps := np.argwhere(_gains(distances, tour) > LEAST_GAIN).tolist():
        _swap(tour, *random.choice(swaps))
    return tour.tolist()
