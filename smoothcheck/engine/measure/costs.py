"""The cost of one run of one target, in steps, executed lines or CPU time."""

import copy
import enum
import functools
import inspect
import itertools
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, NamedTuple

from smoothcheck.core.errors import InputError, Skip, Violation, unknown
from smoothcheck.core.types import Instance, Result
from smoothcheck.engine.loading import Named
from smoothcheck.engine.measure.bench import Bench
from smoothcheck.engine.measure.provenance import is_plumbing
from smoothcheck.engine.measure.results import UNITS, Cost
from smoothcheck.engine.seeding import seed_globals
from smoothcheck.engine.variant import Variant
from smoothcheck.engine.workers.clock import clock

_TICK = 0.01
"""While a CPU timer is armed, the whole process's clock may advance only in ticks this long."""
_COLD = 0.002
"""The time of a shorter run is mostly that of filling the caches, if it is the first of its batch."""


class End(enum.IntEnum):
    """How a run ended. From `UNDECIDED` on it is censored: its cost is as far as it got."""

    SKIPPED, FINISHED, UNDECIDED, CAPPED, HUNG, RAISED, CRASHED = range(7)


class Run(NamedTuple):
    cost: float
    end: End
    message: str = ""
    answer: Any = None


@dataclass
class Setbacks:
    """What the runs that did not finish say about costs that no mean includes."""

    declined_after: float = 0.0
    cut_short: int = 0

    def see(self, cost: float, end: int) -> None:
        if end == End.SKIPPED:
            self.declined_after = max(self.declined_after, float(cost))
        self.cut_short += int(end > End.FINISHED)

    def add(self, other: "Setbacks") -> None:
        self.declined_after = max(self.declined_after, other.declined_after)
        self.cut_short += other.cut_short


class _Capped(BaseException):
    """Not an `Exception`, so that a variant's own handlers let it through."""


class _Undecided(Skip):
    """Carries the steps of a result with that status."""


def _natural_costs(target: Variant | str) -> tuple[Cost, ...]:
    """The costs that can be seen to suit a target without running it, the best first."""
    if isinstance(target, str):
        return "steps", "time"
    function = target.source.value
    while isinstance(function, functools.partial):
        function = function.func
    jitted, plain = hasattr(function, "py_func"), inspect.unwrap(function)
    built_in = str(getattr(plain, "__module__", "")).startswith("smoothcheck.problems.")
    costs: tuple[Cost, ...] = ("time",) if jitted else ("lines", "time")
    return ("steps", *costs) if built_in or inspect.isgeneratorfunction(plain) else costs


def choose_cost(asked: str | None, targets: Sequence[Variant | str]) -> Cost:
    """The cost asked for, or else the best one that all the targets have."""
    if asked is None:
        return next(cost for cost in UNITS if all(cost in _natural_costs(target) for target in targets))
    if asked not in UNITS:
        raise unknown("cost", asked, UNITS)
    for target in targets:
        if asked == "lines" and "lines" not in _natural_costs(target):
            name = target if isinstance(target, str) else target.name
            raise InputError(f"{name} is compiled and executes no lines: use --cost steps or --cost time")
    return asked


def calling(variant: Variant, function: Callable[..., Any]) -> Variant:
    """The variant with a wrapper in the place of its function."""
    wrapped = copy.copy(variant)
    wrapped.source = Named(function)
    return wrapped


def _minding_undecided(variant: Variant) -> Variant:
    """To `fuzz` an undecided result is a skipped case. Here it is a censored one, with its steps."""
    function = variant.source.value

    def call(*arguments: Any, **keywords: Any) -> Any:
        result = function(*arguments, **keywords)
        if isinstance(result, Result) and result.status == "undecided":
            raise _Undecided(result.steps)
        return result

    return calling(variant, call)


class Meter:
    """Prices the runs of one batch, inside a worker.

    A run that hangs or crashes takes the worker with it. The parent then sends the batch again with
    that run's number in `lost`, and its outcome is taken from there. `lost` is None when the whole
    batch is under one limit, and its solvers' runs need none of their own.
    """

    def __init__(self, bench: Bench, lost: Mapping[int, Run] | None) -> None:
        self.bench, self._lost, self.limit = bench, lost, bench.plan.limit
        self._targets = [t if isinstance(t, str) else _minding_undecided(t) for t in bench.targets]
        self._serial = self._count = 0
        self._capped = False
        self._warm: set[int] = set()
        seed_globals(bench.plan.seed % 2**32)  # Once a batch is enough for solvers, and far quicker.

    def run(self, target: int, instance: Instance | None, seed: int) -> Run:
        if instance is None:
            return Run(0.0, End.SKIPPED)
        if self._lost is None and isinstance(solver := self._targets[target], str):
            return self._solve(solver, instance)
        self._serial += 1
        if self._lost and self._serial in self._lost:
            return self._lost[self._serial]
        run, cost = self._attempt(self._targets[target], instance, seed), self.bench.plan.cost
        cold = cost == "time" and target not in self._warm and run.cost < _COLD
        self._warm.add(target)
        if cold or (cost != "steps" and clock.disturbed):
            run = self._attempt(self._targets[target], instance, seed)
        return run

    def contain(self, call: Callable[[], Run]) -> Run:
        """Any other call of a variant, under the same limit and with the same end if it takes the worker."""
        self._serial += 1
        if self._lost and self._serial in self._lost:
            return self._lost[self._serial]
        clock.note((self._serial, 0))
        return clock.timed(self.limit, call)

    def _attempt(self, target: Variant | str, instance: Instance, seed: int) -> Run:
        self._count, self._capped = 0, False
        clock.note((self._serial, 0))
        if isinstance(target, str):
            call = functools.partial(self._solve, target, instance)
        else:
            call = functools.partial(self._call, target, target.arguments(self.bench.problem, instance))
            seed_globals(seed)
        if self.bench.plan.cost == "time":
            return clock.timed(self.limit, in_seconds, call)
        return clock.timed(self.limit, call)

    def _solve(self, solver: str, instance: Instance) -> Run:
        try:
            result = self.bench.problem.solvers[solver](instance, self.bench.setting)
        except Skip:
            return Run(0.0, End.SKIPPED)
        except InputError:
            raise
        except Exception as error:
            return Run(0.0, End.RAISED, f"raised {type(error).__name__}: {error}")
        end = End.UNDECIDED if result.status == "undecided" else End.FINISHED
        return Run(float(result.steps), end, "", result.answer)

    def _call(self, variant: Variant, arguments: list[Any]) -> Run:
        cost = self.bench.plan.cost
        try:
            if cost == "lines":
                self._count_lines(variant, arguments)
            elif cost == "steps":
                self._count_steps(variant, arguments)
            else:
                variant.run(arguments)
        except _Undecided as undecided:
            return Run(float(undecided.args[0] if cost == "steps" else self._count), End.UNDECIDED)
        except Skip:
            return Run(float(self._count), End.SKIPPED)
        except (_Capped, Violation) as error:
            if isinstance(error, Violation) and not self._capped:
                place = error.evidence.get("kind", "").partition(" ")[2]
                message = f"raised {error.message} ({place})" if place else error.message
                return Run(float(self._count), End.RAISED, message)
        if self._capped:
            return Run(float(self.bench.plan.cap), End.CAPPED)
        return Run(float(self._count), End.FINISHED)

    def _reach(self, count: int) -> int:
        """At a checkpoint of the count: leaves word in case the run never returns, and gives the next."""
        cap = self.bench.plan.cap
        if count > cap:
            self._capped = True
            raise _Capped
        clock.note((self._serial, count))
        return min(cap + 1, count + 1 + count // 4)

    def _count_steps(self, variant: Variant, arguments: list[Any]) -> None:
        counts, checkpoint = itertools.count(), 1  # The first state is the start, not a step.

        def watch(_: Any) -> None:
            nonlocal checkpoint
            self._count = next(counts)
            if self._count >= checkpoint:
                checkpoint = self._reach(self._count)

        _, steps = variant.run(arguments, watch)
        if steps is None:
            raise InputError(
                f"{variant.name} has no steps to count: make it a generator, or use --cost lines or time"
            )
        self._count = steps

    def _count_lines(self, variant: Variant, arguments: list[Any]) -> None:
        count, checkpoint = 0, min(64, self.bench.plan.cap + 1)

        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal count, checkpoint
            if event == "line":
                count += 1
                if count >= checkpoint:
                    checkpoint = self._reach(count)
            return on_line

        def on_call(frame: FrameType, *_: Any) -> Any:
            return None if is_plumbing(frame.f_code.co_filename) else on_line

        before = sys.gettrace()
        sys.settrace(on_call)
        try:
            variant.run(arguments)
        finally:
            sys.settrace(before)
            self._count = count


def in_seconds(call: Callable[[], Run]) -> Run:
    """The run with its CPU time as its cost. The thread's clock is the finer; the other sees all threads."""
    process, thread = time.process_time(), time.thread_time()
    run = call()
    seconds = max(time.thread_time() - thread, time.process_time() - process - _TICK)
    return run._replace(cost=seconds)
