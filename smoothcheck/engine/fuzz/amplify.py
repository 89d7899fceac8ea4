"""Searches from a limit toward a fault: toward ordinary numbers, and then toward a larger miss.

A logic error can be amplified and a tolerance can't, so this comes before anything is called a limit.
"""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from smoothcheck.core.grades import LARGEST, SMALLEST, entry_scales
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.engine.fuzz.subject import Attempt

_TRIES, _SECONDS = 600, 1.5
"""The search from one instance ends at whichever comes first."""

Change = Callable[[Floats], Floats]


def _numeric_inputs(problem: Problem, instance: Instance) -> list[str]:
    """Integers may be indices or counts, so they change only where `repair` can check them."""
    kinds = "fi" if problem.repair else "f"
    keys = [key for key in problem.input_names if key in instance]
    return [key for key in keys if np.asarray(instance[key]).dtype.kind in kinds]


def _changed(problem: Problem, instance: Instance, changes: dict[str, Change]) -> Instance | None:
    """The instance with some inputs changed, each keeping its type, and repaired."""
    changed = dict(instance)
    for key, change in changes.items():
        old = np.asarray(instance[key])
        new = np.clip(change(old.astype(np.float64)), -1e12, 1e12) + 0.0
        new = np.asarray(np.rint(new) if old.dtype.kind == "i" else new, old.dtype)
        changed[key] = new if isinstance(instance[key], np.ndarray) else new.tolist()
    return problem.repair(changed) if problem.repair else changed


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


_TAMINGS: tuple[Change, ...] = (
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
    keys = [key for key in _numeric_inputs(problem, instance) if np.asarray(instance[key]).dtype.kind == "f"]
    if not keys or not (scales := entry_scales(*(instance[key] for key in keys))):
        return None
    factor = 2.0 ** math.ceil(math.log2(SMALLEST / max(scales[0].value, 1e-100)))
    return _changed(problem, instance, dict.fromkeys(keys, lambda values: values * factor))


def to_ordinary_range(problem: Problem, instance: Instance) -> Iterator[Instance | None]:
    """The instance in other units; then rounded to three decimals, which leaves no tiny difference either."""
    yield in_least_units(problem, instance)
    yield _changed(problem, instance, dict.fromkeys(_numeric_inputs(problem, instance), _rounded))


def _sweep(problem: Problem, instance: Instance) -> Iterator[Instance | None]:
    """Each taming on all inputs at once and on each alone, then the problem's own simplifications."""
    yield in_least_units(problem, instance)
    keys = _numeric_inputs(problem, instance)
    for group in [keys, *([key] for key in keys if len(keys) > 1)]:
        for taming in _TAMINGS:
            yield _changed(problem, instance, dict.fromkeys(group, taming))
    for simpler in itertools.islice(problem.simplify(instance), 10) if problem.simplify else ():
        yield problem.repair(simpler) if problem.repair else simpler


def _rescaled(problem: Problem, instance: Instance, rng: Rng) -> Instance | None:
    """Some inputs in other units: whole, or one index of an axis in each array that has the axis."""
    keys, factor = (
        _numeric_inputs(problem, instance),
        2.0 ** int(rng.choice([1, 2, 4, 10]) * rng.choice([-1, 1])),
    )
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


def _one_entry_moved(problem: Problem, instance: Instance, rng: Rng) -> Instance | None:
    """One entry times a factor, or further from its nearest neighbour, which widens a near-tie."""
    if not (keys := _numeric_inputs(problem, instance)):
        return None

    def move(values: Floats) -> Floats:
        flat, factor = values.flatten(), 10 ** rng.uniform(-1, 3)
        index = rng.integers(flat.size)
        others = np.append(flat[flat != flat[index]], 0.0)
        origin = others[np.abs(others - flat[index]).argmin()] if rng.random() < 0.5 else 0.0
        flat[index] = origin + factor * (flat[index] - origin)
        return flat.reshape(values.shape)

    return _changed(problem, instance, {keys[rng.integers(len(keys))]: move})


def _score(attempt: Attempt) -> tuple[Any, ...]:
    miss = attempt.violation.miss if attempt.violation else None
    return attempt.is_fault, -attempt.excess, min(1.0, miss.grossness) if miss else 1.0


def amplify(
    problem: Problem, instance: Instance, attempt: Attempt, fails: Callable[[Instance], Attempt | None]
) -> tuple[Instance, Attempt]:
    """A fault near this limit if a hill climb finds one, and else the nearest to a fault that it met.

    `fails` gives the attempt on an instance if that fails in the same way, at either grade.
    """
    rng, deadline = np.random.default_rng(0), time.perf_counter() + _SECONDS
    moves = [_rescaled, _one_entry_moved, Problem.neighbour]
    sweep = _sweep(problem, instance)
    for _ in range(_TRIES):
        if attempt.is_fault or time.perf_counter() > deadline:
            break
        candidate = next(sweep, None) or moves[rng.integers(len(moves))](problem, instance, rng)
        if candidate is None or (again := fails(candidate)) is None or _score(again) < _score(attempt):
            continue
        if again.excess < attempt.excess - 0.1:
            sweep = _sweep(problem, candidate)
        instance, attempt = candidate, again
    return instance, attempt
