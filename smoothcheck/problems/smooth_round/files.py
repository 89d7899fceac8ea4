"""SMOOTHROUND on a user's table."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.claims import require
from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count, as_number
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance
from smoothcheck.problems.regression.files import CentredTable, read_instance
from smoothcheck.problems.regression.scaling import in_units, rescale
from smoothcheck.problems.smooth_round.moves import LARGEST_K, clamped
from smoothcheck.problems.smooth_round.solver import solve
from smoothcheck.problems.smooth_round.solver.smoothing import box, lasso_seed
from smoothcheck.problems.smooth_round.types.program import program_of
from smoothcheck.problems.smooth_round.types.solution import Solution

TABLE_K, TABLE_RADIUS = 6, 4.0
"""Real coefficients are not the slides' +-1, so a table gets a finer grid and a wider box."""
_LIFT = 4.0
"""Added to a scaled y. Centred columns cannot explain it, so the intercept always takes a place."""


def _grid(path: Path, setting: Setting) -> tuple[int, int, float]:
    """s, k and the radius."""
    s, k, radius = (setting.options[name] for name in ("s", "k", "radius"))
    if s is None:
        raise InputError(f"{path}: say how many feature columns to choose with --set s=")
    return as_count("s", s), TABLE_K if k is None else k, as_number("radius", radius, 0)


def _confirm(solution: Solution) -> None:
    """Works the lead out again on the untruncated data."""
    program, second = solution.program, solution.certificate.runner_up
    require(np.count_nonzero(solution.H) <= program.s, f"the answer has more than {program.s} columns")
    if solution.status == "optimal" and second is not None:
        require(program.value(solution.H) < program.value(second), "the runner-up is as good as the answer")


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    """Fits an intercept too, which s doesn't count.

    The grid is laid on columns scaled by powers of two to a root mean square near 1: one step and one
    radius could not suit both metres and millimetres.
    """
    table, (s, k, radius) = CentredTable.read(path, setting), _grid(path, setting)
    vectors, scales = rescale(table.X, table.y)
    vectors *= 2.0 ** round(math.log2(len(table.y)) / 2)
    X, y = vectors[:-1].T, vectors[-1]
    centre = np.append(lasso_seed(X, y, radius, setting.options["lam"]), _LIFT)
    passed = {name: setting.options[name] for name in ("noise", "tilt", "restarts", "max_bits", "max_steps")}
    X = np.column_stack([X, np.ones(len(y))])
    solution = solve(X, y + _LIFT, s + 1, k=k, radius=radius, centre=centre, seed=seed, **passed)
    _confirm(solution)
    h = in_units(solution.h[:-1], scales)
    if not solution.H[-1]:  # Only when the search was cut short, or noise drowns the data.
        h[:], solution.status = 0.0, "undecided"
    residuals = table.y - table.X @ h
    offset = float(np.median(residuals))
    solution.objective = float(np.abs(residuals - offset).mean())
    return table.describe(solution, h, offset) | {
        "on_edge": [table.data.features[d] for d in solution.on_edge if d < len(h)],
        "bits": solution.b,
        "restarts": solution.restarts,
    }


def read(path: Path, setting: Setting) -> Instance:
    """The table as it stands, with the box round its LASSO seed."""
    instance, (s, k, radius) = read_instance(path, setting), _grid(path, setting)
    k = as_count("k", k, 0, LARGEST_K)
    low, high = box(lasso_seed(instance["X"], instance["y"], radius, setting.options["lam"]), radius, k)
    return clamped(instance | {"s": s, "k": k, "low": low, "high": high})


def export(instance: Instance) -> dict[str, str]:
    return {".mps": program_of(instance).mps()}
