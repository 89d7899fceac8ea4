"""A worker's share of the search: one round of simulated annealing on the centre.

Within a round every centre meets the same few draws of noise (common random numbers), so that a
difference in cost is due to the move. Each round has new draws, so that the centre cannot adapt to them.
"""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smoothcheck.core.noise import float_keys
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Rng
from smoothcheck.engine.local_search import LocalSearch, annealing
from smoothcheck.engine.measure.context import GridPoint, Stream
from smoothcheck.engine.measure.costs import End, Meter, Unfinished
from smoothcheck.engine.measure.results import Failure
from smoothcheck.engine.measure.sampling import failure

_ENDLESS, _COSTLESS = {End.CAPPED, End.HUNG, End.CRASHED}, {End.SKIPPED, End.RAISED}

Box = dict[str, tuple[float, float]]
"""The least and greatest entry that a centre may have in each float array."""


def enclose(problem: Problem, starts: Sequence[Instance]) -> Box:
    """The range of the starts, and [0, 1]. A search free to grow the scale would just cancel the noise.

    A problem's own `mutate` promises to keep the scale, and needs no box.
    """
    box: Box = {}
    for start in () if problem.mutate else starts:
        for key in float_keys(start):
            low, high = box.get(key, (0.0, 1.0))
            box[key] = min(low, float(start[key].min())), max(high, float(start[key].max()))
    return box


def _fits(centre: Instance, box: Box) -> bool:
    keys = [key for key in float_keys(centre) if key in box]
    return all(box[key][0] <= centre[key].min() and centre[key].max() <= box[key][1] for key in keys)


@dataclass(frozen=True)
class AnnealingRound:
    """What the parent asks for."""

    point: GridPoint
    target: int
    number: int
    evals: int
    draws: int
    temperature: float
    """The share of its cost that an accepted move may typically lose."""
    box: Box


@dataclass
class RoundResult:
    """Where a round ended, and the best centre that it saw."""

    current: Instance
    best: Instance
    best_cost: float = -math.inf
    evals: int = 0
    ended: bool = False
    """A run on `best` never finished or took the worker with it: nothing worse can be measured."""
    failures: list[Failure] = dataclasses.field(default_factory=list)
    unfinished: Unfinished = dataclasses.field(default_factory=Unfinished)


class _MeanCost:
    """The mean cost of centres on a round's common random numbers. Mishaps go into the round's result."""

    def __init__(self, task: AnnealingRound, meter: Meter, result: RoundResult, rng: Rng) -> None:
        self._task, self._meter, self._result = task, meter, result
        seeds = rng.integers(2**32, size=task.draws).tolist()
        self._draws = [(seed, np.random.PCG64(seed).state) for seed in seeds]
        self._noise = np.random.Generator(np.random.PCG64(0))

    def __call__(self, centre: Instance) -> float | None:
        """Infinite if a run never finishes; None if the target skips or raises on one of the draws."""
        task, result, context, total = self._task, self._result, self._meter.context, 0.0
        for seed, state in self._draws:
            instance: Instance | None = centre
            if task.point.sigma:
                self._noise.bit_generator.state = state
                instance = context.problem.add_noise(
                    centre, task.point.sigma, self._noise, context.plan.noise
                )
            run = self._meter.run(task.target, instance, seed)
            result.unfinished.see(run.cost, run.end)
            if run.end in _ENDLESS:
                result.ended = True
                return math.inf
            if run.end in _COSTLESS:
                if instance and run.message and not result.failures:
                    result.failures.append(failure(context, task.point, task.target, run.message, instance))
                return None
            total += run.cost
        return total / task.draws


def anneal(task: AnnealingRound, start: Instance, meter: Meter) -> RoundResult:
    problem, rng = meter.context.problem, meter.context.rng(task.point, Stream.SEARCH, task.number)
    result, search = RoundResult(start, start), LocalSearch()
    mean_cost = _MeanCost(task, meter, result, rng)
    if (cost := mean_cost(start)) is not None:
        search.offer(start, cost)

    def propose(current: Instance | None) -> Instance | None:
        moved = problem.neighbour(current or start, rng)
        return None if moved is None or (task.box and not _fits(moved, task.box)) else moved

    thresholds = annealing(task.evals, task.temperature, rng)
    result.evals = search.run(propose, mean_cost, thresholds, lambda: result.ended)
    if search.current and search.best:
        result.current, (result.best_cost, result.best) = search.current.instance, search.best
    return result
