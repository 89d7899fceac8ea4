"""The perceptron as a `Problem`."""

from collections.abc import Sequence
from functools import partial

from smoothcheck.core.claims import Claim
from smoothcheck.core.options import Option
from smoothcheck.core.problem import Problem, template_beside
from smoothcheck.formats.tables import LABEL_OPTIONS
from smoothcheck.problems.perceptron import moves, plot
from smoothcheck.problems.perceptron.contract import answer, bounds, steps
from smoothcheck.problems.perceptron.families import FAMILIES
from smoothcheck.problems.perceptron.files import datasets
from smoothcheck.problems.perceptron.reference import reference
from smoothcheck.problems.perceptron.solver import solve_instance
from smoothcheck.problems.perceptron.types import RULES

_REFERENCE_UPDATES = 500
"""Exact arithmetic is slow, so as a variant the reference declines what takes more."""


def _claims() -> Sequence[Claim]:
    from smoothcheck.problems.perceptron.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="perceptron",
    summary="a hyperplane through the origin that separates labelled points",
    # Shape
    inputs={
        "X": "n x d, unit rows, separable through the origin with a margin of at least 1e-4",
        "y": "n labels, each +1.0 or -1.0; perhaps all the same",
    },
    unit="rows",
    axes={"X": ("rows", "columns"), "y": ("rows",), "separator": ("columns",)},
    repair=moves.repair,
    simplify=moves.simplify,
    # Adversary
    families=FAMILIES,
    sizes=(1, 1100),
    perturb={"gaussian": moves.perturb},
    mutate=moves.mutate,
    hardness=bounds.hardness,
    # Contract
    returns="w, d numbers with y * (X @ w) > 0",
    check=answer.check,
    checks=answer.CHECKS | steps.CHECKS,
    scales=answer.scales,
    watch=steps.Watch,
    passes_agree=True,
    # Solvers
    reference=partial(reference, max_updates=_REFERENCE_UPDATES),
    template=template_beside(__file__),
    solvers={rule: partial(solve_instance, rule) for rule in RULES},
    solver_option="rule",
    bound=bounds.mean_updates,
    showcase={
        "family": ["exponential"],
        "size": [4, 6, 8, 10],
        "sigma": [0, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3],
        "samples": 200,
    },
    # Files
    solve_file=datasets.solve_file,
    read=datasets.read,
    draw=plot.draw,
    options={
        "rule": Option(RULES, "which misclassified row the built-in solver updates on", "cyclic"),
        "max_updates": Option(int, "the most updates that the built-in solver makes"),
        **LABEL_OPTIONS,
    },
    claims=_claims,
)
