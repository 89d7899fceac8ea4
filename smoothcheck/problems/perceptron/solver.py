"""`solve`: checks the call, chooses which copy of the rows to scan, and runs a rule's kernel."""

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Ints, Status
from smoothcheck.problems.perceptron.kernels.rules import View, update_in_order, update_worst_first
from smoothcheck.problems.perceptron.kernels.scan import SKETCH_ERROR, SKETCH_LENGTH, fill_sketch
from smoothcheck.problems.perceptron.kernels.signs import DIGITS
from smoothcheck.problems.perceptron.types import (
    LEAST_MARGIN,
    MAX_UPDATES,
    PerceptronResult,
    checked,
    entry_bound,
)

_NO_TRACE = np.empty(0, dtype=np.int64)
_SKETCH_ENTRIES = 2_000_000
"""Larger matrices outgrow the processor's cache, and then a quarter of the bytes is about as much quicker."""
_SKETCH_COLUMNS = 4096
"""Wider rows are too coarse in 16 bits to decide many signs."""


def _view(X: Floats, rule: str) -> View:
    """`worst` compares rows with each other, so it cannot use a sketch, which rescales them."""
    if rule == "worst" or X.size < _SKETCH_ENTRIES or X.shape[1] > _SKETCH_COLUMNS:
        return X, entry_bound(X, float(np.vdot(X, X))), 0.0
    sketch = np.empty(X.shape, dtype=np.int16)
    entry_bound(X, fill_sketch(X, sketch))
    return sketch, SKETCH_LENGTH, SKETCH_ERROR


def _run(X: Floats, y: Floats, rule: str, cap: int, trace: Ints) -> PerceptronResult:
    w, digits, view = np.zeros(X.shape[1]), np.zeros(DIGITS + 1, dtype=np.int64), _view(X, rule)
    if rule == "worst":
        (steps, mistakes), rechecks = update_worst_first(X, y, w, digits, cap, trace, view[1]), 0
    else:
        steps, mistakes, rechecks = update_in_order(X, y, w, digits, cap, trace, view, rule == "first")
    path = "direct" if view[0] is X else "sketch"
    status: Status = "undecided" if mistakes else "separated"
    return PerceptronResult(w, status, mistakes, steps, trace, rechecks, int(digits[DIGITS]), path=path)


def solve(
    X: ArrayLike, y: ArrayLike, *, rule: str = "cyclic", max_updates: int = MAX_UPDATES, trace: bool = False
) -> PerceptronResult:
    """From w = 0, adds y[i] * X[i] for a row with y[i] * X[i] . w <= 0 until there is none.

    `rule` picks the row: the next in turn (`cyclic`), the lowest (`first`), or that with the least
    activation (`worst`). The status is `separated`, with exact signs, or `undecided` at `max_updates`.
    Rows are taken as they are: nothing is normalised, and there is no intercept. `path` is
    `sketch` if a 16-bit copy of a large X was scanned in its place.
    """
    X, y, cap = checked(X, y, rule, max_updates)
    run = _run(X, y, rule, cap, _NO_TRACE)
    if trace:  # The first run has told how much room the trace needs.
        return _run(X, y, rule, cap, np.empty(run.steps, dtype=np.int64))
    return run


def solve_instance(rule: str, instance: Instance, setting: Setting) -> PerceptronResult:
    """`solve` for `measure` and `fuzz`. By default the cap is what the least margin can take."""
    if (cap := setting.options["max_updates"]) is None:
        cap = round(LEAST_MARGIN**-2)
    return solve(instance["X"], instance["y"], rule=rule, max_updates=cap)
