"""The limit on one call of untrusted code, inside a worker.

Neither a signal handler nor a thread can stop a jitted loop, so the limit is a CPU timer whose
default action kills the process. It is paused while numba compiles. The parent's `Watchdog` looks
on too, for calls that wait or never stop compiling, and for platforms without such timers.
"""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from smoothcheck.engine.numba_import import on_compiling, when_numba_loads
from smoothcheck.engine.workers.shared_state import SharedState
from smoothcheck.engine.workers.stopwatch import Stopwatch

T = TypeVar("T")

_GLITCH = 1e-4
"""Wall time may exceed CPU time by so many seconds without the process having waited."""

if sys.platform == "win32":

    def _arm(seconds: float) -> float:
        """Windows has no CPU timers."""
        return 0.0

    def _waits() -> float:
        return time.perf_counter()

else:
    import resource

    def _arm(seconds: float) -> float:
        """Sets the timer, or with 0 stops it, and returns what it had left. Less than 0 is overdue."""
        if seconds < 0:
            signal.raise_signal(signal.SIGPROF)
        return signal.setitimer(signal.ITIMER_PROF, seconds)[0]

    def _waits() -> float:
        """A figure that grows whenever the process waits, and not when it only loses its core."""
        return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


class Clock:
    """Times and limits calls. There is one a process, started by the worker's main loop."""

    shared: SharedState

    def __init__(self) -> None:
        self.in_variants_fork = False
        """This process is a fork that a variant made of the worker."""
        self.seconds = 0.0
        """How long the last call took apart from compiling: CPU time, or wall time if it waited."""
        self.disturbed = False
        """The last call compiled or imported something, so the same call may cost less next time."""
        self._limit = self._waits = 0.0
        self._compile_depth = 0
        """The number of holds on numba's lock, which nest."""
        self._compile_wall = self._compile_cpu = 0.0
        self._deadline = 0.0
        """The process's CPU time at which the call is over its limit. 0 until it first compiles."""
        self._paused = (0.0, 0.0, 0.0)
        """The wall, thread and process times at which the compiler last started."""

    def __reduce__(self) -> str:
        return "clock"

    def start(self, shared: SharedState) -> None:
        self.shared, self.in_variants_fork = shared, False
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
            when_numba_loads(lambda: on_compiling(self._compile_starts, self._compile_ends))

    def note(self, item: Any) -> None:
        """Leaves word of what comes next. The parent finds the latest notes in `Died.notes`."""
        self.shared.note(item)

    def timed(self, limit: float, function: Callable[..., T], *arguments: Any) -> T:
        """Calls the function; the worker dies if that takes more than `limit` seconds."""
        self._limit, self.disturbed = limit, False
        self._compile_wall = self._compile_cpu = self._deadline = 0.0
        self._allow(limit)
        cpu, wall = time.thread_time(), time.perf_counter()
        try:
            return function(*arguments)
        finally:
            if self.in_variants_fork:
                os._exit(0)
            wall = time.perf_counter() - wall - self._compile_wall
            cpu = time.thread_time() - cpu - self._compile_cpu
            self._limit = 0.0
            self._allow(0.0)
            waited = wall > cpu + _GLITCH and self.has_waited()
            self.seconds = max(0.0, wall if waited else min(cpu, wall))

    def stopwatch(self, now: Callable[[], float] = time.perf_counter) -> Stopwatch:
        return Stopwatch(now, self.shared.overhead)

    @contextlib.contextmanager
    def setting_up(self) -> Iterator[None]:
        """The time in this block is overhead, for the worker's stopwatches and for the parent's."""
        stopwatch = self.stopwatch()
        try:
            yield
        finally:
            self.discount(stopwatch.seconds)

    def discount(self, seconds: float) -> None:
        """Counts seconds that have passed already as overhead."""
        self.shared.add_set_up(seconds)

    def has_waited(self) -> bool:
        """Since this was last asked."""
        before, self._waits = self._waits, _waits()
        return self._waits > before

    def _allow(self, seconds: float) -> None:
        self.shared.begin(seconds)
        _arm(seconds)

    def find_spec(self, *_: Any) -> None:
        """At the front of `sys.meta_path`, it sees each module that is about to be imported."""
        if self._limit:
            self.disturbed = True

    def _compile_starts(self) -> None:
        self._compile_depth += 1
        if self._compile_depth > 1:
            return
        self.shared.set_compiling(True)
        self._paused = time.perf_counter(), time.thread_time(), time.process_time()
        if self._limit:
            self.disturbed, left = True, _arm(0.0)
            # The timer rounds up each time that it is set, so only its first reading is used.
            self._deadline = self._deadline or self._paused[2] + left

    def _compile_ends(self) -> None:
        outermost = self._compile_depth == 1
        self._compile_depth = max(0, self._compile_depth - 1)
        if not outermost:
            return
        wall, thread, process = self._paused
        wall = time.perf_counter() - wall
        self.shared.set_compiling(False)
        if self._limit and self._deadline:
            self._compile_wall += wall
            self._compile_cpu += time.thread_time() - thread
            left = self._deadline - process
            self._deadline = time.process_time() + left
            _arm(left or -1.0)


clock = Clock()
