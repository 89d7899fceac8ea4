"""ROUND as a mixed-integer program and in equational form, and the branchwidth of its matrix."""

import itertools
import math

import numpy as np

from smoothcheck.core.claims import SLIDES, Evidence, claim, require
from smoothcheck.core.sampling import between
from smoothcheck.core.trial import Trial, for_all, generators, instances
from smoothcheck.core.types import Instance, Ints, Rng
from smoothcheck.problems import best_subset, ilp
from smoothcheck.problems.smooth_round.claims.strategies import tiny_programs
from smoothcheck.problems.smooth_round.reference import enumerate_grid
from smoothcheck.problems.smooth_round.solver import adaptive, smoothing
from smoothcheck.problems.smooth_round.types import equational
from smoothcheck.problems.smooth_round.types.program import Program, make_program, program_of


@claim("D1", source=f"{SLIDES}, ROUND")
def milp_is_least_absolute_loss_on_the_grid(trial: Trial) -> Evidence:
    """ROUND, as a mixed-integer program, is DIRECT_1 on the grid h = H / 2^k within the box.

    The slides scale x and y alike, which fits H and not H / 2^k, and their box can forbid zero.
    Here y takes a further 2^k and both bounds are multiplied by I. The box may miss DIRECT_1's
    optimum: the only sure bound on |h| is 2 |y|_1 over the least singular value of any S columns.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp

    @for_all(program=tiny_programs(), cases=30)
    def highs_agrees_with_enumeration(program: Program) -> None:
        model, least = program.model(), float(program.value(enumerate_grid(program).H))
        found = milp(
            model.costs,
            integrality=model.integer,
            bounds=Bounds(model.lower, model.upper),
            constraints=LinearConstraint(model.matrix, model.row_lower, model.row_upper),
            options={"mip_rel_gap": 0},
        )
        require(found.success and abs(found.fun - least) < 1e-4, f"the MILP gives {found.fun}, not {least}")

    @for_all(program=tiny_programs(), cases=15)
    def singular_values_bound_the_optimum(program: Program) -> None:
        X, y, s = program.X, program.y, min(program.s, len(program.y))
        subsets = itertools.combinations(range(X.shape[1]), s)
        least = min(np.linalg.svd(X[:, subset], compute_uv=False)[-1] for subset in subsets)
        largest = np.abs(best_subset.solve(X, y, s, loss="l1").answer).max()
        require(largest * least <= 2 * np.abs(y).sum(), f"an optimum of DIRECT_1 reaches {largest:.3g}")

    # The two programs on which the slides' own form goes wrong.
    h = adaptive.certify(make_program([[1]], [1], 1, 1, [-4], [4])).h[0]
    require(h == 1, f"x = y = 1 gives h = {h}")
    H = adaptive.certify(make_program([[1]], [0], 1, 0, [2], [3])).H[0]
    require(H == 0, f"a box above zero forces H = {H}")
    highs_agrees_with_enumeration(trial)
    singular_values_bound_the_optimum(trial)
    return Evidence("MILP = enumeration")


def _matrix_and_minor(instance: Instance) -> tuple[Ints, Ints]:
    """ROUND's matrix for M = D, at enough bits to leave it generic, and its fit rows in H and P alone."""
    A, side = equational.equations(program_of(instance).truncated(30)).A, len(instance["y"])
    return A, A[:side, np.r_[:side, 2 * side : 3 * side]]


@claim("D6", source=f"{SLIDES}, step 4", refutes=True)
def branchwidth_grows_linearly(trial: Trial) -> Evidence:
    """ROUND's constraint matrix has constant branchwidth.

    It has the minor [X | -I], for Gaussian X a uniform matroid, so its width is at least
    min(M, D, ceil((M + D) / 3)) + 1. That is linear in D, and no polynomial time follows.
    """
    widths = {}

    def exact_width(instance: Instance) -> None:
        (A, minor), side = _matrix_and_minor(instance), len(instance["y"])
        width, expected = ilp.branchwidth(minor), math.ceil(2 * side / 3) + 1
        require(width == expected, f"at M = D = {side} the minor has width {width}, not {expected}")
        if side == 2:
            require(ilp.branchwidth(A) >= width, "ROUND's whole matrix is narrower than its minor")
        widths[side] = width

    @for_all(instance=instances(size=(12, 48), family="slides"), rng=generators(), cases=5)
    def balanced_cuts_are_wide(instance: Instance, rng: Rng) -> None:
        """Any tree has an edge with a third to a half of the columns on one side."""
        (_, minor), side = _matrix_and_minor(instance), len(instance["y"])
        cut = rng.permutation(2 * side)[: between(rng, 2 * side // 3, side)]
        require(ilp.connectivity(minor, cut) == len(cut) + 1, f"a balanced cut at D = {side} is narrow")

    for size in range(2, 9):
        trial.for_all(trial.problem.instances(size=size, family="slides"), exact_width, 2)
    balanced_cuts_are_wide(trial)
    return Evidence(f"D = 2..8: width {' '.join(map(str, widths.values()))}", "constant")


@claim("round-by-branch-decomposition", source=f"{SLIDES}, step 4")
@for_all(plain=tiny_programs(columns=3, rows=2), rng=generators(), cases=15)
def dynamic_program_solves_tiny_programs(plain: Program, rng: Rng) -> Evidence:
    """The dynamic program over a branch decomposition solves a tiny ROUND program exactly.

    Its tables grow exponentially with the width, so by D6 it reaches only tiny programs.
    """
    program = smoothing.smoothed(plain, 0.1, 0.5, rng)
    truncated = program.truncated(1)
    result = ilp.solve(*equational.equations(truncated))
    require(result.status == "optimal", "the equational form is infeasible")
    H = result.answer[: len(program.low)] + np.minimum(program.low, 0)
    best = adaptive.certify(program, max_bits=1).H
    allowed = (H == 0) | ((program.low <= H) & (program.high >= H))
    require(allowed.all() and np.count_nonzero(H) <= program.s, f"the dynamic program's {H} is infeasible")
    require(truncated.cost(H) == truncated.cost(best), f"the dynamic program gives {H}, not {best}")
    return Evidence(f"same optimum, {result.steps:,} states", tightness=result.steps / ilp.MAX_STATES)
