"""Whether a count of steps or lines is blind to a variant's work, so that a gate must not trust it.

One line may sort an array or call compiled code, and a generator may do anything between two yields.
So the variant is run again, uncounted, to see whether its CPU time or its memory outgrows the limit.
Memory is exact and shows NumPy's work at sizes where the time is all overhead. Time is noisy, so it can
only withhold a pass, and only by a wide margin.
"""

import collections
import functools
import time
import types
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.types import Instance
from smoothcheck.engine.calls import Rule
from smoothcheck.engine.measure.batches import batch
from smoothcheck.engine.measure.context import Candidate, Context, GridPoint, Stream
from smoothcheck.engine.measure.costs import End, Meter
from smoothcheck.engine.measure.gate import name_of
from smoothcheck.engine.measure.gauges import CpuSeconds, PeakBytes
from smoothcheck.engine.measure.results import UNITS, Cell
from smoothcheck.engine.measure.sampling import draw
from smoothcheck.engine.variant import Variant
from smoothcheck.engine.workers.pool import Work

_GENTLEST = 1.5
"""Caches make linear work look nearly this steep, so no limit on time or memory is set lower."""
_A_STEP = 2.0
"""What one step may add to the exponent where the problem defines it: a 2-OPT swap scans all pairs."""
_TIME_MARGIN, _MEMORY_MARGIN = 1.5, 1.2
_LEAST_SECONDS, _LEAST_BYTES, _BYTES_A_NUMBER = 5e-5, 2**14, 100
"""Less is overhead, or what a few lists and sets of the input's numbers take."""
_DRAWS, _MOST_DRAWS, _SECONDS = 3, 400, 1.0
"""The draws of each family; and of the cell's own candidate, for which there is so much CPU time."""
_REPEATS, _LONG = 3, 0.01
"""A run's time is the least of so many, since a busy machine only adds to it. A long one needs two."""


class Effort(NamedTuple):
    """What a run takes on the costliest family: the mean CPU time, and the peak of allocated memory."""

    seconds: float
    bytes: float
    numbers: int
    """How many the input holds."""


def _drained(variant: Variant) -> Variant:
    """The variant without the copy that smoothcheck makes of each state, which is not its own work."""
    function = variant.source.value

    def call(*arguments: Any, **keywords: Any) -> None:
        if isinstance(result := function(*arguments, **keywords), types.GeneratorType):
            collections.deque(result, maxlen=0)

    return variant.calling(call)


def _seconds(variant: Variant, instance: Instance, seed: int, meter: Meter) -> float:
    least = meter.limit
    for repeat in range(_REPEATS):
        run = meter.run_with(CpuSeconds(), variant, instance, seed)
        if run.end != End.FINISHED:
            return least if run.end == End.HUNG else 0.0
        if (least := min(least, run.cost)) > _LONG and repeat:
            break
    return least


def _effort(point: GridPoint, candidate: Candidate, target: int, draws: int, meter: Meter) -> Effort:
    """In the worker. Tracing the memory is slow, so only the first draw is traced, if it is short."""
    variant = meter.context.targets[target]
    assert isinstance(variant, Variant)
    variant, times, peak, numbers = _drained(variant), list[float](), 0.0, 0
    deadline = time.process_time() + _SECONDS
    for index in range(draws):
        _, instance, seed = draw(meter.context, point, candidate, Stream.SAMPLES, index)
        if instance is None:
            continue
        times.append(_seconds(variant, instance, seed, meter))
        if times[-1] >= meter.limit:
            break
        if len(times) == 1 and times[0] < _LONG:
            peak = meter.run_with(PeakBytes(), variant, instance, seed).cost
            numbers = sum(len(v) if isinstance(v, list) else getattr(v, "size", 1) for v in instance.values())
        if time.process_time() > deadline:
            break
    return Effort(float(np.mean(times or [0.0])), peak, numbers)


def _efforts(context: Context, cells: Sequence[Cell]) -> Work[list[Effort]]:
    """Every family is tried: a blind count cannot have told which is the worst."""
    plan, efforts = context.plan, []
    for cell in cells:
        point, target = GridPoint(cell.size, cell.sigma), plan.targets.index(cell.target)
        fixed = plan.searches or not cell.sigma or cell.origin not in plan.families
        own = Candidate(cell.origin, cell.centre if fixed else None)
        candidates = {own: min(cell.samples, _MOST_DRAWS)} | dict.fromkeys(
            context.candidates(cell.size), _DRAWS
        )
        seen: list[Effort] = []
        for candidate, draws in candidates.items():
            effort, _ = yield from batch(plan, functools.partial(_effort, point, candidate, target, draws))
            seen.append(effort)
            if effort.seconds > _SECONDS:
                break
        efforts.append(Effort(*map(max, zip(*seen, strict=True))))
    return efforts


def _outgrowth(cells: Sequence[Cell], efforts: Sequence[Effort], most: float) -> str:
    """How time or memory grows too fast between a size and one at least twice it, or the two ends."""
    pairs = [
        (low, high)
        for high in reversed(range(1, len(cells)))
        for low in range(high)
        if cells[high].size >= 2 * cells[low].size or (low, high) == (0, len(cells) - 1)
    ]
    for low, high in pairs:
        small, large, allowed = efforts[low], efforts[high], (cells[high].size / cells[low].size) ** most
        span = f"from size {cells[low].size} to {cells[high].size}"
        ample = large.bytes > max(_LEAST_BYTES, _BYTES_A_NUMBER * large.numbers)
        if ample and large.bytes > _MEMORY_MARGIN * allowed * small.bytes > 0:
            return f"{span} its memory grows {large.bytes / small.bytes:,.0f} times"
        # A cache that overflows makes one step in time, so only growth up to the largest size counts.
        last = high == len(cells) - 1 and large.seconds > _LEAST_SECONDS
        if last and large.seconds > _TIME_MARGIN * allowed * small.seconds > 0:
            return f"{span} its CPU time grows {large.seconds / small.seconds:,.0f} times"
    return ""


def audit(cells: Sequence[Cell], most: float, context: Context) -> Work[str]:
    """Why the count of a series that keeps the limit is not to be trusted, or ""."""
    plan, first = context.plan, cells[0]
    if plan.cost == "time" or isinstance(context.targets[plan.targets.index(first.target)], Rule):
        return ""
    defined = plan.cost == "steps" and context.problem.watch and cells[-1].mean > first.mean
    most = max(most, _GENTLEST) + (_A_STEP if defined else 0.0)
    for _ in range(2):  # What is seen only once may be the machine's doing.
        if not (outgrowth := _outgrowth(cells, (yield from _efforts(context, cells)), most)):
            return ""
    return (
        f"{name_of(first.target, first.sigma)}: the count of {UNITS[plan.cost]} keeps the limit but misses "
        f"the work: {outgrowth}. Use --cost time, at sizes where a run takes a millisecond or more"
    )
