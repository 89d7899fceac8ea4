"""Moves that change an instance's magnitudes: toward ordinary numbers, or to widen a small miss."""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from smoothcheck.core import noise
from smoothcheck.core.grades import LARGEST, SMALLEST, entry_scales
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Floats, Instance, Rng

Change = Callable[[Floats], Floats]


def _changed(problem: Problem, instance: Instance, changes: dict[str, Change]) -> Instance | None:
    """The instance with some inputs changed, each keeping its type. None unless `repair` keeps it whole."""
    changed = dict(instance)
    for key, change in changes.items():
        old = np.asarray(instance[key])
        new = np.clip(change(old.astype(np.float64)), -noise.LARGEST, noise.LARGEST) + 0.0
        new = np.asarray(np.rint(new) if old.dtype.kind == "i" else new, old.dtype)
        changed[key] = new if isinstance(instance[key], np.ndarray) else new.tolist()
    valid = problem.repaired(changed)
    return valid if valid and problem.size_of(valid) == problem.size_of(instance) else None


def _clipped(values: Floats) -> Floats:
    """Each non-zero magnitude moved to the nearest that is well inside the ordinary range."""
    return np.sign(values) * np.clip(np.abs(values), 2 * SMALLEST, LARGEST / 2)


def _rounded(values: Floats) -> Floats:
    return np.clip(np.round(values, 3), -LARGEST, LARGEST)


def _normalised(values: Floats, axis: int | None = None) -> Floats:
    """Scaled by powers of two, which lose no bit, so that the largest along the axis is near 1."""
    largest = np.abs(values).max(axis=axis if values.ndim > 1 else None, keepdims=True)
    return np.ldexp(values, 1 - np.frexp(largest)[1])


def _compressed(values: Floats) -> Floats:
    """Square roots keep signs, ties and order, and halve the orders of magnitude."""
    return np.sign(values) * np.sqrt(np.abs(values))


_TOWARD_ORDINARY: tuple[Change, ...] = (
    lambda values: np.where(np.abs(values) < SMALLEST, 0.0, values),
    _clipped,
    _rounded,
    _normalised,
    lambda values: _normalised(values, 0),
    lambda values: _normalised(values, 1),
    _compressed,
    lambda values: np.round(_normalised(values), 3),
    lambda values: np.round(values, 1),
    np.rint,
)


def in_least_units(problem: Problem, instance: Instance) -> Instance | None:
    """All float inputs times the power of two that makes the least magnitude only just ordinary.

    That keeps every ratio, and leaves an absolute tolerance as much effect as it can have.
    """
    keys = [key for key in problem.numeric_inputs(instance) if np.asarray(instance[key]).dtype.kind == "f"]
    if not keys or not (scales := entry_scales(*(instance[key] for key in keys))):
        return None
    factor = 2.0 ** math.ceil(math.log2(SMALLEST / max(scales[0].value, 1e-100)))
    return _changed(problem, instance, dict.fromkeys(keys, lambda values: values * factor))


def to_ordinary_range(problem: Problem, instance: Instance) -> Iterator[Instance]:
    """The instance in other units; then rounded to three decimals, which leaves no tiny difference either."""
    if rescaled := in_least_units(problem, instance):
        yield rescaled
    if rounded := _changed(problem, instance, dict.fromkeys(problem.numeric_inputs(instance), _rounded)):
        yield rounded


def more_ordinary(problem: Problem, instance: Instance) -> Iterator[Instance | None]:
    """Each change toward ordinary numbers, on all inputs and on each alone; then the problem's `simplify`."""
    yield in_least_units(problem, instance)
    keys = problem.numeric_inputs(instance)
    for group in [keys, *([key] for key in keys if len(keys) > 1)]:
        for change in _TOWARD_ORDINARY:
            yield _changed(problem, instance, dict.fromkeys(group, change))
    for simpler in itertools.islice(problem.simplify(instance), 10) if problem.simplify else ():
        yield problem.repaired(simpler)


def in_other_units(problem: Problem, instance: Instance, rng: Rng) -> Instance | None:
    """Some inputs in other units: whole, or one index of an axis in each array that has the axis."""
    keys = problem.numeric_inputs(instance)
    factor = 2.0 ** int(rng.choice([1, 2, 4, 10]) * rng.choice([-1, 1]))
    extents = problem.extents(instance)
    if rng.random() < 0.5 or not extents:
        chosen = [key for key in keys if rng.random() < 0.6]
        return _changed(problem, instance, dict.fromkeys(chosen, lambda values: values * factor))
    axis = list(extents)[rng.integers(len(extents))]
    factors = np.where(np.arange(extents[axis]) == rng.integers(extents[axis]), factor, 1.0)

    def along(axes: tuple[str | None, ...]) -> Change:
        return lambda values: np.apply_along_axis(np.multiply, axes.index(axis), values, factors)

    arrays = problem.axes_of(instance)
    return _changed(
        problem, instance, {key: along(arrays[key]) for key in keys if axis in arrays.get(key, ())}
    )


def one_entry_moved(problem: Problem, instance: Instance, rng: Rng) -> Instance | None:
    """One entry times a factor, or further from its nearest neighbour, which widens a near-tie."""
    if not (keys := problem.numeric_inputs(instance)):
        return None

    def move(values: Floats) -> Floats:
        flat, factor = values.flatten(), 10 ** rng.uniform(-1, 3)
        index = rng.integers(flat.size)
        others = np.append(flat[flat != flat[index]], 0.0)
        origin = others[np.abs(others - flat[index]).argmin()] if rng.random() < 0.5 else 0.0
        flat[index] = origin + factor * (flat[index] - origin)
        return flat.reshape(values.shape)

    return _changed(problem, instance, {keys[rng.integers(len(keys))]: move})
