"""One measurement from start to end: what is left to do, who does it, and where it is kept."""

import contextlib

from smoothcheck.core.errors import InputError
from smoothcheck.core.findings import Progress
from smoothcheck.core.inputs import as_number
from smoothcheck.core.measurement import Measurement
from smoothcheck.engine.measure.bench import Bench
from smoothcheck.engine.measure.cluster import measure_on_cluster
from smoothcheck.engine.measure.conclusions import conclude
from smoothcheck.engine.measure.local import measure_locally
from smoothcheck.engine.measure.store import Store


def check_gate(bench: Bench, max_exponent: float | None) -> None:
    if max_exponent is not None:
        as_number("max-exponent", max_exponent)
        if len(bench.plan.sizes) < 2:
            raise InputError("--max-exponent needs at least two sizes, such as --size 16,32,64,128")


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
    if left := [spot for spot in bench.spots if spot not in done]:
        results = (
            measure_on_cluster(bench, left, scheduler) if scheduler else measure_locally(bench, left, jobs)
        )
        with contextlib.closing(results):
            for finished in results:
                if store:
                    store.save(finished)
                done[finished.spot] = finished
                doing = f"measured size {finished.spot.size} at sigma {finished.spot.sigma:g}"
                progress(doing, len(done) / len(bench.spots))
    if not any(finished.cells for finished in done.values()):
        raise InputError(
            "nothing was measured: the target raised Skip on every instance, or the noise gave no valid one"
        )
    spots = [store.with_files(finished) if store else finished for finished in done.values()]
    return conclude(bench.plan, spots, max_exponent, resumed)
