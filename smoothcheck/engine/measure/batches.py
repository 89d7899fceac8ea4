"""How the parent has a batch of runs done, and done again if the worker dies.

The work at one grid point is a generator (`Work`), so the same code runs here and on a cluster's worker.
"""

import functools
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from smoothcheck.core.errors import InputError
from smoothcheck.engine.measure.context import Context
from smoothcheck.engine.measure.costs import End, Meter, RunCost
from smoothcheck.engine.measure.results import Plan
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.pool import Work
from smoothcheck.engine.workers.worker import Died

T = TypeVar("T")
Unit = Callable[[Context], Work[T]]
"""Work that depends on no other, such as that at one point. It can be sent to a cluster."""


def execute(
    job: Callable[[Meter], T], lost: Mapping[int, RunCost] | None, context: Context
) -> tuple[T, float]:
    """In the worker: the job's result, and the CPU seconds that it took apart from compiling."""
    cpu = clock.stopwatch(time.process_time)
    try:
        meter = Meter(context, lost)
        result = clock.timed(context.plan.limit, job, meter) if lost is None else job(meter)
    except MemoryError as error:  # A target's own errors never get here: this is a family, noise or a move.
        raise InputError(f"cannot make an instance of {context.plan.problem}: MemoryError: {error}") from None
    return result, max(1e-6, cpu.seconds)


def batch(plan: Plan, job: Callable[[Meter], T], brief: bool = False) -> Work[tuple[T, float]]:
    """The job's result and its CPU seconds, in which each hang counts in full.

    To arm a limit takes longer than a rule's run on a small instance. So a `brief` job, one that counts a
    rule's steps and should end well within the limit of a single run, is first tried under that one limit.
    """
    if brief and not isinstance(result := (yield functools.partial(execute, job, None)), Died):
        return result
    lost: dict[int, RunCost] = {}
    while isinstance(result := (yield functools.partial(execute, job, lost)), Died):
        if not result.in_call:
            raise InputError(f"a worker was lost while building an instance of {plan.problem}: {result}")
        serial, reached = result.notes[-1]
        if result.cause == "hang":
            lost[serial] = RunCost(plan.limit if plan.cost == "time" else float(reached), End.HUNG)
        else:
            lost[serial] = RunCost(float(reached), End.CRASHED, f"crashed: {result}")
    value, seconds = result
    return value, seconds + plan.limit * sum(run.end == End.HUNG for run in lost.values())
