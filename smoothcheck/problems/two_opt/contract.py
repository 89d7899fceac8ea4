"""What a 2-OPT variant promises, of its answer and of each step.

A comparison of edges may be off by tol times the length of the longer ones, or by tol if that is below 1.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from smoothcheck.core.answers import whole_vector
from smoothcheck.core.errors import Violation
from smoothcheck.core.grades import Miss, Scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.problems.two_opt.kernels.exact import length_sign
from smoothcheck.problems.two_opt.kernels.metrics import CODES, ROUNDING, fill_distances, tour_length
from smoothcheck.problems.two_opt.kernels.tours import first_invalid_position, new_edges
from smoothcheck.problems.two_opt.solver import best_swap
from smoothcheck.problems.two_opt.types import Step, first_unvisited

CHECKS = {
    "permutation": "the tour visits every point once",
    "improving-swap": "no swap shortens the tour by more than the tolerance",
    "longer": "a variant that takes `tour` returns one that is no longer",
    "step-swap": "each state of a generator is at most one swap from the last",
    "step-longer": "no step makes the tour longer",
    "step-gain": "the gain in a `Step` is the true change in length",
}
Edges = list[tuple[int, int]]
_NORM_ORDERS = {"l1": 1, "l2": 2}
_NEGLIGIBLE = 1e-3
"""Gains below this share of the tolerance are not looked for."""


def distances(instance: Instance) -> Floats:
    """The matrix of all distances, for a variant that names it."""
    points = instance["points"]
    matrix = np.empty((len(points), len(points)))
    fill_distances(points, instance["metric"] == "l2", matrix)
    return matrix


def as_tour(answer: Any, n: int) -> Ints:
    """The indices in an answer or a `Step`, or the `malformed` finding."""
    return whole_vector(answer.tour if isinstance(answer, Step) else answer, n)


def objective(instance: Instance, answer: Any) -> float:
    """The tour's length."""
    points = instance["points"]
    return tour_length(points, CODES[instance["metric"]], as_tour(answer, len(points)))


def _permutation(answer: Any, n: int, setting: Setting) -> Ints | None:
    """The tour; None if it repeats a point and the user has turned that check off."""
    tour = as_tour(answer, n)
    if (at := first_invalid_position(tour)) < 0:
        return tour
    if (outside := (tour < 0) | (tour >= n)).any():
        at = int(outside.argmax())
        raise Violation("malformed", f"entry {at} of the tour is {tour[at]}, outside 0 to {n - 1}")
    if "permutation" in setting.skip:
        return None
    missing = first_unvisited(tour)
    raise Violation("permutation", f"the tour repeats point {tour[at]} and never visits point {missing}")


def edges_of(tour: Ints) -> Edges:
    points = tour.tolist()
    return list(zip(points, points[1:] + points[:1], strict=True))


def _length(instance: Instance, edges: Edges) -> float:
    """The length of some edges, in floats."""
    item = instance["points"].item
    offsets = ((item(a, 0) - item(b, 0), item(a, 1) - item(b, 1)) for a, b in edges)
    if instance["metric"] == "l2":
        return math.fsum(math.hypot(dx, dy) for dx, dy in offsets)
    return math.fsum(abs(dx) + abs(dy) for dx, dy in offsets)


def _allowed(tol: float, length: float) -> float:
    """The tolerance on edges this long. It is at least tol, as variants often use a fixed threshold."""
    return tol * max(1.0, length)


def _exceeds(instance: Instance, these: Edges, those: Edges, margin: float) -> bool:
    """Whether these edges are longer than as many others by more than the margin, exactly."""
    ends = instance["points"][np.array([these, those]).swapaxes(0, 1)].ravel().tolist()
    # Edges count as added and subtracted in turn, so the margin goes in after an edge of no length.
    no_edge, margin_edge = [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, margin]
    return length_sign(ends + no_edge + margin_edge, instance["metric"] == "l2") > 0


def _check_gain(instance: Instance, swap: list[int], tol: float) -> float:
    """Raises `Violation` if the swap gains more than the tolerance, or returns its share of it."""
    u, v, x, y = swap
    old, new = [(u, v), (x, y)], [(u, x), (v, y)]
    length = _length(instance, old)
    gain, allowed = length - _length(instance, new), _allowed(tol, length)
    if gain > allowed - 2 * ROUNDING * length and _exceeds(instance, old, new, allowed):
        amount = f"{gain:.3g}" if gain > allowed else "a sliver more than the tolerance"
        message = f"replacing edges {u}-{v} and {x}-{y} gains {amount}"
        raise Violation("improving-swap", message, {"swap": swap, "gain": gain}, Miss(gain, length))
    return min(max(gain / allowed, 0.0), 1.0) if tol else 0.0


def _furthest_past_tolerance(instance: Instance, tour: Ints) -> list[int]:
    """The swap whose gain is the largest share of its own tolerance, in floats."""
    power, after = _NORM_ORDERS[instance["metric"]], np.roll(tour, -1)
    starts, ends = instance["points"][tour], instance["points"][after]
    edges, best = np.linalg.norm(starts - ends, power, axis=1), []
    for i in range(len(tour) - 2):
        old = edges[i] + edges[i + 2 :]
        new = sum(np.linalg.norm(side[i + 2 :] - side[i], power, axis=1) for side in (starts, ends))
        shares = (old - new) / np.maximum(1.0, old)
        best.append((shares.max(), i, i + 2 + int(shares.argmax())))
    _, i, j = max(best)
    return [int(point) for point in (tour[i], after[i], tour[j], after[j])]


def _check_swaps(instance: Instance, tour: Ints, tol: float) -> float:
    """Checks the swap with the largest gain.

    If that passes only because its edges are long, a smaller gain on shorter edges may still fail.
    """
    swap = best_swap(instance["points"], CODES[instance["metric"]], tour, _NEGLIGIBLE * tol)
    if not swap:
        return 0.0
    closeness, (u, v, x, y) = _check_gain(instance, swap, tol), swap
    if closeness * _length(instance, [(u, v), (x, y)]) > 1:
        return _check_gain(instance, _furthest_past_tolerance(instance, tour), tol)
    return closeness


def _check_no_longer(instance: Instance, tour: Ints, tol: float) -> None:
    points, metric, start = instance["points"], CODES[instance["metric"]], instance["tour"]
    before, after = tour_length(points, metric, start), tour_length(points, metric, tour)
    allowed, rounding = _allowed(tol, after), len(tour) * ROUNDING * after
    if after - before > allowed - rounding and _exceeds(instance, edges_of(tour), edges_of(start), allowed):
        message = f"the tour is {after:.6g} long, {after - before:.3g} more than the start"
        raise Violation("longer", message, {"start": before, "length": after}, Miss(after - before, after))


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    """Raises `Violation`, or returns the largest gain left as a share of the tolerance."""
    if (tour := _permutation(answer, len(instance["points"]), setting)) is None:
        return 0.0
    closeness = 0.0 if "improving-swap" in setting.skip else _check_swaps(instance, tour, setting.tol)
    if "tour" in setting.takes and "longer" not in setting.skip:
        _check_no_longer(instance, tour, setting.tol)
    return closeness


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """The least and the greatest distance, which every variant meets, and any coordinates that it takes."""
    from scipy.spatial import KDTree

    points = np.unique(instance["points"], axis=0)
    figures = entry_scales(points) if "points" in setting.takes else []
    if len(points) == 1:
        return figures
    power = _NORM_ORDERS[instance["metric"]]
    nearest = KDTree(points).query(points, k=2, p=power)[0][:, 1].min()
    across = np.linalg.norm(np.ptp(points, axis=0), power)
    return [*figures, *(replace(scale, name="a distance") for scale in entry_scales(nearest, across))]


def _added_edges(old: Ints, new: Ints) -> tuple[int, Edges]:
    """How many edges of `new` are not in `old`, and the last two of them."""
    count, *positions = new_edges(old, new)
    return count, [(new.item(k - 1), new.item(k)) for k in positions]


def _check_step(
    instance: Instance, setting: Setting, number: int, old: Ints, new: Ints, claimed: Any
) -> None:
    """Checks the step from `old` to `new`, and the gain that the variant claimed for it, if any."""
    count, added = _added_edges(old, new)
    if count > 2 and "step-swap" not in setting.skip:
        raise Violation("step-swap", f"step {number} replaces {count} edges, and a swap replaces 2")
    if count == 2:
        _, removed = _added_edges(new, old)
    else:
        removed, added = edges_of(old), edges_of(new)
    before, after = _length(instance, removed), _length(instance, added)
    gain, length = before - after, max(before, after)
    allowed, rounding = _allowed(setting.tol, length), 2 * ROUNDING * length
    if (
        "step-longer" not in setting.skip
        and -gain > allowed - rounding
        and _exceeds(instance, added, removed, allowed)
    ):
        message = f"step {number} makes the tour longer by {-gain:.3g}"
        raise Violation("step-longer", message, miss=Miss(-gain, length))
    if claimed is None or "step-gain" in setting.skip:
        return
    try:
        claimed = float(claimed)
    except (TypeError, ValueError, OverflowError):
        raise Violation("malformed", f"the gain of step {number} is {claimed!r}, not a number") from None
    if (error := abs(claimed - gain)) <= allowed + rounding:
        return
    # The variant may have subtracted two whole lengths, so their rounding is allowed for.
    whole = max(tour_length(instance["points"], CODES[instance["metric"]], tour) for tour in (old, new))
    if not error <= allowed + rounding + len(new) * ROUNDING * whole:
        message = f"step {number} reports a gain of {claimed:.9g}, but the tour gets shorter by {gain:.9g}"
        miss = Miss(error, length) if math.isfinite(error) else None
        raise Violation("step-gain", message, {"reported": claimed, "gain": gain}, miss)


def watch(instance: Instance, setting: Setting) -> Callable[[Any], None]:
    """The function that checks each state of a generator against the one before."""
    last, number = None, 0

    def see(state: Any) -> None:
        nonlocal last, number
        tour = _permutation(state, len(instance["points"]), setting)
        if last is not None and tour is not None:
            claimed = state.gain if isinstance(state, Step) else None
            _check_step(instance, setting, number, last, tour, claimed)
        last, number = tour, number + 1

    return see
