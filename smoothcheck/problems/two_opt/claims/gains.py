"""Claims about the gain of a single swap."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import LECTURE, Evidence, claim, require
from smoothcheck.core.trial import Trial, for_all, generators, instances
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.two_opt import contract
from smoothcheck.problems.two_opt.kernels import exact, metrics, replay
from smoothcheck.problems.two_opt.reference import Plane, Swap, ends, pairs, roots_sign, swap
from smoothcheck.problems.two_opt.types import METRICS

Matrix = list[list[float]]
_ORDERS = list(itertools.permutations(range(4)))
"""Each way to name four points u, v, x and y. Four of them name the same swap."""


def swaps_of(n: int) -> list[Swap]:
    """All 6 C(n, 4) swaps on n points, each named once: u is the lowest of its four."""
    fours = itertools.combinations(range(n), 4)
    return [(u, v, x, y) for u, *others in fours for v, x, y in itertools.permutations(others)]


def kernel_improves(points: Floats, metric: str, four: Sequence[int]) -> bool:
    """The kernels' verdict on the swap of uv and xy for ux and vy."""
    in_order = np.arange(4)
    return replay.play(points[list(four)], metrics.CODES[metric], in_order, np.array([in_order])) == 1


def snap(points: Floats) -> Floats:
    """Rounds to multiples of 2^-50, on which every float gain in l1 is exact."""
    return np.rint(points * 2.0**50) / 2.0**50


def _distances(points: Floats, metric: str) -> Matrix:
    return contract.distances({"points": points, "metric": metric}).tolist()


def _float_delta(distances: Matrix, u: int, v: int, x: int, y: int) -> float:
    """The change in length as it is usually written, summed from left to right."""
    return distances[u][x] + distances[v][y] - distances[u][v] - distances[x][y]


def _gain_along_axis(u: int, v: int, x: int, y: int) -> int:
    """Claim A1's formula, given one coordinate of each point."""
    _, second, third, _ = sorted((u, v, x, y))
    if max(u, x) <= min(v, y) or max(v, y) <= min(u, x):
        return 2 * (third - second)
    if max(u, v) <= min(x, y) or max(x, y) <= min(u, v):
        return -2 * (third - second)
    return 0


@claim("A1", source=f"{LECTURE}, proof of Lemma 3.2")
@for_all(instance=instances(size=4), cases=60)
def l1_gain_comes_from_the_gaps_between_middle_coordinates(instance: Instance) -> Evidence:
    """In l1, each coordinate adds 0 or +-2 times the gap between its two middle values to a swap's gain."""
    plane = Plane(instance["points"], "l1")
    for four in _ORDERS:
        gain = sum(_gain_along_axis(*(plane.points[k][axis] for k in four)) for axis in range(2))
        require(gain == plane.gain(*four), f"the formula misses the gain of {four}")
        require(kernel_improves(instance["points"], "l1", four) == (gain > 0), f"wrong sign for {four}")
    return Evidence("exact in all 24 orders")


def _cycles(points: Floats) -> bool:
    """Whether first improvement on float deltas, restarting after each swap, meets a tour twice."""
    distances, tour, seen = _distances(points, "l1"), list(range(len(points))), set()
    while tuple(tour) not in seen:
        seen.add(tuple(tour))
        negative = (pair for pair in pairs(len(tour)) if _float_delta(distances, *ends(tour, *pair)) < 0)
        if (pair := next(negative, None)) is None:
            return False
        swap(tour, *pair)
    return True


@claim("A6", source=f"{LECTURE}, section 3.1, read in floats", refutes=True)
def float_deltas_can_cycle(trial: Trial) -> Evidence:
    """Swapping whenever the float delta is below 0 implements 2-OPT.

    On (0.2, 0), (0, 0.1), (0, 0.2), (0, 0), a swap and its reverse both have a negative float delta and
    an exact gain of 0, so the search cycles. Use exact signs (A7) or a threshold.
    """
    witness = np.array([(0.2, 0), (0, 0.1), (0, 0.2), (0, 0)])
    distances = _distances(witness, "l1")
    for four in (0, 1, 2, 3), (0, 2, 1, 3):
        require(_float_delta(distances, *four) < 0, f"the float delta of {four} is not negative")
        require(Plane(witness, "l1").gain(*four) == 0, f"the exact gain of {four} is not 0")
        require(not kernel_improves(witness, "l1", four), f"the kernels take the tied swap {four}")
    require(_cycles(witness), "float deltas don't cycle on the witness")

    # The witness settles the claim. These runs only show how common it is.
    runs = trial.count(100)
    trial.cases += runs + 1
    cycling = sum(_cycles(trial.rng.random((10, 2))) for _ in range(runs))
    return Evidence(f"{cycling / runs:.0%} of runs cycle, n = 10", "witness cycles")


def _require_small_error(plane: Plane, distances: Matrix, four: Swap) -> float:
    """The float gain must be within the filter's bound. Returns its error as a share of that."""
    u, v, x, y = four
    error = abs(-Fraction(_float_delta(distances, *four)) - plane.gain(*four) * plane.unit)
    allowed = metrics.ROUNDING * (distances[u][v] + distances[x][y] + distances[u][x] + distances[v][y])
    require(error <= allowed, f"the float gain of {four} is off by {float(error):.3g}, over {allowed:.3g}")
    return float(error / Fraction(allowed)) if error else 0.0


def _require_exact_signs(points: Floats) -> None:
    for metric in METRICS:
        plane = Plane(points, metric)
        for four in swaps_of(4):
            agree = kernel_improves(points, metric, four) == plane.improves(*four)
            require(agree, f"wrong sign for {four} in {metric}")


def _require_l1_shortcuts(points: Floats) -> None:
    """Snapping makes float gains exact, and `fsum` of the 16 terms has the right sign without it."""
    snapped, plane = Plane(snap(points), "l1"), Plane(points, "l1")
    distances, rows = _distances(snap(points), "l1"), points.tolist()
    for four in _ORDERS:
        u, v, x, y = four
        require(-_float_delta(distances, *four) == snapped.gain(*four) * snapped.unit, "snapped gain rounds")
        total = math.fsum(
            sign * term
            for sign, a, b in ((1, u, v), (1, x, y), (-1, u, x), (-1, v, y))
            for p, q in zip(rows[a], rows[b], strict=True)
            for term in (max(p, q), -min(p, q))
        )
        require((total > 0) == plane.improves(*four), f"fsum has the wrong sign for {four}")


@claim("A7", source="rounding analysis")
def float_filter_and_exact_arithmetic_give_every_gain_its_true_sign(trial: Trial) -> Evidence:
    """A float gain has the right sign beyond 2^-50 of its four distances, and exact arithmetic settles
    the rest, in l1 and l2.
    """
    errors = [0.0]

    def test(instance: Instance) -> None:
        points = instance["points"]
        _require_exact_signs(points)
        _require_l1_shortcuts(points)
        for metric in METRICS:
            plane, distances = Plane(points, metric), _distances(points, metric)
            errors.extend(_require_small_error(plane, distances, four) for four in swaps_of(4))

    trial.for_all(trial.problem.instances(size=4), test, 80)

    # The kernels' signs are exact far outside the unit square too, where the filter under- or overflows.
    finite = st.floats(allow_nan=False, allow_infinity=False)
    any_points = st.lists(st.tuples(finite, finite), min_size=4, max_size=4).map(np.array)
    trial.for_all(any_points, _require_exact_signs, 60)

    # Sums of roots tie mostly on small whole numbers, so all of those are tried.
    for a, b, c, d in itertools.product(range(trial.count(2, 6) + 5), repeat=4):
        terms = [(sign, square) for sign, square in ((1, a), (1, b), (-1, c), (-1, d)) if square]
        require(exact.roots_sign(terms) == roots_sign(a, b, c, d), f"the exact tests differ on {a, b, c, d}")
        trial.cases += 1
    return Evidence(f"error {max(errors):.2f} of the filter's", "1")


@claim("A9", source=f"{LECTURE}, equation (3)")
@for_all(instance=instances(size=(4, 30)), rng=generators(), cases=60)
def swap_gain_depends_only_on_its_four_points(instance: Instance, rng: Rng) -> Evidence:
    """A swap's four-point gain equals the change in length, whatever the rest of the tour."""
    points, metric = instance["points"], instance["metric"]
    plane, n = Plane(points, metric), len(points)
    u, v, x, y, *others = instance["tour"].tolist()
    four = u, v, x, y
    _require_small_error(plane, _distances(points, metric), four)
    for _ in range(3):
        rest, cut = rng.permutation(others).tolist(), int(rng.integers(n - 3))
        before = [u, v, *rest[:cut], x, y, *rest[cut:]]
        after = before.copy()
        swap(after, 0, cut + 2)
        fall = plane.length(before) - plane.length(after)
        require(fall == plane.gain(*four), f"the gain of {four} is not the change in length of {before}")

        turn = rng.integers(n)  # So that the closing edge takes part too.
        old = metrics.tour_length(points, metrics.CODES[metric], np.roll(before, turn))
        new = metrics.tour_length(points, metrics.CODES[metric], np.roll(after, turn))
        require(
            abs(old - new - fall * plane.unit) <= n * metrics.ROUNDING * (old + new),
            f"the kernel's lengths fall by {old - new}, not by the gain of {four}",
        )
    return Evidence("exact, 3 tours a swap")
