"""Runs one call of a variant or of a built-in rule: on fresh copies, seeded, and under a time limit.

`fuzz`, `measure` and `verify` all call through here. They differ only in how they observe the call.
"""

import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from smoothcheck.core.errors import InputError, Skip, Violation
from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result
from smoothcheck.engine.variant import Returned, Variant, Watch, answer_of, as_violation
from smoothcheck.engine.workers.clock import clock


class Ready(Protocol):
    """A call that only has to be started. `watch` is shown each state of a generator."""

    def __call__(self, watch: Watch | None = None) -> Returned: ...


Observer = Callable[[Ready], Returned]
"""Starts a call, and meanwhile checks its states or counts its work."""


def start(ready: Ready) -> Returned:
    """The observer that only waits for the answer."""
    return ready()


@dataclass(frozen=True)
class Rule:
    """One of a problem's own `solvers`, to be called as a `Variant` is. It is trusted with the instance."""

    name: str
    setting: Setting

    def prepare(self, problem: Problem, instance: Instance, seed: int) -> Ready:
        """The seed goes unused: seeding takes longer than many a rule's whole run."""
        return functools.partial(self._run, problem.solvers[self.name], instance)

    def _run(self, solver: Callable[..., Result], instance: Instance, watch: Any = None) -> Returned:
        try:
            result = solver(instance, self.setting)
        except (Skip, InputError):
            raise
        except Exception as error:
            raise as_violation(error) from None
        return answer_of(result), result.steps


def call(
    target: Variant | Rule,
    problem: Problem,
    instance: Instance,
    seed: int,
    limit: float | None,
    observe: Observer = start,
) -> Returned:
    """The answer, and the number of steps if the target tells it. Raises as `Variant.run` does.

    Past the limit the worker dies. It is None where a limit is running already, or outside a worker.
    """

    def once() -> Returned:
        ready = target.prepare(problem, instance, seed)
        return observe(ready) if limit is None else clock.timed(limit, observe, ready)

    try:
        return once()
    except Violation as violation:
        if not violation.message.startswith("RecursionError"):
            raise
    # How deep the variant may recurse must not depend on how deep it was called, or it would seem flaky.
    allowed = sys.getrecursionlimit()
    sys.setrecursionlimit(2 * allowed - _frames_left())
    try:
        return once()
    finally:
        sys.setrecursionlimit(allowed)


def _frames_left() -> int:
    try:
        return 1 + _frames_left()
    except RecursionError:
        return 0
