"""Runs chosen calls in a worker, and gives a death the same form as any other failure."""

import contextlib
import functools
from collections.abc import Sequence

from smoothcheck.core.errors import Violation
from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.attempts import Attempt, unpack
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.fuzz.timings import SET_UP_RATIO, Timings
from smoothcheck.engine.results import TIMEOUT, Case
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died, Worker

_AFTER_FORK = 0.02
"""Extra seconds for a new worker's first call, which pays for copying the pages that it touches."""
_NOTICEABLE = 0.2
"""Compiling or setting up for less is not worth sparing later workers."""
_MOST_SET_UPS = 8


class Probe:
    def __init__(self, subject: Subject, pool: Pool, timeout: float | None) -> None:
        self.subject, self.pool, self.timings = subject, pool, Timings()
        self.timeout, self.timeout_stated = timeout or TIMEOUT, timeout is not None
        self.set_ups: list[Case] = []
        """The calls in which the variant sets itself up. A worker makes them before it is timed."""
        self._worker: Worker | None = None

    def size_and_hardness(self, instance: Instance) -> tuple[int, float]:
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
        if self._worker is None or not self._worker.alive:
            self._worker, limit = self.pool.take(used=False), limit + _AFTER_FORK
            self._set_up(self._worker)
        compiled = self._worker.shared.compiling
        attempt = self._run(self._worker, [case], min(limit, self.timeout), validate=True)[1]
        if self._worker.alive and self._worker.shared.compiling > compiled + _NOTICEABLE:
            # The warm-up missed this code. Without it, each hang would cost another compilation.
            with contextlib.suppress(Died):
                self.pool.warm(functools.partial(Subject.attempt, case=case, limit=limit))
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
