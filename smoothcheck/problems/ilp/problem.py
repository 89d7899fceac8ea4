"""The `ilp` problem, as the engine sees it."""

from collections.abc import Sequence

from smoothcheck.core.claims import Claim
from smoothcheck.core.options import Option
from smoothcheck.core.problem import Problem, template_beside
from smoothcheck.problems.ilp import contract, families, files, moves, plot
from smoothcheck.problems.ilp.reference import reference_variant
from smoothcheck.problems.ilp.solver.dynamic_program import solve_instance
from smoothcheck.problems.ilp.types import MAX_STATES


def _claims() -> Sequence[Claim]:
    from smoothcheck.problems.ilp.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="ilp",
    summary="Maximise c.x subject to A x = b and 0 <= x <= upper, over whole numbers",
    # Shape
    inputs={
        "A": "whole numbers, m x n, of either sign",
        "b": "m whole numbers",
        "c": "n real numbers",
        "upper": "n whole numbers, each at least 0",
    },
    unit="columns",
    axes={"A": ("rows", "columns"), "b": ("rows",), "c": ("columns",), "upper": ("columns",)},
    repair=moves.repair,
    select=moves.select,
    simplify=moves.simplify,
    # Adversary
    families=families.FAMILIES,
    perturb={"objective": moves.perturb},
    mutate=moves.mutate,
    hardness=contract.hardness,
    # Contract
    check=contract.check,
    checks=contract.CHECKS,
    returns='x, as n whole numbers, or "infeasible"',
    tol=1e-6,
    scales=contract.scales,
    passes_agree=True,
    # Solvers
    reference=reference_variant,
    template=template_beside(__file__),
    solvers={"dynamic-program": solve_instance},
    showcase={"size": (25, 50, 100, 200), "sigma": (0, 0.1), "family": "banded", "samples": 10},
    # Files
    solve_file=files.solve_file,
    read=files.read,
    export=files.export,
    draw=plot.draw,
    options={"max_states": Option(int, "the built-in solver refuses past this many states", MAX_STATES)},
    claims=_claims,
)
