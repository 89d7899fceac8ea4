"""Makes workers, replaces the dead, and leaves none behind.

A *fresh* worker has run nothing. A *warm* one is a fork of a template that has run the warm-up
tasks, so that replacing it takes milliseconds and compiles nothing. Where forking is unsafe, a
worker is a new interpreter that repeats the warm-ups.
"""

import contextlib
import functools
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Listener
from typing import Any, Self

import cloudpickle

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.inputs import as_count
from smoothcheck.engine.workers import child
from smoothcheck.engine.workers.slate import SIZE, Slate
from smoothcheck.engine.workers.stderr import Stderr
from smoothcheck.engine.workers.worker import Died, Task, Worker, finished

_SPAWN = (
    "import sys; address, slate, *sys.path = sys.argv[1:]; "
    "from smoothcheck.engine.workers.child import Child; Child().serve(address, slate)"
)
Launch = Callable[[str, str], tuple[int, Callable[[], int]] | None]


def count_jobs(jobs: int | None) -> int:
    """The number asked for, or else every core that this process may use."""
    if jobs is not None:
        return as_count("jobs", jobs, 1, 1024)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _may_fork() -> bool:
    method = os.environ.get("SMOOTHCHECK_START_METHOD")
    if method not in (None, "fork", "spawn"):
        raise unknown("SMOOTHCHECK_START_METHOD", method, ("fork", "spawn"))
    if sys.platform != "linux" or (method or multiprocessing.get_start_method(allow_none=True)) == "spawn":
        return False
    with contextlib.suppress(KeyError, ValueError):  # numba is absent, or has started no threads.
        return bool(sys.modules["numba"].threading_layer() != "omp")
    return True


class Pool:
    """Up to `jobs` workers that share one context. Use it in a `with` block."""

    def __init__(self, context: Any, jobs: int | None = None) -> None:
        self.jobs = count_jobs(jobs)
        self._context, self._forks = context, _may_fork()
        self._warm_ups: list[Task] = []
        self._template: Worker | None = None
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._workers:
            self._workers.pop().kill()  # Clones go before the template that reaps them.

    def warm(self, task: Task) -> Any:
        """Runs a task whose effects, such as compiled code, every later warm worker starts with."""
        result = self._warm_template().run(task)
        self._warm_ups.append(task)
        return result

    def fresh(self) -> Worker:
        """A new worker in which nothing has run. The caller may `kill` it when done."""
        worker = self._new()
        descriptor, path = tempfile.mkstemp()
        worker.stderr = Stderr(os.fdopen(descriptor, "r+b"))
        worker.ask("keep_stderr", path)
        os.unlink(path)
        return worker

    def _new(self) -> Worker:
        worker = self._start(self._fork if self._forks else self._spawn)
        assert worker is not None
        if not self._forks:
            worker.context = self._pickled_context
        return worker

    def take(self, used: bool = True) -> Worker:
        """A warm worker: an idle one if there is one and a used one will do, else a new one."""
        while used and self._idle:
            if (idle := self._idle.pop()).alive:
                return idle
        if self._forks and self._warm_ups and (clone := self._start(self._clone)):
            return clone
        if self._template and self._template.alive and not self._forks:
            worker, self._template = self._template, None
            return worker
        worker = self._new()
        worker.warm_ups = list(self._warm_ups)
        return worker

    def give_back(self, worker: Worker) -> None:
        self._idle.append(worker)

    def run(self, task: Task) -> Any:
        """The task's result from any warm worker. Raises `Died` if that is lost."""
        worker = self.take()
        result = worker.run(task)
        self.give_back(worker)
        return result

    def map(self, tasks: Iterable[Task]) -> Iterator[tuple[Any, Any]]:
        """Each task with its result or its `Died`, as they finish. Tasks are drawn as workers fall idle."""
        queue, busy = iter(tasks), list[Worker]()
        try:
            while True:
                while len(busy) < self.jobs and (task := next(queue, None)):
                    busy.append(self.take())
                    busy[-1].submit(task)
                if not busy:
                    return
                worker = finished(busy)[0]
                busy.remove(worker)
                task, result = worker.task, self.collect(worker)
                yield task, result
        finally:
            for worker in busy:
                worker.kill()

    def collect(self, worker: Worker) -> Any:
        """A finished worker's result, or its `Died`. A live worker is given back."""
        try:
            result = worker.result()
        except Died as death:
            return death
        self.give_back(worker)
        return result

    @functools.cached_property
    def _pickled_context(self) -> bytes:
        try:
            return bytes(cloudpickle.dumps(self._context))
        except Exception as error:
            raise InputError(
                f"cannot send the variant to a worker ({error}); name it as file.py:function"
            ) from None

    def _warm_template(self) -> Worker:
        if self._template is None or not self._template.alive:
            self._template = self._new()
            self._template.warm_ups = list(self._warm_ups)
            self._template.run(id)
        return self._template

    def _start(self, launch: Launch) -> Worker | None:
        if launch == self._clone:
            self._warm_template()
        with Listener() as listener, tempfile.NamedTemporaryFile(prefix="smoothcheck-") as file:
            file.truncate(SIZE)
            slate = Slate(file.name)
            if (launched := launch(str(listener.address), file.name)) is None:
                return None
            pid, reap = launched
            worker = Worker(pid, listener.accept(), slate, reap)
        self._workers = [*(other for other in self._workers if other.alive), worker]
        return worker

    def _fork(self, address: str, slate: str) -> tuple[int, Callable[[], int]]:
        def main() -> None:
            for worker in self._workers:
                worker.connection.close()
            child.Child(self._context).serve(address, slate)

        pid = child.fork(main)
        return pid, lambda: child.reap(pid)

    def _spawn(self, address: str, slate: str) -> tuple[int, Callable[[], int]]:
        command = [sys.executable, "-c", _SPAWN, address, slate, *map(str, sys.path)]
        process = subprocess.Popen(command, env=os.environ | child.ONE_THREAD, stdin=subprocess.DEVNULL)
        return process.pid, process.wait

    def _clone(self, address: str, slate: str) -> tuple[int, Callable[[], int]] | None:
        template = self._warm_template()
        if (pid := template.ask("clone", address, slate)) is None:
            return None

        def reap() -> int:
            with contextlib.suppress(Died):
                return int(template.ask("reap", pid)) if template.alive else 0
            return 0

        return pid, reap
