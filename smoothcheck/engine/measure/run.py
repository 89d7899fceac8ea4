"""One measurement from start to end: what is left to do, who does it, and where it is kept."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_number
from smoothcheck.engine.measure import gate
from smoothcheck.engine.measure.audit import audit
from smoothcheck.engine.measure.cells import Finished, measure_point
from smoothcheck.engine.measure.cluster import Cluster
from smoothcheck.engine.measure.conclusions import conclude
from smoothcheck.engine.measure.context import Context, GridPoint
from smoothcheck.engine.measure.local import Local
from smoothcheck.engine.measure.results import Cell, Measurement
from smoothcheck.engine.measure.store import Store
from smoothcheck.engine.measure.worst_case import lifted, seeds
from smoothcheck.engine.results import Progress


def check_gate(context: Context, max_exponent: float | None) -> None:
    if max_exponent is not None:
        as_number("max-exponent", max_exponent)
        if len(context.plan.sizes) < 2:
            raise InputError("--max-exponent needs at least two sizes, such as --size 16,32,64,128")


def _measure(
    context: Context, done: dict[GridPoint, Finished], workers: Local | Cluster
) -> Iterator[Finished]:
    """The points that are not `done`. Those at sigma 0 come last, since the others seed them."""
    for noisy in (True, False):
        left = [point for point in context.points if point not in done and bool(point.sigma) == noisy]
        yield from workers.do([partial(measure_point, point, seeds(context, point, done)) for point in left])


def _blindness(context: Context, cells: Sequence[Cell], most: float, workers: Local | Cluster) -> list[str]:
    """Only a series that would pass is audited, as nothing else could be made worse by it."""
    passing = [
        series for series in gate.all_series(context.plan, cells) if gate.passes(context, series, most)
    ]
    return sorted(filter(None, workers.do([partial(audit, series.cells, most) for series in passing])))


def run(
    context: Context,
    store: Store | None,
    jobs: int,
    scheduler: str | None,
    max_exponent: float | None,
    progress: Progress,
) -> Measurement:
    done = {point: found for point in context.points if store and (found := store.load(point))}
    resumed = sum(len(finished.cells) for finished in done.values())
    workers: Local | Cluster = Cluster(context, scheduler) if scheduler else Local(context, jobs)
    with contextlib.closing(workers):
        for finished in _measure(context, done, workers):
            if store:
                store.save(finished)
            done[finished.point] = finished
            doing = f"measured size {finished.point.size} at sigma {finished.point.sigma:g}"
            progress(doing, len(done) / len(context.points))
        points = [lifted(context, done[point], done) for point in context.points]
        points = [store.with_files(finished) if store else finished for finished in points]
        cells = [cell for finished in points for cell in finished.cells]
        if max_exponent is None and not cells:
            raise InputError(
                "nothing was measured: the target raised Skip on every instance, "
                "or the noise gave no valid one"
            )
        blindness = [] if max_exponent is None else _blindness(context, cells, max_exponent, workers)
    return conclude(context, points, max_exponent, blindness, resumed)
