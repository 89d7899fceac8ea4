"""Runs chosen calls in a worker, and gives a death the same form as any other failure."""

import contextlib
import functools
import time
from collections.abc import Sequence

from smoothcheck.core.errors import Violation
from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.batches import SET_UP_RATIO
from smoothcheck.engine.fuzz.pace import Pace
from smoothcheck.engine.fuzz.subject import Attempt, Subject, unpack
from smoothcheck.engine.results import TIMEOUT, Case
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died, Worker

_AFTER_FORK = 0.02
"""Extra seconds for a new worker's first call, which pays for copying the pages that it touches."""
_NOTICEABLE = 0.2
_MOST_SET_UPS = 8


def history(notes: Sequence[object]) -> list[Case]:
    """The variant's calls in a worker's journal."""
    return [unpack(note) for note in notes if isinstance(note, tuple)]


class Probe:
    def __init__(self, subject: Subject, pool: Pool, timeout: float | None) -> None:
        self.subject, self.pool, self.pace = subject, pool, Pace()
        self.timeout, self.timeout_stated = timeout or TIMEOUT, timeout is not None
        self.set_ups: list[Case] = []
        """The calls in which the variant sets itself up. A worker makes them before it is timed."""
        self.start_up = 0.0
        """Seconds that a fresh worker spends on compiling."""
        self.excused = 0.0
        """Seconds that `warm` has lost to compiling and setting up."""
        self._worker: Worker | None = None

    def place(self, instance: Instance) -> tuple[int, float]:
        """Its size and hardness, as `Pace` takes them."""
        return self.subject.problem.size_of(instance), self.subject.hardness(instance)

    def blame(self, death: Died) -> tuple[Case, Attempt] | None:
        """The variant's last call and its failure; None if another implementation was running."""
        if not death.notes or death.notes[-1] is None:
            return None
        # Corrupted memory often brings the process down only after the call.
        case = unpack(death.notes[-1])
        return case, self.subject.failure(case.instance, Violation(death.cause, death.detail))

    def add_set_up(self, case: Case) -> None:
        if len(self.set_ups) < _MOST_SET_UPS:
            self.set_ups.append(case)
            with contextlib.suppress(Died):
                self.pool.warm(self._set_up_task())

    def _set_up_task(self) -> "functools.partial[None]":
        return functools.partial(Subject.set_up, calls=tuple(self.set_ups), limit=self.timeout)

    def fresh(
        self, calls: Sequence[Case], limit: float | None = None, validate: bool = False
    ) -> tuple[int, Attempt]:
        """The index of the first fault or the last call, and how it went, in a process new to the variant.

        Each call has the whole timeout. Under a shorter `limit`, the variant first sets itself up.
        """
        worker = self.pool.fresh()
        try:
            if limit is not None:
                self._set_up(worker)
            index, attempt = self._run(worker, calls, limit or self.timeout, validate)
            if attempt.violation:
                attempt.stderr = worker.stderr_tail()
            return index, attempt
        finally:
            worker.kill()

    def patiently(self, case: Case) -> Attempt:
        """A call that was cut off, with the whole timeout in a fresh process. Notices if that was set-up."""
        worker = self.pool.fresh()
        try:
            attempt = self._run(worker, [case], self.timeout, False)[1]
            attempt.stderr = worker.stderr_tail()
            if worker.alive and attempt.seconds > _NOTICEABLE:
                again = self._run(worker, [case], attempt.seconds / SET_UP_RATIO, False)[1]
                if not again.cut_off:
                    self.add_set_up(case)
                    attempt.was_set_up = True
            return attempt
        finally:
            worker.kill()

    def warm(self, case: Case, limit: float) -> Attempt:
        """One call, in a worker that only this probe has used since the warm-up."""
        start = time.perf_counter()
        if self._worker is None or not self._worker.alive:
            self._worker, limit = self.pool.take(used=False), limit + _AFTER_FORK
            self._set_up(self._worker)
        self._worker.slate.excused, preparing = 0.0, time.perf_counter() - start
        attempt = self._run(self._worker, [case], min(limit, self.timeout), validate=True)[1]
        compiling = self._worker.slate.excused
        if compiling > _NOTICEABLE and self._worker.alive:
            # The warm-up missed this code. Without it, each hang would cost another compilation.
            with contextlib.suppress(Died):
                self.pool.warm(functools.partial(Subject.attempt, case=case, limit=limit))
        if compiling > _NOTICEABLE:
            self.excused += time.perf_counter() - start
        elif preparing > _NOTICEABLE:
            self.excused += preparing
        return attempt

    def forget(self) -> None:
        """Drops the warm worker, and with it whatever state the variant has gathered there."""
        if self._worker:
            self._worker.kill()

    def _set_up(self, worker: Worker) -> None:
        if self.set_ups:
            with contextlib.suppress(Died):
                worker.run(self._set_up_task())

    def _run(
        self, worker: Worker, calls: Sequence[Case], limit: float, validate: bool
    ) -> tuple[int, Attempt]:
        if not worker.alive:  # It died while setting up.
            return 0, Attempt(skipped=True)
        try:
            return worker.run(
                functools.partial(Subject.attempt_all, calls=calls, limit=limit, validate=validate)
            )
        except Died as death:
            if (blamed := self.blame(death)) is None:
                return len(calls) - 1, Attempt(skipped=True)
            last, attempt = blamed
            index = max((i for i, case in enumerate(calls) if case.seed == last.seed), default=len(calls) - 1)
            return index, attempt
