"""ROUND as the engine sees it."""

from collections.abc import Sequence

from smoothcheck.core.claims import Claim
from smoothcheck.core.options import Option
from smoothcheck.core.problem import Problem, template_beside
from smoothcheck.formats.tables import TARGET_OPTIONS
from smoothcheck.problems.regression.contract import scales
from smoothcheck.problems.regression.types import AXES
from smoothcheck.problems.smooth_round import contract, files, moves, plot
from smoothcheck.problems.smooth_round.families import FAMILIES
from smoothcheck.problems.smooth_round.reference import as_variant
from smoothcheck.problems.smooth_round.solver.within_tolerance import solve_instance


def _claims() -> Sequence[Claim]:
    from smoothcheck.problems.smooth_round.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="smooth-round",
    summary="ROUND: the best sparse fit in absolute loss whose coefficients lie on a grid",
    # Shape
    inputs={
        "X": "M x D design",
        "y": "M targets",
        "s": "the most non-zeros, from 1 to D",
        "k": "the grid's bits: the coefficients are h = H / 2^k",
        "low": "D whole lower bounds on H itself, not on h; H[d] = 0 is allowed even if low[d] > 0",
        "high": "D whole upper bounds on H, included; H[d] = 0 is allowed even if high[d] < 0",
    },
    unit="columns",
    axes=AXES | {"low": ("columns",), "high": ("columns",)},
    repair=moves.repair,
    simplify=moves.simplify,
    # Adversary
    families=FAMILIES,
    sizes=(1, 260),
    dress=moves.dress,
    perturb=moves.NOISE,
    mutate=moves.mutate,
    hardness=contract.hardness,
    # Contract
    check=contract.check,
    checks={
        "too-dense": "at most s entries of H are non-zero",
        "outside-box": "each H[d] is zero, or from low[d] to high[d]",
        "not-optimal": "the loss is within a share tol of the least on the grid, rounding aside",
    },
    returns="H: D whole numbers that minimise mean(abs(X @ H / 2**k - y))",
    tol=1e-6,
    scales=scales,
    passes_agree=True,
    # Solvers
    reference=as_variant,
    template=template_beside(__file__),
    solvers={"branch-and-bound": solve_instance},
    showcase={"size": (8, 12, 16, 20, 24), "sigma": (0, 0.01, 0.1, 1), "family": ("slides",), "samples": 40},
    # Files
    solve_file=files.solve_file,
    read=files.read,
    export=files.export,
    draw=plot.draw,
    options={
        "s": Option(int, "the most non-zeros; a table needs it"),
        "k": Option(int, f"coefficients are multiples of 2^-k; for a table, {files.TABLE_K} by default"),
        "radius": Option(float, "for a table: the box's reach from the LASSO seed", files.TABLE_RADIUS),
        "lam": Option(float, "for a table: the seed's penalty; by default, one that shrinks little"),
        "noise": Option(float, "for a table: the noise's standard deviation; 0 gives plain ROUND"),
        "tilt": Option(float, "for a table: the range of the random linear term"),
        "restarts": Option(int, "for a table: further draws when one doesn't certify", 2),
        "max_bits": Option(int, "for a table: the cap on b"),
        "max_steps": Option(int, "for a table: the most nodes and pivots"),
        **TARGET_OPTIONS,
    },
    claims=_claims,
)
