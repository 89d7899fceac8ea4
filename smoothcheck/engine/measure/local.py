"""Drives many units of work on this machine's worker processes."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

from smoothcheck.engine.measure.batches import T, Unit, Work, execute
from smoothcheck.engine.measure.bench import Bench
from smoothcheck.engine.measure.sampling import warm_up
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died, Worker, finished


class Local:
    """Starts its workers when there is first work for them, and keeps them until it is closed."""

    def __init__(self, bench: Bench, jobs: int | None) -> None:
        self._bench, self._jobs, self._stack = bench, jobs, contextlib.ExitStack()

    def close(self) -> None:
        self._stack.close()

    @functools.cached_property
    def _pool(self) -> Pool:
        pool = self._stack.enter_context(Pool(self._bench, self._jobs))
        for target in range(len(self._bench.targets)):
            with contextlib.suppress(Died):  # The batches will meet the same end, and record it.
                pool.warm(functools.partial(execute, functools.partial(warm_up, target), {}))
        return pool

    def do(self, units: Sequence[Unit[T]]) -> Iterator[T]:
        """Yields each unit's result as it is finished."""
        waiting, busy = list(reversed(units)), dict[Worker, Work[T]]()
        while waiting or busy:
            pool = self._pool
            reply: Any = None
            if waiting and len(busy) < pool.jobs:
                work = waiting.pop()(self._bench)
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
