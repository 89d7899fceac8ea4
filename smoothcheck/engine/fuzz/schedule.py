"""Decides which batch runs next, by weighted fair queueing on two levels.

The bands of sizes share the time by their weights, and within a band so do its sources. On both levels
the turn goes to whoever will have had the least time for its weight once its next case is done. So a
search meets many small instances of every kind, and as many large ones as the variant's speed allows.

A timed search measures what a case costs. A counted one takes nominal costs, so that no clock steers it
unless a call is too slow. The weights are in `policy.py`.
"""

import math
from typing import Any, NamedTuple

from smoothcheck.core.adversary import Family
from smoothcheck.core.problem import Problem
from smoothcheck.engine.fuzz.batches import Batch, BatchResult, CallRules, nominal_seconds
from smoothcheck.engine.fuzz.ceilings import Ceilings
from smoothcheck.engine.fuzz.policy import Policy
from smoothcheck.engine.fuzz.queues import Band, Queue, constructions, hypothesis, size_bands
from smoothcheck.engine.fuzz.sources import FamilyBatch, HypothesisBatch, ManyStepsSearch, NearMissSearch
from smoothcheck.engine.fuzz.timings import SLOW


class _Turn(NamedTuple):
    band: Band
    queue: Queue
    advance: float
    """The seconds that were charged for it before it ran."""


class Schedule:
    def __init__(
        self,
        problem: Problem,
        families: list[Family],
        sizes: tuple[int, int],
        seed: int,
        timed: bool,
        policy: Policy,
    ) -> None:
        self.own_steps = False
        """The variant has told its number of steps."""
        self._problem, self._seed, self._timed, self._policy = problem, seed, timed, policy
        self._longest_call = policy.longest_call if timed else SLOW
        self._ceilings = Ceilings(policy.easing if problem.hardness else None, timed)
        shares = {NearMissSearch.name: policy.near_miss_share, ManyStepsSearch.name: policy.many_steps_share}
        # The local searches and Hypothesis would wander out of any families that the user has chosen.
        explores = families == [family for family in problem.family.values() if family.within(*sizes)]
        self._size_bands = size_bands(families, sizes, shares if explores else {}, policy)
        # Hypothesis' draws for one seed change with the modules imported, so a counted search can't use it.
        self._hypothesis = hypothesis(self._size_bands, policy) if explores and timed else Band()
        bands = [constructions(families, sizes, policy), *self._size_bands, self._hypothesis]
        self._bands = [band for band in bands if band.families and band.weight]
        self._running: dict[int, _Turn] = {}
        self._batches = 0

    def expect(self, seconds: float) -> None:
        """Even the smallest instances take this long."""
        self._longest_call = max(self._longest_call, 2 * seconds)

    def next(self, rules: CallRules, most: int = 2**31) -> Batch | None:
        """A batch of at most so many cases. It is charged at once, so that others can be planned too.

        A local search goes on from where its last batch ends. If that is still running, a timed search
        passes it over. A counted one plans far ahead, and would starve it that way, so it gets None.
        """
        band, queue, cost = self._choose() or self._smallest()
        if queue.running and queue not in band.families:
            return None
        policy = self._policy
        # Each batch of a queue is as long as all its earlier ones, so that every queue has an early turn.
        seconds = min(
            policy.longest_batch, max(queue.spent, policy.shortest_batch if self._timed else 2 * cost)
        )
        count = 1 if queue.once else min(most, max(1, int(seconds / cost)))
        index, self._batches = self._batches, self._batches + 1
        self._running[index] = turn = _Turn(band, queue, count * cost)
        self._charge(turn, turn.advance)
        queue.running += 1
        return self._make(
            band, queue, seed=self._seed, index=index, count=count, seconds=seconds, counted=not self._timed,
            hardest=self._ceilings.hardest(queue.source), rules=rules,
        )  # fmt: skip

    def source(self, batch: Batch) -> str:
        """Of a batch that is running."""
        return self._running[batch.index].queue.source

    def record(self, batch: Batch, result: BatchResult) -> None:
        """Learns from a finished batch."""
        band, queue = self._settle(batch, result.seconds, result.cases + result.skipped)
        self.own_steps |= result.most_steps is not None
        if result.longest_run:
            queue.position = result.longest_run
        near, search = result.nearest_miss, band.searches.get(NearMissSearch.name)
        if near and search and (search.position is None or near.score >= search.position.score):
            search.position = near
        if result.slowest and result.slowest.amount > self._longest_call:
            self.too_slow(queue.source, result.slowest.size, result.slowest_hardness)

    def record_death(self, batch: Batch, seconds: float) -> None:
        """A batch took its worker with it, and that cost so many seconds."""
        _, queue = self._settle(batch, seconds if self._timed else nominal_seconds(1, math.inf), 1)
        queue.position = None  # Its neighbours would only die the same way.

    def withdraw(self, batch: Batch) -> None:
        """Takes back the charge for a batch that did not run, or whose end was not its source's doing."""
        turn = self._running.pop(batch.index)
        turn.queue.running -= 1
        self._charge(turn, -turn.advance)

    def too_slow(self, source: str, size: int, hardness: float) -> None:
        self._ceilings.lower(source, size, hardness)

    def _choose(self) -> tuple[Band, Queue, float] | None:
        """The band and the queue whose turn it is, and what a case there costs."""
        chosen, soonest = None, math.inf
        for band in sorted(self._bands, key=lambda band: band.spent / band.weight):
            if band.spent / band.weight >= soonest:
                break
            if costs := self._open_queues(band):
                queue = min(costs, key=lambda queue: (queue.spent + costs[queue]) / queue.weight)
                if (finish := (band.spent + costs[queue]) / band.weight) < soonest:
                    chosen, soonest = (band, queue, costs[queue]), finish
        return chosen

    def _smallest(self) -> tuple[Band, Queue, float]:
        """Everything is too slow, or still running: the smallest instances are served all the same."""
        if not self._running:
            self._ceilings.forget_hardness()
        band = self._size_bands[0]
        queue = min(band.families, key=lambda queue: queue.spent)
        return band, queue, min(self._cost(queue), self._longest_call)

    def _open_queues(self, band: Band) -> dict[Queue, float]:
        """Those that may have a turn now, each with the cost of a case."""
        costs = {queue: self._cost(queue) for queue in band.families if not self._must_wait(queue)}
        costs = {queue: cost for queue, cost in costs.items() if self._is_affordable(queue, cost)}
        if costs:  # The local searches start from the families' instances, and cost about as much.
            cheapest = min(costs.values())
            for queue in band.searches.values():
                cost = queue.cost or cheapest
                if self._may_start(queue) and self._is_affordable(queue, cost):
                    costs[queue] = cost
        return costs

    def _must_wait(self, queue: Queue) -> bool:
        """A construction is served once, and a first batch goes alone, in case it is slow."""
        return bool((queue.once and queue.spent) or (self._timed and queue.running and queue.cost is None))

    def _may_start(self, queue: Queue) -> bool:
        if queue.running and self._timed:
            return False
        return queue.source != ManyStepsSearch.name or self.own_steps or bool(self._problem.solvers)

    def _is_affordable(self, queue: Queue, cost: float) -> bool:
        return cost <= self._longest_call and self._ceilings.allows(queue.source, queue.sizes[0])

    def _cost(self, queue: Queue) -> float:
        """The seconds that a family's case should take; infinite while that is too uncertain.

        From the sizes below it grows quadratically, or as steeply as it last did if that is more. A band
        that hasn't been timed may be passed over, if even the steepest growth would leave the case quick.
        """
        if queue.cost is not None:
            return queue.cost
        if not self._timed or (below := queue.smaller) is None:
            return nominal_seconds(queue.sizes[0])
        if below.cost is None:
            guess = self._cost(below) * self._policy.steepest_growth
            return guess if guess <= self._policy.longest_guess else math.inf
        growth = (queue.sizes[0] / below.sizes[0]) ** 2
        if below.smaller and below.smaller.cost:
            growth = max(growth, min(self._policy.steepest_growth, below.cost / below.smaller.cost))
        return below.cost * growth

    def _make(self, band: Band, queue: Queue, **common: Any) -> Batch:
        if band is self._hypothesis:
            return HypothesisBatch(sizes=(queue.sizes[0], queue.sizes[-1]), **common)
        if queue in band.families:
            return FamilyBatch(family=queue.source, sizes=queue.sizes, verbatim=queue.once, **common)
        starts = [(q.source, q.sizes) for q in self._open_queues(band) if q in band.families]
        if queue.source == ManyStepsSearch.name:
            return ManyStepsSearch(families=starts, start=queue.position, own_steps=self.own_steps, **common)
        return NearMissSearch(families=starts, start=queue.position, **common)

    def _charge(self, turn: _Turn, seconds: float) -> None:
        turn.band.spent += seconds
        turn.queue.spent += seconds

    def _settle(self, batch: Batch, seconds: float, calls: int) -> tuple[Band, Queue]:
        """Replaces a batch's advance by what it really cost."""
        turn, cost = self._running[batch.index], seconds / max(calls, 1)
        self.withdraw(batch)
        self._charge(turn, seconds)
        queue = turn.queue
        queue.cost = cost if queue.cost is None else math.sqrt(queue.cost * cost)
        return turn.band, queue
