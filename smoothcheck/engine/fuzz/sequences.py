"""Shrinks a failure that needs state which earlier calls left behind."""

import dataclasses
from collections.abc import Callable

from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.shrink import Shrinker
from smoothcheck.engine.results import Case

FailsAfter = Callable[[list[Case]], list[Case] | None]
"""Runs calls in a fresh process, and returns them up to the one that fails in the suspect's way."""
TimeUsed = Callable[[float], Callable[[], float]]
"""Given a share of the time that is left, makes a clock that runs from 0 to 1 over it."""

_FEW_CALLS = 4
"""In a sequence no longer than this, each call's instance is shrunk too."""


def shortest_sequence(
    problem: Problem, earlier: list[Case], fails_after: FailsAfter, time_used: TimeUsed
) -> list[Case] | None:
    """The fewest and smallest calls that fail, out of those that a worker had run; None if none do."""
    lengths = [*(n for n in (1, 2, 8, 128) if n < len(earlier)), len(earlier)]
    if not (calls := next(filter(None, (fails_after(earlier[-n:]) for n in lengths)), None)):
        return None
    calls = _drop_calls(calls, fails_after, time_used(1.0))
    for position in reversed(range(len(calls) if len(calls) <= _FEW_CALLS else 0)):
        calls = _shrink_call(problem, calls, position, fails_after, time_used(1 / (position + 1)))
    return calls


def _drop_calls(calls: list[Case], fails_after: FailsAfter, used: Callable[[], float]) -> list[Case]:
    run = len(calls)
    while run > 1:
        run, start = (run + 1) // 2, 0
        while start < len(calls) - 1 and used() < 1:
            shorter = fails_after(calls[:start] + calls[min(start + run, len(calls) - 1) :])
            calls, start = (shorter, start) if shorter else (calls, start + run)
    return calls


def _shrink_call(
    problem: Problem, calls: list[Case], position: int, fails_after: FailsAfter, used: Callable[[], float]
) -> list[Case]:
    def with_instance(instance: Instance) -> list[Case]:
        changed = dataclasses.replace(calls[position], instance=instance)
        return [*calls[:position], changed, *calls[position + 1 :]]

    def fails(instance: Instance) -> bool:
        return len(fails_after(with_instance(instance)) or ()) == len(calls)

    shrinker = Shrinker(problem, calls[position].instance, fails)
    shrinker.run(used)
    return with_instance(shrinker.best)
