"""What a worker needs in order to measure, and the random streams that make it repeatable."""

import enum
import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Rng
from smoothcheck.engine.loading import Named
from smoothcheck.engine.measure.results import Plan
from smoothcheck.engine.variant import Variant


class Stream(enum.IntEnum):
    """Each stage has its own noise, so that no choice is judged on the draws that made it."""

    STARTS, SCREEN, SEARCH, FINAL, SAMPLES = range(5)


class Spot(NamedTuple):
    """A size and a sigma. All the targets' cells there are one unit of work."""

    size: int
    sigma: float


@dataclass(frozen=True, eq=False)
class Source:
    """Where a sample's centre comes from: it is `centre`, or else a new draw from the family `origin`."""

    origin: str
    centre: Instance | None = None


@dataclass(frozen=True, eq=False)
class Bench:
    """The context of the worker pool."""

    plan: Plan
    named: Named[Problem]
    targets: tuple[Variant | str, ...]
    """In the order of `plan.targets`. A string names one of the problem's solvers."""
    starts: tuple[Source, ...]
    """The user's own instances."""

    @property
    def problem(self) -> Problem:
        return self.named.value

    @functools.cached_property
    def setting(self) -> Setting:
        return self.problem.setting(self.plan.options)

    @property
    def spots(self) -> list[Spot]:
        return [Spot(size, sigma) for size in self.plan.sizes for sigma in self.plan.sigmas]

    def sources(self, size: int) -> list[Source]:
        """The user's instances and the families that have this size."""
        own = [start for start in self.starts if self.problem.size_of(start.centre or {}) == size]
        families = (name for name in self.plan.families if self.problem.family[name].within(size, size))
        return own + [Source(name) for name in families]

    def rng(self, spot: Spot, stream: Stream, index: int) -> Rng:
        """Depends on nothing else, so neither the order of work nor the number of workers matters."""
        bits: Any = np.float64(spot.sigma).view(np.uint64)
        return np.random.default_rng([stream, spot.size, index, int(bits), self.plan.seed])

    def centre(self, source: Source, size: int, rng: Rng) -> Instance:
        return source.centre or self.problem.build(source.origin, size, self.setting, rng)

    def perturb(self, centre: Instance, sigma: float, rng: Rng) -> Instance | None:
        return self.problem.add_noise(centre, sigma, rng, self.plan.noise)
