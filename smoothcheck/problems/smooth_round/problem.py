"""`PROBLEM`: smooth-round as the engine sees it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core import answers
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance
from smoothcheck.problems.regression.contract import scales
from smoothcheck.problems.regression.types import AXES
from smoothcheck.problems.smooth_round import contract, files, promises
from smoothcheck.problems.smooth_round.families import FAMILIES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from smoothcheck.core.claims import Claim

TEMPLATE = '''\
import itertools
import math

import numpy as np

import smoothcheck


def solve(X, y, s, k, low, high):
    """Tries every grid point."""
    if math.comb(X.shape[1], s) * math.prod(sorted((high - low + 2).tolist())[-s:]) > 500_000:
        raise smoothcheck.Skip("there may be over 500,000 grid points")
    best, least = np.zeros(X.shape[1], dtype=int), np.abs(y).sum()
    for support in map(list, itertools.combinations(range(X.shape[1]), s)):
        values = [sorted({0, *range(low[d], high[d] + 1)}) for d in support]
        points = np.array(list(itertools.product(*values)))
        losses = np.abs(points / 2**k @ X[:, support].T - y).sum(axis=1)
        if losses.min() < least:
            least, best[:] = losses.min(), 0
            best[support] = points[losses.argmin()]
    return best
'''


def _claims() -> "Sequence[Claim]":
    from smoothcheck.problems.smooth_round.claims import CLAIMS

    return CLAIMS


def _hardness(instance: Instance) -> float:
    """Grid points times rows."""
    return float(min(contract.program_of(instance).points * len(instance["y"]), 10**300))


def _draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    """Each column's box, with the answer and the better point in it."""
    from matplotlib.ticker import MaxNLocator

    low, high = instance["low"], instance["high"]
    columns = np.arange(len(low))
    axes.bar(columns, high - low + 0.4, 0.5, low - 0.2, color="0.88", label="box")
    axes.axhline(0, color="0.7", linewidth=0.8)
    if answer is not None:
        axes.plot(columns, answers.whole_vector(answer, len(low)), "o", label="answer")
    if "better" in evidence:
        axes.plot(columns, evidence["better"], "x", markersize=8, label="better")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="column", ylabel="H")
    axes.legend()


PROBLEM = Problem(
    name="smooth-round",
    summary="ROUND: the best sparse fit in absolute loss whose coefficients lie on a grid",
    families=FAMILIES,
    check=contract.check,
    perturb=promises.NOISE,
    claims=_claims,
    inputs={
        "X": "M x D design",
        "y": "M targets",
        "s": "the most non-zeros, from 1 to D",
        "k": "the grid's bits: the coefficients are h = H / 2^k",
        "low": "D whole lower bounds on H itself, not on h; H[d] = 0 is allowed even if low[d] > 0",
        "high": "D whole upper bounds on H, included; H[d] = 0 is allowed even if high[d] < 0",
    },
    returns="H: D whole numbers that minimise mean(abs(X @ H / 2**k - y))",
    checks={
        "too-dense": "at most s entries of H are non-zero",
        "outside-box": "each H[d] is zero, or from low[d] to high[d]",
        "not-optimal": "the loss is within a share tol of the least on the grid, rounding aside",
    },
    template=TEMPLATE,
    options=files.OPTIONS,
    tol=1e-6,
    unit="columns",
    axes=AXES | {"low": ("columns",), "high": ("columns",)},
    sizes=(1, 260),
    dress=promises.dress,
    repair=promises.repair,
    simplify=promises.simplify,
    mutate=promises.mutate,
    hardness=_hardness,
    scales=scales,
    passes_agree=True,
    solvers={"branch-and-bound": contract.branch_and_bound},
    showcase={"size": (8, 12, 16, 20, 24), "sigma": (0, 0.01, 0.1, 1), "family": ("slides",), "samples": 40},
    solve_file=files.solve_file,
    read=files.read,
    export=lambda instance: {".mps": contract.program_of(instance).mps()},
    draw=_draw,
)
