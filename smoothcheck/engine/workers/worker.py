"""The parent's handle on one worker: sending tasks, watching its limits, and reading its death."""

import contextlib
import functools
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from typing import Any, Literal

import cloudpickle
import psutil

from smoothcheck.engine.workers import quota
from smoothcheck.engine.workers.link import Handles, Link, send
from smoothcheck.engine.workers.shared_state import read_notes
from smoothcheck.engine.workers.watchdog import POLL, Watchdog

Task = Callable[[Any], Any]


def _memory_limit(total: int) -> int:
    """A quarter of the memory, up to 4 GB. Up to half of a small container, to leave room for imports."""
    return min(4 << 30, max(total // 4, min(total // 2, 512 << 20)))


MEMORY_LIMIT = _memory_limit(quota.memory())
"""The bytes by which a worker may grow."""


class Died(Exception):
    """A worker was lost in the middle of a task."""

    def __init__(self, cause: Literal["hang", "crash"], detail: str, in_call: bool, journal: bytes) -> None:
        super().__init__(cause, detail, in_call, journal)
        self.cause = cause
        self.detail = detail
        self.in_call = in_call
        """It happened inside `clock.timed`."""
        self.journal = journal

    def __str__(self) -> str:
        return self.detail

    @functools.cached_property
    def notes(self) -> list[Any]:
        """The latest arguments of `clock.note`, oldest first."""
        return read_notes(self.journal)


class Worker:
    """One process. `Pool` makes them."""

    def __init__(
        self, pid: int, link: Link, end: Callable[[], int], pack: Callable[[Any], bytes] | None = None
    ) -> None:
        """`end` kills it and gives its exit code. `pack` pickles what it is sent."""
        self.connection, self.shared, self.stderr, self.alive = (
            link.connection,
            link.shared,
            link.stderr,
            True,
        )
        self.context, self.warm_ups = b"", list[Task]()
        """What it must catch up on before its first task."""
        self._link, self._end, self._pack = link, end, pack or cloudpickle.dumps
        self._watchdog = Watchdog(psutil.Process(pid), self.shared, MEMORY_LIMIT)
        self._owes = False
        """It has been sent a request, and its reply has not been read."""

    @property
    def answers(self) -> bool:
        """Whether it can be asked something: it lives, and Ctrl-C has not cut an earlier request short."""
        return self.alive and not self._owes

    def stderr_tail(self) -> str:
        """The end of what a `Pool.fresh` worker wrote to standard error, be it alive or dead."""
        return self.stderr.tail()

    def _send(self, *request: Any, handles: Handles = ()) -> None:
        data, self._owes = self._pack(request), True
        with contextlib.suppress(OSError):  # If it is dead, `result` says so.
            self.connection.send_bytes(data)
            if handles:
                send(self.connection, handles)

    def submit(self, task: Task) -> None:
        self._send("run", task, self.context, self.warm_ups)
        self.context, self.warm_ups = b"", []

    def run(self, task: Task) -> Any:
        self.submit(task)
        return self.result()

    def ask(self, method: str, *arguments: Any, handles: Handles = ()) -> Any:
        """Calls a method of its `Child`."""
        self._send(method, *arguments, handles=handles)
        return self.result()

    def result(self) -> Any:
        """Waits for what the task returns. Raises what it raised, or `Died`."""
        finished([self])
        try:
            if self._watchdog.overrun or not self.connection.poll():
                raise EOFError
            succeeded, value = pickle.loads(self.connection.recv_bytes())
        except (EOFError, OSError):
            raise self._death() from None
        self._owes = False
        if not succeeded:
            raise value
        return value

    def _death(self) -> Died:
        limit, code = self.shared.call[1], self.kill()
        if self._watchdog.overrun:
            cause, detail = self._watchdog.overrun
        elif sys.platform != "win32" and code == -signal.SIGPROF:
            cause, detail = "hang", f"still running after {limit:.3g} s of CPU time"
        elif code < 0:
            cause, detail = "crash", f"the process was killed by signal {-code} ({signal.strsignal(-code)})"
        else:
            cause, detail = "crash", f"the process exited with status {code}"
        return Died(cause, detail, limit > 0 or cause == "hang", self.shared.journal())

    def is_lost(self) -> bool:
        """Whether it has ended, or has passed a limit that it cannot enforce itself."""
        return self._watchdog.is_lost()

    def kill(self) -> int:
        """Ends it and all that it started, and returns its exit code."""
        if not self.alive:
            return 0
        self.alive = False
        try:
            return self._end()
        finally:
            self._link.close()


def finished(workers: Sequence[Worker]) -> list[Worker]:
    """Waits until some of the workers have a result or are lost."""
    while True:
        ready = wait([worker.connection for worker in workers], POLL)
        for worker in workers:
            worker.stderr.trim()
        if done := [worker for worker in workers if worker.connection in ready or worker.is_lost()]:
            return done
