"""One run of `fuzz`: warm up, search, hand on each suspect, and keep the count."""

import dataclasses
import functools
import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.errors import Skip
from smoothcheck.engine import seeding
from smoothcheck.engine.fuzz.batches import Batch, Recipes, Tally
from smoothcheck.engine.fuzz.coverage import FEWEST_CASES, Coverage
from smoothcheck.engine.fuzz.examiner import Examiner
from smoothcheck.engine.fuzz.pace import SLOW
from smoothcheck.engine.fuzz.probe import Probe, history
from smoothcheck.engine.fuzz.schedule import Schedule
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.results import Case, Finding, FuzzResult, Notable, Progress
from smoothcheck.engine.variant import answer_of
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.slate import read_notes
from smoothcheck.engine.workers.worker import Died

_ROUND = 32
"""A counted search plans so many batches at a time, however many workers there are."""
_WARM_UP_SIZES = (0, 5, 8)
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
        instance = problem.build(family.name, size, subject.setting, rng)
        subject.variant.arguments(problem, problem.add_noise(instance, 0.01, rng) or instance)
        for solver in list(problem.solvers.values())[:1]:
            try:
                answer = answer_of(solver(instance, subject.setting))
                problem.judge(instance, answer, subject.setting)
            except (Skip, AssertionError):
                continue  # The solver's own faults are for `verify` to show.
    seeding.preload()


def _with_journal(batch: Batch, subject: Subject) -> Tally:
    return dataclasses.replace(batch(subject), journal=clock.slate.journal())


class Session:
    def __init__(
        self,
        subject: Subject,
        plan: Plan,
        result: FuzzResult,
        save: Callable[[Finding], None],
        progress: Progress,
    ) -> None:
        self._subject, self._plan, self.result, self._progress = subject, plan, result, progress
        _warm_problem(subject)
        self._pool = Pool(subject, plan.jobs)
        self._schedule = Schedule(subject.problem, plan.families, plan.sizes, plan.seed, plan.seconds)
        self._probe = Probe(subject, self._pool, plan.timeout)
        self._examiner = Examiner(
            self._probe, plan.families, result, save, progress,
            strict=plan.strict, shrink_seconds=plan.shrink_seconds,
        )  # fmt: skip
        self._coverage = Coverage(plan.families, plan.sizes)
        self._warm_calls: list[Case] = []
        self._replan = False

    def run(self) -> None:
        """Fills in `result` as it goes, so that Ctrl-C loses nothing."""
        plan, result = self._plan, self.result
        with self._pool:
            if not self._warm_up() and self._subject.centre:
                result.doubts.append("the instance given to --around was not judged")
            self._search()
        result.doubts += self._coverage.doubts(result.cases, plan.cases, plan.max_skipped)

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
            or result.skipped > _GIVE_UP * plan.cases + 1000
            or result.unfinished > FEWEST_CASES + 2 * result.cases
        )

    def _warm_up(self) -> bool:
        """A few small calls, so that the variant is compiled once and not in each worker.

        Returns whether the first was judged. That one has the whole timeout, for the variant's set-up.
        """
        self._progress("starting", 0)
        low, high = self._plan.sizes
        family = min(self._plan.families, key=lambda family: family.within(low, high)[0])
        sizes = [(family.within(max(low, n), high) or family.within(low, high))[0] for n in _WARM_UP_SIZES]

        def batch(index: int, size: int, **terms: Any) -> Recipes:
            return Recipes(
                seed=self._plan.seed, index=2**31 + index, family=family.name, sizes=[size], verbatim=True,
                **self._examiner.terms() | terms,
            )  # fmt: skip

        first = self._warm_with(batch(0, sizes[0], count=1, limit=self._probe.timeout), fresh=True)
        self._schedule.expect(self._probe.pace.longest)
        for index, size in enumerate(dict.fromkeys(sizes), 1):
            if self.result.findings or self.result.unfinished or self._probe.pace.longest > SLOW / 10:
                break
            self._warm_with(batch(index, size, count=3 if size <= 16 else 2), fresh=False)
        return first

    def _warm_with(self, batch: Recipes, fresh: bool) -> bool:
        """Whether some call was judged. Only one that fails the run counts as a case."""
        try:
            tally = self._pool.warm(functools.partial(_with_journal, batch))
        except Died as death:
            return self._on_death(death, batch.family, batch.limit, fresh)
        self._probe.start_up += tally.excused
        self._schedule.own_steps |= tally.most_steps is not None
        self._learn(tally)
        self.result.cases += bool(tally.suspects and self.result.findings)
        self._warm_calls = history(read_notes(tally.journal))
        return tally.cases > 0

    def _timed(self) -> Iterator[tuple[Batch, Tally | Died]]:
        def next_batch() -> Batch | None:
            return None if self._over else self._schedule.next(self._examiner.terms())

        return self._pool.map(iter(next_batch, None))

    def _counted(self, cases: int) -> Iterator[tuple[Batch, Tally | Died]]:
        """Rounds of batches, handed on in their planned order, whichever worker finishes first."""
        while not self._over:
            planned, left, terms = deque[Batch](), cases - self.result.cases, self._examiner.terms()
            while left > 0 and len(planned) < _ROUND and (batch := self._schedule.next(terms, left)):
                planned.append(batch)
                left -= batch.count
            waiting: dict[int, Tally | Died] = {}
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
        plan, result, since = self._plan, self.result, time.perf_counter()
        for batch, outcome in self._counted(plan.cases) if plan.cases else self._timed():
            # Workers compile side by side, so each one's compiling stops only its share of the search.
            excused = outcome.excused / self._pool.jobs if isinstance(outcome, Tally) else 0.0
            result.seconds = max(0.0, result.seconds + time.perf_counter() - since - excused)
            since, examining = time.perf_counter(), self._examiner.seconds
            if isinstance(outcome, Died):
                self._on_death(outcome, self._schedule.source(batch), batch.limit, batch=batch)
            else:
                self._count(self._schedule.record(batch, outcome), outcome)
                self._learn(outcome)
            since += self._examiner.seconds - examining
            if self._done:
                return
            share = result.cases / plan.cases if plan.cases else result.seconds / (plan.seconds or 1)
            self._progress(f"{result.cases:,} cases", share)

    def _count(self, source: str, tally: Tally) -> None:
        for (size, judged), calls in tally.outcomes.items():
            self._count_calls(source, size, judged, calls)
        self.result.skipped += tally.skipped
        self.result.most_steps = _greater(self.result.most_steps, tally.most_steps)
        self.result.slowest = _greater(self.result.slowest, tally.slowest)

    def _count_calls(self, source: str, size: int, judged: bool, calls: int = 1) -> None:
        result = self.result
        self._coverage.count(source, size, judged, calls)
        result.largest_tried = max(result.largest_tried, size)
        if judged:
            result.cases += calls
            result.families[source] = result.families.get(source, 0) + calls
            low, high = result.sizes or (size, size)
            result.sizes = min(low, size), max(high, size)

    def _learn(self, tally: Tally) -> None:
        self._probe.pace.merge(tally.pace)
        if tally.set_up:
            self._probe.add_set_up(tally.set_up)
        # Faults go first: one may end the run.
        for suspect in sorted(tally.suspects, key=lambda suspect: not suspect.attempt.is_fault):
            if not self._done:
                earlier = functools.partial(self._earlier_calls, suspect.journal)
                self._examiner.examine(suspect.case, suspect.attempt, earlier)

    def _earlier_calls(self, journal: bytes) -> list[Case]:
        return self._warm_calls + history(read_notes(journal))

    def _on_death(
        self, death: Died, source: str, limit: float, fresh: bool = False, batch: Batch | None = None
    ) -> bool:
        """Whether the call that the worker died in has been judged after all."""
        result, examiner, seconds = self.result, self._examiner, limit if death.cause == "hang" else 0.02
        if blamed := self._probe.blame(death):
            case, outcome = blamed
            size, hardness = self._probe.place(case.instance)

            def earlier() -> list[Case]:
                return self._warm_calls + history(death.notes)

            if outcome.cut_off:
                is_known = examiner.is_known(outcome)
                outcome = examiner.examine_cut_off(case, outcome, earlier, limit, fresh) or outcome
                if outcome.was_set_up:
                    seconds, result.seconds = 0.0, max(0.0, result.seconds - limit / self._pool.jobs)
                elif not is_known and not examiner.is_known(outcome):
                    self._schedule.too_slow(source, size, hardness)
                if outcome.cut_off:
                    result.unfinished += 1
                else:
                    result.slow.append(Notable(source, size, outcome.seconds))
            judged = not outcome.skipped and not outcome.cut_off
            result.skipped += outcome.skipped
            self._count_calls(source, size, judged)
            if outcome.violation and not outcome.cut_off:
                examiner.examine(case, outcome, earlier)
        else:
            result.skipped, judged = result.skipped + 1, False
        if batch:
            self._schedule.record_death(batch, seconds)
        return judged


def _took_long(outcome: Tally | Died) -> bool:
    if isinstance(outcome, Died):
        return outcome.cause == "hang"
    return outcome.slowest is not None and outcome.slowest.amount > SLOW


def _greater(one: Notable | None, other: Notable | None) -> Notable | None:
    return max(filter(None, (one, other)), key=lambda notable: notable.amount, default=None)
