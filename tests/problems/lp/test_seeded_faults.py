"""Each claim must fail when a realistic fault is patched into the code that it is about."""

import numpy as np

from smoothcheck.problems.lp import PROBLEM
from smoothcheck.problems.lp.families import constructions
from smoothcheck.problems.lp.kernels import dual, primal, proof
from smoothcheck.problems.lp.kernels.algebra import LOST
from smoothcheck.problems.lp.solver import halfspace, methods, phases
from smoothcheck.problems.lp.types import PINNED, Solution
from tests.support import seeded_fault_tests, wrapped


def with_rule(wrong, right):
    def change(walk, A, b, c, u, nudge, scales, rule, *rest):
        return walk(A, b, c, u, nudge, scales, wrong if rule == right else rule, *rest)

    return wrapped(primal, "walk", change)


def single_precision_start(walk, A, b, c, u, *rest):
    return walk(A, b, c, u.astype(np.float32).astype(np.float64), *rest)


def noise_on_b_alone(monkeypatch):
    monkeypatch.setitem(PROBLEM.noise, "both", PROBLEM.noise["b"])


def no_perturbation_of_ties(walk, A, b, c, u, nudge, *rest):
    return walk(A, b, c, u, 0 * nudge, *rest)


def overlooks_the_last_row(walk, A, b, *rest):
    rule, basis = rest[4], rest[7]
    seen = rule == primal.NEAREST or len(b) - 1 in basis
    return walk(A, b if seen else np.append(b[:-1], 1e300), *rest)


def trusts_the_floats(examined, *arguments):
    """Skips the proof, so the dual method's shifted costs go unnoticed."""
    return examined(*arguments)[0], True


def dual_gives_up(run, A, b, c, limit, members, edges):
    members.fill(PINNED)
    return LOST, -1, 0


def rule_gives_up(rule):
    return wrapped(primal, "walk", lambda walk, *given: (LOST, -1, 0) if given[6] == rule else walk(*given))


def makes_no_pivot(propose, A, b, c, *_):
    return Solution(0 * c, "optimal", 0.0, 0, 0 * c, 0 * b), True


def always_infeasible(propose, A, b, *_):
    return Solution("infeasible", "infeasible", None, 0, multipliers=0 * b), True


IDLE = wrapped(methods, "propose", makes_no_pivot)
FAULTS = {
    "B8": wrapped(halfspace, "homogenised", lambda rows, A, b: rows(A, b)[:-1]),
    "C1": wrapped(constructions, "shadow_direction", lambda direction, d: -direction(d)),
    "C2": wrapped(primal, "walk", single_precision_start),
    "C3": [noise_on_b_alone, IDLE],
    "C5": wrapped(phases, "_phase_one", lambda *_: None),
    "C6": [wrapped(primal, "walk", overlooks_the_last_row), IDLE],
    "C7": with_rule(primal.STEEPEST, primal.DANTZIG),
    "lp-shadow-path": with_rule(primal.DANTZIG, primal.SHADOW),
    "lp-duality": [
        wrapped(methods, "_examined", trusts_the_floats),
        wrapped(methods, "_propose_by_dual", always_infeasible),
    ],
    "lp-no-cycling": [wrapped(primal, "walk", no_perturbation_of_ties), IDLE],
    "lp-fast-paths": [
        wrapped(dual, "run", dual_gives_up),
        *map(rule_gives_up, (primal.SHADOW, primal.DANTZIG, primal.BLAND, primal.STEEPEST)),
        wrapped(phases, "_phase_one", lambda _, program, state, *rest: setattr(state, "ending", LOST)),
        wrapped(phases, "polished", lambda _, A, b, c, limit, state: state),
        wrapped(proof, "prove", lambda prove, *given: (False, prove(*given)[1])),
        wrapped(methods, "flaw", lambda *_: "nothing holds within tol"),
    ],
    "lp-agreement": with_rule(primal.DANTZIG, primal.STEEPEST),
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
