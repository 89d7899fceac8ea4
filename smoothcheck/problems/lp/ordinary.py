"""Which programs are ordinary: those on which a solver's tolerances don't decide the answer."""

from collections.abc import Iterator

import numpy as np

from smoothcheck.core.grades import LARGEST, WORST_CONDITION, Scale, condition_scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.lp import oracle

_NOISE = 2.0**-44
"""A computed figure that is this small beside its terms stands for zero."""


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """Of the entries, and of what a solver computes from them on its way to the answer."""
    A, b, c = oracle.program(instance)
    received = [instance[key] for key in "Abc" if key in setting.takes]
    if not received:
        return []
    with np.errstate(all="ignore"):
        return [*entry_scales(*received), *_matrix_scales(A), *_basis_scales(A, b, c)]


def _matrix_scales(A: Floats) -> Iterator[Scale]:
    """One pivot divides an entry by another, or takes the difference of two rows."""
    if not A.any():
        return
    magnitudes = np.abs(A[A != 0])
    yield Scale("a ratio of entries", float(magnitudes.max() / magnitudes.min()), high=WORST_CONDITION)
    yield Scale("an angle between rows", _least_angle(A), low=1 / WORST_CONDITION)


def _least_angle(A: Floats) -> float:
    """Between rows that aren't parallel. Each is compared with its neighbours in one direction."""
    rows = A[A.any(axis=1)]
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    heights = rows @ np.sqrt(np.arange(2, A.shape[1] + 2) + np.pi)
    rows = (rows * np.copysign(1.0, heights)[:, None])[np.argsort(np.abs(heights))]
    return _least(np.linalg.norm(np.diff(rows, axis=0), axis=1))


def _least(shares: Floats) -> float:
    return float(shares[shares > _NOISE].min(initial=1.0))


def _basis_scales(A: Floats, b: Floats, c: Floats) -> Iterator[Scale]:
    """At the basis that shows the status."""
    solution, _ = oracle.proposed(A, b, c)
    rows = oracle.basis_rows(solution)
    if not len(rows):
        return
    left, singular, right = np.linalg.svd(A[rows], full_matrices=False)
    yield condition_scale(condition := float(singular[0] / singular[-1]))
    if not np.isfinite(condition):
        return
    inverse = right.T / singular @ left.T
    yield Scale("a vertex entry", float(np.abs(inverse @ b[rows]).max()), high=LARGEST)
    yield Scale("a multiplier", float(np.abs(c @ inverse).max()), high=LARGEST)
