"""Observers of a call that count its cost: in steps, executed lines, CPU time or memory."""

import itertools
import sys
import time
import tracemalloc
from collections.abc import Callable
from types import FrameType
from typing import Any

from smoothcheck.core.errors import InputError
from smoothcheck.engine.calls import Ready
from smoothcheck.engine.measure.provenance import is_plumbing
from smoothcheck.engine.variant import Returned, Undecided

_TICK = 0.01
"""While a CPU timer is armed, the whole process's clock may advance only in ticks this long."""
_FIRST_LINES = 64


class Capped(BaseException):
    """Ends a call at the cap. It is no `Exception`, so that a variant's own handlers let it through."""


class Gauge:
    """Starts a call. However that ends, `cost` is then as far as it got."""

    cost = 0.0
    capped = False

    def __call__(self, ready: Ready) -> Returned:
        raise NotImplementedError


class _Counter(Gauge):
    """`report` is told the count now and then, in case the call never returns."""

    def __init__(self, name: str, cap: int, report: Callable[[int], None]) -> None:
        self._name, self._cap, self._report = name, cap, report

    def _checkpoint(self, count: int) -> int:
        """Reports the count or ends the call, and gives the next count at which to do so."""
        if count > self._cap:
            self.capped = True
            raise Capped
        self._report(count)
        return min(self._cap + 1, count + 1 + count // 4)


class Steps(_Counter):
    def __call__(self, ready: Ready) -> Returned:
        counts, checkpoint = itertools.count(), 1  # The first state is the start, not a step.

        def watch(_: Any) -> None:
            nonlocal checkpoint
            self.cost = count = next(counts)
            if count >= checkpoint:
                checkpoint = self._checkpoint(count)

        try:
            answer, steps = ready(watch)
        except Undecided as undecided:
            self.cost = undecided.steps
            raise
        if steps is None:
            raise InputError(
                f"{self._name} has no steps to count: make it a generator, or use --cost lines or time"
            )
        self.cost = steps
        return answer, steps


class Lines(_Counter):
    def __call__(self, ready: Ready) -> Returned:
        count, checkpoint = 0, min(_FIRST_LINES, self._cap + 1)

        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal count, checkpoint
            if event == "line":
                count += 1
                if count >= checkpoint:
                    checkpoint = self._checkpoint(count)
            return on_line

        def on_call(frame: FrameType, *_: Any) -> Any:
            return None if is_plumbing(frame.f_code.co_filename) else on_line

        before = sys.gettrace()
        sys.settrace(on_call)
        try:
            return ready()
        finally:
            sys.settrace(before)
            self.cost = count


class CpuSeconds(Gauge):
    """The thread's clock is the finer one; the process's sees all threads."""

    def __call__(self, ready: Ready) -> Returned:
        process, thread = time.process_time(), time.thread_time()
        try:
            return ready()
        finally:
            self.cost = max(time.thread_time() - thread, time.process_time() - process - _TICK)


class PeakBytes(Gauge):
    def __call__(self, ready: Ready) -> Returned:
        tracemalloc.start()
        try:
            tracemalloc.clear_traces()
            return ready()
        finally:
            self.cost = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
