"""The task that a worker is given in a search. It makes its own cases: a round trip a case is too slow."""

import math
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from smoothcheck.core.types import Instance, Rng
from smoothcheck.engine.fuzz.attempts import Attempt, Kind
from smoothcheck.engine.fuzz.rescaling import to_ordinary_range
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.fuzz.timings import SET_UP_RATIO, SLOW, Timings
from smoothcheck.engine.local_search import LocalSearch, Scored
from smoothcheck.engine.results import Case, CaseCost
from smoothcheck.engine.workers.clock import clock

_LEAST_SET_UP = 0.02
"""A shorter call is not suspected of having set the variant up."""
_LEAST_SECONDS = 1e-5


def nominal_seconds(size: int, hardness: float = 1.0) -> float:
    """What a counted search takes a case to cost: it makes large and hard ones rare, but not absent."""
    return max(1e-4 * (1 + size / 8) ** 1.3, min(0.02, 1e-7 * hardness))


@dataclass(frozen=True, kw_only=True)
class CallRules:
    """How every batch treats its calls. It follows from what the search has found so far."""

    limit: float
    """Seconds for one call."""
    longest: float
    """The longest that a call has taken."""
    set_ups: Sequence[Case]
    """The calls in which the variant sets itself up. Each has `timeout` seconds."""
    timeout: float
    known: frozenset[tuple[Kind | None, bool]]
    """The kinds of failure that were found already, each with whether it was a fault."""
    strict: bool
    """A limit ends the batch, as a fault does."""
    ordinary_only: bool
    """The variant hangs on some extreme input, so more of that would only eat time."""


@dataclass
class Suspect:
    """A call that failed, and has yet to be confirmed."""

    case: Case
    attempt: Attempt
    journal: bytes
    """The worker's latest calls, ending with this one."""


@dataclass
class BatchResult:
    cases: int = 0
    skipped: int = 0
    seconds: float = 0.0
    """What the batch cost, apart from overhead."""
    outcomes: Counter[tuple[int, bool]] = field(default_factory=Counter)
    """The calls by their size, and by whether they were judged."""
    suspects: list[Suspect] = field(default_factory=list)
    """The first failure of each new kind."""
    timings: Timings = field(default_factory=Timings)
    most_steps: CaseCost | None = None
    slowest: CaseCost | None = None
    slowest_hardness: float = 1.0
    nearest_miss: Scored | None = None
    """The instance that came closest to a fault."""
    longest_run: Scored | None = None
    """Where a search for many steps stands."""
    set_up: Case | None = None
    """A call in which the variant set itself up, as by an import or by building a table."""
    journal: bytes = b""
    """The calls of a warm-up."""


@dataclass(kw_only=True)
class Batch:
    """Up to `count` calls, from the random stream `SeedSequence([seed, index])`. Subclasses make them."""

    seed: int
    index: int
    count: int
    rules: CallRules
    seconds: float = math.inf
    """It stops early after so long."""
    counted: bool = False
    """No clock may steer it, so its seconds are nominal ones."""
    hardest: float = math.inf

    def __call__(self, subject: Subject) -> BatchResult:
        subject.set_up(self.rules.set_ups, self.rules.timeout)
        self._subject, self._result, self._nearest = subject, BatchResult(), LocalSearch()
        self._known, self._longest, self._stopped = set(self.rules.known), self.rules.longest, False
        self._nominal = self._in_calls = 0.0
        rng = np.random.default_rng(np.random.SeedSequence([self.seed, self.index]))
        self._call_seed = int(rng.integers(2**31))
        self._wall, cpu, modules = clock.stopwatch(), clock.stopwatch(time.thread_time), len(sys.modules)
        self.run(subject, rng)
        seconds = self._elapsed()
        if not self.counted:
            # A busy machine or a first import must not make a family look costly: it would seldom run again.
            seconds = min(seconds, max(cpu.seconds, self._in_calls))
            if len(sys.modules) > modules and seconds > (planned := self.seconds + self._in_calls):
                clock.discount(seconds - planned)
                seconds = planned
        self._result.seconds, self._result.nearest_miss = max(seconds, _LEAST_SECONDS), self._nearest.current
        return self._result

    def run(self, subject: Subject, rng: Rng) -> None:
        """Passes instances to `attempt` until the batch `is_over`."""
        raise NotImplementedError

    def is_over(self) -> bool:
        return self._stopped or self._elapsed() >= self.seconds

    def attempt(
        self, instance: Instance | None, size: int, family: str, sigma: float = 0.0
    ) -> Attempt | None:
        """Runs the variant, unless the instance is missing or too hard for it."""
        subject = self._subject
        if instance is not None and self.rules.ordinary_only and subject.outliers(instance):
            instance = self._made_ordinary(instance)
        if instance is None or (hardness := subject.hardness(instance)) > self.hardest:
            self._nominal += nominal_seconds(size)
            return None
        attempt = self._call(instance, size, hardness, family, sigma)
        # One stray entry makes a large instance extreme, and must not make each fault there a limit.
        if attempt.excess and not self._stopped and (ordinary := self._made_ordinary(instance)):
            self._call(ordinary, size, subject.hardness(ordinary), family, sigma)
        return attempt

    def _elapsed(self) -> float:
        return self._nominal if self.counted else self._wall.seconds

    def _made_ordinary(self, instance: Instance) -> Instance | None:
        subject = self._subject
        return next(
            (one for one in to_ordinary_range(subject.problem, instance) if not subject.outliers(one)), None
        )

    def _call(self, instance: Instance, size: int, hardness: float, family: str, sigma: float) -> Attempt:
        if self.counted:
            self._nominal += nominal_seconds(size, hardness)
        result, rules = self._result, self.rules
        self._call_seed += 1
        case = Case(instance, self._call_seed, family, sigma)
        attempt = self._subject.attempt(case, rules.limit)
        is_new = attempt.violation is not None and not attempt.is_among(self._known)
        if is_new:
            self._known.add((attempt.kind, attempt.is_fault))
            result.suspects.append(Suspect(case, attempt, clock.shared.journal()))
        elif attempt.seconds > max(_LEAST_SET_UP, 2 * self._longest):
            self._discount_set_up(case, attempt)
        result.outcomes[size, not attempt.skipped] += 1
        if attempt.skipped:
            result.skipped += 1
        else:
            self._count(case, attempt, size, hardness)
        fails = is_new and (attempt.is_fault or rules.strict)
        self._stopped = fails or attempt.seconds > SLOW or result.cases + result.skipped >= self.count
        return attempt

    def _discount_set_up(self, case: Case, attempt: Attempt) -> None:
        """Repeats a call that took a record time. If it is quick now, the search isn't charged for it."""
        with clock.setting_up():
            again = self._subject.attempt(case, max(self.rules.limit, 2 * attempt.seconds)).seconds
        if SET_UP_RATIO * again < attempt.seconds:
            clock.discount(attempt.seconds - again)
            attempt.seconds, self._result.set_up = again, case
        self._longest = max(self._longest, attempt.seconds)

    def _count(self, case: Case, attempt: Attempt, size: int, hardness: float) -> None:
        result, seconds = self._result, attempt.seconds
        result.cases += 1
        self._in_calls += seconds
        if seconds:
            result.timings.record(size, hardness, seconds)
            if result.slowest is None or seconds > result.slowest.amount:
                result.slowest, result.slowest_hardness = CaseCost(case.family, size, seconds), hardness
        if attempt.steps and (result.most_steps is None or attempt.steps > result.most_steps.amount):
            result.most_steps = CaseCost(case.family, size, attempt.steps)
        if attempt.closeness:
            self._nearest.offer(case.instance, attempt.closeness)
