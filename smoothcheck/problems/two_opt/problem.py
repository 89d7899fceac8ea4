"""The declaration of the problem `two-opt`."""

from collections.abc import Sequence

from smoothcheck.core.claims import Claim
from smoothcheck.core.options import Option
from smoothcheck.core.problem import Problem, template_beside
from smoothcheck.formats.tables import TABLE_OPTIONS
from smoothcheck.problems.two_opt import contract, families, files, moves, plot, solver
from smoothcheck.problems.two_opt.reference import reference
from smoothcheck.problems.two_opt.types import METRICS


def _claims() -> Sequence[Claim]:
    from smoothcheck.problems.two_opt.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="two-opt",
    summary="2-OPT local search for the travelling salesman in the plane",
    # Shape
    inputs={
        "points": "n x 2, in the unit square unless they come from --around",
        "distances": "n x n, between the points in the instance's metric",
        "tour": "the start: a permutation of 0 to n - 1",
        "metric": '"l1" or "l2"',
    },
    derived={"distances": contract.distances},
    unit="points",
    axes={"points": ("points", None), "tour": ("points",)},
    repair=moves.repair,
    select=moves.select,
    simplify=moves.simplify,
    # Adversary
    families=families.FAMILIES,
    sizes=(1, 320),
    dress=moves.dress,
    perturb={"box": moves.box_noise, "gaussian": moves.gaussian_noise},
    mutate=moves.mutate,
    # Contract
    check=contract.check,
    checks=contract.CHECKS,
    returns="a tour, in any rotation or direction; a generator may yield Step(tour, gain=)",
    scales=contract.scales,
    watch=contract.watch,
    objective=contract.objective,
    # Solvers
    reference=reference,
    template=template_beside(__file__),
    solvers=solver.SOLVERS,
    solver_option="rule",
    bound=solver.bound,
    showcase={"size": (8, 16, 24, 32), "sigma": (0, 1e-4, 1e-3, 1e-2, 0.1, 1)},
    # Files
    solve_file=files.solve_file,
    read=files.read,
    export=files.export,
    draw=plot.draw,
    # Options and claims
    options={
        "metric": Option(METRICS, "the metric: by default both in a search, and l1 for a table"),
        "rule": Option(tuple(solver.SOLVERS), "by default `nearby` solves and `first` is measured"),
        "tour": Option(str, "a TSPLIB tour file from which to start on a file's points"),
        **TABLE_OPTIONS,
    },
    claims=_claims,
)
