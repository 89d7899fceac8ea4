"""Claims about the gain of a single swap."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import Evidence, require
from smoothcheck.core.trial import Trial
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.two_opt import exact, gadgets, metrics
from smoothcheck.problems.two_opt.problem import PROBLEM
from smoothcheck.problems.two_opt.reference import Plane, Swap, ends, pairs, roots_sign, swap

_ORDERS = list(itertools.permutations(range(4)))


def kernel_improves(points: Floats, metric: str, four: Sequence[int]) -> bool:
    """The kernels' verdict on the swap of uv and xy for ux and vy."""
    in_order = np.arange(4)
    return gadgets.play(points[list(four)], metrics.CODES[metric], in_order, np.array([in_order])) == 1


def snap(points: Floats) -> Floats:
    """To multiples of 2^-50, on which every float gain in l1 is exact."""
    return np.rint(points * 2.0**50) / 2.0**50


def _share_of_axis(u: int, v: int, x: int, y: int) -> int:
    _, second, third, _ = sorted((u, v, x, y))
    if max(u, x) <= min(v, y) or max(v, y) <= min(u, x):
        return 2 * (third - second)
    if max(u, v) <= min(x, y) or max(x, y) <= min(u, v):
        return -2 * (third - second)
    return 0


def gain_formula(trial: Trial) -> Evidence:
    def test(instance: Instance) -> None:
        plane = Plane(instance["points"], "l1")
        for four in _ORDERS:
            gain = sum(_share_of_axis(*(plane.points[k][axis] for k in four)) for axis in range(2))
            require(gain == plane.gain(*four), f"the formula misses the gain of {four}")
            require(kernel_improves(instance["points"], "l1", four) == (gain > 0), f"wrong sign for {four}")

    trial.for_all(PROBLEM.instances(size=4), test, 60)
    return Evidence("exact in all 24 orders")


def float_delta(distances: Sequence[Sequence[float]], u: int, v: int, x: int, y: int) -> float:
    """The change in length as it is usually written, summed from left to right."""
    return distances[u][x] + distances[v][y] - distances[u][v] - distances[x][y]


def _distances(points: Floats, metric: str) -> list[list[float]]:
    return PROBLEM.derived["distances"]({"points": points, "metric": metric}).tolist()


def _cycles(points: Floats) -> bool:
    """Whether first improvement on float deltas, restarting after each swap, meets a tour twice."""
    distances, tour, seen = _distances(points, "l1"), list(range(len(points))), set()
    while tuple(tour) not in seen:
        seen.add(tuple(tour))
        pair = next(
            (pair for pair in pairs(len(tour)) if float_delta(distances, *ends(tour, *pair)) < 0), None
        )
        if pair is None:
            return False
        swap(tour, *pair)
    return True


def floats_cycle(trial: Trial) -> Evidence:
    witness = np.array([(0.2, 0), (0, 0.1), (0, 0.2), (0, 0)])
    for four in (0, 1, 2, 3), (0, 2, 1, 3):
        require(
            float_delta(_distances(witness, "l1"), *four) < 0, f"the float delta of {four} is not negative"
        )
        require(Plane(witness, "l1").gain(*four) == 0, f"the exact gain of {four} is not 0")
        require(not kernel_improves(witness, "l1", four), f"the kernels take the tied swap {four}")
    require(_cycles(witness), "float deltas don't cycle on the witness")
    runs = trial.count(100)
    trial.cases += runs + 1
    cycling = sum(_cycles(trial.rng.random((10, 2))) for _ in range(runs))
    return Evidence(f"{cycling / runs:.0%} of runs cycle, n = 10", "witness cycles")


def _filter_error(plane: Plane, distances: list[list[float]], four: Swap) -> float:
    """The float gain's error, as a share of what the filter allows."""
    u, v, x, y = four
    error = abs(-Fraction(float_delta(distances, *four)) - plane.gain(*four) * plane.unit)
    allowed = metrics.ROUNDING * (distances[u][v] + distances[x][y] + distances[u][x] + distances[v][y])
    require(error <= allowed, f"the float gain of {four} is off by {float(error):.3g}, over {allowed:.3g}")
    return float(error / Fraction(allowed)) if error else 0.0


def _check_l1_recipes(points: Floats) -> None:
    """Snapping makes float gains exact, and `fsum` of the 16 terms has the right sign without it."""
    snapped, plane = Plane(snap(points), "l1"), Plane(points, "l1")
    distances, rows = _distances(snap(points), "l1"), points.tolist()
    for four in _ORDERS:
        u, v, x, y = four
        require(-float_delta(distances, *four) == snapped.gain(*four) * snapped.unit, "snapped gain rounds")
        total = math.fsum(
            sign * term
            for sign, a, b in ((1, u, v), (1, x, y), (-1, u, x), (-1, v, y))
            for p, q in zip(rows[a], rows[b], strict=True)
            for term in (max(p, q), -min(p, q))
        )
        require((total > 0) == plane.improves(*four), f"fsum has the wrong sign for {four}")


def exact_signs(trial: Trial) -> Evidence:
    for a, b, c, d in itertools.product(range(trial.count(2, 6) + 5), repeat=4):
        by_places = exact.roots_sign([(sign, r) for sign, r in ((1, a), (1, b), (-1, c), (-1, d)) if r])
        require(by_places == roots_sign(a, b, c, d), f"the two exact tests differ on {a, b, c, d}")
        trial.cases += 1
    errors = [0.0]

    def signs(points: Floats, metric: str) -> None:
        plane = Plane(points, metric)
        for four in _ORDERS[:6]:  # The other orders name the same six swaps.
            require(kernel_improves(points, metric, four) == plane.improves(*four), f"wrong sign for {four}")

    def test(instance: Instance) -> None:
        _check_l1_recipes(instance["points"])
        for metric in metrics.CODES:
            plane, distances = Plane(instance["points"], metric), _distances(instance["points"], metric)
            errors.extend(_filter_error(plane, distances, (u, v, x, y)) for u, v, x, y in _ORDERS[:6])
            signs(instance["points"], metric)

    trial.for_all(PROBLEM.instances(size=4), test, 80)
    any_floats = st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=8, max_size=8)
    trial.for_all(
        st.tuples(any_floats, st.sampled_from(list(metrics.CODES))),
        lambda case: signs(np.reshape(case[0], (4, 2)), case[1]),
        60,
    )
    return Evidence(f"error {max(errors):.2f} of the filter's", "1")


def locality(trial: Trial) -> Evidence:
    def test(case: tuple[Instance, int]) -> None:
        instance, seed = case
        points, metric, rng = instance["points"], instance["metric"], np.random.default_rng(seed)
        plane, n = Plane(points, metric), len(points)
        four = u, v, x, y = tuple(instance["tour"][:4].tolist())
        _filter_error(plane, _distances(points, metric), (u, v, x, y))
        for _ in range(3):
            rest, cut = rng.permutation(instance["tour"][4:]).tolist(), int(rng.integers(n - 3))
            before = [u, v, *rest[:cut], x, y, *rest[cut:]]
            after = before.copy()
            swap(after, 0, cut + 2)
            turn = rng.integers(n)  # So that the closing edge takes part too.
            fall = plane.length(before) - plane.length(after)
            require(fall == plane.gain(*four), f"the gain of {four} is not the change in length of {before}")
            old, new = (
                metrics.tour_length(points, metrics.CODES[metric], np.roll(t, turn)) for t in (before, after)
            )
            require(
                abs(old - new - fall * plane.unit) <= n * metrics.ROUNDING * (old + new),
                f"the kernel's lengths fall by {old - new}, not by the gain of {four}",
            )

    trial.for_all(st.tuples(PROBLEM.instances(size=(4, 30)), st.integers(0, 2**32)), test, 60)
    return Evidence("exact, 3 tours a swap")
