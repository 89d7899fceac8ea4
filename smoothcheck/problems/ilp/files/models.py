"""Solves, reads and writes pure-integer models in MPS and LP files."""

from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance
from smoothcheck.formats import mps
from smoothcheck.problems.ilp.files.standard_form import StandardForm, as_written, integer_rows, standard_form
from smoothcheck.problems.ilp.moves import repair
from smoothcheck.problems.ilp.solver.dynamic_program import solve


def _load(path: Path) -> tuple[mps.Model, StandardForm]:
    model = mps.read(path)
    try:
        return model, standard_form(model)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _confirm(model: mps.Model, x: list[int]) -> None:
    """Checks the answer against the file's own rows and bounds, exactly."""
    rows_hold = all(
        low <= sum(entry * x[j] for j, entry in entries.items()) <= high
        for entries, low, high in integer_rows(model)
    )
    bounds = zip(model.lower.tolist(), x, model.upper.tolist(), strict=True)
    if not rows_hold or not all(low <= value <= high for low, value, high in bounds):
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
    terms = (as_written(cost) * value for cost, value in zip(model.costs, x, strict=True))
    objective = as_written(model.constant) + sum(terms)
    return {
        "status": result.status,
        "objective": float(objective),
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
