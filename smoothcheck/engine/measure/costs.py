"""The cost of one run of one target, in steps, executed lines or CPU time."""

import enum
import functools
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from smoothcheck.core.errors import InputError, Skip, Violation, unknown
from smoothcheck.core.types import Instance
from smoothcheck.engine.calls import Rule, call
from smoothcheck.engine.measure.context import Context
from smoothcheck.engine.measure.gauges import Capped, CpuSeconds, Gauge, Lines, Steps
from smoothcheck.engine.measure.results import UNITS, Cost
from smoothcheck.engine.seeding import seed_globals
from smoothcheck.engine.variant import Undecided, Variant
from smoothcheck.engine.workers.clock import clock

_COLD = 0.002
"""The time of a shorter run is mostly that of filling the caches, if it is the first of its batch."""


class End(enum.IntEnum):
    """How a run ended. From `UNDECIDED` on it is censored: its cost is as far as it got."""

    SKIPPED, FINISHED, UNDECIDED, CAPPED, HUNG, RAISED, CRASHED = range(7)


class RunCost(NamedTuple):
    cost: float
    end: End
    message: str = ""
    answer: Any = None


@dataclass
class Unfinished:
    """What the runs that did not finish say about costs that no mean includes."""

    declined_after: float = 0.0
    cut_short: int = 0

    def see(self, cost: float, end: int) -> None:
        if end == End.SKIPPED:
            self.declined_after = max(self.declined_after, float(cost))
        self.cut_short += int(end > End.FINISHED)

    def add(self, other: "Unfinished") -> None:
        self.declined_after = max(self.declined_after, other.declined_after)
        self.cut_short += other.cut_short


def _natural_costs(target: Variant | Rule) -> tuple[Cost, ...]:
    """The costs that can be seen to suit a target without running it, the best first."""
    if isinstance(target, Rule):
        return "steps", "time"
    function = target.source.value
    while isinstance(function, functools.partial):
        function = function.func
    jitted, plain = hasattr(function, "py_func"), inspect.unwrap(function)
    built_in = str(getattr(plain, "__module__", "")).startswith("smoothcheck.problems.")
    costs: tuple[Cost, ...] = ("time",) if jitted else ("lines", "time")
    return ("steps", *costs) if built_in or inspect.isgeneratorfunction(plain) else costs


def choose_cost(asked: str | None, targets: Sequence[Variant | Rule]) -> Cost:
    """The cost asked for, or else the best one that all the targets have."""
    if asked is None:
        return next(cost for cost in UNITS if all(cost in _natural_costs(target) for target in targets))
    if asked not in UNITS:
        raise unknown("cost", asked, UNITS)
    for target in targets:
        if asked == "lines" and "lines" not in _natural_costs(target):
            raise InputError(
                f"{target.name} is compiled and executes no lines: use --cost steps or --cost time"
            )
    return asked


class Meter:
    """Finds the costs of one batch's runs, inside a worker.

    A run that hangs or crashes takes the worker with it. The parent then sends the batch again with
    that run's number in `lost`, and its outcome is taken from there. `lost` is None when the whole
    batch is under one limit, and its rules' runs need none of their own.
    """

    def __init__(self, context: Context, lost: Mapping[int, RunCost] | None) -> None:
        self.context, self._lost, self.limit = context, lost, context.plan.limit
        self._serial = 0
        self._warm: set[int] = set()
        seed_globals(context.plan.seed % 2**32)  # Once a batch is enough for rules, and far quicker.

    def run(self, target: int, instance: Instance | None, seed: int) -> RunCost:
        """One run, in the plan's unit of cost."""
        if instance is None:
            return RunCost(0.0, End.SKIPPED)
        chosen, cost = self.context.targets[target], self.context.plan.cost
        if self._lost is None:
            return self._call(chosen, instance, seed, self._gauge(chosen))
        if lost := self._next_if_lost():
            return lost
        run = self._call(chosen, instance, seed, self._gauge(chosen))
        cold = cost == "time" and target not in self._warm and run.cost < _COLD
        self._warm.add(target)
        if cold or (cost != "steps" and clock.disturbed):
            run = self._call(chosen, instance, seed, self._gauge(chosen))
        return run

    def run_with(self, gauge: Gauge, variant: Variant, instance: Instance, seed: int) -> RunCost:
        """One run of any variant, in any unit."""
        return self._next_if_lost() or self._call(variant, instance, seed, gauge)

    def _next_if_lost(self) -> RunCost | None:
        """Numbers the next run, and gives its outcome if it has taken a worker with it before."""
        self._serial += 1
        return self._lost.get(self._serial) if self._lost else None

    def _report(self, count: int) -> None:
        clock.note((self._serial, count))

    def _gauge(self, target: Variant | Rule) -> Gauge:
        plan = self.context.plan
        if plan.cost == "time":
            return CpuSeconds()
        counter = Lines if plan.cost == "lines" else Steps
        return counter(target.name, plan.cap, self._report)

    def _call(self, target: Variant | Rule, instance: Instance, seed: int, gauge: Gauge) -> RunCost:
        end, message, answer, limit = End.FINISHED, "", None, None
        if self._lost is not None:
            self._report(0)
            limit = self.limit
        try:
            answer, _ = call(target, self.context.problem, instance, seed, limit, gauge)
        except Undecided:
            end = End.UNDECIDED
        except Skip:
            end = End.SKIPPED
        except Capped:
            pass
        except Violation as violation:
            place = violation.evidence.get("kind", "").partition(" ")[2]
            end, message = End.RAISED, f"raised {violation.message} ({place})" if place else violation.message
        if gauge.capped:  # However the variant took it.
            return RunCost(float(self.context.plan.cap), End.CAPPED)
        return RunCost(float(gauge.cost), end, message, answer)
