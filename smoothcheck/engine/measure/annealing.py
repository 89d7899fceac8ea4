"""A worker's share of the search: one leg of simulated annealing on the centre.

Within a leg every centre meets the same few draws of noise (common random numbers), so that a
difference in cost is due to the move. Each leg has new draws, so that the centre cannot adapt to them.
"""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smoothcheck.core.noise import float_keys
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance
from smoothcheck.engine.measure.bench import Spot, Stream
from smoothcheck.engine.measure.costs import End, Meter, Setbacks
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
class Leg:
    """What the parent asks for."""

    spot: Spot
    target: int
    number: int
    evals: int
    draws: int
    temperature: float
    """The share of its cost that an accepted move may typically lose."""
    box: Box


@dataclass
class Climb:
    """Where a leg ended, and the best centre that it saw."""

    current: Instance
    best: Instance
    best_cost: float = -math.inf
    evals: int = 0
    ended: bool = False
    """A run on `best` never finished or took the worker with it: nothing worse can be measured."""
    failures: list[Failure] = dataclasses.field(default_factory=list)
    setbacks: Setbacks = dataclasses.field(default_factory=Setbacks)


class _Judge:
    """Prices centres on a leg's common random numbers, and keeps the best."""

    def __init__(self, leg: Leg, meter: Meter, climb: Climb, rng: np.random.Generator) -> None:
        self._leg, self._meter, self._climb = leg, meter, climb
        seeds = rng.integers(2**32, size=leg.draws).tolist()
        self._draws = [(seed, np.random.PCG64(seed).state) for seed in seeds]
        self._noise = np.random.Generator(np.random.PCG64(0))

    def cost(self, centre: Instance) -> float:
        """The mean over the draws; minus infinity if the target skips or raises on one."""
        leg, climb, bench, total = self._leg, self._climb, self._meter.bench, 0.0
        for seed, state in self._draws:
            instance: Instance | None = centre
            if leg.spot.sigma:
                self._noise.bit_generator.state = state
                instance = bench.perturb(centre, leg.spot.sigma, self._noise)
            run = self._meter.run(leg.target, instance, seed)
            climb.setbacks.see(run.cost, run.end)
            if run.end in _ENDLESS:
                climb.best, climb.best_cost, climb.ended = centre, math.inf, True
                return math.inf
            if run.end in _COSTLESS:
                if instance and run.message and not climb.failures:
                    climb.failures.append(failure(bench, leg.spot, leg.target, run.message, instance))
                return -math.inf
            total += run.cost
        if (mean := total / leg.draws) > climb.best_cost:
            climb.best, climb.best_cost = centre, mean
        return mean


def anneal(leg: Leg, start: Instance, meter: Meter) -> Climb:
    problem, rng = meter.bench.problem, meter.bench.rng(leg.spot, Stream.SEARCH, leg.number)
    climb = Climb(start, start)
    judge = _Judge(leg, meter, climb, rng)
    cost = judge.cost(start)
    # Costs differ by orders of magnitude between problems, so Metropolis' rule is applied to their logs.
    for tolerated in np.exp(-leg.temperature * rng.standard_exponential(leg.evals)).tolist():
        if climb.ended:
            break
        climb.evals += 1
        moved = problem.neighbour(climb.current, rng)
        if moved is None or (leg.box and not _fits(moved, leg.box)):
            continue
        if (moved_cost := judge.cost(moved)) >= max(0.0, cost * tolerated):
            climb.current, cost = moved, moved_cost
    return climb
