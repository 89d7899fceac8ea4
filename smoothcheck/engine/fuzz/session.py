"""One run of `fuzz`: warm up, search, examine each suspect, and keep the count."""

import dataclasses
import functools
import itertools
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError, Skip
from smoothcheck.core.findings import Case, FuzzResult, Notable, Progress
from smoothcheck.core.problem import Family
from smoothcheck.engine import saved
from smoothcheck.engine.fuzz.batches import Batch, Recipes, Tally
from smoothcheck.engine.fuzz.pace import SECOND, UNCOMPARED
from smoothcheck.engine.fuzz.probe import Probe, blame, history
from smoothcheck.engine.fuzz.schedule import Schedule
from smoothcheck.engine.fuzz.subject import Attempt, Subject, kind, unpack
from smoothcheck.engine.fuzz.triage import Triage
from smoothcheck.engine.variant import answer_of, numba_seeder
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.slate import read_notes
from smoothcheck.engine.workers.worker import Died

_ROUND = 32
"""A counted search plans so many batches at a time, however many workers there are."""
_WARM_UP_SIZES = (0, 5, 8)
_PATIENCE = 5.0
"""The seconds to spend on examining calls that turn out to be only slow."""
_GIVE_UP = 20
"""A counted search ends once the variant has skipped so many times the cases asked for."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    families: list[Family]
    sizes: tuple[int, int]
    seed: int
    seconds: float | None
    cases: int | None
    jobs: int | None
    keep_going: bool
    shrink_seconds: float
    out: Path
    owner: str
    """Stands for this variant under these settings, in the names of its saved findings."""


def _warm_problem(subject: Subject) -> None:
    """Loads the problem's compiled code into this process, so that every forked worker has it."""
    problem, rng = subject.problem, np.random.default_rng(0)
    family = next(iter(problem.family.values()))
    size = (family.within(_WARM_UP_SIZES[-1], 2**31) or family.sizes)[0]
    for _ in range(4):
        instance = problem.build(family.name, size, subject.setting, rng)
        subject.variant.arguments(problem, problem.add_noise(instance, 0.01, rng) or instance)
        for solver in list(problem.solvers.values())[:1]:
            try:
                answer = answer_of(solver(instance, subject.setting))
                problem.judge(instance, answer, subject.setting)
            except (Skip, AssertionError):
                continue  # The solver's own faults are for `verify` to show.
    if "numba" in sys.modules:
        numba_seeder()


def _with_journal(batch: Batch, subject: Subject) -> Tally:
    return dataclasses.replace(batch(subject), journal=clock.slate.journal())


class Session:
    def __init__(self, subject: Subject, plan: Plan, result: FuzzResult, progress: Progress) -> None:
        self._subject, self._plan, self.result, self._progress = subject, plan, result, progress
        self._pool = Pool(subject, plan.jobs)
        self._schedule = Schedule(
            subject.problem, plan.families, plan.sizes, plan.seed, plan.seconds, self._pool.jobs
        )
        self._schedule.known = frozenset((check, "") for check in subject.setting.skip)
        self._probe = Probe(subject, self._pool, self._schedule.pace)
        self._warm_calls: list[Case] = []
        self._examining = self._in_vain = 0.0
        """Seconds spent on all suspects, and on those that turned out to be slow."""

    def run(self) -> None:
        """Fills in `result` as it goes, so that Ctrl-C loses nothing."""
        with self._pool:
            self._warm_up()
            self._search()
        if self.result.ok and self.result.skipped and not self.result.cases:
            raise InputError(
                f"{self.result.target} skipped all {self.result.skipped} instances: nothing was tested"
            )

    @property
    def _done(self) -> bool:
        return bool(self.result.findings) and not self._plan.keep_going

    @property
    def _over(self) -> bool:
        plan, result = self._plan, self.result
        if self._done:
            return True
        if plan.cases is None:
            return result.seconds >= (plan.seconds or 0)
        return (
            result.cases >= plan.cases
            or result.skipped + 20 * len(result.slow) > _GIVE_UP * plan.cases + 1000
        )

    def _warm_up(self) -> None:
        """A few small calls, so that the variant is compiled once and not in each worker."""
        self._progress("starting", 0)
        _warm_problem(self._subject)
        low, high = self._plan.sizes
        family = min(self._plan.families, key=lambda family: family.within(low, high)[0])
        sizes = [(family.within(max(low, n), high) or family.within(low, high))[0] for n in _WARM_UP_SIZES]
        for index, size in enumerate(dict.fromkeys(sizes)):
            batch = Recipes(
                seed=self._plan.seed, index=2**31 + index, count=3 if size <= 16 else 2, limit=2 * SECOND,
                known=self._schedule.known, family=family.name, sizes=[size], verbatim=True,
            )  # fmt: skip
            if not self._warm_with(batch, first=index == 0):
                break

    def _warm_with(self, batch: Recipes, first: bool) -> bool:
        """Whether the batch went well."""
        probe = self._probe
        try:
            tally = self._pool.warm(functools.partial(_with_journal, batch))
        except Died as death:
            if not first or death.cause == "crash":
                self._on_death(death, batch.family, batch.limit)
                return False
            # It may only be slow to start, or slow at the smallest size that was asked for.
            if batch.limit > UNCOMPARED or self._is_fault(death, batch.limit):
                return False
            return self._warm_with(dataclasses.replace(batch, limit=2 * UNCOMPARED), first)
        probe.pace.merge(tally.pace)
        probe.start_up += tally.excused
        probe.first_call = tally.seconds if first else probe.first_call
        self._schedule.own_steps |= tally.most_steps is not None
        self._schedule.expect(tally.slowest.amount if first and tally.slowest else 0.0)
        if tally.suspect:
            self.result.cases += 1
            self._on_suspect(tally, batch.limit)
            return False
        self._warm_calls = history(read_notes(tally.journal))
        return not tally.slowest or tally.slowest.amount < SECOND / 10

    def _timed(self) -> Iterator[tuple[Batch, Tally | Died]]:
        return self._pool.map(iter(lambda: None if self._over else self._schedule.next(), None))

    def _counted(self, cases: int) -> Iterator[tuple[Batch, Tally | Died]]:
        """Rounds of batches, handed on in their planned order, whichever worker finishes first."""
        while not self._over:
            planned, left = deque[Batch](), cases - self.result.cases
            while left > 0 and len(planned) < _ROUND and (batch := self._schedule.next(left)):
                planned.append(batch)
                left -= batch.count
            waiting: dict[int, Tally | Died] = {}
            slow = len(self.result.slow)
            tasks = itertools.takewhile(lambda _, slow=slow: len(self.result.slow) == slow, list(planned))  # type: ignore[misc]
            for batch, outcome in self._pool.map(tasks):
                waiting[batch.index] = outcome
                while planned and planned[0].index in waiting:
                    yield planned[0], waiting.pop(planned.popleft().index)
            for batch in planned:  # These were planned before the variant proved slow.
                self._schedule.withdraw(batch)

    def _search(self) -> None:
        plan, result, since = self._plan, self.result, time.perf_counter()
        for batch, outcome in self._counted(plan.cases) if plan.cases else self._timed():
            # Workers compile side by side, so each one's compiling stops only its share of the search.
            excused = outcome.excused / self._pool.jobs if isinstance(outcome, Tally) else 0.0
            result.seconds = max(0.0, result.seconds + time.perf_counter() - since - excused)
            since, examining = time.perf_counter(), self._examining
            if isinstance(outcome, Died):
                name = self._schedule.record_death(batch, batch.limit if outcome.cause == "hang" else 0.02)
                self._on_death(outcome, name, batch.limit)
            else:
                self._count(self._schedule.record(batch, outcome), outcome)
                if outcome.suspect:
                    self._on_suspect(outcome, batch.limit)
            since += self._examining - examining
            if self._done:
                return
            share = result.cases / plan.cases if plan.cases else result.seconds / (plan.seconds or 1)
            self._progress(f"{result.cases:,} cases", share)

    def _count(self, name: str, tally: Tally) -> None:
        result = self.result
        result.skipped += tally.skipped
        if not tally.cases:
            return
        result.cases += tally.cases
        result.families[name] = result.families.get(name, 0) + tally.cases
        low, high = result.sizes or tally.sizes
        result.sizes = min(low, tally.sizes[0]), max(high, tally.sizes[1])
        result.most_steps = _greater(result.most_steps, tally.most_steps)
        result.slowest = _greater(result.slowest, tally.slowest)

    def _on_suspect(self, tally: Tally, limit: float) -> None:
        assert tally.suspect
        case, attempt = tally.suspect
        self._examine(case, attempt, limit, lambda: read_notes(tally.journal))

    def _on_death(self, death: Died, name: str, limit: float) -> None:
        if (violation := blame(death)) is None:
            self.result.skipped += 1
            return
        case, pace = unpack(death.notes[-1]), self._probe.pace
        size, hardness = self._probe.place(case.instance)
        if kind(violation) in self._schedule.known:
            self.result.cases += 1
            return
        # A call that had little more than its usual time is no suspect, nor is one like those cleared.
        like_others = self._in_vain > _PATIENCE and any(size >= slow.size for slow in self.result.slow)
        unusual = not pace or (limit > 8 * pace.usual(size, hardness)[1] and not like_others)
        if (death.cause == "crash" or unusual) and self._is_fault(death, limit):
            return
        self.result.slow.append(Notable(name, size, limit))
        self._schedule.too_slow(name, size, hardness)

    def _is_fault(self, death: Died, limit: float) -> bool:
        """Examines a death, which counts as a case only if it is a finding."""
        if (violation := blame(death)) is None:
            return False
        before = self._examining
        self.result.cases += 1
        if self._examine(unpack(death.notes[-1]), Attempt(violation=violation), limit, lambda: death.notes):
            return True
        self.result.cases -= 1
        self._in_vain += self._examining - before
        return False

    def _examine(self, case: Case, attempt: Attempt, limit: float, notes: Callable[[], list[Any]]) -> bool:
        """Whether the suspect is a finding, new or not."""
        plan, start = self._plan, time.perf_counter()
        assert attempt.violation
        if kind(attempt.violation) in self._schedule.known:
            return True
        self._progress(f"examining a possible {attempt.violation.check}", 1)
        triage = Triage(self._probe, plan.families, case, attempt, limit, plan.shrink_seconds)
        try:
            triage.run(lambda: self._warm_calls + history(notes()))
        finally:
            if finding := triage.finding:
                finding.found_at = self.result.cases
                self._schedule.known |= {kind(attempt.violation)}
                if finding.check not in self._subject.setting.skip:
                    saved.save(finding, self._subject.problem, self._subject.setting, plan.out, plan.owner)
                    self.result.findings.append(finding)
            self._examining += time.perf_counter() - start
        return finding is not None


def _greater(one: Notable | None, other: Notable | None) -> Notable | None:
    return max(filter(None, (one, other)), key=lambda notable: notable.amount, default=None)
