"""The adversary's instances: where the points lie, and which tour starts."""

import functools
import math
from collections.abc import Callable

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.two_opt.kernels.metrics import CODES
from smoothcheck.problems.two_opt.kernels.square import clip_to_square
from smoothcheck.problems.two_opt.solver import descend
from smoothcheck.problems.two_opt.types import GADGET_POINTS, MOST_GADGETS

Layout = Callable[[Rng, int], Floats]
"""Places n points in the unit square."""

_SMALLEST_GADGET = {
    "l1": [(2, 1), (-12, 12), (-8, -10), (6, -11), (12, 2), (3, 1), (-10, -11), (7, -12)],
    "l2": [(0, 0), (10, 0), (-1, 14), (-11, 48)] * 2,
}


def _uniform(rng: Rng, n: int) -> Floats:
    return rng.random((n, 2))


def _lattice(rng: Rng, n: int) -> Floats:
    """Steps such as 1/10 aren't exact in binary, so swaps that tie on paper differ by rounding."""
    kind, coarseness = rng.random(2).tolist()
    steps = 10 if kind < 0.25 else 1 + int(2 * coarseness * math.sqrt(n))
    if kind < 0.8:
        return np.floor(rng.random((n, 2)) * (steps + 1)) / steps
    steps = math.isqrt(n - 1) + 1
    return np.array(np.divmod(np.arange(n), steps)).T.copy() / steps


def _collinear(rng: Rng, n: int) -> Floats:
    kind, spacing, x, y, to_x, to_y = rng.random(6).tolist()
    along = rng.random(n) if spacing < 0.7 else np.arange(n) / n
    if kind < 0.2:  # Level.
        x, to_x, to_y = 0.0, 1.0, y
    elif kind < 0.35:  # Upright.
        y, to_x, to_y = 0.0, x, 1.0
    elif kind < 0.5:  # The diagonal.
        x, y, to_x, to_y = 0.0, 0.0, 1.0, 1.0
    return _as_points(x + (to_x - x) * along, y + (to_y - y) * along)


def _as_points(x: Floats, y: Floats) -> Floats:
    points = np.empty((len(x), 2))
    points[:, 0], points[:, 1] = x, y
    return points


def _on_random_sites(rng: Rng, n: int, sites: int) -> Floats:
    return rng.random((sites, 2)).take((rng.random(n) * sites).astype(np.int64), axis=0)


def _duplicates(rng: Rng, n: int) -> Floats:
    return _on_random_sites(rng, n, 1 + int(rng.random() * n))


def _clusters(rng: Rng, n: int) -> Floats:
    count, tightness = rng.random(2).tolist()
    width = 0.2 * 10 ** (-8 * tightness**2)
    centres = _on_random_sites(rng, n, 2 + int(count**2 * (4 + math.sqrt(n))))
    return (1 - width) * centres + width * rng.random((n, 2))


def _near_ties(rng: Rng, n: int) -> Floats:
    kind, scale = rng.random(2).tolist()
    tied = (_lattice if kind < 0.6 else _collinear if kind < 0.8 else _duplicates)(rng, n)
    return tied + 10 ** (-3 - 13 * scale) * (rng.random((n, 2)) - 0.5)


def _tiny(rng: Rng, n: int) -> Floats:
    scale, corner = rng.random(2).tolist()
    width = 10 ** (-9 * scale)
    return max(0.0, 1.5 * corner - 0.5) * (1 - width) + width * rng.random((n, 2))


def _nested(rng: Rng, n: int) -> Floats:
    return rng.random((n, 2)) * np.exp((-20 * rng.random() / n) * np.arange(n))[:, None]


def _circle(rng: Rng, n: int) -> Floats:
    """In order, or as a star polygon, in which nearly all edges cross."""
    kind, stride, flatness = rng.random(3).tolist()
    turn = math.tau / n * (1 if kind < 0.3 else (n - 1) / 2 if kind < 0.6 else stride * n)
    angles = turn * np.arange(n)
    return _as_points(0.5 + 0.5 * np.cos(angles), 0.5 + min(0.5, flatness) * np.sin(angles))


def _rails(n: int, run: int, stride: int, gap: float, wedge: bool, metric: str) -> Instance:
    """Points hop between two rails in runs, and the tour takes every `stride`th one, lap after lap.

    Each swap opens the next one just behind it, where a sweep has already been.
    """
    index = np.arange(n)
    along = np.arange(n, dtype=np.float64) / n
    heights = (index // run % 2).astype(np.float64) * (gap * along if wedge else gap)
    return {
        "points": clip_to_square(_as_points(along, heights)),
        "tour": (index % stride).argsort(kind="stable"),
        "metric": metric,
    }


def _any_rails(rng: Rng, n: int) -> Instance:
    run, stride, gap, wedge, metric = rng.random(5).tolist()
    return _rails(n, 1 + int(4 * run), 1 + int(3 * stride), gap, wedge < 0.5, "l1" if metric < 0.5 else "l2")


def _with_start(layout: Layout) -> Callable[[Rng, int], Instance]:
    """Adds a metric and a start: the points in their own order, in a random one, or from left to right."""

    def build(rng: Rng, n: int) -> Instance:
        points, tour = clip_to_square(layout(rng, n)), np.arange(n)
        start, metric = divmod(16 * rng.random(), 2)
        if start >= 4:
            rng.shuffle(tour)
        elif start == 3:
            tour = points[:, 0].argsort(kind="stable")
        return {"points": points, "tour": tour, "metric": "l1" if metric < 1 else "l2"}

    return build


def _nearly_done(rng: Rng, n: int) -> Instance:
    """A 2-optimal tour with one swap undone. A variant that overlooks that swap has no other way on."""
    layout, metric, turn, place, length, kind, naming = rng.random(7).tolist()
    points = clip_to_square((_uniform if layout < 0.4 else _clusters if layout < 0.8 else _circle)(rng, n))
    name = "l1" if metric < 0.5 else "l2"
    # Ties in l2 are slow to settle, and a tour that is 2-optimal in l1 is nearly so in l2.
    code = CODES[name if layout < 0.8 else "l1"]
    by_angle = np.arctan2(points[:, 0] - 0.5, points[:, 1] - 0.5).argsort()
    tour = descend(points, code, by_angle, "first").answer
    cut = int(turn * n)
    tour = np.concatenate((tour[cut:], tour[:cut]))
    # Reverse a stretch. Half of the time it is at an end of the tour, where loop bounds go wrong.
    count = 2 + int(length * (n - 3)) if kind < 0.7 else 2
    first = (0, 1, n - count, n - count - 1)[int(8 * place)] if place < 0.5 else int((2 * place - 1) * n)
    if kind < 0.95:
        tour[first : first + count] = tour[first : first + count][::-1]
    if naming < 0.5:  # Otherwise a variant that ignores its start would get this one anyway.
        return {"points": points, "tour": tour, "metric": name}
    return {"points": points[tour], "tour": np.arange(n), "metric": name}


@functools.cache
def gadgets(n: int, metric: str) -> Instance:
    """n / 8 gadgets, on which `solver.script` is an improving sequence of exponential length.

    The l2 gadgets follow Englert, Roeglin and Voecking, "Worst Case and Probabilistic Analysis of the
    2-Opt Algorithm for the TSP". Each gadget has two blocks of four points. While a block goes from
    crossed to straight, it crosses both blocks of the next smaller gadget again.

    A whole shift and a power of two bring the points into the unit square without rounding.
    """
    largest_first = [np.array(_SMALLEST_GADGET[metric], dtype=np.float64)]
    while GADGET_POINTS * len(largest_first) < n:
        x, y = largest_first[0].T
        larger = (3 * x, 3 * y) if metric == "l1" else (3 * y - 12, 1 - 3 * x)
        largest_first.insert(0, np.column_stack(larger))
    points = np.concatenate(largest_first)
    points -= points.min(axis=0)
    first_gadget_crossed = np.r_[0, 2, 1, 3, 4, 6, 5, 7, 8:n]
    return {
        "points": points / 2 ** int(points.max()).bit_length(),
        "tour": first_gadget_crossed,
        "metric": metric,
    }


def _gadget_family(metric: str) -> Family:
    return Family(
        f"gadgets-{metric}",
        lambda rng, n: gadgets(n, metric),
        f"an improving sequence of 2^(n/8 + 3) - 14 swaps in {metric}",
        sizes=range(GADGET_POINTS, GADGET_POINTS * MOST_GADGETS + 1, GADGET_POINTS),
        verbatim=True,
    )


FAMILIES = (
    Family("uniform", _with_start(_uniform), "independent uniform points"),
    Family("lattice", _with_start(_lattice), "points of a grid, with many tied swaps"),
    Family("collinear", _with_start(_collinear), "points on a level, upright or slanted line"),
    Family("duplicates", _with_start(_duplicates), "several points at each site"),
    Family(
        "clusters", _with_start(_clusters), "tight groups far apart, which fill any list of near neighbours"
    ),
    Family("near-ties", _with_start(_near_ties), "ties broken at a scale from 1e-3 to 1e-16"),
    Family("tiny", _with_start(_tiny), "all points in one square of side 1 to 1e-9"),
    Family("nested", _with_start(_nested), "points at every scale, closing in on a corner"),
    Family("circle", _with_start(_circle), "points on an ellipse, in order or as a star"),
    Family("nearly-done", _nearly_done, "2-optimal but for one swap, often at an end of the tour"),
    Family("rails", _any_rails, "points on two lines, where swaps open one at a time"),
    Family(
        "slow-sweeps",
        lambda rng, n: _rails(n, 3, 2, 0.5, False, "l1"),
        "rails on which the rule `first` needs about n/3 sweeps in l1",
        sizes=(24, 48, 78, 168, 318),
        verbatim=True,
    ),
    _gadget_family("l1"),
    _gadget_family("l2"),
)
