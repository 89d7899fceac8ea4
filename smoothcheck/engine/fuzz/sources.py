"""Where a batch's cases come from: a family, one of two local searches, or Hypothesis."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from smoothcheck.core.errors import Skip, Violation
from smoothcheck.core.types import Instance, Rng
from smoothcheck.engine.calls import Rule, call
from smoothcheck.engine.fuzz.batches import Batch, nominal_seconds
from smoothcheck.engine.fuzz.rescaling import in_least_units
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.local_search import LocalSearch, Scored, climbing
from smoothcheck.engine.variant import Undecided
from smoothcheck.engine.workers.clock import clock

_CHUNK = 32
"""Making so many instances before running them keeps each part's code in the processor's caches."""
_SPARE_TRIES = 8
"""Noise and moves don't always give a valid instance, so even a batch of one case gets several tries."""
_LEAST_UNITS_SHARE = 0.25
_RESTARTS = 0.05
"""The share of a local search's steps that draw a new instance from a family."""
_TIES_SHOWN = 0.1
"""Of the instances that only equal the most steps of the problem's own rule, the share that is run."""
_HYPOTHESIS_CASES, _HYPOTHESIS_SECONDS = 25, 0.1
"""Hypothesis begins each run with its simplest values, so its batches must be long enough to pass them."""


def _pick(sizes: Sequence[int], rng: Rng) -> int:
    """The low end of a band comes up more often: it is the cheapest size past a threshold."""
    return sizes[int(rng.random() ** 2 * len(sizes))] if len(sizes) > 1 else sizes[0]


@dataclass(kw_only=True)
class FamilyBatch(Batch):
    """Instances of one family, under noise."""

    family: str
    sizes: Sequence[int]
    verbatim: bool = False
    """The first one comes without noise."""

    def run(self, subject: Subject, rng: Rng) -> None:
        chunk, rescales = min(_CHUNK, 1 + self.count // 4), self._tries_least_units(subject)
        for done in range(0, 2 * self.count + _SPARE_TRIES, chunk):
            sizes = [_pick(self.sizes, rng) for _ in range(chunk)]
            drawn = [
                subject.draw(self.family, size, rng, noisy=not self.verbatim or number > 0)
                for number, size in enumerate(sizes, done)
            ]
            for size, (instance, sigma) in zip(sizes, drawn, strict=True):
                if instance and rescales and rng.random() < _LEAST_UNITS_SHARE:
                    instance = in_least_units(subject.problem, instance) or instance
                self.attempt(instance, size, self.family, sigma)
                if self.is_over():
                    return

    def _tries_least_units(self, subject: Subject) -> bool:
        """Once a limit is known: an absolute tolerance may fail on small ordinary numbers too.

        It takes `repair` to restore the input's promises, and the user's own instance is left as it is.
        """
        problem, has_limit = subject.problem, any(not is_fault for _, is_fault in self._known)
        return bool(has_limit and problem.scales and problem.repair and not (self.verbatim or subject.around))


@dataclass(kw_only=True)
class _Search(Batch):
    """A hill climb from `start`, which now and then tries a new instance of one of the families."""

    families: Sequence[tuple[str, Sequence[int]]]
    start: Scored | None
    name = ""
    steps_a_case = 2

    def score(self, instance: Instance, rng: Rng) -> float | None:
        raise NotImplementedError

    def climb(self, search: LocalSearch, subject: Subject, rng: Rng) -> None:
        def propose(current: Instance | None) -> Instance | None:
            if current is not None and rng.random() >= _RESTARTS:
                return subject.problem.neighbour(current, rng)
            family, sizes = self.families[int(rng.random() * len(self.families))]
            return subject.draw(family, _pick(sizes, rng), rng)[0]

        if self.start:
            search.offer(self.start.instance, self.start.score)
        steps = climbing(self.steps_a_case * self.count + _SPARE_TRIES)
        search.run(propose, lambda instance: self.score(instance, rng), steps, self.is_over)


@dataclass(kw_only=True)
class NearMissSearch(_Search):
    """Climbs toward answers that use more of the tolerance, and toward limits that are nearer to gross."""

    name = "search for near misses"

    def run(self, subject: Subject, rng: Rng) -> None:
        self.climb(self._nearest, subject, rng)

    def score(self, instance: Instance, rng: Rng) -> float | None:
        attempt = self.attempt(instance, self._subject.problem.size_of(instance), self.name)
        return attempt.closeness if attempt and not attempt.skipped else None


@dataclass(kw_only=True)
class ManyStepsSearch(_Search):
    """Climbs toward many steps: the variant's if it tells them, else those of the problem's own rule."""

    own_steps: bool
    name = "search for many steps"
    steps_a_case = 30

    def run(self, subject: Subject, rng: Rng) -> None:
        self._search = LocalSearch()
        self.climb(self._search, subject, rng)
        self._result.longest_run = self._search.current

    def score(self, instance: Instance, rng: Rng) -> float | None:
        size = self._subject.problem.size_of(instance)
        if self.own_steps:
            attempt = self.attempt(instance, size, self.name)
            return (attempt.steps or 0) if attempt and not attempt.skipped else None
        if (steps := self._steps_of_the_rule(instance, size)) is None:
            return None
        # The rule is usually far quicker than the variant, which therefore only meets the improvements.
        record = self._search.current.score if self._search.current else -1
        if steps > record or (steps == record and rng.random() < _TIES_SHOWN):
            self.attempt(instance, size, self.name)
        return steps

    def _steps_of_the_rule(self, instance: Instance, size: int) -> int | None:
        problem, hardness = self._subject.problem, self._subject.hardness(instance)
        self._nominal += nominal_seconds(size, hardness) / self.steps_a_case
        if hardness > self.hardest:
            return None
        clock.note(None)  # If this call hangs, the variant is not to blame.
        rule = Rule(next(iter(problem.solvers)), self._subject.setting)
        try:
            return call(rule, problem, instance, 0, self.rules.limit)[1]
        except Undecided as undecided:
            return undecided.steps
        except (Skip, Violation):
            return None  # The rule's own faults are for `verify` to show.


class _Over(BaseException):
    """Ends a batch from within Hypothesis."""


@dataclass(kw_only=True)
class HypothesisBatch(Batch):
    """Small instances from Hypothesis, whose own floats and integers are good at edge values."""

    sizes: tuple[int, int]
    name = "hypothesis"

    def __post_init__(self) -> None:
        self.count, self.seconds = _HYPOTHESIS_CASES, _HYPOTHESIS_SECONDS

    def run(self, subject: Subject, rng: Rng) -> None:
        from smoothcheck.core.strategies import instances, search

        def test(drawn: Instance) -> None:
            self.attempt(dict(drawn), subject.problem.size_of(drawn), self.name)
            if self.is_over():
                raise _Over

        strategy = instances(subject.problem, subject.setting, self.sizes, sigma=0.0)
        with contextlib.suppress(_Over):
            search(strategy, test, self.count, seed=int(rng.integers(2**31)))
