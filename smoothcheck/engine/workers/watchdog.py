"""The limits that a worker cannot enforce itself: on waiting, on compiling and on memory."""

import contextlib
import functools
import sys
import time
from typing import Literal, NamedTuple

import psutil

from smoothcheck.engine.workers.shared_state import SharedState

Overrun = tuple[Literal["hang", "crash"], str]

POLL = 0.02
"""The seconds between two looks at a worker."""
COMPILE_ALLOWANCE = 120.0
"""The seconds that one call may spend in numba's compiler, on top of its limit."""
_STRETCH, _LEAST_SHARE = 0.5, 0.02
"""However busy the machine, a process that wants to run gets this share of a core over so many seconds."""


class _Look(NamedTuple):
    wall: float
    cpu: float
    compiling: float
    idle: float
    """The seconds for which the machine's cores have had nothing to do. 0 where that isn't needed."""


def _shows_sleep() -> bool:
    """Whether a process's status tells waiting from running. On macOS and Windows all seem to run."""
    if sys.platform == "linux":
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error):
                if psutil.Process(pid).status() == psutil.STATUS_SLEEPING:
                    return True
    return False


class Watchdog:
    """Charges a call for the time that it runs or waits, and not for time that it queues for a core."""

    def __init__(self, process: psutil.Process, shared: SharedState, memory: int) -> None:
        self.overrun: Overrun | None = None
        self._process, self._shared, self._memory = process, shared, memory
        self._resident = 0
        with contextlib.suppress(psutil.Error):  # It has ended already, as the first look will show.
            self._resident = process.memory_info().rss
        self._call = -1.0
        self._last = self._stretch = _Look(time.perf_counter(), 0.0, 0.0, 0.0)
        self._spent = self._compiled = self._spent_before_stretch = 0.0

    @functools.cached_property
    def _trusts_status(self) -> bool:
        return _shows_sleep()

    def is_lost(self) -> bool:
        """Whether the worker has ended, or has passed a limit. `overrun` then says which."""
        if time.perf_counter() - self._last.wall < POLL:
            return False
        call, limit = self._shared.call
        try:
            with self._process.oneshot():
                status, cpu = self._process.status(), sum(self._process.cpu_times()[:2])
                grown = self._process.memory_info().rss - self._resident
        except psutil.Error:
            return True
        idle = 0.0 if self._trusts_status else psutil.cpu_times().idle
        look = _Look(time.perf_counter(), cpu, self._shared.compiling, idle)
        if call == self._call:
            self._charge(look, status)
        else:
            self._call, self._stretch = call, look
            self._spent = self._compiled = self._spent_before_stretch = 0.0
        self._last = look
        if grown > self._memory:
            self.overrun = "crash", f"it took more than {self._memory / 2**30:.3g} GB of memory"
        elif limit and self._shared.call[0] == call:
            if self._spent - self._compiled > limit + 2 * POLL:
                self.overrun = "hang", f"still running or waiting after {limit:.3g} s"
            elif self._compiled > COMPILE_ALLOWANCE:
                self.overrun = "hang", f"still compiling after {COMPILE_ALLOWANCE:.3g} s"
        return self.overrun is not None or status == psutil.STATUS_ZOMBIE

    def _charge(self, look: _Look, status: str) -> None:
        wall, cpu, compiling, idle = (now - before for now, before in zip(look, self._last, strict=True))
        # While a core was idle, a process that wanted to run would have done so.
        waited = wall if status in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED) else min(wall, idle)
        spent = max(cpu, waited)
        if not self._trusts_status and (stretch := look.wall - self._stretch.wall) > _STRETCH:
            if look.cpu - self._stretch.cpu < _LEAST_SHARE * stretch:
                spent = max(spent, self._spent_before_stretch + stretch - self._spent)
            self._stretch, self._spent_before_stretch = look, self._spent + spent
        self._spent += spent
        self._compiled += min(spent, compiling)
