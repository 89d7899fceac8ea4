"""The LASSO as the engine sees it."""

import functools
import importlib

from smoothcheck.core.options import Option, Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result
from smoothcheck.formats.tables import TARGET_OPTIONS
from smoothcheck.problems.lasso import contract, files
from smoothcheck.problems.lasso.families import FAMILIES
from smoothcheck.problems.lasso.solver import METHODS, TOL, solve
from smoothcheck.problems.regression import moves as regression_moves
from smoothcheck.problems.regression.plot import draw
from smoothcheck.problems.regression.types import AXES, INPUTS

TEMPLATE = '''\
import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

import smoothcheck


def solve(X, y, lam):
    """Non-negative least squares proposes the support, and a duality gap decides.

    SciPy's nnls can be wrong on tied columns. It is then asked again, with the columns in another order.
    """
    size, norms = np.linalg.norm(y) or 1.0, np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1.0
    # Minimise |b - A w|^2 / 2 + cost . w over w >= 0, where b and the columns of A have norm 1.
    A, b = np.hstack([X / norms, -X / norms]), y / size
    cost = np.tile(np.minimum(lam * len(y) / 2 / norms / size, 2), 2)
    for _ in range(5):
        order = np.random.permutation(len(cost))
        system = np.vstack([A, b @ A - cost])[:, order]
        used = order[nnls(system, np.eye(len(b) + 1)[-1], maxiter=100 * sum(system.shape))[0] > 0]
        Q, R = np.linalg.qr(A[:, used])
        if len(used) > len(b) or (np.abs(R.diagonal()) < 1e-12).any():
            continue
        w, held = np.zeros(len(cost)), solve_triangular(R, cost[used], trans="T")
        w[used] = np.maximum(solve_triangular(R, b @ Q - held), 0)
        # The dual point is the residual, but b - A w would lose it to cancellation when lam is tiny.
        rest = b - Q @ (b @ Q)
        dual = rest + Q @ (held - rest @ Q)
        dual /= max(1, (dual @ A / (cost + 1e-14 * np.linalg.norm(dual))).max())
        residual = b - A @ w
        gap = np.sum((residual - dual) ** 2) / 2 + w @ np.abs(cost - dual @ A)
        if gap <= 1e-7 * (residual @ residual / 2 + cost @ w) + 1e-28:
            return np.subtract(*np.split(w, 2)) * size / norms
    raise smoothcheck.Skip("no support could be certified")
'''


def _run(method: str, instance: Instance, setting: Setting) -> Result:
    tol, max_steps = setting.options["tol"], setting.options["max_steps"]
    return solve(instance["X"], instance["y"], instance["lam"], tol=tol, method=method, max_steps=max_steps)


PROBLEM = Problem(
    name="lasso",
    summary="Minimise mean((y - X h)^2) + lam * sum(|h|), with no intercept.",
    inputs={
        **INPUTS,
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
    perturb=regression_moves.NOISE,
    claims=lambda: importlib.import_module("smoothcheck.problems.lasso.claims").CLAIMS,
    unit="columns",
    axes=AXES,
    sizes=(1, 270),
    dress=contract.dress,
    repair=contract.repair,
    simplify=contract.simplify,
    mutate=regression_moves.mutate,
    hardness=contract.hardness,
    scales=contract.scales,
    passes_agree=True,
    solvers={method: functools.partial(_run, method) for method in METHODS},
    solver_option="method",
    showcase={"size": (5, 10, 20, 40), "sigma": (0, 1e-3, 3e-2, 1), "samples": 50},
    solve_file=files.solve_file,
    read=files.read,
    draw=draw,
)
