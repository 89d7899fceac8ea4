"""The adversary's instances, cut down to what each kind of claim can afford."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from smoothcheck.core.problem import Problem
from smoothcheck.core.trial import generators
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.smooth_round.types.program import Program, make_program


def unit_scaled(values: Floats) -> Floats:
    """The values times the power of two that brings the largest magnitude into [1, 2)."""
    return np.ldexp(values, 1 - math.frexp(np.abs(values).max())[1])


def tiny_programs(columns: int = 4, rows: int = 6) -> Callable[[Problem], SearchStrategy[Program]]:
    """For `for_all`: programs with s up to 2, k up to 1, and at most four values in each box.

    The data is scaled to about 1, so that a few bits, or a MILP solver's tolerances, mean the same on all.
    """

    def cut_down(instance: Instance) -> Program:
        X, y = unit_scaled(instance["X"][:rows]), unit_scaled(instance["y"][:rows])
        k = min(instance["k"], 1)
        low = np.clip(instance["low"] >> (instance["k"] - k), -3, 3)
        high = low + np.minimum(instance["high"] - instance["low"], 3)
        return make_program(X, y, min(instance["s"], 2), k, low, high)

    return lambda problem: problem.instances(size=(1, columns)).map(cut_down)


class SparseFit(NamedTuple):
    """Data, the bits k of a grid, and an h with s non-zeros that lies off that grid."""

    X: Floats
    y: Floats
    h: Floats
    s: int
    k: int


def sparse_fits(problem: Problem) -> SearchStrategy[SparseFit]:
    """The instance's own y becomes the residual at h. It is often faint, where the bounds are tight."""

    def plant(instance: Instance, rng: Rng) -> SparseFit:
        X, residual = unit_scaled(instance["X"][:12]), unit_scaled(instance["y"][:12])
        s, h = min(instance["s"], 3), np.zeros(X.shape[1])
        h[rng.permutation(len(h))[:s]] = rng.uniform(-2, 2, s)
        return SparseFit(X, X @ h + 0.3 * rng.random() ** 4 * residual, h, s, min(instance["k"], 5))

    return st.builds(plant, problem.instances(size=(1, 7)), generators())
