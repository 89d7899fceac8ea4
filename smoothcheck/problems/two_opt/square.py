"""Changes to an instance that keep its points in their square: noise, breeding and shrinking.

That is the unit square, unless the instance has a `frame`: the lower and upper corners of another one.
A user's points that lie outside the unit square are given the least square that holds them.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Concatenate, ParamSpec

import numpy as np

from smoothcheck.core.jit import kernel
from smoothcheck.core.noise import SMALLEST
from smoothcheck.core.types import Floats, Instance, Ints, Rng

FARTHEST = 1e150
"""The largest magnitude of a coordinate: the squares of distances must not overflow."""
_Rest = ParamSpec("_Rest")


@kernel
def confine(points: Floats) -> Floats:
    """Clips the points to the unit square and flushes tiny coordinates to zero, in place."""
    for k in range(len(points)):
        for axis in range(2):
            points[k, axis] = 0.0 if points[k, axis] < SMALLEST else min(points[k, axis], 1.0)
    return points


def framed(instance: Instance) -> Instance:
    """The instance with a frame, if its points need one and it has none."""
    points = instance["points"]
    if "frame" in instance or (points.min() >= 0 and points.max() <= 1):
        return instance
    low, side = points.min(axis=0), np.ptp(points, axis=0).max() or 1.0
    return instance | {"frame": np.array([low, np.maximum(low + side, points.max(axis=0))])}


def _in_own_frame(
    change: Callable[Concatenate[Instance, _Rest], Instance],
) -> Callable[Concatenate[Instance, _Rest], Instance]:
    """Carries a change from the unit square to any frame. A coordinate that it leaves keeps its bits."""

    @functools.wraps(change)
    def changed(instance: Instance, /, *arguments: _Rest.args, **keywords: _Rest.kwargs) -> Instance:
        if "frame" not in (instance := framed(instance)):
            return change(instance, *arguments, **keywords)
        points, (low, high) = instance["points"], np.asarray(instance["frame"])
        side = (high - low).max() or 1.0
        unit = np.clip((points - low) / side, 0, 1)
        result = change(instance | {"points": unit}, *arguments, **keywords)
        moved = np.clip(low + side * result["points"], low, high)
        return result | {"points": np.where(result["points"] == unit, points, moved)}

    return changed


@_in_own_frame
def box_noise(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Uniform on a square of side sigma about each point, pushed inside: the density is 1 / sigma^2."""
    side = min(sigma, 1.0)
    corners = np.minimum(np.maximum(instance["points"] - side / 2, 0.0), 1 - side)
    return instance | {"points": confine(corners + side * rng.random(corners.shape))}


@_in_own_frame
def gaussian_noise(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """N(0, sigma^2) on each coordinate, conditioned on staying inside."""
    centres = instance["points"].ravel()
    points = rng.normal(0, sigma, len(centres)) + centres
    left = (np.abs(points - 0.5) > 0.5).nonzero()[0]
    while len(left):
        if sigma < 1:
            drawn = rng.normal(0, sigma, len(left)) + centres[left]
            rejected = np.abs(drawn - 0.5) > 0.5
        else:  # Few draws of so wide a Gaussian land inside, so thin out uniform ones.
            drawn = rng.random(len(left))
            rejected = rng.random(len(left)) > np.exp(-0.5 * ((drawn - centres[left]) / sigma) ** 2)
        points[left] = drawn
        left = left[rejected]
    return instance | {"points": confine(points.reshape(-1, 2))}


@_in_own_frame
def mutate(instance: Instance, rng: Rng) -> Instance:
    """Moves one point, or makes one change to the start tour."""
    kind, first, second, scale, across, up = rng.random(6).tolist()
    n = len(instance["tour"])
    i, j = int(first * n), int(second * n)
    if kind < 0.15:
        tour = instance["tour"].copy()
        if kind < 0.07:
            tour[i], tour[j] = tour[j], tour[i]
        elif kind < 0.13:
            i, j = min(i, j), max(i, j) + 1
            tour[i:j] = tour[i:j][::-1]
        else:
            tour = np.concatenate((tour[i:], tour[:i]))
        return instance | {"tour": tour}
    points = instance["points"].copy()
    if kind < 0.88:
        origin, reach = i, 10 ** (-2.5 * scale)
    else:  # To within some tiny distance of another point, or onto it.
        origin, reach = j, 10 ** (-10 * scale) if kind < 0.98 else 0.0
    for axis, step in enumerate((across, up)):
        moved = points.item(origin, axis) + reach * (2 * step - 1)
        points[i, axis] = 0.0 if moved < SMALLEST else min(moved, 1.0)
    return instance | {"points": points}


def repair(instance: Instance) -> Instance | None:
    """Clips the points to their square. Without a frame that is the unit one, which variants may rely on."""
    points, tour = instance["points"], instance["tour"]
    if points.shape[1:] != (2,) or not len(points) or not np.abs(points).max() <= FARTHEST:
        return None
    if not np.array_equal(np.sort(tour), np.arange(len(points))):
        return None
    inside = np.clip(points, *instance["frame"]) if "frame" in instance else confine(points.copy())
    return instance | {"points": inside}


def select(instance: Instance, axis: str, indices: Ints) -> Instance:
    """Keeps some points, in the same order along the start tour."""
    renamed = np.full(len(instance["tour"]), -1)
    renamed[indices] = np.arange(len(indices))
    tour = renamed[instance["tour"]]
    return framed(instance) | {"points": instance["points"][indices], "tour": tour[tour >= 0]}


@_in_own_frame
def _cornered(instance: Instance) -> Instance:
    points = instance["points"]
    return instance | {"points": confine(points - points.min(axis=0))}


@_in_own_frame
def _blown_up(instance: Instance) -> Instance:
    shifted = instance["points"] - instance["points"].min(axis=0)
    return instance | {"points": confine(shifted / shifted.max())} if 0 < shifted.max() < 0.25 else instance


def simplify(instance: Instance) -> Iterator[Instance]:
    """Starts from the tour 0, 1, 2, ..., blows a small figure up, or moves it to the corner."""
    instance = framed(instance)
    points, tour = instance["points"], instance["tour"]
    in_order = np.arange(len(tour))
    if (tour != in_order).any():
        yield instance | {"points": points[tour], "tour": in_order}
        yield instance | {"tour": in_order}
    for simpler in (_blown_up(instance), _cornered(instance)):
        if (simpler["points"] != points).any():
            yield simpler
