"""The LASSO as the engine sees it."""

import functools
import importlib

from smoothcheck.core import regression
from smoothcheck.core.options import Option, Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.tables import TARGET_OPTIONS
from smoothcheck.core.types import Instance, Result
from smoothcheck.problems.lasso import contract, files
from smoothcheck.problems.lasso.families import FAMILIES
from smoothcheck.problems.lasso.solver import METHODS, TOL, solve

TEMPLATE = '''\
import numpy as np
from scipy.optimize import nnls


def solve(X, y, lam):
    """The dual is a least-distance problem, and that is non-negative least squares."""
    size, norms = np.linalg.norm(y) or 1.0, np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1.0
    signed = np.hstack([X / norms, -X / norms])
    excess = (y @ signed - np.tile(lam * len(y) / 2 / norms, 2)) / size
    system = np.vstack([signed, np.maximum(excess, -2)])
    u = nnls(system, np.eye(len(y) + 1)[-1], maxiter=100 * sum(system.shape))[0]
    plus, minus = np.split(u / (1 - system[-1] @ u), 2)
    return (plus - minus) * size / norms
'''


def _run(method: str, instance: Instance, setting: Setting) -> Result:
    tol, max_steps = setting.options["tol"], setting.options["max_steps"]
    return solve(instance["X"], instance["y"], instance["lam"], tol=tol, method=method, max_steps=max_steps)


PROBLEM = Problem(
    name="lasso",
    summary="Minimise mean((y - X h)^2) + lam * sum(|h|), with no intercept.",
    inputs={
        **regression.INPUTS,
        "lam": "the penalty, above 0 (scikit-learn's alpha is lam / 2)",
    },
    returns="h, one coefficient a column",
    checks={"suboptimal": "the objective is within a share tol of the optimum, rounding aside"},
    template=TEMPLATE,
    options={
        "lam": Option(float, "the penalty: needed for a file; otherwise each instance has its own"),
        "tol": Option(float, "the built-in solver's relative duality gap", TOL),
        "method": Option(METHODS, "the built-in solver; for a file, working-set by default"),
        "max_steps": Option(int, "the most steps of the active-set method"),
        **TARGET_OPTIONS,
    },
    tol=1e-6,
    families=FAMILIES,
    check=contract.check,
    perturb=regression.NOISE,
    claims=lambda: importlib.import_module("smoothcheck.problems.lasso.claims").CLAIMS,
    unit="columns",
    axes=regression.AXES,
    sizes=(1, 270),
    dress=contract.dress,
    repair=contract.repair,
    simplify=contract.simplify,
    mutate=regression.mutate,
    hardness=contract.hardness,
    scales=contract.scales,
    passes_agree=True,
    solvers={method: functools.partial(_run, method) for method in METHODS},
    solver_option="method",
    showcase={"size": (5, 10, 20, 40), "sigma": (0, 1e-3, 3e-2, 1), "samples": 50},
    solve_file=files.solve_file,
    read=files.read,
    draw=regression.draw,
)
