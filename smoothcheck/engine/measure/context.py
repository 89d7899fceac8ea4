"""What a worker needs in order to measure, and the random streams that make it repeatable."""

import enum
import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.sampling import Sample, sample
from smoothcheck.core.types import Instance, Rng
from smoothcheck.engine.calls import Rule
from smoothcheck.engine.loading import Named
from smoothcheck.engine.measure.results import Plan
from smoothcheck.engine.variant import Variant


class Stream(enum.IntEnum):
    """Each stage has its own noise, so that no choice is judged on the draws that made it."""

    STARTS, SCREEN, SEARCH, FINAL, SAMPLES = range(5)


class GridPoint(NamedTuple):
    """A size and a sigma. All the targets' cells there are one unit of work."""

    size: int
    sigma: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A candidate for the worst centre: the instance `centre`, or else new draws from the family `origin`."""

    origin: str
    centre: Instance | None = None


@dataclass(frozen=True, eq=False)
class Context:
    """The context of the worker pool."""

    plan: Plan
    named: Named[Problem]
    targets: tuple[Variant | Rule, ...]
    """In the order of `plan.targets`."""
    starts: tuple[Candidate, ...]
    """The user's own instances."""

    @property
    def problem(self) -> Problem:
        return self.named.value

    @functools.cached_property
    def setting(self) -> Setting:
        return self.problem.setting(self.plan.options)

    @property
    def points(self) -> list[GridPoint]:
        return [GridPoint(size, sigma) for size in self.plan.sizes for sigma in self.plan.sigmas]

    def candidates(self, size: int) -> list[Candidate]:
        """The user's instances and the families that have this size."""
        own = [start for start in self.starts if self.problem.size_of(start.centre or {}) == size]
        families = (name for name in self.plan.families if self.problem.family[name].within(size, size))
        return own + [Candidate(name) for name in families]

    def rng(self, point: GridPoint, stream: Stream, index: int) -> Rng:
        """Depends on nothing else, so neither the order of work nor the number of workers matters."""
        bits: Any = np.float64(point.sigma).view(np.uint64)
        return np.random.default_rng([stream, point.size, index, int(bits), self.plan.seed])

    def sample(self, candidate: Candidate, size: int, sigma: float, rng: Rng) -> Sample:
        origin = candidate.centre or candidate.origin
        return sample(self.problem, self.setting, origin, size, sigma, rng, self.plan.noise)
