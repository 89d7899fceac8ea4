"""Jobs for a worker that draw noisy instances and price them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smoothcheck.core.types import Floats, Instance
from smoothcheck.engine.measure.bench import Bench, Source, Spot, Stream
from smoothcheck.engine.measure.costs import End, Meter
from smoothcheck.engine.measure.results import Failure

_DRAWS_OF_A_FAMILY = 2
_FIRST_CALL = 4
"""The warm-up gets so many times the limit, for what a variant imports or builds once."""


@dataclass(frozen=True)
class Sample:
    """A row for each target, and a column for each draw."""

    costs: Floats
    ends: NDArray[np.int8]
    failures: list[Failure]


def failure(bench: Bench, spot: Spot, target: int, message: str, instance: Instance) -> Failure:
    name = bench.plan.targets[target]
    return Failure(target=name, size=spot.size, sigma=spot.sigma, message=message, instance=instance)


def draw(
    bench: Bench, spot: Spot, source: Source, stream: Stream, index: int
) -> tuple[Instance, Instance | None, int]:
    """A centre, its noisy copy, and the seed for a randomised variant."""
    rng = bench.rng(spot, stream, index)
    seed, centre = int(rng.integers(2**32)), bench.centre(source, spot.size, rng)
    return centre, bench.perturb(centre, spot.sigma, rng), seed


def sample(
    spot: Spot, source: Source, targets: Sequence[int], stream: Stream, indices: range, meter: Meter
) -> Sample:
    """Runs every target on the same instances."""
    shape = len(targets), len(indices)
    costs, ends, failures = np.zeros(shape), np.zeros(shape, np.int8), dict[int, Failure]()
    for column, index in enumerate(indices):
        _, instance, seed = draw(meter.bench, spot, source, stream, index)
        for row, target in enumerate(targets):
            run = meter.run(target, instance, seed)
            costs[row, column], ends[row, column] = run.cost, run.end
            if run.message and instance and target not in failures:
                failures[target] = failure(meter.bench, spot, target, run.message, instance)
    return Sample(costs, ends, list(failures.values()))


def fix_centres(spot: Spot, meter: Meter) -> list[Source]:
    """The centres from which a search may start: the user's, and a few draws from each family."""
    bench = meter.bench
    return [
        Source(source.origin, bench.centre(source, spot.size, bench.rng(spot, Stream.STARTS, index)))
        for source in bench.sources(spot.size)
        for index in range(1 if source.centre else _DRAWS_OF_A_FAMILY)
    ]


def portray(spot: Spot, source: Source, target: int, index: int, end: End, meter: Meter) -> dict[str, Any]:
    """The fields of a `Cell` that come from its costliest sample, which is drawn again."""
    bench, solver = meter.bench, meter.bench.targets[target]
    centre, worst, seed = draw(bench, spot, source, Stream.SAMPLES, index)
    answer = bound = None
    if isinstance(solver, str):
        problem = bench.problem
        if end == End.FINISHED and problem.draw:
            answer = meter.run(target, worst, seed).answer
        if problem.bound and bench.plan.cost == "steps" and bench.plan.noise == next(iter(problem.noise)):
            bound = problem.bound(solver, centre, spot.sigma)
    return {
        "centre": centre,
        "worst": worst,
        "answer": answer if isinstance(answer, np.ndarray | str) else None,
        "bound": float(bound) if bound is not None and bound < 1e300 else None,
    }


def warm_up(target: int, meter: Meter) -> None:
    """Loads and compiles what the other jobs need, on an instance that should be easy."""
    bench = meter.bench
    spot = Spot(bench.plan.sizes[0], bench.plan.sigmas[-1])
    centre, instance, seed = draw(bench, spot, bench.sources(spot.size)[-1], Stream.STARTS, 0)
    if bench.plan.searches:
        bench.problem.neighbour(centre, bench.rng(spot, Stream.STARTS, 1))
    meter.limit *= _FIRST_CALL
    meter.run(target, instance, seed)
