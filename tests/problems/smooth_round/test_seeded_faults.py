"""Every claim must notice a realistic fault in the code that it speaks of."""

import dataclasses

import numpy as np

from smoothcheck.problems import ilp
from smoothcheck.problems.smooth_round import PROBLEM, Certificate, Program
from smoothcheck.problems.smooth_round.solver import adaptive, search, smoothing
from smoothcheck.problems.smooth_round.types import equational
from tests.support import replaced, seeded_fault_tests, wrapped


def after(owner, name, change):
    """A fault: `change(result, *arguments)` replaces what a function returns."""
    return wrapped(owner, name, lambda original, *args: change(original(*args), *args))


def scaled_like_the_slides(model, program):
    matrix = model.matrix.copy()
    matrix[: len(program.y), : len(program.low)] = program.X
    return dataclasses.replace(model, matrix=matrix)


def floored(truncated, program, bits):
    return dataclasses.replace(truncated, matrix=np.floor(np.ldexp(program.X, bits)).astype(np.int64))


def runner_up_on_another_support(found, truncated, *_):
    """The runner-up is taken to differ in I, not merely in H."""
    if len(found.points) == 2 and np.array_equal(found.points[0] != 0, found.points[1] != 0):
        zero = np.zeros_like(found.points[0])
        return found._replace(points=[found.points[0], zero], costs=[found.costs[0], truncated.cost(zero)])
    return found


def any_lead_certifies(margin):
    return replaced(Certificate, "holds", property(lambda self: self.gap >= margin))


def box_rounded_down(box, centre, radius, k):
    return box[0], np.floor((centre + radius) * 2**k).astype(np.int64)


def variance_for_deviation(noisy, plain, noise, tilt, rng):
    return dataclasses.replace(noisy, y=plain.y + (noisy.y - plain.y) * noise)


def tilt_too_narrow(noisy, *_):
    return dataclasses.replace(noisy, tilt=noisy.tilt * 0.1)


def wrong_sense(equations, truncated):
    return equations._replace(c=-equations.c)


def relaxation_gives_up(kernel, *given):
    """Within so wide a tolerance, the first basis passes for an optimum."""
    return kernel(*given[:-2], 1e300, given[-1])


def searches_nothing(best_points, truncated, *_):
    zero = np.zeros_like(truncated.tilt)
    return search.BestPoints([zero], [truncated.cost(zero)], 0, True)


FAULTS = {
    "D1": after(Program, "model", scaled_like_the_slides),
    "D2": after(smoothing, "box", lambda box, centre, radius, k: (box[0] >> k, box[1] >> k)),
    "D2-grid": after(smoothing, "box", box_rounded_down),
    "D2-loss": after(Program, "loss", lambda loss, program, h: loss * len(program.y)),
    "D2-perturbation": after(smoothing, "smoothed", variance_for_deviation),
    "D2-truncation": after(Program, "truncated", floored),
    "D3": any_lead_certifies(1e-30),
    "D4": any_lead_certifies(0),
    "D5": after(smoothing, "smoothed", tilt_too_narrow),
    "D6": after(ilp, "branchwidth", lambda width, A: min(width, 3)),
    "D8": after(Program, "coefficients", lambda h, program, H: h / 2),
    "round-by-branch-decomposition": after(equational, "equations", wrong_sense),
    "smooth-round-agreement": [
        after(search, "best_points", runner_up_on_another_support),
        after(smoothing, "lasso_seed", lambda centre, *_: 0 * centre),
    ],
    "smooth-round-fast-paths": [
        replaced(adaptive, "_FIRST_ERROR", 1.0),
        wrapped(search, "branch_and_bound", relaxation_gives_up),
        wrapped(search, "best_points", searches_nothing),
    ],
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
