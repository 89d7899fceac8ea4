"""Drives many units of work on this machine's worker processes."""

import contextlib
import functools
from collections.abc import Iterator, Sequence

from smoothcheck.engine.measure.batches import T, Unit, execute
from smoothcheck.engine.measure.context import Context
from smoothcheck.engine.measure.sampling import warm_up
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died


class Local:
    """Starts its workers when there is first work for them, and keeps them until it is closed."""

    def __init__(self, context: Context, jobs: int | None) -> None:
        self._context, self._jobs, self._stack = context, jobs, contextlib.ExitStack()

    def close(self) -> None:
        self._stack.close()

    @functools.cached_property
    def _pool(self) -> Pool:
        pool = self._stack.enter_context(Pool(self._context, self._jobs))
        for target in range(len(self._context.targets)):
            with contextlib.suppress(Died):  # The batches will meet the same end, and record it.
                pool.warm(functools.partial(execute, functools.partial(warm_up, target), {}))
        return pool

    def do(self, units: Sequence[Unit[T]]) -> Iterator[T]:
        """Yields each unit's result as it is finished."""
        return self._pool.drive(unit(self._context) for unit in units) if units else iter(())
