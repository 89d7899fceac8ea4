"""Changes to an instance that keep its points in their square: noise, mutation and shrinking.

That is the unit square, unless the instance has a `frame`: the lower and upper corners of another one.
A user's points that lie outside the unit square are given the least square that holds them.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Concatenate, ParamSpec

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.noise import SMALLEST
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Ints, Rng
from smoothcheck.problems.two_opt.kernels.square import clip_to_square
from smoothcheck.problems.two_opt.types import is_permutation

FARTHEST = 1e150
"""The largest magnitude of a coordinate: the squares of distances must not overflow."""
_SMALL_FIGURE = 0.25
"""The shrinker tries to enlarge a figure that is narrower than this share of its square."""
_Rest = ParamSpec("_Rest")


def with_metric(instance: Instance, setting: Setting) -> Instance:
    """Sets the user's metric. Without one the instance keeps its own, which the variant must be told of."""
    if metric := setting.options["metric"]:
        return instance | {"metric": metric}
    if "distances" in setting.takes or "metric" in setting.takes:
        return instance
    raise InputError(
        "the variant takes neither `distances` nor `metric`, so say which metric it uses: "
        "--set metric=l1 or --set metric=l2"
    )


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    return with_metric(instance, setting)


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
    """Makes a change that is written for the unit square work in any frame, rounding only what it moves."""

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
    return instance | {"points": clip_to_square(corners + side * rng.random(corners.shape))}


@_in_own_frame
def gaussian_noise(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """N(0, sigma^2) on each coordinate, conditioned on staying inside."""
    centres = instance["points"].ravel()
    points = rng.normal(0, sigma, len(centres)) + centres
    redraw = (np.abs(points - 0.5) > 0.5).nonzero()[0]
    while len(redraw):
        if sigma < 1:
            drawn = rng.normal(0, sigma, len(redraw)) + centres[redraw]
            rejected = np.abs(drawn - 0.5) > 0.5
        else:  # Few draws of so wide a Gaussian land inside, so thin out uniform ones.
            drawn = rng.random(len(redraw))
            rejected = rng.random(len(redraw)) > np.exp(-0.5 * ((drawn - centres[redraw]) / sigma) ** 2)
        points[redraw] = drawn
        redraw = redraw[rejected]
    return instance | {"points": clip_to_square(points.reshape(-1, 2))}


@_in_own_frame
def mutate(instance: Instance, rng: Rng) -> Instance:
    """Moves one point, or makes one change to the start tour."""
    kind, first, second, scale, across, up = rng.random(6).tolist()
    n = len(instance["tour"])
    i, j = int(first * n), int(second * n)
    if kind < 0.15:
        tour = instance["tour"].copy()
        if kind < 0.07:  # Exchange two points.
            tour[i], tour[j] = tour[j], tour[i]
        elif kind < 0.13:  # Reverse a stretch.
            i, j = min(i, j), max(i, j) + 1
            tour[i:j] = tour[i:j][::-1]
        else:  # Start from another point.
            tour = np.concatenate((tour[i:], tour[:i]))
        return instance | {"tour": tour}
    points = instance["points"].copy()
    if kind < 0.88:  # A step from where it is.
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
    if not is_permutation(tour, len(points)):
        return None
    inside = np.clip(points, *instance["frame"]) if "frame" in instance else clip_to_square(points.copy())
    return instance | {"points": inside}


def select(instance: Instance, axis: str, indices: Ints) -> Instance:
    """Keeps some points, in the same order along the start tour."""
    renamed = np.full(len(instance["tour"]), -1)
    renamed[indices] = np.arange(len(indices))
    tour = renamed[instance["tour"]]
    return framed(instance) | {"points": instance["points"][indices], "tour": tour[tour >= 0]}


@_in_own_frame
def _moved_to_corner(instance: Instance) -> Instance:
    points = instance["points"]
    return instance | {"points": clip_to_square(points - points.min(axis=0))}


@_in_own_frame
def _enlarged(instance: Instance) -> Instance:
    shifted = instance["points"] - instance["points"].min(axis=0)
    if not 0 < shifted.max() < _SMALL_FIGURE:
        return instance
    return instance | {"points": clip_to_square(shifted / shifted.max())}


def simplify(instance: Instance) -> Iterator[Instance]:
    """Starts from the tour 0, 1, 2, ..., enlarges a small figure, or moves it to the corner."""
    instance = framed(instance)
    points, tour = instance["points"], instance["tour"]
    in_order = np.arange(len(tour))
    if (tour != in_order).any():
        yield instance | {"points": points[tour], "tour": in_order}
        yield instance | {"tour": in_order}
    for simpler in (_enlarged(instance), _moved_to_corner(instance)):
        if (simpler["points"] != points).any():
            yield simpler
