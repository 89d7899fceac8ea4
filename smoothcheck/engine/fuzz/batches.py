"""The tasks that a worker is given in a search. Each makes its own cases: a round trip a case is too slow."""

import contextlib
import math
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from smoothcheck.core.types import Instance, Rng
from smoothcheck.engine.fuzz.amplify import in_least_units, to_ordinary_range
from smoothcheck.engine.fuzz.pace import SLOW, Pace
from smoothcheck.engine.fuzz.subject import Attempt, Kind, Subject
from smoothcheck.engine.results import TIMEOUT, Case, Notable
from smoothcheck.engine.workers.clock import clock

_LEAST_SIGMA, _MOST_SIGMA = 1e-12, 0.3
_CHUNK = 32
_LEAST_UNITS_SHARE = 0.25
"""Of the recipes, once a limit is known: an absolute tolerance may fail on small ordinary numbers too."""
_LEAST_SET_UP, SET_UP_RATIO = 0.02, 5
"""A call of so many seconds was setting the variant up, if it is so many times quicker when repeated."""


def nominal_seconds(size: int, hardness: float = 1.0) -> float:
    """What a counted search takes a case to cost: it makes large and hard ones rare, but not absent."""
    return max(1e-4 * (1 + size / 8) ** 1.3, min(0.02, 1e-7 * hardness))


@dataclass
class Suspect:
    """A call that failed, and has yet to be confirmed."""

    case: Case
    attempt: Attempt
    journal: bytes
    """The worker's latest calls, ending with this one."""


@dataclass
class Tally:
    """What a batch saw."""

    cases: int = 0
    skipped: int = 0
    seconds: float = 0.0
    """What it cost, without compiling."""
    pace: Pace = field(default_factory=Pace)
    sizes: tuple[int, int] = (2**62, 0)
    most_steps: Notable | None = None
    slowest: Notable | None = None
    slowest_hardness: float = 1.0
    best: tuple[float, Case] | None = None
    """The case to breed from next, with its score."""
    suspects: list[Suspect] = field(default_factory=list)
    """The first failure of each new kind."""
    outcomes: Counter[tuple[int, bool]] = field(default_factory=Counter)
    """The calls by their size, and by whether they were judged."""
    set_up: Case | None = None
    """A call in which the variant set itself up, as by an import or by building a table."""
    journal: bytes = b""
    """The calls of a warm-up."""
    excused: float = 0.0
    """Seconds that the worker has spent compiling and warming up since its last batch."""


class _Stop(BaseException):
    """Ends a batch from any depth, Hypothesis included."""


@dataclass(kw_only=True)
class Batch:
    """Up to `count` calls, from the random stream `SeedSequence([seed, index])`."""

    seed: int
    index: int
    count: int
    limit: float
    """Seconds for one call."""
    seconds: float = math.inf
    """It stops early after so long."""
    counted: bool = False
    """No clock may steer it, so its seconds are nominal ones."""
    hardest: float = math.inf
    known: frozenset[tuple[Kind | None, bool]] = frozenset()
    """The kinds of failure that were found already, each with whether it was a fault."""
    strict: bool = False
    """A limit ends it, as a fault does."""
    ordinary_only: bool = False
    """The variant hangs on some extreme input, so more of that would only eat time."""
    set_ups: Sequence[Case] = ()
    timeout: float = TIMEOUT
    """Seconds for each of `set_ups`."""
    longest: float = 0.0
    """The longest that a call has taken so far."""

    def __call__(self, subject: Subject) -> Tally:
        subject.set_up(self.set_ups, self.timeout)
        self._subject, self._tally, self._nominal = subject, Tally(), 0.0
        self._rng = np.random.default_rng(np.random.SeedSequence([self.seed, self.index]))
        self._call_seed = int(self._rng.integers(2**31))
        self._start = time.perf_counter() - clock.slate.excused
        cpu, excused, modules, self._in_calls = time.thread_time(), clock.slate.excused, len(sys.modules), 0.0
        with contextlib.suppress(_Stop):
            self.run(subject, self._rng)
        self._tally.seconds = self._elapsed()
        if not self.counted:
            # A busy machine or a first import must not make a family look costly: it would seldom run again.
            busy = max(time.thread_time() - cpu - clock.slate.excused + excused, self._in_calls, 1e-5)
            if len(sys.modules) > modules and busy > self.seconds + self._in_calls:
                clock.slate.excused += busy - self.seconds - self._in_calls
                busy = self.seconds + self._in_calls
            self._tally.seconds = min(self._tally.seconds, busy)
        self._tally.excused, clock.slate.excused = clock.slate.excused, 0.0
        return self._tally

    def run(self, subject: Subject, rng: Rng) -> None:
        """Passes instances to `attempt`, which ends the batch."""

    def _elapsed(self) -> float:
        return self._nominal if self.counted else time.perf_counter() - clock.slate.excused - self._start

    def check_time(self) -> None:
        if self._elapsed() >= self.seconds:
            raise _Stop

    def attempt(
        self, instance: Instance | None, size: int, family: str, sigma: float = 0.0
    ) -> Attempt | None:
        """Runs the variant, unless the instance is missing or too hard for it."""
        subject = self._subject
        if instance is not None and self.ordinary_only and subject.outliers(instance):
            instance = self._made_ordinary(instance, size)
        if instance is None or (hardness := subject.hardness(instance)) > self.hardest:
            self._nominal += nominal_seconds(size)
            self.check_time()
            return None
        attempt = self._call(instance, size, hardness, family, sigma)
        # One stray entry makes a large instance extreme, and must not make each fault there a limit.
        if attempt.excess and (ordinary := self._made_ordinary(instance, size)):
            self._call(ordinary, size, subject.hardness(ordinary), family, sigma)
        self.check_time()
        return attempt

    def _made_ordinary(self, instance: Instance, size: int) -> Instance | None:
        subject, problem = self._subject, self._subject.problem
        for moved in to_ordinary_range(problem, instance):
            if moved and problem.size_of(moved) == size and not subject.outliers(moved):
                return moved
        return None

    def _call(self, instance: Instance, size: int, hardness: float, family: str, sigma: float) -> Attempt:
        if self.counted:
            self._nominal += nominal_seconds(size, hardness)
        tally = self._tally
        self._call_seed += 1
        case = Case(instance, self._call_seed, family, sigma)
        attempt = self._subject.attempt(case, self.limit)
        is_new = attempt.violation is not None and not attempt.is_among(self.known)
        if is_new:
            self.known |= {(attempt.kind, attempt.is_fault)}
            tally.suspects.append(Suspect(case, attempt, clock.slate.journal()))
        elif attempt.seconds > max(_LEAST_SET_UP, 2 * self.longest):
            self._discount_set_up(case, attempt)
        tally.outcomes[size, not attempt.skipped] += 1
        if attempt.skipped:
            tally.skipped += 1
        else:
            self._count(case, attempt, size, hardness)
        fails = is_new and (attempt.is_fault or self.strict)
        if fails or attempt.seconds > SLOW or tally.cases + tally.skipped >= self.count:
            raise _Stop
        return attempt

    def _discount_set_up(self, case: Case, attempt: Attempt) -> None:
        """Repeats a call that took a record time. If it is quick now, the search isn't charged for it."""
        start = time.perf_counter() - clock.slate.excused
        again = self._subject.attempt(case, max(self.limit, 2 * attempt.seconds)).seconds
        clock.slate.excused = time.perf_counter() - start
        if SET_UP_RATIO * again < attempt.seconds:
            clock.slate.excused += attempt.seconds - again
            attempt.seconds, self._tally.set_up = again, case
        self.longest = max(self.longest, attempt.seconds)

    def _count(self, case: Case, attempt: Attempt, size: int, hardness: float) -> None:
        tally, seconds = self._tally, attempt.seconds
        tally.cases += 1
        self._in_calls += seconds
        if not tally.sizes[0] <= size <= tally.sizes[1]:
            tally.sizes = min(tally.sizes[0], size), max(tally.sizes[1], size)
        if seconds:
            tally.pace.record(size, hardness, seconds)
            if tally.slowest is None or seconds > tally.slowest.amount:
                tally.slowest, tally.slowest_hardness = Notable(case.family, size, seconds), hardness
        if attempt.steps and (tally.most_steps is None or attempt.steps > tally.most_steps.amount):
            tally.most_steps = Notable(case.family, size, attempt.steps)
        self.consider(case, attempt)

    def consider(self, case: Case, attempt: Attempt) -> None:
        """Keeps the case that came closest to a violation."""
        if attempt.closeness > (self._tally.best[0] if self._tally.best else 0.0):
            self._tally.best = attempt.closeness, case


def recipe(
    subject: Subject, family: str, size: int, rng: Rng, noisy: bool = True
) -> tuple[Instance | None, float]:
    """A family's instance and its sigma, which is zero half of the time: any noise hides tie faults."""
    problem, draw = subject.problem, rng.random()
    instance = subject.build(family, size, rng)
    if subject.centre:
        draw = (1 + draw) / 2  # The one instance has been served without noise already.
    if not noisy or draw < 0.5:
        return instance, 0.0
    sigma = _MOST_SIGMA * (_LEAST_SIGMA / _MOST_SIGMA) ** ((2 * draw - 1) ** 1.5)
    models = list(problem.noise)
    return problem.add_noise(instance, sigma, rng, models[int(draw * 2**30) % len(models)]), sigma


def _pick(sizes: Sequence[int], rng: Rng) -> int:
    """The low end of a band comes up more often: it is the cheapest size past a threshold."""
    return sizes[int(rng.random() ** 2 * len(sizes))] if len(sizes) > 1 else sizes[0]


@dataclass(kw_only=True)
class Recipes(Batch):
    """Instances of one family."""

    family: str
    sizes: Sequence[int]
    verbatim: bool = False
    """The first one comes without noise."""

    def run(self, subject: Subject, rng: Rng) -> None:
        noisy = not self.verbatim
        for done in range(0, 2 * self.count + 8, chunk := min(_CHUNK, 1 + self.count // 4)):
            # Making several before running them keeps each part's code in the processor's caches.
            sizes = [_pick(self.sizes, rng) for _ in range(chunk)]
            made = [
                recipe(subject, self.family, size, rng, noisy or done + k > 0) for k, size in enumerate(sizes)
            ]
            for size, (instance, sigma) in zip(sizes, made, strict=True):
                self.attempt(instance and self._in_other_units(subject, instance), size, self.family, sigma)

    def _in_other_units(self, subject: Subject, instance: Instance) -> Instance:
        """Only where `repair` can restore the input's promises, and never for the user's own instance."""
        problem, has_limit = subject.problem, any(not is_fault for _, is_fault in self.known)
        applies = has_limit and problem.scales and problem.repair and not (self.verbatim or subject.centre)
        if not applies or self._rng.random() > _LEAST_UNITS_SHARE:
            return instance
        moved = in_least_units(problem, instance)
        return moved if moved and problem.size_of(moved) == problem.size_of(instance) else instance


@dataclass(kw_only=True)
class Brood(Batch):
    """A (1+1) search that accepts ties, from `parent` and now and then from a new recipe."""

    families: Sequence[tuple[str, Sequence[int]]]
    parent: tuple[float, Case] | None
    name = "bred for near-violations"
    tries = 2
    """Candidates for each call of the variant, at most."""

    def run(self, subject: Subject, rng: Rng) -> None:
        problem, tally = subject.problem, self._tally
        tally.best = self.parent
        for _ in range(self.tries * self.count + 8):
            if tally.best is None or rng.random() < 0.05:
                family, sizes = self.families[int(rng.random() * len(self.families))]
                instance, _ = recipe(subject, family, _pick(sizes, rng), rng)
            else:
                instance = problem.neighbour(tally.best[1].instance, rng)
            if instance is not None and self.promising(subject, instance):
                self.attempt(instance, problem.size_of(instance), self.name)
            self.check_time()

    def promising(self, subject: Subject, instance: Instance) -> bool:
        return True

    def consider(self, case: Case, attempt: Attempt) -> None:
        self._keep(attempt.closeness, case)

    def _keep(self, score: float, case: Case) -> None:
        if self._tally.best is None or score >= self._tally.best[0]:
            self._tally.best = score, case


@dataclass(kw_only=True)
class StepBrood(Brood):
    """Breeds toward many steps: the variant's if it tells them, else those of the problem's own solver."""

    own_steps: bool
    name = "bred for steps"
    tries = 30

    def promising(self, subject: Subject, instance: Instance) -> bool:
        """The solver is usually far quicker than the variant, which then only meets the improvements."""
        if self.own_steps:
            return True
        hardness = self._subject.hardness(instance)
        if self.counted:
            self._nominal += nominal_seconds(subject.problem.size_of(instance), hardness) / self.tries
        if hardness > self.hardest:
            return False
        clock.note(None)
        solver = next(iter(subject.problem.solvers.values()))
        steps = clock.timed(self.limit, solver, instance, subject.setting).steps
        record = self._tally.best[0] if self._tally.best else -1
        self._keep(steps, Case(instance, 0))
        return steps > record or (steps == record and self._rng.random() < 0.1)

    def consider(self, case: Case, attempt: Attempt) -> None:
        if self.own_steps:
            self._keep(attempt.steps or 0, case)


@dataclass(kw_only=True)
class Drawn(Batch):
    """Small instances from Hypothesis, whose own floats and integers are good at edge values."""

    sizes: tuple[int, int]
    name = "hypothesis"

    def run(self, subject: Subject, rng: Rng) -> None:
        from smoothcheck.core.strategies import instances, search

        problem = subject.problem
        search(
            instances(problem, subject.setting, self.sizes, 0.0),
            lambda drawn: self.attempt(dict(drawn), problem.size_of(drawn), self.name),
            self.count,
            int(rng.integers(2**31)),
        )
