"""Makes workers, hands out their tasks, replaces the dead, and leaves none behind.

A *fresh* worker has run nothing. A *warm* one is a fork of a template that has run the warm-up
tasks, so that replacing it takes milliseconds and compiles nothing. Where forking is unsafe, a
warm worker is a fresh one that repeats the warm-ups.
"""

import math
import sys
import time
from collections.abc import Generator, Iterable, Iterator
from typing import Any, Self, TypeVar

from smoothcheck.core.inputs import as_count
from smoothcheck.engine.workers import quota
from smoothcheck.engine.workers.launcher import Launcher
from smoothcheck.engine.workers.stopwatch import Stopwatch
from smoothcheck.engine.workers.worker import Died, Task, Worker, finished

T = TypeVar("T")
Work = Generator[Task, Any, T]
"""Tasks that depend on each other. It yields each, is sent its result or a `Died`, and returns a result."""


def count_jobs(jobs: int | None) -> int:
    """The number asked for, or else every core that this process may use."""
    count = quota.cores() if jobs is None else as_count("jobs", jobs, 1, 1024)
    return min(count, 60) if sys.platform == "win32" else count  # It cannot wait for more at once.


class Pool:
    """Up to `jobs` workers that share one context. Use it in a `with` block."""

    def __init__(self, context: Any, jobs: int | None = None) -> None:
        self.jobs = count_jobs(jobs)
        self._context, self._launcher = context, Launcher(context)
        self._warm_ups: list[Task] = []
        self._template: Worker | None = None
        self._idle: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._launcher.close()

    def stopwatch(self, side_by_side: int = 1, most_overhead: float = math.inf) -> Stopwatch:
        """Wall time apart from the workers' overhead.

        While several work side by side, the overhead of one holds up only its share of the work.
        """
        return Stopwatch(time.perf_counter, lambda: self._launcher.overhead() / side_by_side, most_overhead)

    def warm(self, task: Task) -> Any:
        """Runs a task whose effects, such as compiled code, every later warm worker starts with."""
        result = self._warm_template().run(task)
        self._warm_ups.append(task)
        return result

    def fresh(self) -> Worker:
        """A new worker in which nothing has run. The caller may `kill` it when done."""
        return self._launcher.new(keep_stderr=True)

    def take(self, used: bool = True) -> Worker:
        """A warm worker: an idle one if there is one and a used one will do, else a new one."""
        while used and self._idle:
            if (idle := self._idle.pop()).alive:
                return idle
        if self._launcher.forks and self._warm_ups and (clone := self._launcher.clone(self._warm_template())):
            return clone
        if self._template and self._template.alive and not self._launcher.forks:
            worker, self._template = self._template, None
            return worker
        worker = self._launcher.new()
        worker.warm_ups = list(self._warm_ups)
        return worker

    def run(self, task: Task) -> Any:
        """The task's result from any warm worker. Raises `Died` if that is lost."""
        worker = self.take()
        result = worker.run(task)
        self._idle.append(worker)
        return result

    def drive(self, works: Iterable[Work[T]]) -> Iterator[T]:
        """Each work's result, as they finish. A new one is drawn whenever a worker would fall idle.

        A work's next task goes to the worker that did its last one, if that lives.
        """
        waiting, busy = iter(works), dict[Worker, Work[T]]()
        try:
            while True:
                reply = None
                if len(busy) == self.jobs or (work := next(waiting, None)) is None:
                    if not busy:
                        return
                    worker = finished(list(busy))[0]
                    work, reply = busy.pop(worker), self._collect(worker)
                try:
                    task = work.send(reply)
                except StopIteration as stop:
                    yield stop.value
                else:
                    busy[worker := self.take()] = work
                    worker.submit(task)
        finally:
            for worker in busy:
                worker.kill()

    def map(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, Any]]:
        """Each task with its result or its `Died`, as they finish."""

        def alone(task: Task) -> Work[tuple[Task, Any]]:
            return task, (yield task)

        return self.drive(alone(task) for task in tasks)

    def _collect(self, worker: Worker) -> Any:
        """A finished worker's result, or its `Died`."""
        try:
            result = worker.result()
        except Died as death:
            return death
        self._idle.append(worker)
        return result

    def _warm_template(self) -> Worker:
        if self._template is None or not self._template.alive:
            self._template = self._launcher.new()
            self._template.warm_ups = list(self._warm_ups)
            self._template.run(id)
        return self._template
