"""Jobs for a worker that draw noisy instances and find their costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smoothcheck.core.types import Floats, Instance
from smoothcheck.engine.calls import Rule
from smoothcheck.engine.measure.context import Candidate, Context, GridPoint, Stream
from smoothcheck.engine.measure.costs import End, Meter
from smoothcheck.engine.measure.results import Failure

_DRAWS_OF_A_FAMILY = 2
_FIRST_CALL = 4
"""The warm-up gets so many times the limit, for what a variant imports or builds once."""


@dataclass(frozen=True)
class CostTable:
    """A row for each target, and a column for each draw."""

    costs: Floats
    ends: NDArray[np.int8]
    failures: list[Failure]


def failure(context: Context, point: GridPoint, target: int, message: str, instance: Instance) -> Failure:
    name = context.plan.targets[target]
    return Failure(target=name, size=point.size, sigma=point.sigma, message=message, instance=instance)


def draw(
    context: Context, point: GridPoint, candidate: Candidate, stream: Stream, index: int
) -> tuple[Instance, Instance | None, int]:
    """A centre, its noisy copy, and the seed for a randomised variant."""
    rng = context.rng(point, stream, index)
    seed = int(rng.integers(2**32))
    return *context.sample(candidate, point.size, point.sigma, rng), seed


def run_draws(
    point: GridPoint,
    candidate: Candidate,
    targets: Sequence[int],
    stream: Stream,
    indices: range,
    meter: Meter,
) -> CostTable:
    """Runs every target on the same instances."""
    shape = len(targets), len(indices)
    costs, ends, failures = np.zeros(shape), np.zeros(shape, np.int8), dict[int, Failure]()
    for column, index in enumerate(indices):
        _, instance, seed = draw(meter.context, point, candidate, stream, index)
        for row, target in enumerate(targets):
            run = meter.run(target, instance, seed)
            costs[row, column], ends[row, column] = run.cost, run.end
            if run.message and instance and target not in failures:
                failures[target] = failure(meter.context, point, target, run.message, instance)
    return CostTable(costs, ends, list(failures.values()))


def fix_centres(point: GridPoint, meter: Meter) -> list[Candidate]:
    """The centres from which a search may start: the user's, and a few draws from each family."""
    context = meter.context
    starts = []
    for candidate in context.candidates(point.size):
        for index in range(1 if candidate.centre else _DRAWS_OF_A_FAMILY):
            centre, _ = context.sample(candidate, point.size, 0.0, context.rng(point, Stream.STARTS, index))
            starts.append(Candidate(candidate.origin, centre))
    return starts


def describe_costliest(
    point: GridPoint, candidate: Candidate, target: int, index: int, end: End, meter: Meter
) -> dict[str, Any]:
    """The fields of a `Cell` that come from its costliest sample, which is drawn again."""
    context, solver = meter.context, meter.context.targets[target]
    centre, worst, seed = draw(context, point, candidate, Stream.SAMPLES, index)
    answer = bound = None
    if isinstance(solver, Rule):
        problem = context.problem
        if end == End.FINISHED and problem.draw:
            answer = meter.run(target, worst, seed).answer
        if problem.bound and context.plan.cost == "steps" and context.plan.noise == next(iter(problem.noise)):
            bound = problem.bound(solver.name, centre, point.sigma)
    return {
        "centre": centre,
        "worst": worst,
        "answer": answer if isinstance(answer, np.ndarray | str) else None,
        "bound": float(bound) if bound is not None and bound < 1e300 else None,
    }


def warm_up(target: int, meter: Meter) -> None:
    """Loads and compiles what the other jobs need, on an instance that should be easy."""
    context = meter.context
    point = GridPoint(context.plan.sizes[0], context.plan.sigmas[-1])
    centre, instance, seed = draw(context, point, context.candidates(point.size)[-1], Stream.STARTS, 0)
    if context.plan.searches:
        context.problem.neighbour(centre, context.rng(point, Stream.STARTS, 1))
    meter.limit *= _FIRST_CALL
    meter.run(target, instance, seed)
