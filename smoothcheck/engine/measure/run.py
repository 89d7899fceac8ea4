"""One measurement from start to end: what is left to do, who does it, and where it is kept."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_number
from smoothcheck.engine.measure import gate
from smoothcheck.engine.measure.audit import audit
from smoothcheck.engine.measure.bench import Bench, Spot
from smoothcheck.engine.measure.cells import Finished, measure_spot
from smoothcheck.engine.measure.cluster import Cluster
from smoothcheck.engine.measure.conclusions import conclude
from smoothcheck.engine.measure.local import Local
from smoothcheck.engine.measure.results import Cell, Measurement
from smoothcheck.engine.measure.store import Store
from smoothcheck.engine.measure.worst_case import lifted, seeds
from smoothcheck.engine.results import Progress


def check_gate(bench: Bench, max_exponent: float | None) -> None:
    if max_exponent is not None:
        as_number("max-exponent", max_exponent)
        if len(bench.plan.sizes) < 2:
            raise InputError("--max-exponent needs at least two sizes, such as --size 16,32,64,128")


def _measure(bench: Bench, done: dict[Spot, Finished], workers: Local | Cluster) -> Iterator[Finished]:
    """The spots that are not `done`. Those at sigma 0 come last, since the others seed them."""
    for noisy in (True, False):
        left = [spot for spot in bench.spots if spot not in done and bool(spot.sigma) == noisy]
        yield from workers.do([partial(measure_spot, spot, seeds(bench, spot, done)) for spot in left])


def _blindness(bench: Bench, cells: Sequence[Cell], most: float, workers: Local | Cluster) -> list[str]:
    """Only a series that would pass is audited, as nothing else could be made worse by it."""
    passing = [series for series in gate.all_series(bench.plan, cells) if gate.passes(bench, series, most)]
    return sorted(filter(None, workers.do([partial(audit, series.cells, most) for series in passing])))


def run(
    bench: Bench,
    store: Store | None,
    jobs: int,
    scheduler: str | None,
    max_exponent: float | None,
    progress: Progress,
) -> Measurement:
    done = {spot: found for spot in bench.spots if store and (found := store.load(spot))}
    resumed = sum(len(finished.cells) for finished in done.values())
    workers: Local | Cluster = Cluster(bench, scheduler) if scheduler else Local(bench, jobs)
    with contextlib.closing(workers):
        for finished in _measure(bench, done, workers):
            if store:
                store.save(finished)
            done[finished.spot] = finished
            doing = f"measured size {finished.spot.size} at sigma {finished.spot.sigma:g}"
            progress(doing, len(done) / len(bench.spots))
        spots = [lifted(bench, done[spot], done) for spot in bench.spots]
        spots = [store.with_files(finished) if store else finished for finished in spots]
        cells = [cell for finished in spots for cell in finished.cells]
        if max_exponent is None and not cells:
            raise InputError(
                "nothing was measured: the target raised Skip on every instance, "
                "or the noise gave no valid one"
            )
        blindness = [] if max_exponent is None else _blindness(bench, cells, max_exponent, workers)
    return conclude(bench, spots, max_exponent, blindness, resumed)
