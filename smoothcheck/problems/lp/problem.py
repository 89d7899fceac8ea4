"""Linear programming as a `Problem`."""

from collections.abc import Sequence
from functools import partial

from smoothcheck.core.claims import Claim
from smoothcheck.core.options import Option
from smoothcheck.core.problem import Problem, template_beside
from smoothcheck.problems.lp import files, moves, plot
from smoothcheck.problems.lp.contract import answer, ordinary
from smoothcheck.problems.lp.families import FAMILIES
from smoothcheck.problems.lp.reference import reference_variant
from smoothcheck.problems.lp.solver.methods import solve_instance
from smoothcheck.problems.lp.types import MAX_PIVOTS, METHODS, RULES


def _claims() -> Sequence[Claim]:
    from smoothcheck.problems.lp.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="lp",
    summary="linear programming: maximise c.x subject to A x <= b, with x free",
    # Shape
    inputs={
        "A": "n x d matrix",
        "b": "n right-hand sides, of any sign",
        "c": "d costs, to be maximised",
    },
    unit="rows",
    axes={"A": ("rows", "columns"), "b": ("rows",), "c": ("columns",), "start": ("columns",)},
    repair=moves.repair,
    simplify=moves.simplify,
    # Adversary
    families=FAMILIES,
    sizes=(1, 300),
    perturb={"both": moves.perturb_both, "A": moves.perturb_matrix, "b": moves.perturb_sides},
    mutate=moves.mutate,
    hardness=answer.hardness,
    # Contract
    returns="an optimal x, or 'infeasible' or 'unbounded'",
    check=answer.check,
    checks=answer.CHECKS,
    tol=1e-6,
    scales=ordinary.scales,
    passes_agree=True,
    # Solvers
    reference=reference_variant,
    template=template_beside(__file__),
    solvers={method: partial(solve_instance, method) for method in (*RULES, "dual")},
    solver_option="method",
    showcase={
        "family": "klee-minty-shadow",
        "size": (8, 12, 16, 20),
        "sigma": (0, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2),
        "samples": 100,
    },
    # Files
    solve_file=files.solve_file,
    read=files.read,
    export=files.export,
    draw=plot.draw,
    options={
        "method": Option(METHODS, "the built-in method: by default dual for `solve`, shadow for `measure`"),
        "tol": Option(float, "a built-in method's certificate may miss by this; 0 decides exactly", 1e-9),
        "max_pivots": Option(int, "steps after which a built-in method is undecided", MAX_PIVOTS),
    },
    claims=_claims,
)
