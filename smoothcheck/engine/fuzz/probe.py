"""Runs chosen calls in a worker, and gives a death the same form as any other failure."""

import contextlib
import functools
import time
from collections.abc import Sequence

from smoothcheck.core.errors import Violation
from smoothcheck.core.findings import Case
from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.pace import Pace
from smoothcheck.engine.fuzz.subject import Attempt, Subject, unpack
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died, Worker

_AFTER_FORK = 0.02
"""Extra seconds for a new worker's first call, which pays for copying the pages that it touches."""
_NOTICEABLE = 0.2


def history(notes: Sequence[object]) -> list[Case]:
    """The variant's calls in a worker's journal."""
    return [unpack(note) for note in notes if isinstance(note, tuple)]


def blame(death: Died) -> Violation | None:
    """The variant's failure, or None if another implementation or the check was running."""
    if not death.notes or death.notes[-1] is None:
        return None
    # Corrupted memory often brings the process down only after the call.
    return Violation(death.cause, death.detail)


class Probe:
    def __init__(self, subject: Subject, pool: Pool, pace: Pace) -> None:
        self.subject, self.pool, self.pace = subject, pool, pace
        self.start_up = 0.0
        """Seconds that a fresh worker spends on compiling."""
        self.first_call = 0.0
        """Seconds that it may spend on setting itself up in other ways."""
        self.excused = 0.0
        """Seconds that `warm` has lost to compiling, or to starting interpreters."""
        self._worker: Worker | None = None

    def place(self, instance: Instance) -> tuple[int, float]:
        """Its size and hardness, as `Pace` takes them."""
        return self.subject.problem.size_of(instance), self.subject.hardness(instance)

    def fresh(self, calls: Sequence[Case], limit: float, vouch: bool = False) -> tuple[int, Attempt]:
        """The index of the first call to fail and how, in a process in which the variant has never run."""
        worker = self.pool.fresh()
        try:
            return self._run(worker, calls, limit, vouch)
        finally:
            worker.kill()

    def warm(self, case: Case, limit: float) -> Attempt:
        """One call, in a worker that only this probe has used since the warm-up."""
        start = time.perf_counter()
        if self._worker is None or not self._worker.alive:
            self._worker, limit = self.pool.take(used=False), limit + _AFTER_FORK
        self._worker.slate.excused, preparing = 0.0, time.perf_counter() - start
        attempt = self._run(self._worker, [case], limit, vouch=True)[1]
        compiling = self._worker.slate.excused
        if attempt.seconds and not attempt.violation and not attempt.skipped:
            self.pace.record(*self.place(case.instance), attempt.seconds)
        if compiling > _NOTICEABLE and self._worker.alive:
            # The warm-up missed this code. Without it, each hang would cost another compilation.
            with contextlib.suppress(Died):
                self.pool.warm(functools.partial(Subject.attempt, case=case, limit=limit))
        if compiling > _NOTICEABLE or preparing > _NOTICEABLE:
            self.excused += time.perf_counter() - start
        return attempt

    def forget(self) -> None:
        """Drops the warm worker, and with it whatever state the variant has gathered there."""
        if self._worker:
            self._worker.kill()

    @staticmethod
    def _run(worker: Worker, calls: Sequence[Case], limit: float, vouch: bool) -> tuple[int, Attempt]:
        task = functools.partial(Subject.attempt_all, calls=calls, limit=limit, vouch=vouch)
        try:
            return worker.run(task)
        except Died as death:
            violation = blame(death)
            seed = unpack(death.notes[-1]).seed if violation else None
            index = max((i for i, case in enumerate(calls) if case.seed == seed), default=len(calls) - 1)
            return index, Attempt(violation=violation, skipped=violation is None)
