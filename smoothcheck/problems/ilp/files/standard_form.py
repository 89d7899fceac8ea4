"""A pure-integer model, brought to the form A x = b, 0 <= x <= upper."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.types import Instance, Ints
from smoothcheck.formats import mps
from smoothcheck.problems.ilp.files.bounds import Box, Row
from smoothcheck.problems.ilp.types import require_size

_NO_SOLUTION = Row({}, 1, 1)
_EXACT_IN_FLOATS = 2**53


class StandardForm(NamedTuple):
    """The model's variable j is lower[j] plus the instance's variable place[j]."""

    instance: Instance
    lower: list[int]
    place: Ints


def as_written(value: float) -> Any:
    """The number as the file wrote it: 0.1 is one tenth, so that 0.1 + 0.2 <= 0.3."""
    return Fraction(repr(float(value))) if math.isfinite(value) else float(value)


def integer_rows(model: mps.Model) -> list[Row]:
    """The model's rows, each scaled to whole numbers."""
    return [
        Row.scaled(
            {j: as_written(row[j]) for j in np.flatnonzero(row).tolist()}, as_written(low), as_written(high)
        )
        for row, low, high in zip(model.matrix, model.row_lower, model.row_upper, strict=True)
    ]


def _named(model: mps.Model, columns: list[int]) -> str:
    more = f" (and {len(columns) - 1} more)" if len(columns) > 1 else ""
    return f"variable {model.column_names[columns[0]]!r}{more}"


def _box(model: mps.Model) -> Box:
    return Box(
        [math.ceil(low) if math.isfinite(low) else low for low in model.lower.tolist()],
        [math.floor(high) if math.isfinite(high) else high for high in model.upper.tolist()],
    )


def _binding_rows(rows: list[Row], box: Box) -> list[Row]:
    """The rows that can bind, for variables that start at 0, with sides that the box can reach."""
    binding = []
    for entries, low, high in rows:
        least = sum(box.least(j, entry) for j, entry in entries.items())
        most = -sum(box.least(j, -entry) for j, entry in entries.items())
        offset = sum(entry * box.lower[j] for j, entry in entries.items())
        if max(low, least) > min(high, most):
            return [_NO_SOLUTION]
        if low > least or high < most:
            binding.append(Row(entries, max(low, least) - offset, min(high, most) - offset))
    return binding


def standard_form(model: mps.Model) -> StandardForm:
    """Shifts each variable to start at 0, and gives each inequality a slack variable."""
    require_size(*model.matrix.shape)
    if continuous := np.flatnonzero(~np.asarray(model.integer)).tolist():
        raise InputError(f"{_named(model, continuous)} is continuous, but ilp takes only integer variables")
    n, gains = len(model.costs), model.costs if model.maximise else -model.costs
    rows, box = integer_rows(model), _box(model)
    box.narrow(rows, gains)
    if box.is_empty():
        rows, box = [_NO_SOLUTION], Box([0] * n, [0] * n)
    if unbounded := box.open_variables():
        raise InputError(
            f"{_named(model, unbounded)} is unbounded and no rows bound it: give it finite bounds"
        )
    rows = _binding_rows(rows, box) or [Row({}, 0, 0)]
    ranged = [i for i, row in enumerate(rows) if row.low < row.high]
    upper = [high - low for low, high in zip(box.lower, box.upper, strict=True)]
    upper += [rows[i].high - rows[i].low for i in ranged]
    largest = max(abs(value) for row in rows for value in (*row.entries.values(), row.high))
    if max(largest, *upper) >= _EXACT_IN_FLOATS:
        raise InputError("a bound, or a row scaled to whole numbers, reaches 2^53: use fewer digits")
    A = np.zeros((len(rows), len(upper)), dtype=np.int64)
    for i, row in enumerate(rows):
        A[i, list(row.entries)] = list(row.entries.values())
    A[ranged, range(n, len(upper))] = 1
    # Each slack follows its row's last variable, where the dynamic program can solve for it.
    order = np.argsort([*range(n), *(max(rows[i].entries) for i in ranged)], kind="stable")
    instance = {
        "A": A.take(order, 1),
        "b": np.array([row.high for row in rows], dtype=np.int64),
        "c": np.append(gains, np.zeros(len(ranged)))[order],
        "upper": np.array(upper, dtype=np.int64)[order],
    }
    return StandardForm(instance, box.lower, np.argsort(order)[:n])
