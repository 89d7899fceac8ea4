"""The search and its certificate against enumeration, and how quickly they answer."""

import dataclasses
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import SLIDES, Evidence, claim, require
from smoothcheck.core.trial import FALLBACKS, Trial, for_all, generators, instances
from smoothcheck.core.types import Instance, Rng
from smoothcheck.problems import lasso
from smoothcheck.problems.regression.families import planted
from smoothcheck.problems.regression.scaling import rescale
from smoothcheck.problems.smooth_round.claims.strategies import tiny_programs
from smoothcheck.problems.smooth_round.reference import enumerate_grid
from smoothcheck.problems.smooth_round.solver import adaptive, smoothing, solve
from smoothcheck.problems.smooth_round.types.program import Program, program_of
from smoothcheck.problems.smooth_round.types.solution import Solution

_MOST_WORK = 3000
"""The most grid points times rows that one case enumerates."""


def _require_same(ours: Solution, theirs: Solution) -> None:
    """A certified answer is the enumeration's only optimum; any other is within 2E of the best."""
    program, certificate = theirs.program, ours.certificate
    excess = program.value(ours.H) - program.value(theirs.H)
    require(0 <= excess <= 2 * certificate.error, f"{ours.H} is {float(excess):.3g} off the best, {theirs.H}")
    if ours.status == "optimal":
        require(excess == 0 < theirs.certificate.gap, f"{ours.H} was certified, but {theirs.H} is as good")
    else:
        gap = theirs.certificate.gap
        require(gap <= 4 * certificate.error, f"a gap of {float(gap):.3g}, above 4E, was not certified")
    if certificate.runner_up is not None:
        off = abs(Fraction(certificate.gap) - Fraction(theirs.certificate.gap))
        require(off <= 2 * certificate.error, f"the gap to the runner-up is off by {float(off):.3g}")


@claim("D3", source=f"{SLIDES}, step 3")
def lead_above_twice_the_error_proves_the_optimum(trial: Trial) -> Evidence:
    """A truncated lead of more than 2E proves the one optimum, and a true gap above 4E is always proved.

    The slides fix b in advance. Here it rises until the lead is proved, or to a cap.
    """
    statuses = []
    none_or_some = st.sampled_from([0.0, 0.1])

    @for_all(plain=tiny_programs(), noise=none_or_some, tilt=none_or_some, rng=generators(), cases=80)
    def at_each_cap(plain: Program, noise: float, tilt: float, rng: Rng) -> None:
        program = smoothing.smoothed(plain, noise, tilt, rng)
        truth = enumerate_grid(program)
        for cap in 0, 1, 2, 3, 5, 8, None:
            solution = adaptive.certify(program, bits=0, max_bits=cap)
            _require_same(solution, truth)
            statuses.append(solution.status)

    at_each_cap(trial)
    return Evidence(f"{statuses.count('optimal')} of {len(statuses)} certified, all right", "gap > 2E")


@claim("smooth-round-fast-paths")
def first_truncation_certifies_quickly(trial: Trial) -> Evidence:
    """In 95% of runs on planted samples with 8 columns, the first truncation of the first draw answers;
    in 95%, the certificate takes at most 2000 steps.
    """
    # Without its relaxations the search is still right, by trying nearly every point.
    samples, most = trial.count(30), 2000
    drawn = (planted(trial.rng, 24, 8, 3, 0.25) for _ in range(samples))
    runs = [solve(X, y, 3, max_steps=most) for X, y, _ in drawn]
    fallbacks = trial.answered_by("first-bits", runs, "planted samples")
    slow = sum(run.status != "optimal" or not run.H.any() for run in runs)
    trial.at_most(slow, samples, FALLBACKS, f"no certified fit within {most} steps")
    trial.cases -= samples  # Both tests saw the same samples.
    steps = np.median([run.steps for run in runs])
    return Evidence(
        f"median {steps:.0f} steps; fallbacks: {fallbacks}", f"{most} steps; {FALLBACKS:.0%} of runs"
    )


@claim("smooth-round-agreement")
def branch_and_bound_matches_exact_enumeration(trial: Trial) -> Evidence:
    """Branch and bound finds the enumeration's winner, and its gap within 2E."""

    @for_all(instance=instances(size=(1, 6)), cases=50)
    def on_a_program(instance: Instance) -> None:
        program = program_of(instance)
        while program.points * len(program.y) > _MOST_WORK and program.s > 0:
            program = dataclasses.replace(program, s=program.s - 1)
        _require_same(adaptive.certify(program), enumerate_grid(program))

    @for_all(instance=instances(size=(2, 4)), cases=10)
    def on_a_sample(instance: Instance) -> None:
        vectors, _ = rescale(instance["X"][:8], instance["y"][:8])
        ours = solve(vectors[:-1].T, vectors[-1], 2, k=1, noise=0.1)
        _require_same(ours, enumerate_grid(ours.program))

    @for_all(instance=instances(size=(2, 6), family="slides"), cases=5)
    def on_the_box(instance: Instance) -> None:
        """Both searches are given one program. Each end of its box is 2 to 3 half-steps from the seed."""
        X, y = instance["X"], instance["y"]
        program, centre = solve(X, y, 2, k=1, lam=0.1).program, lasso.reference(X, y, 0.1).answer
        reaches = np.array([2 * centre - program.low, program.high - 2 * centre])
        require(
            (np.abs(reaches - 2.5) < 0.6).all(), "the box is not the radius round the exact LASSO's answer"
        )

    on_a_program(trial)
    on_a_sample(trial)
    on_the_box(trial)
    return Evidence("same winner and gap")
