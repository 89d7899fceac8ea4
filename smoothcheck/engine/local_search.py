"""The one local search over instances: hill climbing, or at a temperature, simulated annealing.

`fuzz` climbs toward near misses, many steps and gross faults. `measure` anneals toward a high cost.
"""

import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from smoothcheck.core.types import Instance, Rng


class Scored(NamedTuple):
    score: float
    """Higher is better, and none is negative."""
    instance: Instance


def climbing(steps: int) -> Iterable[float]:
    """The thresholds of a hill climb: no step may lose. Ties are taken, so that it can cross a plateau."""
    return itertools.repeat(1.0, steps)


def annealing(steps: int, temperature: float, rng: Rng) -> Iterable[float]:
    """The thresholds of Metropolis' rule. It is applied to the scores' logarithms, so it has no units."""
    return np.exp(-temperature * rng.standard_exponential(steps)).tolist()


class LocalSearch:
    """Where a search stands, and the best that it has seen. It may start from nothing."""

    def __init__(self, start: Scored | None = None) -> None:
        self.current = self.best = start

    def offer(self, instance: Instance, score: float, threshold: float = 1.0) -> None:
        """Moves to the instance if its score is at least the threshold times the current one."""
        if self.current is None or score >= threshold * self.current.score:
            self.current = Scored(score, instance)
            if self.best is None or score > self.best.score:
                self.best = self.current

    def run(
        self,
        propose: Callable[[Instance | None], Instance | None],
        evaluate: Callable[[Instance], float | None],
        thresholds: Iterable[float],
        is_over: Callable[[], bool],
    ) -> int:
        """Takes a step for each threshold, until it is over, and returns the number of steps.

        `propose` gets the current instance, if there is one. It and `evaluate` may pass with None.
        """
        steps = 0
        for threshold in thresholds:
            if is_over():
                break
            steps += 1
            candidate = propose(self.current.instance if self.current else None)
            if candidate is not None and (score := evaluate(candidate)) is not None:
                self.offer(candidate, score, threshold)
        return steps
