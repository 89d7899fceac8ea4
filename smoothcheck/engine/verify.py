"""Runs claims in workers, so that a kernel that hangs or crashes fails its claim and no more."""

import functools
import time
from collections.abc import Mapping, Sequence
from typing import Any

from smoothcheck.core.claims import Claim, Evidence, Outcome
from smoothcheck.core.errors import Skip, unknown
from smoothcheck.core.problem import Problem
from smoothcheck.core.trial import PROFILES, Trial, evaluate
from smoothcheck.core.types import Instance
from smoothcheck.engine.calls import Ready, call
from smoothcheck.engine.loading import Named
from smoothcheck.engine.results import Progress, VerifyResult
from smoothcheck.engine.variant import Returned, Variant
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.pool import Pool, Work
from smoothcheck.engine.workers.worker import Died

_LIMIT = 60.0
"""CPU seconds for one claim at the quick profile. It grows with the profile's cases."""


def _reference_keeps_contract(problem: Problem, options: Mapping[str, Any], trial: Trial) -> Evidence:
    assert problem.reference
    reference = Variant(problem.reference, problem)
    setting = problem.setting(options, takes=reference.takes)

    def test(instance: Instance) -> None:
        def watched(ready: Ready) -> Returned:
            return ready(problem.watch(instance, setting) if problem.watch else None)

        try:
            answer, _ = call(reference, problem, instance, 0, None, watched)
            problem.judge(instance, answer, setting)
        except Skip:
            trial.cases -= 1

    trial.for_all(problem.instances(**options), test, 100)
    return Evidence("no violation", vacuous=not trial.cases)


def claims_of(problem: Problem, options: Mapping[str, Any] | None = None) -> list[Claim]:
    """The problem's own claims, and if it has a reference, that this passes the check."""
    claims = list(problem.load_claims())
    own = {name: value for name, value in (options or {}).items() if name in problem.options}
    problem.setting(own)
    if problem.reference:
        test = functools.partial(_reference_keeps_contract, problem, own)
        claims.append(Claim(f"{problem.name}-reference", "the reference keeps the contract", test))
    return claims


def _evaluate(
    problem: int,
    claim: int,
    profile: str,
    seed: int,
    options: Mapping[str, Any] | None,
    problems: Sequence[Named[Problem]],
) -> Outcome:
    chosen = problems[problem].value
    return clock.timed(
        _LIMIT * PROFILES[profile], evaluate, claims_of(chosen, options)[claim], chosen, profile, seed
    )


def _next_problem(left: dict[int, list[int]], own: int | None, busy: set[int]) -> int:
    """A worker keeps to its problem, or takes one that nobody has, so that little is compiled twice."""
    if own in left:
        return own
    return next((index for index in left if index not in busy), max(left, key=lambda index: len(left[index])))


def verify(
    problems: Sequence[Named[Problem]],
    profile: str,
    seed: int,
    jobs: int | None,
    options: Mapping[str, Any] | None,
    progress: Progress,
) -> VerifyResult:
    if profile not in PROFILES:
        raise unknown("profile", profile, PROFILES)
    start, claims = time.perf_counter(), [claims_of(problem.value) for problem in problems]
    left = {index: list(range(len(own))) for index, own in enumerate(claims) if own}
    outcomes: dict[tuple[int, int], Outcome] = {}
    running: dict[int, tuple[int, int]] = {}

    def take_turns(worker: int) -> Work[None]:
        """One worker's claims."""
        problem = None
        while left:
            problem = _next_problem(left, problem, {other for other, _ in running.values()})
            running[worker] = problem, (index := left[problem].pop(0))
            if not left[problem]:
                del left[problem]
            doing = " ".join(claims[p][c].id for p, c in running.values())
            progress(doing, len(outcomes) / sum(map(len, claims)))
            outcome = yield functools.partial(_evaluate, problem, index, profile, seed, options)
            if isinstance(outcome, Died):
                name, failure = problems[problem].value.name, f"{outcome.cause}: {outcome}"
                outcome = claims[problem][index].outcome(name, "failed", failure=failure)
            outcomes[running.pop(worker)] = outcome

    with Pool(problems, jobs) as pool:
        list(pool.drive(map(take_turns, range(pool.jobs))))
    return VerifyResult(
        profile, seed, [outcomes[key] for key in sorted(outcomes)], time.perf_counter() - start
    )
