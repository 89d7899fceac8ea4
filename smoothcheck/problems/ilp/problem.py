"""The `ilp` problem, as the engine sees it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from smoothcheck.core.options import Option, Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result
from smoothcheck.problems.ilp import contract, families, files, search
from smoothcheck.problems.ilp.program import MAX_STATES, TooManyStates
from smoothcheck.problems.ilp.solver import solve

if TYPE_CHECKING:
    from smoothcheck.core.claims import Claim

_TEMPLATE = '''\
import smoothcheck


def solve(A, b, c, upper):
    """Keeps the best x for each sum of the columns so far."""
    best, work = {(0,) * len(b): (0.0, [])}, 0
    for j, column in enumerate(A.T):
        work += len(best) * (int(upper[j]) + 1) * (50 + len(b))
        if work > 5_000_000:  # There can be exponentially many sums.
            raise smoothcheck.Skip("too many sums")
        settled = ~A[:, j + 1 :].any(axis=1)
        grown = {}
        for sums, (value, x) in best.items():
            for amount in range(upper[j] + 1):
                total, gain = sums + amount * column, value + amount * c[j]
                key = tuple(total.tolist())
                if (total == b)[settled].all() and (key not in grown or gain > grown[key][0]):
                    grown[key] = (gain, [*x, amount])
        best = grown
    return best[tuple(b.tolist())][1] if best else "infeasible"
'''


def _dynamic_program(instance: Instance, setting: Setting) -> Result:
    limit = setting.options["max_states"]
    try:
        result = solve(instance["A"], instance["b"], instance["c"], instance["upper"], max_states=limit)
    except TooManyStates as refusal:
        return Result(None, "undecided", None, refusal.states)
    return replace(result, answer="infeasible") if result.answer is None else result


def _claims() -> "Sequence[Claim]":
    from smoothcheck.problems.ilp.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="ilp",
    summary="Maximise c.x subject to A x = b and 0 <= x <= upper, over whole numbers",
    families=families.FAMILIES,
    check=contract.check,
    perturb={"objective": families.perturb},
    claims=_claims,
    inputs={
        "A": "whole numbers, m x n, of either sign",
        "b": "m whole numbers",
        "c": "n real numbers",
        "upper": "n whole numbers, each at least 0",
    },
    returns='x, as n whole numbers, or "infeasible"',
    checks=contract.CHECKS,
    template=_TEMPLATE,
    options={"max_states": Option(int, "the built-in solver refuses past this many states", MAX_STATES)},
    tol=1e-6,
    unit="columns",
    axes={"A": ("rows", "columns"), "b": ("rows",), "c": ("columns",), "upper": ("columns",)},
    repair=search.repair,
    select=search.select,
    simplify=search.simplify,
    mutate=search.mutate,
    hardness=search.hardness,
    scales=contract.scales,
    passes_agree=True,
    solvers={"dynamic-program": _dynamic_program},
    showcase={"size": (25, 50, 100, 200), "sigma": (0, 0.1), "family": "banded", "samples": 10},
    solve_file=files.solve_file,
    read=files.read,
    export=files.export,
)
