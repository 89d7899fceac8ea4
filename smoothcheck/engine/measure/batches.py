"""How the parent has a batch of runs done, and done again if the worker dies.

The work at one spot is a generator: it yields a task, and is sent the result or a `Died`. So one
thread can drive many spots, and the same code runs on a cluster's worker.
"""

import functools
import time
from collections.abc import Callable, Generator, Mapping
from typing import Any, TypeVar

from smoothcheck.core.errors import InputError
from smoothcheck.engine.measure.bench import Bench
from smoothcheck.engine.measure.costs import End, Meter, Run
from smoothcheck.engine.measure.results import Plan
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.worker import Died, Task

T = TypeVar("T")
Work = Generator[Task, Any, T]
Unit = Callable[[Bench], Work[T]]
"""Work that depends on no other, such as that at one spot. It can be sent to a cluster."""


def execute(job: Callable[[Meter], T], lost: Mapping[int, Run] | None, bench: Bench) -> tuple[T, float]:
    """In the worker: the job's result, and the CPU seconds that it took apart from compiling."""
    start, excused = time.process_time(), clock.slate.excused
    try:
        meter = Meter(bench, lost)
        result = clock.timed(bench.plan.limit, job, meter) if lost is None else job(meter)
    except MemoryError as error:  # A target's own errors never get here: this is a family, noise or a move.
        raise InputError(f"cannot make an instance of {bench.plan.problem}: MemoryError: {error}") from None
    return result, max(1e-6, time.process_time() - start - (clock.slate.excused - excused))


def batch(plan: Plan, job: Callable[[Meter], T], brief: bool = False) -> Work[tuple[T, float]]:
    """The job's result and its CPU seconds, in which each hang counts in full.

    To arm a limit takes longer than a small solver's run. So a `brief` job, one of solvers' steps that
    should end well within the limit of a single run, is first tried under that one limit.
    """
    if brief and not isinstance(result := (yield functools.partial(execute, job, None)), Died):
        return result
    lost: dict[int, Run] = {}
    while isinstance(result := (yield functools.partial(execute, job, lost)), Died):
        if not result.in_call:
            raise InputError(f"a worker was lost while building an instance of {plan.problem}: {result}")
        serial, reached = result.notes[-1]
        if result.cause == "hang":
            lost[serial] = Run(plan.limit if plan.cost == "time" else float(reached), End.HUNG)
        else:
            lost[serial] = Run(float(reached), End.CRASHED, f"crashed: {result}")
    value, seconds = result
    return value, seconds + plan.limit * sum(run.end == End.HUNG for run in lost.values())
