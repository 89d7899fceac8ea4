"""Turns a suspect into a finding that is small, has the gravest grade that can be shown, and replays."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.amplify import amplify
from smoothcheck.engine.fuzz.attempts import Attempt
from smoothcheck.engine.fuzz.noise_sweep import sweep_noise
from smoothcheck.engine.fuzz.probe import Probe
from smoothcheck.engine.fuzz.sequences import shortest_sequence
from smoothcheck.engine.fuzz.shrink import Shrinker
from smoothcheck.engine.results import Case, Finding

SHRINK_SECONDS = 5.0
_SHRINKING, _UNDER_NOISE = 0.7, 0.15
"""Shares of the time. The rest is for confirming in fresh workers."""
_FOR_A_LIMIT = 0.3
"""The share of the shrinking time that a limit gets, before it is amplified and again afterwards."""
_NEW_INSTANCES, _NEW_LARGEST = 40, 10
"""To start again from, the shrinker is offered so many instances of each size up to this one."""
_CONFIRMATIONS, _CONFIRMING_SECONDS = 3, 0.3
_MOST_OVERHEAD = 3
"""Compiling is off the clock up to so many times the seconds given: each fresh worker compiles again."""

Earlier = Callable[[], list[Case]]
"""Gives the calls that the suspect's worker had run, ending with the suspect."""


class Triage:
    """One suspect. `finding` holds the best so far, so that Ctrl-C loses nothing."""

    def __init__(
        self, probe: Probe, families: Sequence[Family], case: Case, attempt: Attempt, seconds: float
    ) -> None:
        self._probe, self._families, self._seconds = probe, families, seconds
        self._case, self._attempt = case, attempt
        self._problem, self._timings = probe.subject.problem, probe.timings
        self._stopwatch = probe.pool.stopwatch(most_overhead=_MOST_OVERHEAD * seconds)
        """It is paused for work that decides a verdict, which must not depend on the time for shrinking."""
        self._budget = _SHRINKING * seconds
        self._timed_out = False
        self.finding: Finding | None = None

    def run(self, earlier: Earlier, strict: bool) -> None:
        try:
            self._decide(earlier)
            finding = self.finding
            if finding and (strict or finding.grade == "fault") and self._is_repeatable(finding):
                finding.noise = sweep_noise(
                    self._problem,
                    finding.instance,
                    self._case.instance,
                    self._fails,
                    _UNDER_NOISE * self._seconds,
                )
        finally:
            self._probe.forget()
        if self.finding:
            self.finding.seconds, self.finding.shrink_timed_out = self._stopwatch.seconds, self._timed_out

    def _decide(self, earlier: Earlier) -> None:
        self.finding = seen = self._describe([self._case], self._attempt)
        if alone := self._fails(self._case.instance):
            reduced, _ = self._reduce(self._case.instance, alone)
            if self._confirm([self._case_of(reduced)]):
                return
        if not self._needs_earlier_calls(earlier()):
            seen.message = (
                f"it failed once, and not when the same calls were repeated ({seen.check}: {seen.message})"
            )
            seen.check = "flaky"

    def _is_repeatable(self, finding: Finding) -> bool:
        return len(finding.calls) == 1 and finding.check != "flaky"

    def _allow(self, seconds: float) -> None:
        """Makes sure that so much time for shrinking is left."""
        self._budget = max(self._budget, self._stopwatch.seconds + seconds)

    def _time_used(self, share: float = 1.0) -> Callable[[], float]:
        """Runs from 0 to 1 over this share of the shrinking time that is left now."""
        start = self._stopwatch.seconds
        seconds = max(1e-9, share * (self._budget - start))
        return lambda: (self._stopwatch.seconds - start) / seconds

    def _case_of(self, instance: Instance) -> Case:
        return dataclasses.replace(self._case, instance=instance)

    def _describe(self, calls: list[Case], attempt: Attempt) -> Finding:
        finding = attempt.as_finding(calls, self._problem)
        finding.found_size = self._problem.size_of(self._case.instance)
        return finding

    def _short_limit(self, instance: Instance) -> float:
        return max(
            0.25, 4 * self._attempt.seconds, self._timings.ample(*self._probe.size_and_hardness(instance))
        )

    def _fails(self, instance: Instance) -> Attempt | None:
        """How it went, if the variant fails on this instance in the suspect's way, at either grade."""
        attempt = self._probe.warm(self._case_of(instance), self._short_limit(instance))
        return attempt if attempt.kind == self._attempt.kind else None

    def _reduce(self, instance: Instance, attempt: Attempt) -> tuple[Instance, Attempt]:
        """Shrinks a fault. A limit is amplified first: as it was found, and if need be once it is small."""
        for _ in range(2):
            with self._stopwatch.paused():
                instance, attempt = amplify(self._problem, instance, attempt, self._fails)
            if attempt.is_fault:
                break
            instance, attempt = self._shrink(instance, attempt, _FOR_A_LIMIT)
        return self._shrink(instance, attempt, 1.0) if attempt.is_fault else (instance, attempt)

    def _shrink(self, instance: Instance, attempt: Attempt, share: float) -> tuple[Instance, Attempt]:
        most_excess = attempt.excess and attempt.excess + 1

        def fails(candidate: Instance) -> bool:
            nonlocal attempt
            again = self._fails(candidate)
            if again is None or not again.is_as_grave_as(attempt) or again.excess > most_excess:
                return False
            attempt = again
            return True

        shrinker = Shrinker(self._problem, instance, fails)
        shrinker.run(self._time_used(share), self._smaller)
        self._timed_out = shrinker.timed_out
        return shrinker.best, attempt

    def _smaller(self, size: int) -> Iterator[Instance]:
        rng = np.random.default_rng(self._case.seed)
        # Another family could show another fault of the same check, so the suspect's own is kept to.
        families = [family for family in self._families if family.name == self._case.family] or self._families
        for below in range(self._problem.sizes[0], min(size, _NEW_LARGEST + 1)):
            usable = [family.name for family in families if family.within(below, below)]
            for number in range(_NEW_INSTANCES if usable else 0):
                if instance := self._probe.subject.draw(usable[number % len(usable)], below, rng)[0]:
                    yield instance

    def _is_the_suspect(self, attempt: Attempt) -> bool:
        return attempt.kind == self._attempt.kind and attempt.is_as_grave_as(self._attempt)

    def _confirm(self, calls: list[Case]) -> bool:
        """Runs the calls as `replay` will. Where that is quick it is repeated, to tell luck from a fault."""
        start = time.perf_counter()
        for _ in range(_CONFIRMATIONS):
            index, attempt = self._probe.fresh(calls)
            if index != len(calls) - 1 or not self._is_the_suspect(attempt):
                return False
            if time.perf_counter() - start > _CONFIRMING_SECONDS:
                break
        self.finding = self._describe(calls, attempt)
        return True

    def _needs_earlier_calls(self, earlier: list[Case]) -> bool:
        """Whether some sequence of the calls fails in a fresh worker. The shortest becomes the finding."""
        limit = max(0.05, self._short_limit(self._case.instance))

        def fails_after(calls: list[Case]) -> list[Case] | None:
            index, attempt = self._probe.fresh(calls, limit, validate=True)
            return calls[: index + 1] if self._is_the_suspect(attempt) else None

        self._allow(self._budget / 2)
        calls = shortest_sequence(self._problem, earlier, fails_after, self._time_used)
        self._timed_out = self._stopwatch.seconds > self._budget
        return calls is not None and self._confirm(calls)
