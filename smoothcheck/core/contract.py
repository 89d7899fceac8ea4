"""`Contract`: what a variant promises, and how its answer is judged."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from smoothcheck.core.errors import Violation
from smoothcheck.core.grades import Scale
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance


@dataclass(frozen=True, kw_only=True, eq=False)
class Contract:
    """The fields of a `Problem` that judge an answer."""

    check: Callable[..., Any]
    """`check(instance, answer)` or `check(instance, answer, setting)`. It fails by raising `Violation`,
    by a failed `assert`, or by returning False or a message. On a pass it may return a float in
    [0, 1], the error as a share of the tolerance, which `fuzz` then tries to raise."""
    checks: Mapping[str, str] = field(default_factory=dict)
    """The name of each `Violation` but `malformed`, with the promise that it breaks."""
    returns: str = ""
    """What a variant returns, in words."""
    tol: float = 1e-9
    """The default of `--tol`, which `check` finds in its setting."""
    scales: Callable[[Instance, Setting], Iterable[Scale]] | None = None
    """`scales(instance, setting)`: the figures that say whether the input which a variant receives is
    ordinary. A violation on other input is a limit, not a fault. By default all input is ordinary."""
    watch: Callable[[Instance, Setting], Callable[[Any], None]] | None = None
    """`watch(instance, setting)` makes a function that is shown each state of a generator variant, and
    that raises `Violation`."""
    objective: Callable[[Instance, Any], float | str] | None = None
    """`objective(instance, answer)` of an answer that passed, for `--against`. By default the answers
    themselves are compared."""
    passes_agree: bool = False
    """Any two answers that pass are as good as each other, so `--against` has nothing more to compare."""

    @functools.cached_property
    def _check_takes_setting(self) -> bool:
        parameters = list(inspect.signature(self.check).parameters.values())
        return len(parameters) > 2 and parameters[2].default is inspect.Parameter.empty

    def judge(self, instance: Instance, answer: Any, setting: Setting) -> float:
        """Raises `Violation` for a wrong answer; else returns how close it came, from 0 to 1."""
        try:
            if self._check_takes_setting:
                verdict = self.check(instance, answer, setting)
            else:
                verdict = self.check(instance, answer)
        except Violation:
            raise
        except AssertionError as error:
            raise Violation("wrong", str(error).strip() or "an assertion in the check failed") from None
        if isinstance(verdict, float):
            return verdict
        if isinstance(verdict, str) and verdict:
            raise Violation("wrong", verdict)
        if isinstance(verdict, bool | np.bool_) and not verdict:
            raise Violation("wrong", "the check returned False")
        return 0.0
