"""Noise, mutation and shrinking. Any finite A, b and c make a valid program."""

from collections.abc import Iterator

import numpy as np

from smoothcheck.core.noise import in_range, nudge
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.lp.families.programs import one_of, pick
from smoothcheck.problems.lp.types import INPUTS

_ORIGINS_TRIED = 40


def _noisy(values: Floats, sigma: float, rng: Rng) -> Floats:
    return in_range(values + rng.normal(0, sigma, values.shape))


def perturb_matrix(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Gaussian noise on A. A row or column of zeros takes no part in the program, and stays so."""
    A = instance["A"]
    noisy = _noisy(A, sigma, rng)
    if not A.all():
        noisy = np.where(np.outer(A.any(axis=1), A.any(axis=0)), noisy, 0.0)
    return instance | {"A": noisy}


def perturb_sides(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Gaussian noise on b."""
    return instance | {"b": _noisy(instance["b"], sigma, rng)}


def perturb_both(instance: Instance, sigma: float, rng: Rng) -> Instance:
    return perturb_sides(perturb_matrix(instance, sigma, rng), sigma, rng)


def repair(instance: Instance) -> Instance | None:
    """Brings the entries into the range that a variant meets."""
    if not instance["A"].size or not all(np.isfinite(instance[key]).all() for key in INPUTS):
        return None
    return instance | {key: in_range(instance[key]) for key in INPUTS}


def mutate(instance: Instance, rng: Rng) -> Instance:
    """Changes one entry or row, within the array's present range, so that noise can't be outgrown."""
    key = one_of(rng, ("A", "A", "b", "c"))
    values = instance[key]
    if rng.random() < 0.5 and (values == np.rint(values)).all():
        changed = values.copy()
        changed.flat[pick(rng, values.size)] += one_of(rng, (-1, 1))
    else:
        changed = nudge(values, rng)
    reach = float(np.abs(values).max()) or 1.0
    return instance | {key: in_range(np.clip(changed, -reach, reach))}


def simplify(instance: Instance) -> Iterator[Instance]:
    """Drops the starting objective, which no variant sees, and moves the origin onto a row."""
    if "start" in instance:
        yield {key: instance[key] for key in INPUTS}
    A, b = instance["A"], instance["b"]
    for i, j in np.argwhere(A * b[:, None])[:_ORIGINS_TRIED].tolist():
        moved = b - A[:, j] * (b[i] / A[i, j])
        moved[i] = 0
        if np.count_nonzero(moved) < np.count_nonzero(b):
            yield instance | {"b": moved}
