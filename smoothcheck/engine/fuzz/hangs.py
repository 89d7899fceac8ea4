"""Decides what a call that was cut off is: slow, a hang, or not known to be either.

The call is shrunk to the smallest and easiest input that is still cut off, and that gets the whole
timeout in a fresh process. Slowness grows by degrees, so such an input ends. An endless loop shows a
cliff: it outlasts the timeout, while the inputs next to it are quick.
"""

import math
import time
from collections.abc import Iterator

import numpy as np

from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.attempts import Attempt
from smoothcheck.engine.fuzz.shrink import Shrinker
from smoothcheck.engine.fuzz.triage import Earlier, Triage
from smoothcheck.engine.results import TIMEOUT, Case, Finding

CLIFF = 25
"""The inputs next to a hang take at most the timeout over this. Even n! grows by less in one step."""
UNKNOWN = "unknown"
"""The kind of the limit that lists calls which may be slow or endless."""
_DELETIONS = 6
"""Along each axis, the single indices that are deleted to find the inputs next to a hang."""
_EASY, _EASIER = 1e4, 0.7
"""Hardness up to the first explains no long call. An easier input has at most the second share of it."""
_SIGMAS = np.geomspace(1e-8, 0.5, 48)


class HangTriage(Triage):
    """One call that was cut off. Afterwards either `finding` or `ended` is set."""

    ended: Attempt | None = None
    """The call itself, run to its end in a fresh process."""
    slow: tuple[Instance, float] | None = None
    """The smallest input that was found to be merely slow, and its seconds."""
    cut_off_after = 0.0
    """The seconds that the call had in the search."""
    probably_slow = False
    """A call no larger and no harder was slow, so this one is run again before it is shrunk."""
    outlasted = False
    """The call itself has outlasted the timeout in a fresh process."""
    _wide = False
    _hardest = math.inf

    def _decide(self, earlier: Earlier) -> None:
        if not self._timings and self._smallest_hangs():
            return
        if not (self.probably_slow and self._ends()):
            self._look_for_a_cliff()
        if self.finding:
            return
        if not self._ends():
            self._give_verdict(self._case, self._attempt, cliff=False)
        elif self.ended and not self.ended.was_set_up and self.ended.seconds < self.cut_off_after / CLIFF:
            self._needs_earlier_calls(earlier())  # On its own it is quick, which is a cliff too.

    def _is_repeatable(self, finding: Finding) -> bool:
        return super()._is_repeatable(finding) and not finding.evidence and bool(self._timings)

    def _short_limit(self, instance: Instance) -> float:
        """At first as short as the variant's speed allows, as each input that is cut off costs all of it."""
        probe = self._probe
        widest = probe.timeout if probe.timeout_stated else max(TIMEOUT / CLIFF, 3 * self._timings.quickest)
        return widest if self._wide else min(widest, self._timings.ample(*probe.size_and_hardness(instance)))

    def _fails(self, instance: Instance) -> Attempt | None:
        if self._probe.subject.hardness(instance) > self._hardest:
            return None
        return super()._fails(instance)

    def _patiently(self, case: Case) -> Attempt:
        with self._stopwatch.paused():
            return self._probe.patiently(case)

    def _ends(self) -> bool:
        """Whether the call itself ends when it has the whole timeout. It is given that only once."""
        if self.ended is None and not self.outlasted:
            if (attempt := self._patiently(self._case)).cut_off:
                self._attempt, self.outlasted = attempt, True
            else:
                self.ended = attempt
        return self.ended is not None

    def _smallest_hangs(self) -> bool:
        """No call has ever ended, so nothing is known of the variant's speed. This tries the smallest."""
        problem = self._problem
        family = min(problem.family.values(), key=lambda family: family.sizes[0])
        size, rng = max(family.sizes[0], problem.sizes[0]), np.random.default_rng(0)
        smallest = Case(problem.build(family.name, size, self._probe.subject.setting, rng), 0, family.name)
        if (attempt := self._patiently(smallest)).cut_off:
            self._give_verdict(smallest, attempt, cliff=True)
            return True
        with self._stopwatch.paused():
            self._probe.add_set_up(smallest)
            seconds = self._probe.warm(smallest, self._probe.timeout).seconds
        self._timings.record(*self._probe.size_and_hardness(smallest.instance), max(seconds, 1e-5))
        return False

    def _look_for_a_cliff(self) -> None:
        """A short limit may lead from a hang to an input that is only slow, so a wider one gets a turn."""
        for _ in range(3):
            self._hardest = math.inf
            self._allow(self._seconds / 2)
            if not (alone := self._fails(self._case.instance)):
                return
            instance, attempt = self._reduce(self._case.instance, alone)
            instance, cliff = (
                (instance, True) if self._probe.timeout_stated else self._descend(instance, attempt)
            )
            if instance is self._case.instance:
                if not self._ends():
                    self._give_verdict(self._case, self._attempt, cliff)
                return
            if (attempt := self._patiently(case := self._case_of(instance))).cut_off:
                self._give_verdict(case, attempt, cliff)
                return
            if attempt.was_set_up:
                self._probe.forget()
                continue
            self.slow = instance, attempt.seconds
            if self._wide or self._ends():
                return
            self._wide = True

    def _descend(self, instance: Instance, attempt: Attempt) -> tuple[Instance, bool]:
        """Moves to smaller and easier inputs while they are cut off, and tells whether it got to the edge."""
        start, given, at_edge = time.perf_counter(), instance, False

        def used() -> float:
            return (time.perf_counter() - start) / TIMEOUT

        def fails(candidate: Instance) -> bool:
            return (again := self._fails(candidate)) is not None and again.is_as_grave_as(attempt)

        with self._stopwatch.paused():
            while used() < 1 and not at_edge:
                if smaller := next(filter(fails, self._one_smaller(instance)), None):
                    shrinker = Shrinker(self._problem, smaller, fails)
                    shrinker.delete(lambda: 2 * used())
                    instance = shrinker.best
                elif easier := next(filter(fails, self._easier(instance)), None):
                    instance, self._hardest = easier, self._probe.subject.hardness(easier)
                else:
                    at_edge = True
        if instance is not given:
            self._allow(self._seconds / 4)
            instance, _ = self._shrink(instance, attempt, 1.0)
        return instance, at_edge

    def _one_smaller(self, instance: Instance) -> Iterator[Instance]:
        for axis, length in self._problem.extents(instance).items():
            for index in np.unique(np.linspace(0, length - 1, _DELETIONS).astype(int)) if length > 1 else ():
                rest = self._problem.keep(instance, axis, np.delete(np.arange(length), index))
                if valid := self._problem.repaired(rest):
                    yield valid

    def _easier(self, instance: Instance) -> list[Instance]:
        """Inputs of the same shape and less hardness, the easiest first: noisy ones, and other scalars."""
        problem, hardness = self._problem, self._probe.subject.hardness
        if (now := hardness(instance)) <= _EASY:
            return []
        rng = np.random.default_rng(0)
        nearby = [problem.add_noise(instance, sigma, rng) for sigma in _SIGMAS]
        nearby += [problem.neighbour(instance, rng) for _ in _SIGMAS]
        for key in problem.input_names if problem.repair else ():
            if isinstance(value := instance.get(key), int | float):
                for factor in (1 / 64, 1 / 8, 1 / 2, 2, 8, 64):
                    nearby.append(self._problem.repaired(instance | {key: type(value)(value * factor)}))
        return sorted((one for one in nearby if one and hardness(one) < _EASIER * now), key=hardness)

    def _give_verdict(self, case: Case, attempt: Attempt, cliff: bool) -> None:
        """The case has outlasted the timeout in a fresh process."""
        self.finding = finding = self._describe([case], attempt)
        if cliff or self._probe.timeout_stated:
            return
        if self.slow:
            size, seconds = self._problem.size_of(self.slow[0]), self.slow[1]
            seen = f"a smaller or easier input, of size {size}, is slow too, and ends after {seconds:.2g} s"
        else:
            seen = "no quick input was found next to it"
        finding.why_limit = f"it is not known whether it would end: {seen}"
        finding.evidence, self._timed_out = {"kind": UNKNOWN}, False
