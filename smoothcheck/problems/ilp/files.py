"""Pure-integer MPS and LP files, brought to the form A x = b, 0 <= x <= upper."""

import math
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Ints
from smoothcheck.formats import mps
from smoothcheck.problems.ilp.bounds import Box, Row
from smoothcheck.problems.ilp.program import require_size
from smoothcheck.problems.ilp.search import repair
from smoothcheck.problems.ilp.solver import solve

_NO_SOLUTION = Row({}, 1, 1)


class _Standard(NamedTuple):
    """The model's variable j is lower[j] plus the instance's variable place[j]."""

    instance: Instance
    lower: list[int]
    place: Ints


def _decimal(value: float) -> Any:
    """The number as the file wrote it: 0.1 is one tenth, so that 0.1 + 0.2 <= 0.3."""
    return Fraction(repr(float(value))) if math.isfinite(value) else float(value)


def _rows(model: mps.Model) -> list[Row]:
    return [
        Row.scaled({j: _decimal(row[j]) for j in np.flatnonzero(row).tolist()}, _decimal(low), _decimal(high))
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


def _shifted(rows: list[Row], box: Box) -> list[Row]:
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


def _standard(model: mps.Model) -> _Standard:
    require_size(*model.matrix.shape)
    if continuous := np.flatnonzero(~np.asarray(model.integer)).tolist():
        raise InputError(f"{_named(model, continuous)} is continuous, but ilp takes only integer variables")
    n, gains = len(model.costs), model.costs if model.maximise else -model.costs
    rows, box = _rows(model), _box(model)
    box.narrow(rows, gains)
    if box.is_empty():
        rows, box = [_NO_SOLUTION], Box([0] * n, [0] * n)
    if unbounded := box.open_variables():
        raise InputError(
            f"{_named(model, unbounded)} is unbounded and no rows bound it: give it finite bounds"
        )
    rows = _shifted(rows, box) or [Row({}, 0, 0)]
    ranged = [i for i, row in enumerate(rows) if row.low < row.high]
    upper = [high - low for low, high in zip(box.lower, box.upper, strict=True)]
    upper += [rows[i].high - rows[i].low for i in ranged]
    if max(abs(v) for row in rows for v in (*row.entries.values(), row.high)) >= 2**53 or max(upper) >= 2**53:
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
    return _Standard(instance, box.lower, np.argsort(order)[:n])


def _load(path: Path) -> tuple[mps.Model, _Standard]:
    model = mps.read(path)
    try:
        return model, _standard(model)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _confirm(model: mps.Model, x: list[int]) -> None:
    """Checks the answer against the file's own rows and bounds, exactly."""
    sums = [(row, sum(entry * x[j] for j, entry in row.entries.items())) for row in _rows(model)]
    within = zip(model.lower.tolist(), x, model.upper.tolist(), strict=True)
    if not all(row.low <= s <= row.high for row, s in sums) or not all(a <= v <= b for a, v, b in within):
        raise RuntimeError("the solver's answer breaks the model's constraints")


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    model, (instance, lower, place) = _load(path)
    try:
        result = solve(**instance, max_states=setting.options["max_states"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if result.answer is None:
        return {"status": result.status, "objective": None, "steps": result.steps, "answer": None}
    x = [low + value for low, value in zip(lower, result.answer[place].tolist(), strict=True)]
    _confirm(model, x)
    value = _decimal(model.constant) + sum(_decimal(cost) * v for cost, v in zip(model.costs, x, strict=True))
    return {
        "status": result.status,
        "objective": float(value),
        "steps": result.steps,
        "answer": x,
        "names": list(model.column_names),
    }


def read(path: Path, setting: Setting) -> Instance:
    if (instance := repair(_load(path)[1].instance)) is None:
        raise InputError(f"{path}: scaled to whole numbers, the model has entries above 1e12")
    return instance


def export(instance: Instance) -> dict[str, str]:
    b, n = instance["b"].astype(np.float64), len(instance["c"])
    model = mps.Model(
        matrix=instance["A"].astype(np.float64),
        row_lower=b,
        row_upper=b,
        lower=np.zeros(n),
        upper=instance["upper"].astype(np.float64),
        costs=instance["c"],
        maximise=True,
        integer=np.ones(n, dtype=bool),
    )
    return {".mps": mps.text(model)}
