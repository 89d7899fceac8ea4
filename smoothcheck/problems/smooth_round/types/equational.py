"""ROUND in equational form, as the slides hand it to Cunningham and Geelen's dynamic program."""

import dataclasses
from typing import NamedTuple

import numpy as np

from smoothcheck.core.inputs import as_ints
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.smooth_round.types.program import Truncated


class Equations(NamedTuple):
    """Maximise c.x subject to A x = b and 0 <= x <= upper: the arguments of `ilp.solve`.

    x holds H - min(low, 0), then I, P and N as in `Program.model`, then a slack for each inequality.
    """

    A: Ints
    b: Ints
    c: Floats
    upper: Ints


def equations(truncated: Truncated) -> Equations:
    """The truncated program with whole, non-negative variables and no inequality."""
    source, rows = truncated.source, len(truncated.target)
    X, y = truncated.matrix.astype(np.float64), truncated.target.astype(np.float64)
    model = dataclasses.replace(source, X=X, y=y, k=0).model()
    at_least = np.isinf(model.row_upper)
    slacks = np.diag(np.where(at_least, -1, 1))[:, rows:]
    sides = np.where(at_least, model.row_lower, model.row_upper) - model.matrix @ model.lower
    columns, widths = len(source.low), source.high - source.low
    residuals = np.abs(truncated.matrix) @ source.extent + np.abs(truncated.target)
    ranges = (model.upper - model.lower)[: 2 * columns]
    costs = np.concatenate([truncated.tilt, np.zeros(columns), np.ones(2 * rows), np.zeros(slacks.shape[1])])
    return Equations(
        as_ints("A", np.hstack([model.matrix, slacks]), 2),
        as_ints("b", sides, 1),
        -costs.astype(np.float64),
        as_ints("upper", np.concatenate([ranges, residuals, residuals, widths, widths, [source.s]]), 1),
    )
