"""Spends a cell's search budget: several chains of annealing at first, and the rest on the best of them.

How high a chain can climb depends on where it began, and its first cost is a poor guide to that.
"""

import collections
import functools
import math
from collections.abc import Sequence

from smoothcheck.engine.calls import Rule
from smoothcheck.engine.measure.annealing import AnnealingRound, Box, anneal
from smoothcheck.engine.measure.batches import batch
from smoothcheck.engine.measure.context import Candidate, Context, GridPoint
from smoothcheck.engine.measure.costs import Unfinished
from smoothcheck.engine.measure.results import Failure
from smoothcheck.engine.workers.pool import Work

_STAGES = ((8, 0.12), (3, 0.28), (1, 1.0))
"""How many chains run, and until what share of the budget is spent."""
_EVALS_A_CHAIN = 400
"""A budget has a chain for each so many evaluations; thinner, none of them would get anywhere."""
_HOT, _COLD = 0.065, 0.038
"""The first and last temperature, times the root of the size: a larger instance's cost varies less."""
_COMMON_DRAWS = 6
_ROUNDS, _SHORTEST_ROUND, _LONGEST_ROUND = 40, 8, 3000
_LAST_ROUNDS = 3
"""Under noise the best of all rounds may only have been lucky, so the best of these are finalists too."""


class _Chain:
    def __init__(self, start: Candidate) -> None:
        self.origin, self.current = start.origin, start.centre or {}
        self.cost = -math.inf
        """The best of its latest round."""


class AnnealingChains:
    """`steady` says that a centre's cost never varies, so that one run of it is enough."""

    def __init__(
        self, context: Context, point: GridPoint, target: int, box: Box, steady: bool, seconds_a_run: float
    ) -> None:
        plan = context.plan
        self._counts_a_solver = plan.cost == "steps" and isinstance(context.targets[target], Rule)
        self._plan, self._point, self._target, self._box = plan, point, target, box
        self._draws = 1 if steady else _COMMON_DRAWS
        self._budget, self._spent = plan.search_evals or plan.search_seconds, 0.0
        self._seconds_an_eval = self._draws * seconds_a_run
        self._best: list[Candidate] = []
        self._best_cost = -math.inf
        self._latest = collections.deque[Candidate](maxlen=0 if steady else _LAST_ROUNDS)
        self.evals = 0
        self.failures: list[Failure] = []
        self.unfinished = Unfinished()

    @property
    def _price(self) -> float:
        """What one evaluation takes of the budget."""
        return 1.0 if self._plan.search_evals else self._seconds_an_eval

    def run(self, starts: Sequence[Candidate]) -> Work[list[Candidate]]:
        """The finalists, from starts that are given best first."""
        chains, rounds = [_Chain(start) for start in starts], 0
        for width, until in _STAGES:
            chains = chains[:width]
            while self._spent < until * self._budget:
                for place, chain in enumerate(chains):
                    if place and place >= self._budget / self._price / _EVALS_A_CHAIN:
                        break
                    if self._spent < self._budget:
                        yield from self._advance(chain, rounds)
                rounds += 1
            chains.sort(key=lambda chain: -chain.cost)
        return list(dict.fromkeys([*self._best, *self._latest]))

    def _advance(self, chain: _Chain, number: int) -> Work[None]:
        """One round. Rounds of the same number have the same noise, so that their chains can be compared."""
        share = min(max(self._budget / _ROUNDS, _SHORTEST_ROUND * self._price), self._budget - self._spent)
        evals = min(math.ceil(share / self._price), _LONGEST_ROUND)
        temperature = _HOT * (_COLD / _HOT) ** (self._spent / self._budget) / math.sqrt(self._point.size)
        task = AnnealingRound(self._point, self._target, number, evals, self._draws, temperature, self._box)
        brief = self._counts_a_solver and evals * self._seconds_an_eval < self._plan.limit / 8
        result, seconds = yield from batch(self._plan, functools.partial(anneal, task, chain.current), brief)
        chain.current, chain.cost = result.current, result.best_cost
        found = Candidate(chain.origin, result.best)
        self._latest.append(found)
        if result.best_cost > self._best_cost:
            self._best, self._best_cost = [found], result.best_cost
        self.evals += result.evals
        self.failures = self.failures or result.failures
        self.unfinished.add(result.unfinished)
        if result.ended:
            self._spent = self._budget
        else:
            self._spent += evals if self._plan.search_evals else seconds
            self._seconds_an_eval = seconds / evals
