"""Best subset as the engine sees it."""

from collections.abc import Sequence

from smoothcheck.core.claims import Claim
from smoothcheck.core.options import Option
from smoothcheck.core.problem import Problem, template_beside
from smoothcheck.formats.tables import TARGET_OPTIONS
from smoothcheck.problems.best_subset import contract, files, moves, plot, solver
from smoothcheck.problems.best_subset.families import FAMILIES
from smoothcheck.problems.best_subset.reference import as_variant
from smoothcheck.problems.best_subset.types import POWERS
from smoothcheck.problems.regression.contract import scales
from smoothcheck.problems.regression.moves import NOISE, mutate
from smoothcheck.problems.regression.types import AXES, INPUTS


def _claims() -> Sequence[Claim]:
    from smoothcheck.problems.best_subset.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="best-subset",
    summary="Choose at most s columns with the least squared or absolute loss, with no intercept.",
    # Shape
    inputs={
        **INPUTS,
        "s": "the most non-zeros; it may be 0, or more than the number of columns",
        "loss": '"l2" (squared) or "l1" (absolute); a variant that doesn\'t take it meets only "l2"',
    },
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
    checks={
        "too-dense": "h has at most s non-zeros",
        "suboptimal": "the loss is within a share tol of the optimum, rounding aside",
    },
    returns="h, one coefficient a column",
    tol=1e-6,
    scales=scales,
    passes_agree=True,
    # Solvers
    reference=as_variant,
    template=template_beside(__file__),
    solvers={"branch-and-bound": solver.solve_instance},
    bound=solver.most_nodes,
    showcase={"size": (8, 12, 16, 20), "sigma": (0, 0.1, 0.3, 1), "family": "planted", "samples": 40},
    # Files
    solve_file=files.solve_file,
    read=files.read,
    draw=plot.draw,
    options={
        "s": Option(int, "the most columns: needed for a file; otherwise each instance has its own"),
        "loss": Option(tuple(POWERS), "one loss only; for a file, l2 by default"),
        "time_limit": Option(
            float, "files: the seconds after which the status is undecided", solver.TIME_LIMIT
        ),
        **TARGET_OPTIONS,
    },
    claims=_claims,
)
