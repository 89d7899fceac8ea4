"""MPS and LP files as programs of the form: maximise c.x subject to A x <= b."""

from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.noise import LARGEST, in_range
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.formats import mps
from smoothcheck.problems.lp.solver.certificates import flaw
from smoothcheck.problems.lp.solver.methods import solve
from smoothcheck.problems.lp.types import MAX_COLUMNS

_NAMES_SHOWN = 3


def _continuous(path: Path) -> mps.Model:
    """The file's model, unless it has integer variables or is too large."""
    model = mps.read(path)
    if model.integer is not None and model.integer.any():
        names = [repr(model.column_names[j]) for j in np.flatnonzero(model.integer).tolist()]
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        raise InputError(
            f"{path}: integer variables {', '.join(names[:_NAMES_SHOWN])}{more}: use `solve ilp`"
        )
    if len(model.costs) > MAX_COLUMNS:
        raise InputError(f"{path}: {len(model.costs):,} variables; the limit is {MAX_COLUMNS:,}")
    return model


def _inequalities(model: mps.Model) -> tuple[Floats, Floats, Floats, Ints, Floats]:
    """A, b and c; then for each inequality, the row or (after them) variable that it bounds, and its sign."""
    limits = np.concatenate([model.row_upper, model.upper, -model.row_lower, -model.lower])
    finite = np.flatnonzero(limits < np.inf)
    below, source = np.divmod(finite, len(limits) // 2)
    sign = 1.0 - 2 * below
    A = np.vstack([model.matrix, np.eye(len(model.costs))])[source] * sign[:, None]
    c = model.costs if model.maximise else -model.costs
    return A + 0.0, limits[finite] + 0.0, c + 0.0, source, sign


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    """The solution and its checked certificate, in the file's own terms."""
    model, options = _continuous(path), setting.options
    A, b, c, source, sign = _inequalities(model)
    method = options["method"] or "dual"
    solution = solve(A, b, c, method=method, seed=seed, tol=options["tol"], max_pivots=options["max_pivots"])
    report: dict[str, Any] = {"status": solution.status, "objective": None, "steps": solution.steps}
    report |= {"answer": None, "columns": list(model.column_names)}
    if solution.status == "undecided":
        return report
    # Without a tolerance the status was decided exactly, and the certificate then rounded.
    if options["tol"] and flaw(A, b, c, solution, options["tol"]):
        return report | {"status": "undecided"}
    if solution.status == "unbounded":
        return report | {"point": solution.point.tolist(), "ray": solution.ray.tolist()}
    count = len(model.matrix)
    y: Any = np.bincount(source, sign * solution.multipliers, count + len(c))
    if solution.status == "optimal":
        y = y if model.maximise else 0.0 - y
        report["objective"] = float(model.costs @ solution.point + model.constant)
        report["answer"] = (solution.point + 0.0).tolist()
    return report | {"row_multipliers": y[:count].tolist(), "bound_multipliers": y[count:].tolist()}


def read(path: Path, setting: Setting) -> Instance:
    """The file as an instance: bounds become rows, an equality two, and the constant is left out."""
    A, b, c, _, _ = _inequalities(_continuous(path))
    if not len(b):
        raise InputError(f"{path}: the model has no constraints or bounds")
    if (largest := max(np.abs(values).max() for values in (A, b, c))) > LARGEST:
        raise InputError(
            f"{path}: an entry of {largest:g} is over {LARGEST:g}, the most that a variant meets"
        )
    return {"A": in_range(A), "b": in_range(b), "c": in_range(c)}


def export(instance: Instance) -> dict[str, str]:
    """The instance as an MPS file, exact to the bit."""
    n, d = instance["A"].shape
    model = mps.Model(
        matrix=instance["A"],
        row_lower=np.full(n, -np.inf),
        row_upper=instance["b"],
        lower=np.full(d, -np.inf),
        upper=np.full(d, np.inf),
        costs=instance["c"],
        maximise=True,
    )
    return {".mps": mps.text(model)}
