"""The LASSO on a user's table."""

from pathlib import Path
from typing import Any

from smoothcheck.core.errors import InputError
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.lasso.moves import with_fixed_lam
from smoothcheck.problems.lasso.solver import solve
from smoothcheck.problems.lasso.types import as_lam
from smoothcheck.problems.regression.files import CentredTable, read_instance
from smoothcheck.problems.regression.sparsity import largest_lam


def _lam(path: Path, setting: Setting, X: Floats, y: Floats) -> float:
    if setting.options["lam"] is None:
        top = largest_lam(X, y)
        raise InputError(f"{path}: give the penalty with --set lam=; from {top:.4g} up, no column is chosen")
    return as_lam(setting.options["lam"])


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    """Fits an unpenalised intercept too. The duality gap is the check of the answer."""
    table = CentredTable.read(path, setting)
    keywords = {name: setting.options[name] for name in ("tol", "method", "max_steps")}
    given = {name: value for name, value in keywords.items() if value is not None}
    result = solve(table.X, table.y, _lam(path, setting, table.X, table.y), **given)
    return table.describe(result, result.answer) | {"gap": result.gap}


def read(path: Path, setting: Setting) -> Instance:
    instance = read_instance(path, setting)
    return with_fixed_lam(instance, _lam(path, setting, instance["X"], instance["y"]))
