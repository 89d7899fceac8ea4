"""The declaration of the problem `knapsack`."""

import functools
from collections.abc import Sequence

from smoothcheck.core.claims import Claim
from smoothcheck.core.options import Option
from smoothcheck.core.problem import Problem, template_beside
from smoothcheck.formats.knapsack import KNAPSACK_OPTIONS
from smoothcheck.problems.knapsack import contract, families, files, moves, plot, solver
from smoothcheck.problems.knapsack.reference import reference
from smoothcheck.problems.knapsack.types import MAX_STATES, METHODS

_REFERENCE_STATES = 1_000_000
"""Past this many states the reference declines an instance, since plain Python would take too long."""


def _claims() -> Sequence[Claim]:
    from smoothcheck.problems.knapsack.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="knapsack",
    summary="The most profitable set of items that fits",
    # Shape
    inputs={
        "profits": "n numbers in [0, 1]; whole numbers with --set integers=true",
        "weights": "n numbers in [0, 1]; whole numbers with --set integers=true",
        "capacity": "a number, at least 0; an int with --set integers=true",
    },
    axes={"profits": ("items",), "weights": ("items",)},
    repair=moves.repair,
    simplify=moves.simplify,
    # Adversary
    families=families.FAMILIES,
    dress=moves.dress,
    perturb={"weights": moves.noisy_weights, "profits": moves.noisy_profits, "both": moves.noisy_items},
    mutate=moves.mutate,
    hardness=contract.hardness,
    # Contract
    check=contract.check,
    checks=contract.CHECKS,
    returns="n entries, each 0 or 1",
    scales=contract.scales,
    passes_agree=True,
    # Solvers
    reference=functools.partial(reference, max_states=_REFERENCE_STATES),
    template=template_beside(__file__),
    solvers=solver.SOLVERS,
    solver_option="method",
    bound=solver.bound,
    showcase={
        "size": (8, 12, 16, 20),
        "sigma": (0, 1e-4, 1e-3, 1e-2, 0.1, 1),
        "family": "powers-of-two",
        "samples": 30,
    },
    # Files
    solve_file=files.solve_file,
    read=files.read,
    export=files.export,
    draw=plot.draw,
    # Options and claims
    options={
        "method": Option(METHODS, "the built-in method; by default core, but pareto for measure"),
        "max_states": Option(int, "past this many states a built-in method is undecided", MAX_STATES),
        "integers": Option(bool, "whole-number instances, for variants that fill a table", False),
        "largest": Option(int, "with integers, the largest profit and weight", 1024),
        **KNAPSACK_OPTIONS,
    },
    claims=_claims,
)
