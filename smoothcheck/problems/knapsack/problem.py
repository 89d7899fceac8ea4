"""The `knapsack` problem, as the engine sees it."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core.options import Option, Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result
from smoothcheck.problems.knapsack import contract, families, files, moves
from smoothcheck.problems.knapsack.items import MAX_STATES, METHODS
from smoothcheck.problems.knapsack.solver import solve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from smoothcheck.core.claims import Claim

_TEMPLATE = '''\
import smoothcheck


def solve(profits, weights, capacity):
    """Keeps every packing that no lighter one matches in profit."""
    front = [(0, 0, 0)]  # Weight, minus profit, and a bit for each item.
    for i, (profit, weight) in enumerate(zip(profits.tolist(), weights.tolist())):
        if len(front) * len(profits) > 2_000_000:  # There can be exponentially many.
            raise smoothcheck.Skip("too many packings")
        grown = [(w + weight, p - profit, bits | 1 << i) for w, p, bits in front if w + weight <= capacity]
        merged, front = sorted(front + grown), []
        for state in merged:
            if not front or state[1] < front[-1][1]:
                front.append(state)
    return [front[-1][2] >> i & 1 for i in range(len(profits))]
'''


def _run(method: str, instance: Instance, setting: Setting) -> Result:
    data = (instance[key] for key in ("profits", "weights", "capacity"))
    return solve(*data, method=method, max_states=setting.options["max_states"])


def pareto_bound(items: int, sigma: float) -> float:
    """The expected size of the Pareto set is at most this, if the weights have density at most 1/sigma."""
    return items**2 / min(sigma, 1.0) + 1


def _bound(solver: str, centre: Instance, sigma: float) -> float | None:
    """Rounding to whole numbers leaves no density, so nothing is proven for them."""
    if solver != "pareto" or "scale" in centre:
        return None
    n = len(centre["weights"])
    if sigma == 0:
        return 2.0 ** (n + 1) - 2 if n < 1000 else None
    return sum(min(2 ** min(i, 1000), pareto_bound(i, sigma)) for i in range(1, n + 1))


def _draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    weights, profits = instance["weights"], instance["profits"]
    axes.scatter(weights, profits, s=14, color="0.65", label="item")
    if answer is not None:
        packed = np.ravel(answer) == 1
        axes.scatter(weights[packed], profits[packed], s=24, color="C0", label="packed")
    if "better" in evidence:
        better = np.ravel(evidence["better"]) == 1
        axes.scatter(
            weights[better], profits[better], s=110, facecolors="none", edgecolors="C3", label="better"
        )
    axes.set(xlabel=f"weight (capacity {instance['capacity']:.6g})", ylabel="profit")
    axes.legend()


def _claims() -> "Sequence[Claim]":
    from smoothcheck.problems.knapsack.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="knapsack",
    summary="The most profitable set of items that fits",
    families=families.FAMILIES,
    check=contract.check,
    perturb=moves.MODELS,
    claims=_claims,
    inputs={
        "profits": "n numbers in [0, 1]; whole numbers with --set integers=true",
        "weights": "n numbers in [0, 1]; whole numbers with --set integers=true",
        "capacity": "a number, at least 0; an int with --set integers=true",
    },
    returns="n entries, each 0 or 1",
    checks=contract.CHECKS,
    template=_TEMPLATE,
    options={
        "method": Option(METHODS, "the built-in method; by default core, but pareto for measure"),
        "max_states": Option(int, "past this many states a built-in method is undecided", MAX_STATES),
        "integers": Option(bool, "whole-number instances, for variants that fill a table", False),
        "largest": Option(int, "with integers, the largest profit and weight", 1024),
        **files.FILE_OPTIONS,
    },
    axes={"profits": ("items",), "weights": ("items",)},
    dress=moves.dress,
    repair=moves.repair,
    simplify=moves.simplify,
    mutate=moves.mutate,
    hardness=contract.hardness,
    scales=contract.scales,
    passes_agree=True,
    solvers={method: functools.partial(_run, method) for method in ("pareto", "core", "rounding")},
    solver_option="method",
    bound=_bound,
    showcase={
        "size": (8, 12, 16, 20),
        "sigma": (0, 1e-4, 1e-3, 1e-2, 0.1, 1),
        "family": "powers-of-two",
        "samples": 30,
    },
    solve_file=files.solve_file,
    read=files.read,
    export=files.export,
    draw=_draw,
)
