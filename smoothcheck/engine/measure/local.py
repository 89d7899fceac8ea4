"""Drives the work at many spots on this machine's worker processes."""

import contextlib
import functools
from collections.abc import Generator, Sequence
from typing import Any

from smoothcheck.engine.measure.batches import Work, execute
from smoothcheck.engine.measure.bench import Bench, Spot
from smoothcheck.engine.measure.cells import Finished, measure_spot
from smoothcheck.engine.measure.sampling import warm_up
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died, Worker, finished


def measure_locally(bench: Bench, spots: Sequence[Spot], jobs: int | None) -> Generator[Finished, None, None]:
    """Yields each spot as it is finished."""
    waiting, busy = list(reversed(spots)), dict[Worker, Work[Finished]]()
    with Pool(bench, jobs) as pool:
        for target in range(len(bench.targets)):
            with contextlib.suppress(Died):  # The batches will meet the same end, and record it.
                pool.warm(functools.partial(execute, functools.partial(warm_up, target), {}))
        while waiting or busy:
            reply: Any = None
            if waiting and len(busy) < pool.jobs:
                work = measure_spot(bench, waiting.pop())
            else:
                worker = finished(list(busy))[0]
                work, reply = busy.pop(worker), pool.collect(worker)
            try:
                task = work.send(reply)
            except StopIteration as stop:
                yield stop.value
            else:
                worker = pool.take()
                worker.submit(task)
                busy[worker] = work
