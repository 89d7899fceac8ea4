"""Best subset on a user's table."""

from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.claims import require
from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.formats.tables import Dataset
from smoothcheck.problems.best_subset.moves import with_fixed_s
from smoothcheck.problems.best_subset.solver import as_seconds, search
from smoothcheck.problems.best_subset.types import POWERS
from smoothcheck.problems.regression.files import CentredTable, read_instance
from smoothcheck.problems.regression.types import EPSILON


def _choices(path: Path, setting: Setting, columns: int) -> tuple[int, str]:
    if setting.options["s"] is None:
        raise InputError(f"{path}: say how many of its {columns} feature columns to choose with --set s=")
    return as_count("s", setting.options["s"]), setting.options["loss"] or "l2"


def _residual_error(X: Floats, y: Floats, h: Floats) -> Floats:
    """A bound on the rounding error in each entry of `y - X @ h`."""
    return (len(h) + len(y) + 2) * EPSILON * (np.abs(X) @ np.abs(h) + np.abs(y))


def _confirm(data: Dataset, report: dict[str, Any], s: int, power: int) -> None:
    """Works the loss out again from the file's own numbers and the answer as printed."""
    X = np.column_stack([data.X, np.ones(len(data.y))])
    h = np.append(report["answer"], report["intercept"])
    norm = np.linalg.norm(data.y - X @ h, power)
    error = np.linalg.norm(_residual_error(X, data.y, h), power) + 1e-9 * norm
    require(np.count_nonzero(h[:-1]) <= s, f"the answer has more than {s} columns")
    require(
        abs(norm - report["objective"] ** (1 / power)) <= 4 * error, "the answer misses its own objective"
    )


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    """Fits an intercept too, which s doesn't count."""
    table = CentredTable.read(path, setting)
    s, loss = _choices(path, setting, table.X.shape[1])
    # Centring settles the intercept for squared loss only; absolute loss needs a column of ones.
    free = int(loss == "l1")
    X = np.hstack([np.ones((len(table.y), free)), table.X])
    result = search(X, table.y, s, loss, seconds=as_seconds(setting.options["time_limit"]), free=free)
    report = table.describe(result, result.answer[free:], result.answer[:free].sum())
    _confirm(table.data, report, s, POWERS[loss])
    return report | {"lower_bound": result.lower_bound}


def read(path: Path, setting: Setting) -> Instance:
    instance = read_instance(path, setting)
    s, loss = _choices(path, setting, instance["X"].shape[1])
    return with_fixed_s(instance, s, setting) | {"loss": loss}
