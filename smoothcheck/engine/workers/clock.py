"""The limit on one call of untrusted code, inside a worker.

Neither a signal handler nor a thread can stop a jitted loop, so the limit is a CPU timer whose
default action kills the process. Compiling and importing don't count against it. The parent watches
too, for calls that sleep and for platforms without such timers.
"""

import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

from smoothcheck.engine.workers.slate import Slate

T = TypeVar("T")

_COMPILE_GRACE, _IMPORT_GRACE = 600.0, 5.0
_GLITCH = 1e-4

if sys.platform == "win32":

    def _arm(seconds: float) -> None:
        """Windows has no CPU timers."""

    def _waits() -> float:
        return time.perf_counter()

else:
    import resource

    def _arm(seconds: float) -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)

    def _waits() -> float:
        """A figure that grows whenever the process waits, and not when it only loses its core."""
        return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


class Clock:
    """Times and limits calls. There is one a process, started by the worker's main loop."""

    slate: Slate

    def __init__(self) -> None:
        self.strayed = False
        """This process is a fork that a variant made of the worker."""
        self.seconds = 0.0
        """How long the last call took: CPU time, or wall time if it waited. 0 if it compiled or imported."""
        self._limit = self._waits = 0.0
        self._disturbed = False
        self._compiling: list[float] = []
        self._follows_numba = False

    def __reduce__(self) -> str:
        return "clock"

    def start(self, slate: Slate) -> None:
        self.slate, self.strayed = slate, False
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        self._follow_numba()

    def note(self, item: Any) -> None:
        """Leaves word of what comes next. The parent finds the latest notes in `Died.notes`."""
        self.slate.note(item)

    def timed(self, limit: float, function: Callable[..., T], *arguments: Any) -> T:
        """Calls the function; the worker dies if that takes more than `limit` seconds."""
        if not self._follows_numba:
            self._follow_numba()
        self._limit, self._disturbed = limit, False
        self._allow(limit)
        cpu, wall = time.thread_time(), time.perf_counter()
        try:
            return function(*arguments)
        finally:
            if self.strayed:
                os._exit(0)
            wall, cpu = time.perf_counter() - wall, time.thread_time() - cpu
            self._limit = 0.0
            self._allow(0.0)
            waited = wall > cpu + _GLITCH and self.has_waited()
            self.seconds = 0.0 if self._disturbed else wall if waited else cpu

    def has_waited(self) -> bool:
        """Since this was last asked."""
        before, self._waits = self._waits, _waits()
        return self._waits > before

    def _allow(self, seconds: float) -> None:
        self.slate.begin(seconds)
        _arm(seconds)

    def _excuse(self, grace: float) -> None:
        self._disturbed = True
        if self._limit:
            self._allow(self._limit + grace)

    def find_spec(self, *_: Any) -> None:
        """As the first of `sys.meta_path`, it sees each module that is about to be imported."""
        if self._limit and not self._compiling:
            self._follow_numba()
            self._excuse(_IMPORT_GRACE)

    def _follow_numba(self) -> None:
        event = sys.modules.get("numba.core.event")
        if self._follows_numba or not hasattr(event, "register"):
            return
        self._follows_numba = True
        hooks = {"on_start": self._compile_starts, "on_end": self._compile_ends}
        event.register("numba:compiler_lock", type("Listener", (event.Listener,), hooks)())  # type: ignore[union-attr]

    def _compile_starts(self, _: Any) -> None:
        self._compiling.append(time.perf_counter())
        self._excuse(_COMPILE_GRACE)

    def _compile_ends(self, _: Any) -> None:
        if len(self._compiling) == 1:
            self.slate.excused += time.perf_counter() - self._compiling[0]
            self._excuse(0.1)
        del self._compiling[-1:]


clock = Clock()
