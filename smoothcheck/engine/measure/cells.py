"""All the work at one point: the adversary's choice, then the measurement on noise that it never saw."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from smoothcheck.engine.measure.adversary import Entry, WorstCaseSearch
from smoothcheck.engine.measure.batches import batch
from smoothcheck.engine.measure.context import Candidate, Context, GridPoint, Stream
from smoothcheck.engine.measure.costs import End
from smoothcheck.engine.measure.results import Cell, Comparison, Failure, Plan
from smoothcheck.engine.measure.sampling import CostTable, describe_costliest, run_draws
from smoothcheck.engine.measure.statistics import ratio_interval, summarise
from smoothcheck.engine.workers.pool import Work

_BATCH = 64
_FEWEST_SAMPLES = 10


@dataclass(frozen=True)
class Finished:
    """What was found at a point. A target that skipped every instance has no cell."""

    point: GridPoint
    cells: list[Cell]
    comparisons: list[Comparison]
    failures: list[Failure]


def _sample_count(plan: Plan, winners: Sequence[Entry]) -> int:
    """Fixed before sampling starts: to stop when time runs out would favour cheap runs."""
    if plan.sample_seconds is None:
        return plan.samples
    slowest = max(entry.seconds / entry.draws for entry in winners)
    return min(plan.samples, max(_FEWEST_SAMPLES, int(plan.sample_seconds / slowest)))


def _collect(
    plan: Plan, point: GridPoint, candidate: Candidate, targets: Sequence[int], count: int
) -> Work[CostTable]:
    """`count` draws, a batch at a time. Only the costs and each target's first failure are kept."""
    shape = len(targets), count
    costs, ends, failures = np.zeros(shape), np.zeros(shape, np.int8), dict[str, Failure]()
    for start in range(0, count, _BATCH):
        stop = min(start + _BATCH, count)
        job = functools.partial(run_draws, point, candidate, targets, Stream.SAMPLES, range(start, stop))
        drawn, _ = yield from batch(plan, job)
        costs[:, start:stop], ends[:, start:stop] = drawn.costs, drawn.ends
        failures = {failure.target: failure for failure in drawn.failures} | failures
    return CostTable(costs, ends, list(failures.values()))


def _cell(
    plan: Plan,
    point: GridPoint,
    candidate: Candidate,
    target: int,
    adversary: WorstCaseSearch,
    drawn: CostTable,
    row: int,
) -> Work[list[Cell]]:
    ends = drawn.ends[row]
    if not (ran := ends != End.SKIPPED).any():
        return []
    costs = drawn.costs[row, ran]
    worst = int(np.argmax(np.where(ends == End.HUNG, np.inf, np.where(ran, drawn.costs[row], -1))))
    costliest, _ = yield from batch(
        plan, functools.partial(describe_costliest, point, candidate, target, worst, End(ends[worst]))
    )
    summary = summarise(costs, int(np.sum(ends > End.FINISHED)))
    unfinished = adversary.unfinished[target]
    cell = Cell(
        target=plan.targets[target], size=point.size, sigma=point.sigma, origin=candidate.origin,
        evals=adversary.evals[target], skipped=int(np.sum(~ran)), costs=costs, **vars(summary), **costliest,
        declined_families=adversary.declined(target), cut_short=unfinished.cut_short,
        declined_after=float(drawn.costs[row, ~ran].max(initial=unfinished.declined_after)),
    )  # fmt: skip
    return [cell]


def _compare(
    plan: Plan, point: GridPoint, targets: Sequence[int], owners: Sequence[int], drawn: CostTable
) -> Iterator[Comparison]:
    """Each row of `drawn` against its first, which is the baseline's."""
    for row, target in enumerate(targets[1:], 1):
        paired = (drawn.ends[[0, row]] != End.SKIPPED).all(axis=0)
        baseline, costs = drawn.costs[0, paired], drawn.costs[row, paired]
        if paired.any() and (interval := ratio_interval(costs, baseline)):
            yield Comparison(
                target=plan.targets[target], baseline=plan.targets[0], size=point.size, sigma=point.sigma,
                worst_for="target" if 0 not in owners else "both" if target in owners else "baseline",
                ratio=interval[0], low=interval[1], high=interval[2], pairs=len(costs),
                cheaper=int(np.sum(costs < baseline)), dearer=int(np.sum(costs > baseline)),
                censored=int(np.sum(paired & (drawn.ends[[0, row]] > End.FINISHED).any(axis=0))),
            )  # fmt: skip


def measure_point(point: GridPoint, seeds: Sequence[Candidate], context: Context) -> Work[Finished]:
    """A target is measured on its own worst centre, and meets the baseline there and on the baseline's."""
    plan, adversary = context.plan, WorstCaseSearch(context, point, seeds)
    winners = yield from adversary.choose()
    count, cells, comparisons = _sample_count(plan, winners), list[Cell](), list[Comparison]()
    for candidate in dict.fromkeys(entry.candidate for entry in winners):
        owners = [target for target, entry in enumerate(winners) if entry.candidate is candidate]
        targets = list(range(len(winners))) if 0 in owners else [0, *owners]
        drawn = yield from _collect(plan, point, candidate, targets, count)
        adversary.remember(drawn.failures)
        for owner in owners:
            cells += yield from _cell(plan, point, candidate, owner, adversary, drawn, targets.index(owner))
        comparisons += _compare(plan, point, targets, owners, drawn)
    return Finished(point, cells, comparisons, list(adversary.failures.values()))
