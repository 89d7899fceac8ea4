"""Looks for each target's worst centre at one point: a race of the starts, a search, and a final race."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from smoothcheck.engine.measure.annealing import enclose
from smoothcheck.engine.measure.batches import batch
from smoothcheck.engine.measure.context import Candidate, Context, GridPoint, Stream
from smoothcheck.engine.measure.costs import End, Unfinished
from smoothcheck.engine.measure.results import Failure
from smoothcheck.engine.measure.sampling import fix_centres, run_draws
from smoothcheck.engine.measure.search import AnnealingChains
from smoothcheck.engine.workers.pool import Work

_THINNING = 3
"""Each round of a race keeps one in three, and gives them three times the draws."""
_PROMISING = 0.3
"""A start with less than this share of the best one's cost is not searched from."""
_REFUSALS = 8
"""A candidate is given up only when the target has declined so many of its draws, and answered none."""


@dataclass
class Entry:
    """A candidate in a race, with what has been seen of it."""

    candidate: Candidate
    draws: int = 0
    runs: int = 0
    total: float = 0.0
    hangs: int = 0
    caps: int = 0
    least: float = math.inf
    most: float = -math.inf
    seconds: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.runs if self.runs else -math.inf

    @property
    def unbeatable(self) -> bool:
        """A run that never ends outweighs any finite cost, and more of them would only use up time."""
        return self.hangs > 0 or 0 < self.caps == self.runs


class WorstCaseSearch:
    """`seeds` are centres that were costly elsewhere. They compete with the families."""

    def __init__(self, context: Context, point: GridPoint, seeds: Sequence[Candidate]) -> None:
        self._context, self._plan, self._point, self._seeds = context, context.plan, point, seeds
        self._answered: list[dict[str, bool]] = [{} for _ in context.targets]
        self.unfinished = [Unfinished() for _ in context.targets]
        self.evals = [0] * len(context.targets)
        self.failures: dict[str, Failure] = {}

    def remember(self, failures: Iterable[Failure]) -> None:
        for failure in failures:
            self.failures.setdefault(failure.target, failure)

    def declined(self, target: int) -> list[str]:
        """The families and files of which the target answered nothing."""
        return [origin for origin, answered in self._answered[target].items() if not answered]

    def choose(self) -> Work[list[Entry]]:
        """Each target's worst candidate. All choose among the same ones, whoever's search found them."""
        targets, candidates = (
            range(len(self._context.targets)),
            [*self._context.candidates(self._point.size), *self._seeds],
        )
        if self._plan.searches:
            starts, _ = yield from batch(self._plan, functools.partial(fix_centres, self._point))
            candidates = []
            for target in targets:
                ranked = yield from self._race(target, [*starts, *self._seeds], Stream.SCREEN)
                found = yield from self._search(target, ranked)
                candidates += [
                    candidate for candidate in (ranked[0].candidate, *found) if candidate not in candidates
                ]
        winners = []
        for target in targets:
            winners.append((yield from self._race(target, candidates, Stream.FINAL))[0])
        return winners

    def _search(self, target: int, ranked: Sequence[Entry]) -> Work[list[Candidate]]:
        """The finalists of a search from the best start of each promising family."""
        first = ranked[0]
        if first.unbeatable or not first.runs:
            return []
        starts: dict[str, Candidate] = {}
        for entry in ranked:
            if entry.mean >= _PROMISING * first.mean:
                starts.setdefault(entry.candidate.origin, entry.candidate)
        steady = self._point.sigma == 0 and first.least == first.most
        box = enclose(self._context.problem, [entry.candidate.centre or {} for entry in ranked])
        search = AnnealingChains(self._context, self._point, target, box, steady, first.seconds / first.draws)
        finalists = yield from search.run(list(starts.values()))
        self.evals[target] = search.evals
        self.remember(search.failures)
        self.unfinished[target].add(search.unfinished)
        return finalists

    def _race(self, target: int, candidates: Sequence[Candidate], stream: Stream) -> Work[list[Entry]]:
        """Ranks them by successive halving on common random numbers. A tie goes to the earlier."""
        entries, allowed = [Entry(candidate) for candidate in candidates], self._plan.sample_seconds
        if len(entries) == 1 and allowed is None and stream == Stream.FINAL:
            return entries
        # A few candidates can afford more draws each, and the last few are the hardest to tell apart.
        draws = max(2, min(self._plan.samples, 256) // (2 * len(entries)))
        indices = range(2 if allowed else draws)
        beaten: list[Entry] = []
        while True:
            for entry in entries:
                yield from self._try(target, entry, stream, indices)
                if not entry.runs:
                    yield from self._try(target, entry, stream, range(entry.draws, _REFUSALS))
                if entry.unbeatable:
                    return [entry]
            seconds = sum(entry.seconds for entry in entries)
            entries.sort(key=lambda entry: -entry.mean)
            if indices.stop >= draws:
                kept = math.ceil(len(entries) / _THINNING)
                entries, beaten = entries[:kept], entries[kept:] + beaten
            if len(entries) == 1 or (allowed and seconds > allowed / _THINNING):
                return entries + beaten
            indices = range(indices.stop, indices.stop * _THINNING)

    def _try(self, target: int, entry: Entry, stream: Stream, indices: range) -> Work[None]:
        # The first draws go alone, so that a candidate on which every run hangs is not waited for many times.
        for part in (indices[:2], indices[2:]) if not indices.start else (indices,):
            if not part or entry.unbeatable:
                return
            job = functools.partial(run_draws, self._point, entry.candidate, [target], stream, part)
            drawn, seconds = yield from batch(self._plan, job)
            self.remember(drawn.failures)
            costs = drawn.costs[drawn.ends != End.SKIPPED]
            entry.draws += len(part)
            entry.runs += len(costs)
            entry.total += float(costs.sum())
            entry.hangs += int(np.sum(drawn.ends == End.HUNG))
            entry.caps += int(np.sum(drawn.ends == End.CAPPED))
            entry.least, entry.most = costs.min(initial=entry.least), costs.max(initial=entry.most)
            entry.seconds += seconds
            answered, origin = self._answered[target], entry.candidate.origin
            answered[origin] = answered.get(origin, False) or entry.runs > 0
            for cost, end in zip(drawn.costs[0], drawn.ends[0], strict=True):
                self.unfinished[target].see(cost, end)
