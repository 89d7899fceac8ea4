"""The perceptron as a `Problem`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smoothcheck.core.options import Option, Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result
from smoothcheck.formats.tables import LABEL_OPTIONS
from smoothcheck.problems.perceptron import moves
from smoothcheck.problems.perceptron.bounds import mean_updates
from smoothcheck.problems.perceptron.call import RULES
from smoothcheck.problems.perceptron.contract import CHECKS, Watch, check, scales
from smoothcheck.problems.perceptron.drawing import draw
from smoothcheck.problems.perceptron.families import FAMILIES
from smoothcheck.problems.perceptron.jitted import solve
from smoothcheck.problems.perceptron.margins import LEAST_MARGIN

if TYPE_CHECKING:
    from smoothcheck.core.claims import Claim

_TEMPLATE = '''\
import numpy as np

import smoothcheck


def solve(X, y):
    """Yield w after each update to have the steps checked too, or just return the last w."""
    w = np.zeros(X.shape[1])
    yield w
    for _ in range(50_000):  # The least margin, 1e-4, can take 10^8 updates.
        activations = y * (X @ w)
        worst = activations.argmin()
        if activations[worst] > 1e-10:  # Not 0: rounding can make a zero look positive.
            return
        w = w + y[worst] * X[worst]
        yield w
    raise smoothcheck.Skip("over 50,000 updates")
'''


def _run(rule: str, instance: Instance, setting: Setting) -> Result:
    cap = setting.options["max_updates"]
    return solve(
        instance["X"], instance["y"], rule=rule, max_updates=round(LEAST_MARGIN**-2) if cap is None else cap
    )


def _claims() -> "Sequence[Claim]":
    from smoothcheck.problems.perceptron.claims import CLAIMS

    return CLAIMS


def _solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    from smoothcheck.problems.perceptron.files import solve_file

    return solve_file(path, setting)


def _read(path: Path, setting: Setting) -> Instance:
    from smoothcheck.problems.perceptron.files import read

    return read(path, setting)


PROBLEM = Problem(
    name="perceptron",
    summary="a hyperplane through the origin that separates labelled points",
    inputs={
        "X": "n x d, unit rows, separable through the origin with a margin of at least 1e-4",
        "y": "n labels, each +1.0 or -1.0; perhaps all the same",
    },
    returns="w, d numbers with y * (X @ w) > 0",
    checks=CHECKS,
    template=_TEMPLATE,
    options={
        "rule": Option(RULES, "which misclassified row the built-in solver updates on", "cyclic"),
        "max_updates": Option(int, "the most updates that the built-in solver makes"),
    }
    | LABEL_OPTIONS,
    families=FAMILIES,
    perturb={"gaussian": moves.perturb},
    check=check,
    watch=Watch,
    passes_agree=True,
    claims=_claims,
    unit="rows",
    axes={"X": ("rows", "columns"), "y": ("rows",), "separator": ("columns",)},
    sizes=(1, 1100),
    repair=moves.repair,
    simplify=moves.simplify,
    mutate=moves.mutate,
    hardness=moves.hardness,
    scales=scales,
    solvers={rule: partial(_run, rule) for rule in RULES},
    solver_option="rule",
    bound=mean_updates,
    showcase={
        "family": ["exponential"],
        "size": [4, 6, 8, 10],
        "sigma": [0, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3],
        "samples": 200,
    },
    solve_file=_solve_file,
    read=_read,
    draw=draw,
)
