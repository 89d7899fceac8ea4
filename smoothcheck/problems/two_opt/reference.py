"""2-OPT as in the textbook, in Python's integers."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.exact import integers
from smoothcheck.core.types import Floats
from smoothcheck.problems.two_opt.types import Descent, checked_arguments

Swap = tuple[int, int, int, int]
"""The points u, v, x, y: edges uv and xy go, and ux and vy come."""


def _sign(value: int) -> int:
    return (value > 0) - (value < 0)


def roots_sign(a: int, b: int, c: int, d: int) -> int:
    """The sign of sqrt a + sqrt b - sqrt c - sqrt d, by squaring until no root is left (claim A7)."""
    e, p, q = a + b - c - d, 4 * a * b, 4 * c * d
    if e == 0:
        return _sign(p - q)
    if _sign(p - q) in (0, _sign(e)):
        return _sign(e)
    f = p + q - e * e
    return _sign(e) if f < 0 else _sign(e) * _sign(4 * p * q - f * f)


class Plane:
    """Points as integers, with lengths as whole multiples of `unit`.

    In l1 the lengths are exact. In l2 they are rounded down, after more than eight times as many bits
    as the coordinates have, so two gains within `gain_error` of each other count as tied for best.
    Whether a swap improves is exact in both.
    """

    def __init__(self, points: ArrayLike, metric: str) -> None:
        whole, exponent = integers(points)
        self.points: list[list[int]] = whole.tolist()
        self.euclidean = metric == "l2"
        self.places = 8 * int(np.abs(whole).max()).bit_length() + 64 if self.euclidean else 0
        self.unit = Fraction(1, 1 << exponent + self.places)
        self.gain_error = 4 if self.euclidean else 0

    def squared_distance(self, a: int, b: int) -> int:
        (x, y), (p, q) = self.points[a], self.points[b]
        return (x - p) ** 2 + (y - q) ** 2

    def distance(self, a: int, b: int) -> int:
        if self.euclidean:
            return math.isqrt(self.squared_distance(a, b) << 2 * self.places)
        (x, y), (p, q) = self.points[a], self.points[b]
        return abs(x - p) + abs(y - q)

    def length(self, tour: list[int]) -> int:
        return sum(self.distance(tour[k - 1], tour[k]) for k in range(len(tour)))

    def gain(self, u: int, v: int, x: int, y: int) -> int:
        """What the tour saves when edges uv and xy give way to ux and vy."""
        return self.distance(u, v) + self.distance(x, y) - self.distance(u, x) - self.distance(v, y)

    def improves(self, u: int, v: int, x: int, y: int) -> bool:
        if self.euclidean:
            squares = (self.squared_distance(a, b) for a, b in ((u, v), (x, y), (u, x), (v, y)))
            return roots_sign(*squares) > 0
        return self.gain(u, v, x, y) > 0


def pairs(n: int) -> Iterator[tuple[int, int]]:
    """The pairs of edges with no point in common, in order. Edge i leaves position i."""
    return ((i, j) for i in range(n) for j in range(i + 2, n) if j - i < n - 1)


def ends(tour: list[int], i: int, j: int) -> Swap:
    """The four points of edges i and j."""
    return tour[i], tour[i + 1], tour[j], tour[(j + 1) % len(tour)]


def swap(tour: list[int], i: int, j: int) -> Swap:
    """Swaps edges i and j in place, and returns the four points."""
    points = ends(tour, i, j)
    tour[i + 1 : j + 1] = tour[j:i:-1]
    return points


def improving_pairs(plane: Plane, tour: list[int]) -> list[tuple[int, int]]:
    """The pairs of edges whose swap shortens the tour. A 2-optimal tour has none."""
    return [pair for pair in pairs(len(tour)) if plane.improves(*ends(tour, *pair))]


def _first(plane: Plane, tour: list[int]) -> Iterator[Swap]:
    clean = False
    while not clean:
        clean = True
        for i, j in pairs(len(tour)):
            if plane.improves(*ends(tour, i, j)):
                clean = False
                yield swap(tour, i, j)


def _best(plane: Plane, tour: list[int]) -> Iterator[Swap]:
    while improving := improving_pairs(plane, tour):
        gains = {pair: plane.gain(*ends(tour, *pair)) for pair in improving}
        largest = max(gains.values())
        yield swap(tour, *next(pair for pair in improving if gains[pair] >= largest - plane.gain_error))


def _nearest_neighbour(points: Floats, metric: str) -> list[int]:
    """From point 0, on to the nearest unvisited point as floats see it; on a tie, the lowest index."""
    points = np.ldexp(points, -math.frexp(max(np.abs(points).max(), 1e-300))[1])
    tour, left = [0], list(range(1, len(points)))
    while left:
        legs = np.abs(points[left] - points[tour[-1]])
        tour.append(left.pop(int(np.argmin((legs * legs if metric == "l2" else legs).sum(axis=1)))))
    return tour


def reference(
    points: ArrayLike,
    tour: ArrayLike | None = None,
    *,
    metric: str = "l1",
    rule: str = "nearby",
    trace: bool = False,
) -> Descent:
    """The same call as `solve`. `nearby` promises no order of swaps, so here it takes that of `first`."""
    points, start = checked_arguments(points, tour, metric, rule)
    plane = Plane(points, metric)
    order = _nearest_neighbour(points, metric) if start is None else start.tolist()
    swaps = list((_best if rule == "best" else _first)(plane, order))
    length = plane.length(order) * plane.unit
    return Descent(
        np.array(order, np.int64),
        "local-optimum",
        float(length) if length <= float(np.finfo(float).max) else math.inf,
        len(swaps),
        np.array(swaps, np.int64).reshape(-1, 4) if trace else None,
    )
