"""Best subset as the engine sees it."""

import importlib

from smoothcheck.core.options import Option, Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result
from smoothcheck.formats.tables import TARGET_OPTIONS
from smoothcheck.problems.best_subset import contract, files
from smoothcheck.problems.best_subset.families import FAMILIES, supports
from smoothcheck.problems.best_subset.inputs import POWERS
from smoothcheck.problems.best_subset.solver import TIME_LIMIT, search
from smoothcheck.problems.regression import moves as regression_moves
from smoothcheck.problems.regression.contract import scales
from smoothcheck.problems.regression.plot import draw
from smoothcheck.problems.regression.types import AXES, INPUTS

_EFFORT = 10**9
"""Where a measured run is cut off: counted, so that the result doesn't depend on the machine."""

TEMPLATE = '''\
from itertools import combinations
from math import comb

import numpy as np

import smoothcheck


def solve(X, y, s):
    """Squared loss, by trying every support. Take `loss` as well to meet absolute loss too."""
    s = min(s, X.shape[1])
    if comb(X.shape[1], s) > 10_000:
        raise smoothcheck.Skip("over 10,000 supports")
    norms = np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1.0
    best = np.zeros(len(norms))
    for support in map(list, combinations(range(len(norms)), s)):
        h = np.zeros(len(norms))
        h[support] = np.linalg.lstsq((X / norms)[:, support], y, rcond=1e-12)[0] / norms[support]
        if np.linalg.norm(y - X @ h) < np.linalg.norm(y - X @ best):
            best = h
    return best
'''


def _branch_and_bound(instance: Instance, setting: Setting) -> Result:
    return search(instance["X"], instance["y"], instance["s"], instance["loss"], effort=_EFFORT)


def _most_nodes(solver: str, centre: Instance, sigma: float) -> float:
    """Each node is a different support, with or without noise."""
    return float(min(supports(centre["X"].shape[1], centre["s"]), 10**300))


PROBLEM = Problem(
    name="best-subset",
    summary="Choose at most s columns with the least squared or absolute loss, with no intercept.",
    inputs={
        **INPUTS,
        "s": "the most non-zeros; it may be 0, or more than the number of columns",
        "loss": '"l2" (squared) or "l1" (absolute); a variant that doesn\'t take it meets only "l2"',
    },
    returns="h, one coefficient a column",
    checks={
        "too-dense": "h has at most s non-zeros",
        "suboptimal": "the loss is within a share tol of the optimum, rounding aside",
    },
    template=TEMPLATE,
    options={
        "s": Option(int, "the most columns: needed for a file; otherwise each instance has its own"),
        "loss": Option(tuple(POWERS), "one loss only; for a file, l2 by default"),
        "time_limit": Option(float, "files: the seconds after which the status is undecided", TIME_LIMIT),
        **TARGET_OPTIONS,
    },
    tol=1e-6,
    families=FAMILIES,
    check=contract.check,
    perturb=regression_moves.NOISE,
    claims=lambda: importlib.import_module("smoothcheck.problems.best_subset.claims").CLAIMS,
    unit="columns",
    axes=AXES,
    sizes=(1, 270),
    dress=contract.dress,
    repair=contract.repair,
    simplify=contract.simplify,
    mutate=regression_moves.mutate,
    hardness=contract.hardness,
    scales=scales,
    passes_agree=True,
    solvers={"branch-and-bound": _branch_and_bound},
    bound=_most_nodes,
    showcase={"size": (8, 12, 16, 20), "sigma": (0, 0.1, 0.3, 1), "family": "planted", "samples": 40},
    solve_file=files.solve_file,
    read=files.read,
    draw=draw,
)
