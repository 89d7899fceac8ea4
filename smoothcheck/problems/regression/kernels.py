"""Loops over vectors, for the kernels of lasso and best_subset."""

from smoothcheck.core.jit import inner
from smoothcheck.core.types import Floats

VECTORISE = {"reassoc", "contract"}
"""Sums may be reordered. No decision rests on the last bits of one."""


@inner
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inner
def add(target: Floats, factor: float, source: Floats, length: int) -> None:
    """Adds `factor` times `source` to the first `length` entries of `target`."""
    for i in range(length):
        target[i] += factor * source[i]
