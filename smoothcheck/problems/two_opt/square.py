"""Changes to an instance that keep its points in the unit square: noise, breeding and shrinking."""

import math
from collections.abc import Iterator

import numpy as np

from smoothcheck.core.jit import kernel
from smoothcheck.core.noise import SMALLEST
from smoothcheck.core.types import Floats, Instance, Ints, Rng


@kernel
def confine(points: Floats) -> Floats:
    """Clips the points to the unit square and flushes tiny coordinates to zero, in place."""
    for k in range(len(points)):
        for axis in range(2):
            points[k, axis] = 0.0 if points[k, axis] < SMALLEST else min(points[k, axis], 1.0)
    return points


def stretch(points: Floats) -> Floats:
    """Any finite points, shifted and scaled alike on both axes so that they fill the unit square."""
    shifted = points / 2 - points.min(axis=0) / 2
    return confine(shifted / (shifted.max() or 1.0))


def box_noise(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Uniform on a square of side sigma about each point, pushed inside: the density is 1 / sigma^2."""
    side = min(sigma, 1.0)
    corners = np.minimum(np.maximum(instance["points"] - side / 2, 0.0), 1 - side)
    return instance | {"points": confine(corners + side * rng.random(corners.shape))}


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
    points, tour = instance["points"], instance["tour"]
    if points.shape[1:] != (2,) or not len(points) or math.isnan(points.sum()):
        return None
    if not np.array_equal(np.sort(tour), np.arange(len(points))):
        return None
    return instance | {"points": confine(points.copy())}


def select(instance: Instance, axis: str, indices: Ints) -> Instance:
    """Keeps some points, in the same order along the start tour."""
    renamed = np.full(len(instance["tour"]), -1)
    renamed[indices] = np.arange(len(indices))
    tour = renamed[instance["tour"]]
    return instance | {"points": instance["points"][indices], "tour": tour[tour >= 0]}


def simplify(instance: Instance) -> Iterator[Instance]:
    """Starts from the tour 0, 1, 2, ..., and blows a small figure up to fill the square."""
    points, tour = instance["points"], instance["tour"]
    in_order = np.arange(len(tour))
    if (tour != in_order).any():
        yield instance | {"points": points[tour], "tour": in_order}
        yield instance | {"tour": in_order}
    if 0 < np.ptp(points, axis=0).max() < 0.25:
        yield instance | {"points": stretch(points)}
    if (corner := points.min(axis=0)).any():
        yield instance | {"points": confine(points - corner)}
