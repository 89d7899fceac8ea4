"""Turns a suspect into a finding that replays, or clears it as slow."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from smoothcheck.core.errors import Violation
from smoothcheck.core.findings import Case, Finding
from smoothcheck.core.problem import Family
from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.batches import recipe
from smoothcheck.engine.fuzz.ladder import ladders
from smoothcheck.engine.fuzz.pace import LONGEST, SECOND, UNCOMPARED
from smoothcheck.engine.fuzz.probe import Probe
from smoothcheck.engine.fuzz.shrink import Shrinker
from smoothcheck.engine.fuzz.subject import Attempt, kind

SHRINK_SECONDS = 5.0
_SHRINKING, _LADDER = 0.7, 0.15
"""Shares of the time. The rest is for confirming in fresh workers."""
_NEW_INSTANCES, _NEW_LARGEST = 40, 10
_CONFIRMATIONS = 3


class Triage:
    """One suspect. `finding` holds the best so far, so that Ctrl-C loses nothing."""

    def __init__(
        self,
        probe: Probe,
        families: Sequence[Family],
        case: Case,
        attempt: Attempt,
        limit: float,
        seconds: float,
    ) -> None:
        assert attempt.violation
        self._probe, self._families, self._case, self._seconds = probe, families, case, seconds
        self._problem, self._pace = probe.subject.problem, probe.pace
        self._kind, self._limit = kind(attempt.violation), max(limit, SECOND)
        self._hangs = self._kind[0] == "hang"
        self._confirming, probe.excused = 0.0, 0.0
        self._start = time.perf_counter()
        # A fresh worker compiles the variant again. A hang's confirmation is apart from the budget.
        self._budget = max(seconds / 4, _SHRINKING * seconds - (0 if self._hangs else probe.start_up))
        self.finding = None if self._hangs else self._describe([case], attempt)

    def run(self, earlier: Callable[[], list[Case]]) -> Finding | None:
        """`earlier` gives the calls that the suspect's worker had run, ending with the suspect."""
        try:
            if self._hangs and not self._pace:
                self._try_smallest()
            elif not self._on_its_own() and not self._after(earlier()) and self.finding:
                seen = f"{self.finding.check}: {self.finding.message}"
                self.finding.check = "flaky"
                self.finding.message = f"it failed once, and not when the same calls were repeated ({seen})"
            if self.finding and len(self.finding.calls) == 1 and self.finding.check != "flaky" and self._pace:
                shrunk, seconds = self.finding.instance, _LADDER * self._seconds
                self.finding.noise = ladders(self._problem, shrunk, self._case.instance, self._fails, seconds)
        finally:
            self._probe.forget()
        if self.finding:
            self.finding.seconds = self._spent()
        return self.finding

    def _spent(self) -> float:
        """Seconds so far, apart from a hang's confirmation and, within reason, from compiling."""
        excused = self._confirming + min(self._probe.excused, 3 * self._seconds)
        return time.perf_counter() - self._start - excused

    def _stopwatch(self, share: float = 1.0) -> Callable[[], float]:
        """Runs from 0 to 1 over this share of the shrinking time that is left now."""
        start = self._spent()
        seconds = max(1e-9, share * (self._budget - start))
        return lambda: (self._spent() - start) / seconds

    def _describe(self, calls: list[Case], attempt: Attempt, limit: float | None = None) -> Finding:
        violation, size_of = attempt.violation, self._problem.size_of
        assert violation
        return Finding(
            violation.check, violation.message, calls, size_of(calls[-1].instance), attempt.answer,
            violation.evidence, limit or self._limit, found_size=size_of(self._case.instance),
        )  # fmt: skip

    def _same(self, violation: Violation | None) -> bool:
        return violation is not None and kind(violation) == self._kind

    def _short_limit(self, instance: Instance) -> float:
        cut_off = self._pace.cut_off(*self._probe.place(instance))
        return min(self._limit, cut_off if self._hangs else max(0.25, cut_off))

    def _fails(self, instance: Instance) -> bool:
        case = dataclasses.replace(self._case, instance=instance)
        return self._same(self._probe.warm(case, self._short_limit(instance)).violation)

    def _confirm(self, calls: list[Case]) -> bool:
        """Runs the calls as `replay` will. Where that is quick it is repeated, to tell luck from a fault."""
        limit = self._pace.full_limit(*self._probe.place(calls[-1].instance)) if self._hangs else self._limit
        if self._hangs and limit > LONGEST:
            return False
        start, limit = time.perf_counter(), limit + 2 * self._probe.first_call
        for _ in range(_CONFIRMATIONS):
            index, attempt = self._probe.fresh(calls, limit)
            if self._hangs:
                self._confirming += time.perf_counter() - start
            if index != len(calls) - 1 or not self._same(attempt.violation):
                return False
            if time.perf_counter() - start > 0.3:
                break
        self.finding = self._describe(calls, attempt, limit)
        return True

    def _try_smallest(self) -> None:
        """No call has ever finished. Starts from the smallest instance, and works up from there."""
        problem, rng = self._problem, np.random.default_rng(0)
        family = min(problem.family.values(), key=lambda family: family.sizes[0])

        def case_of(size: int) -> Case:
            instance = problem.build(family.name, size, self._probe.subject.setting, rng)
            return Case(instance, self._case.seed + size, family.name)

        size = max(family.sizes[0], problem.sizes[0])
        smallest, start = case_of(size), time.perf_counter()
        _, attempt = self._probe.fresh([smallest, smallest], UNCOMPARED)  # A first call is not timed.
        self._confirming = time.perf_counter() - start
        if self._same(attempt.violation):
            self.finding = self._describe([smallest], attempt, UNCOMPARED)
            return
        self._probe.first_call = self._confirming
        self._pace.record(*self._probe.place(smallest.instance), max(attempt.seconds, 1e-5))
        while (larger := family.within(2 * size, problem.size_of(self._case.instance))) and self._spent() < 1:
            if self._fails((case := case_of(size := larger[0])).instance):
                self._case = dataclasses.replace(case, seed=self._case.seed)
                break
        self._on_its_own()

    def _smaller(self, size: int) -> Iterator[Instance]:
        rng = np.random.default_rng(self._case.seed)
        # Another family could show another fault of the same check, so the suspect's own is kept to.
        families = [family for family in self._families if family.name == self._case.family] or self._families
        for below in range(self._problem.sizes[0], min(size, _NEW_LARGEST + 1)):
            usable = [family.name for family in families if family.within(below, below)]
            for number in range(_NEW_INSTANCES if usable else 0):
                if instance := recipe(self._probe.subject, usable[number % len(usable)], below, rng)[0]:
                    yield instance

    def _on_its_own(self) -> bool:
        """Whether the suspect needs no earlier call. For a hang, also true when it was cleared as slow."""
        if not self._fails(self._case.instance):
            return False
        shrinker = Shrinker(self._problem, self._case.instance, self._fails)
        shrinker.run(self._stopwatch(), self._smaller)
        trail = shrinker.trail
        while self._hangs and len(trail) > 1 and not self._fails(trail[-1]):
            trail.pop()  # A hiccup of the machine passed for a hang.
        if self._confirm([dataclasses.replace(self._case, instance=trail[-1])]):
            return True
        return self._hangs and self._fails_after([self._case]) is not None

    def _fails_after(self, calls: list[Case]) -> list[Case] | None:
        """The calls up to the first that fails in the suspect's way, if any does."""
        limit = max(self._short_limit(self._case.instance), 0.05) if self._hangs else self._limit
        index, attempt = self._probe.fresh(calls, limit + 2 * self._probe.first_call, vouch=True)
        return calls[: index + 1] if self._same(attempt.violation) else None

    def _after(self, earlier: list[Case]) -> bool:
        """Looks for the shortest sequence of calls that fails in a fresh worker."""
        self._budget = max(self._budget, self._spent() + self._budget / 2)
        lengths = [*(n for n in (1, 2, 8, 128) if n < len(earlier)), len(earlier)]
        if not (calls := next(filter(None, (self._fails_after(earlier[-n:]) for n in lengths)), None)):
            return False
        calls = self._drop_calls(calls)
        for position in reversed(range(len(calls) if len(calls) <= 4 else 0)):
            calls = self._shrink_call(calls, position)
        return self._confirm(calls)

    def _drop_calls(self, calls: list[Case]) -> list[Case]:
        run = len(calls)
        while run > 1:
            run, start = (run + 1) // 2, 0
            while start < len(calls) - 1 and self._spent() < self._budget:
                shorter = self._fails_after(calls[:start] + calls[min(start + run, len(calls) - 1) :])
                calls, start = (shorter, start) if shorter else (calls, start + run)
        return calls

    def _shrink_call(self, calls: list[Case], position: int) -> list[Case]:
        def with_instance(instance: Instance) -> list[Case]:
            changed = dataclasses.replace(calls[position], instance=instance)
            return [*calls[:position], changed, *calls[position + 1 :]]

        def fails(instance: Instance) -> bool:
            return len(self._fails_after(with_instance(instance)) or ()) == len(calls)

        shrinker = Shrinker(self._problem, calls[position].instance, fails)
        shrinker.run(self._stopwatch(1 / (position + 1)))
        return with_instance(shrinker.best)
