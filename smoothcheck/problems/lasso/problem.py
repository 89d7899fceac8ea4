"""The LASSO as the engine sees it."""

import functools
from collections.abc import Sequence

from smoothcheck.core.claims import Claim
from smoothcheck.core.options import Option
from smoothcheck.core.problem import Problem, template_beside
from smoothcheck.formats.tables import TARGET_OPTIONS
from smoothcheck.problems.lasso import contract, files, moves, plot, solver
from smoothcheck.problems.lasso.families import FAMILIES
from smoothcheck.problems.lasso.reference import as_variant
from smoothcheck.problems.regression.moves import NOISE, mutate
from smoothcheck.problems.regression.types import AXES, INPUTS


def _claims() -> Sequence[Claim]:
    from smoothcheck.problems.lasso.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="lasso",
    summary="Minimise mean((y - X h)^2) + lam * sum(|h|), with no intercept.",
    # Shape
    inputs={**INPUTS, "lam": "the penalty, above 0 (scikit-learn's alpha is lam / 2)"},
    unit="columns",
    axes=AXES,
    repair=moves.repair,
    simplify=moves.simplify,
    # Adversary
    families=FAMILIES,
    sizes=(1, 270),
    dress=moves.dress,
    perturb=NOISE,
    mutate=mutate,
    hardness=contract.hardness,
    # Contract
    check=contract.check,
    checks={"suboptimal": "the objective is within a share tol of the optimum, rounding aside"},
    returns="h, one coefficient a column",
    tol=1e-6,
    scales=contract.scales,
    passes_agree=True,
    # Solvers
    reference=as_variant,
    template=template_beside(__file__),
    solvers={method: functools.partial(solver.solve_instance, method) for method in solver.METHODS},
    solver_option="method",
    showcase={"size": (5, 10, 20, 40), "sigma": (0, 1e-3, 3e-2, 1), "samples": 50},
    # Files
    solve_file=files.solve_file,
    read=files.read,
    draw=plot.draw,
    options={
        "lam": Option(float, "the penalty: needed for a file; otherwise each instance has its own"),
        "tol": Option(float, "the built-in solver's relative duality gap", solver.TOL),
        "method": Option(solver.METHODS, "the built-in solver; for a file, working-set by default"),
        "max_steps": Option(int, "the most steps of the active-set method"),
        **TARGET_OPTIONS,
    },
    claims=_claims,
)
