"""Which programs are ordinary: those on which a solver's tolerances don't decide the answer."""

from collections.abc import Iterator

import numpy as np

from smoothcheck.core.grades import LARGEST, Scale, condition_scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.lp.contract import oracle
from smoothcheck.problems.lp.types import INPUTS, program_of

_NOISE = 2.0**-44
"""A computed figure that is this small beside its terms stands for zero."""
_RATIO = 1e4
"""One pivot can multiply two such ratios, and the result must stay above a pivot tolerance."""
_PRODUCT = 1e7
"""Solvers hold figures that are this far apart to one relative tolerance, of 1e-8 or less."""
_FARTHEST = 1e8
"""Beyond this, the rounding of a point's entries nears a solver's feasibility tolerance of 1e-7."""
_LEAST_ANGLE = 1e-5
"""A solver that works with A A^T meets its square, which must stay above a pivot tolerance."""


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """The scales of the entries, and of what a solver computes from them on its way to the answer."""
    A, b, c = program_of(instance)
    received = [instance[key] for key in INPUTS if key in setting.takes]
    if not received:
        return []
    with np.errstate(all="ignore"):
        return [*entry_scales(*received), *_matrix_scales(A, b, c), *_basis_scales(A, b, c)]


def _matrix_scales(A: Floats, b: Floats, c: Floats) -> Iterator[Scale]:
    """The scales of what one pivot, or a solver's own scaling, makes of the entries."""
    if not A.any():
        return
    intercept = float((np.abs(b)[:, None] / np.where(A, np.abs(A), np.inf)).max())
    yield Scale("a ratio of entries in A", _ratio(A), high=_RATIO)
    yield Scale("a ratio in A times one in b or c", _ratio(A) * max(_ratio(b), _ratio(c)), high=_PRODUCT)
    yield Scale("an intercept", intercept, high=_FARTHEST)
    yield Scale("an intercept times a cost", intercept * float(np.abs(c).max()), high=_PRODUCT)
    yield Scale("an angle between rows", _least_angle(A), low=_LEAST_ANGLE)


def _ratio(values: Floats) -> float:
    magnitudes = np.abs(values[values != 0])
    return float(magnitudes.max() / magnitudes.min()) if magnitudes.size else 1.0


def _unit(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _least_angle(A: Floats) -> float:
    """The least angle between rows that aren't parallel.

    The rows are sorted along one generic direction, and each is compared with the next.
    """
    rows = _unit(A[A.any(axis=1)])
    heights = rows @ np.sqrt(np.arange(2, A.shape[1] + 2) + np.pi)
    rows = (rows * np.copysign(1.0, heights)[:, None])[np.argsort(np.abs(heights))]
    angles = np.linalg.norm(np.diff(rows, axis=0), axis=1)
    return float(angles[angles > _NOISE].min(initial=1.0))


def _basis_scales(A: Floats, b: Floats, c: Floats) -> Iterator[Scale]:
    """The scales at the basis that shows the status."""
    solution, _ = oracle.proposed(A, b, c)
    rows = oracle.basis_rows(solution)
    if not len(rows):
        return
    left, singular, right = np.linalg.svd(A[rows], full_matrices=False)
    yield condition_scale(condition := float(singular[0] / singular[-1]))
    if not np.isfinite(condition):
        return
    yield Scale("an angle in the basis", 1 / float(np.linalg.cond(_unit(A[rows]))), low=_LEAST_ANGLE)
    inverse = right.T / singular @ left.T
    vertex = inverse @ b[rows]
    farthest = float(np.abs(vertex).max())
    yield Scale("a slack", float(np.abs(b - A @ vertex).max()), high=_PRODUCT)
    yield Scale("a vertex entry", farthest, high=_FARTHEST)
    yield Scale(
        "a vertex entry over a cost", farthest / float(np.abs(c[c != 0]).min(initial=np.inf)), high=_PRODUCT
    )
    yield Scale("a multiplier", float(np.abs(c @ inverse).max()), high=LARGEST)
