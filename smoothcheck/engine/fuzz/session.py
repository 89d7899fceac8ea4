"""One run of `fuzz`: warm up, search, hand on each suspect, and keep the count."""

import dataclasses
import functools
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.errors import Skip
from smoothcheck.core.sampling import sample
from smoothcheck.engine import seeding
from smoothcheck.engine.fuzz import policy
from smoothcheck.engine.fuzz.attempts import Attempt, history
from smoothcheck.engine.fuzz.batches import Batch, BatchResult
from smoothcheck.engine.fuzz.enough import FEWEST_CASES, SmallCases
from smoothcheck.engine.fuzz.examiner import Examiner
from smoothcheck.engine.fuzz.probe import Probe
from smoothcheck.engine.fuzz.schedule import Schedule
from smoothcheck.engine.fuzz.sources import FamilyBatch
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.fuzz.timings import SLOW
from smoothcheck.engine.results import Case, CaseCost, Finding, FuzzResult, Progress
from smoothcheck.engine.variant import answer_of
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.shared_state import read_notes
from smoothcheck.engine.workers.worker import Died

_ROUND = 32
"""A counted search plans so many batches at a time, however many workers there are."""
_WARM_UP_SIZES = (0, 5, 8)
_RESTART = 0.02
"""The seconds that it takes to replace a worker."""
_GIVE_UP = 20
"""A counted search ends once the variant has skipped so many times the cases asked for."""


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    families: list[Family]
    sizes: tuple[int, int]
    seed: int
    seconds: float | None
    cases: int | None
    jobs: int | None
    keep_going: bool
    strict: bool
    timeout: float | None
    max_skipped: float
    shrink_seconds: float


def _warm_problem(subject: Subject) -> None:
    """Loads the problem's compiled code into this process, so that every forked worker has it."""
    problem, rng = subject.problem, np.random.default_rng(0)
    family = next(iter(problem.family.values()))
    size = (family.within(_WARM_UP_SIZES[-1], 2**31) or family.sizes)[0]
    for _ in range(4):
        instance, noisy = sample(problem, subject.setting, family.name, size, 0.01, rng)
        subject.variant.arguments(problem, noisy or instance)
        for solver in list(problem.solvers.values())[:1]:
            try:
                answer = answer_of(solver(instance, subject.setting))
                problem.judge(instance, answer, subject.setting)
            except (Skip, AssertionError):
                continue  # The solver's own faults are for `verify` to show.
    seeding.preload()


def _with_journal(batch: Batch, subject: Subject) -> BatchResult:
    return dataclasses.replace(batch(subject), journal=clock.shared.journal())


class Session:
    def __init__(
        self,
        subject: Subject,
        options: SearchOptions,
        result: FuzzResult,
        save: Callable[[Finding], None],
        progress: Progress,
    ) -> None:
        self._subject, self._options, self.result, self._progress = subject, options, result, progress
        _warm_problem(subject)
        self._pool = Pool(subject, options.jobs)
        self._schedule = Schedule(
            subject.problem,
            options.families,
            options.sizes,
            options.seed,
            options.cases is None,
            policy.DEFAULT,
        )
        self._probe = Probe(subject, self._pool, options.timeout)
        self._examiner = Examiner(
            self._probe, options.families, result, save, progress,
            strict=options.strict, shrink_seconds=options.shrink_seconds,
        )  # fmt: skip
        self._small_cases = SmallCases(options.families, options.sizes)
        self._warm_calls: list[Case] = []
        self._replan = False
        self._stopwatch = self._pool.stopwatch()
        """Of the search, which begins after the warm-up. It is paused while a failure is examined."""

    def run(self) -> None:
        """Fills in `result` as it goes, so that Ctrl-C loses nothing."""
        options, result = self._options, self.result
        with self._pool:
            if not self._warm_up() and self._subject.around:
                result.doubts.append("the instance given to --around was not judged")
            self._search()
        result.doubts += self._small_cases.doubts(result.cases, options.cases, options.max_skipped)

    @property
    def _done(self) -> bool:
        return bool(self.result.findings) and not self._options.keep_going

    @property
    def _over(self) -> bool:
        options, result = self._options, self.result
        if self._done:
            return True
        if options.cases is None:
            return result.seconds >= (options.seconds or 0)
        return (
            result.cases >= options.cases
            or result.skipped > _GIVE_UP * options.cases + 1000
            or result.unfinished > FEWEST_CASES + 2 * result.cases
        )

    def _warm_up(self) -> bool:
        """A few small calls, so that the variant is compiled once and not in each worker.

        Returns whether the first was judged. That one has the whole timeout, for the variant's set-up.
        """
        self._progress("starting", 0)
        low, high = self._options.sizes
        family = min(self._options.families, key=lambda family: family.within(low, high)[0])
        sizes = [(family.within(max(low, n), high) or family.within(low, high))[0] for n in _WARM_UP_SIZES]

        def batch(index: int, size: int, count: int, limit: float | None = None) -> FamilyBatch:
            rules = self._examiner.call_rules()
            return FamilyBatch(
                seed=self._options.seed, index=2**31 + index, count=count, family=family.name, sizes=[size],
                verbatim=True, rules=dataclasses.replace(rules, limit=limit or rules.limit),
            )  # fmt: skip

        first = self._warm_with(batch(0, sizes[0], count=1, limit=self._probe.timeout), fresh=True)
        self._schedule.expect(self._probe.timings.longest)
        for index, size in enumerate(dict.fromkeys(sizes), 1):
            if self.result.findings or self.result.unfinished or self._probe.timings.longest > SLOW / 10:
                break
            self._warm_with(batch(index, size, count=3 if size <= 16 else 2), fresh=False)
        return first

    def _warm_with(self, batch: FamilyBatch, fresh: bool) -> bool:
        """Whether some call was judged. Only one that fails the run counts as a case."""
        try:
            seen = self._pool.warm(functools.partial(_with_journal, batch))
        except Died as death:
            return self._on_death(death, batch.family, batch.rules.limit, fresh)
        self._schedule.own_steps |= seen.most_steps is not None
        self._learn(seen)
        self.result.cases += bool(seen.suspects and self.result.findings)
        self._warm_calls = history(read_notes(seen.journal))
        return seen.cases > 0

    def _timed(self) -> Iterator[tuple[Batch, BatchResult | Died]]:
        def next_batch() -> Batch | None:
            return None if self._over else self._schedule.next(self._examiner.call_rules())

        return self._pool.map(iter(next_batch, None))

    def _counted(self, cases: int) -> Iterator[tuple[Batch, BatchResult | Died]]:
        """Rounds of batches, handed on in their planned order, whichever worker finishes first."""
        while not self._over:
            planned, left, rules = deque[Batch](), cases - self.result.cases, self._examiner.call_rules()
            while left > 0 and len(planned) < _ROUND and (batch := self._schedule.next(rules, left)):
                planned.append(batch)
                left -= batch.count
            waiting: dict[int, BatchResult | Died] = {}
            self._replan = False
            for batch, outcome in self._pool.map(
                itertools.takewhile(lambda _: not self._replan, list(planned))
            ):
                self._replan |= _took_long(outcome)
                waiting[batch.index] = outcome
                while planned and planned[0].index in waiting:
                    yield planned[0], waiting.pop(planned.popleft().index)
            for batch in planned:  # These were planned before the variant proved slow.
                self._schedule.withdraw(batch)

    def _search(self) -> None:
        options, result = self._options, self.result
        self._stopwatch = self._pool.stopwatch(side_by_side=self._pool.jobs)
        for batch, outcome in self._counted(options.cases) if options.cases else self._timed():
            source = self._schedule.source(batch)
            if isinstance(outcome, Died):
                self._on_death(outcome, source, batch.rules.limit, batch=batch)
            else:
                self._schedule.record(batch, outcome)
                self._count(source, outcome)
                self._learn(outcome)
            result.seconds = self._stopwatch.seconds
            if self._done:
                return
            share = result.cases / options.cases if options.cases else result.seconds / (options.seconds or 1)
            self._progress(f"cases: {result.cases:,}", share)

    def _count(self, source: str, seen: BatchResult) -> None:
        for (size, judged), calls in seen.outcomes.items():
            self._count_calls(source, size, judged, calls)
        self.result.skipped += seen.skipped
        self.result.most_steps = _greater(self.result.most_steps, seen.most_steps)
        self.result.slowest = _greater(self.result.slowest, seen.slowest)

    def _count_calls(self, source: str, size: int, judged: bool, calls: int = 1) -> None:
        result = self.result
        self._small_cases.count(source, size, judged, calls)
        result.largest_tried = max(result.largest_tried, size)
        if judged:
            result.cases += calls
            result.families[source] = result.families.get(source, 0) + calls
            low, high = result.sizes or (size, size)
            result.sizes = min(low, size), max(high, size)

    def _learn(self, seen: BatchResult) -> None:
        self._probe.timings.merge(seen.timings)
        if seen.set_up:
            self._probe.add_set_up(seen.set_up)
        # Faults go first: one may end the run.
        for suspect in sorted(seen.suspects, key=lambda suspect: not suspect.attempt.is_fault):
            if not self._done:
                earlier = functools.partial(self._earlier_calls, suspect.journal)
                with self._stopwatch.paused():
                    self._examiner.examine(suspect.case, suspect.attempt, earlier)

    def _earlier_calls(self, journal: bytes) -> list[Case]:
        return self._warm_calls + history(read_notes(journal))

    def _on_death(
        self, death: Died, source: str, limit: float, fresh: bool = False, batch: Batch | None = None
    ) -> bool:
        """Whether the call that the worker died in has been judged after all."""
        outcome = None
        if blamed := self._probe.blame(death):
            with self._stopwatch.paused():
                outcome = self._examine_death(*blamed, death, source, limit, fresh)
        else:
            self.result.skipped += 1
        if outcome and outcome.was_set_up:
            self._stopwatch.discount(limit / self._pool.jobs)
            if batch:
                self._schedule.withdraw(batch)
        elif batch:
            self._schedule.record_death(batch, limit if death.cause == "hang" else _RESTART)
        return outcome is not None and outcome.was_judged

    def _examine_death(
        self, case: Case, outcome: Attempt, death: Died, source: str, limit: float, fresh: bool
    ) -> Attempt:
        """How the call went in the end: one that was cut off may end when it is given longer."""
        result, examiner = self.result, self._examiner
        size, hardness = self._probe.size_and_hardness(case.instance)
        earlier = functools.partial(self._earlier_calls, death.journal)
        if outcome.cut_off:
            was_known = examiner.is_known(outcome)
            outcome = examiner.examine_cut_off(case, outcome, earlier, limit, fresh) or outcome
            if not (outcome.was_set_up or was_known or examiner.is_known(outcome)):
                self._schedule.too_slow(source, size, hardness)
            if outcome.cut_off:
                result.unfinished += 1
            else:
                result.slow.append(CaseCost(source, size, outcome.seconds))
        result.skipped += outcome.skipped
        self._count_calls(source, size, outcome.was_judged)
        if outcome.violation and not outcome.cut_off:
            examiner.examine(case, outcome, earlier)
        return outcome


def _took_long(outcome: BatchResult | Died) -> bool:
    if isinstance(outcome, Died):
        return outcome.cause == "hang"
    return outcome.slowest is not None and outcome.slowest.amount > SLOW


def _greater(one: CaseCost | None, other: CaseCost | None) -> CaseCost | None:
    return max(filter(None, (one, other)), key=lambda case: case.amount, default=None)
