"""The function under test: which inputs it names, and how it is called."""

import copy
import functools
import inspect
import sys
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np

from smoothcheck.core.errors import InputError, Skip, Violation, unknown
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result
from smoothcheck.engine.giving_up import WarningLog, is_convergence_warning
from smoothcheck.engine.loading import Named, load
from smoothcheck.engine.seeding import seed_globals, seed_jitted

Target = str | Callable[..., Any]
Watch = Callable[[Any], None]
Returned = tuple[Any, int | None]
"""An answer, and the number of steps if that is known."""
_ENGINE = str(Path(__file__).parent)
_PLAIN = (int, float, str, np.generic)


def _copy(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    if value is None or isinstance(value, _PLAIN):
        return value
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*map(_copy, value))
    if type(value) is list and (not value or isinstance(value[0], _PLAIN)):
        return value[:]
    if type(value).__module__.startswith("numba.typed"):
        return list(value)
    return copy.deepcopy(value)


class Undecided(Skip):
    """A solver stopped at a limit of its own. `fuzz` skips the case; to `measure` it is a censored run."""

    def __init__(self, steps: int) -> None:
        self.steps = steps


def answer_of(result: Result) -> Any:
    """What a variant would have returned in place of a solver's result."""
    if result.status == "undecided":
        raise Undecided(result.steps)
    return result.status if result.status in ("infeasible", "unbounded") else result.answer


def _name(function: Any, folder: Path) -> str:
    """`file.py:function` where that would find it again from the folder, else its plain name."""
    plain = inspect.unwrap(getattr(function, "func", function))
    name = getattr(plain, "__qualname__", type(plain).__name__)
    module = sys.modules.get(getattr(plain, "__module__", ""))
    if (
        not module
        or not (file := getattr(module, "__file__", None))
        or getattr(module, name, None) is not function
    ):
        return str(name)
    path = Path(file).resolve()
    return f"{path.relative_to(folder).as_posix() if path.is_relative_to(folder) else module.__name__}:{name}"


def as_violation(error: BaseException) -> Violation:
    """The `exception` finding, with the user's frames and none of the engine's."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(_ENGINE)]
    summary = "".join(traceback.format_exception_only(error)).strip()
    place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    if isinstance(error, RecursionError):  # Where the stack runs out, and in which words, is chance.
        summary, place = "RecursionError: maximum recursion depth exceeded", ""
    evidence = {
        "traceback": "".join(traceback.format_list(frames[-12:])),
        "kind": f"{type(error).__name__} {place}",
    }
    return Violation("exception", summary[:2000], evidence)


class Variant:
    """A plain, jitted or generator function, bound to the inputs of a problem that it names."""

    def __init__(self, target: Target, problem: Problem) -> None:
        self.source = Named(load(target), target) if isinstance(target, str) else Named(target)
        function = self.source.value
        if not callable(function):
            raise InputError(f"the variant must be a function, but {target!r} is a {type(function).__name__}")
        self.name = target if isinstance(target, str) else _name(function, Path.cwd().resolve())
        offered = problem.input_names
        advice = f"a {problem.name} variant names any of: {', '.join(offered)}"
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except ValueError:
            raise InputError(
                f"{self.name} has no signature to read; wrap it in a function: {advice}"
            ) from None
        if inspect.iscoroutinefunction(function):
            raise InputError(f"{self.name} is a coroutine; wrap it in a plain function: {advice}")
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        for parameter in named:
            if parameter.name not in offered and parameter.default is parameter.empty:
                raise InputError(f"{self.name}: {unknown(f'{problem.name} input', parameter.name, offered)}")
        self._jitted = getattr(function, "targetoptions", {}).get("nopython", False)
        self.takes = tuple(p.name for p in named if p.name in offered)
        if not self.takes:
            raise InputError(f"{self.name} names no input: {advice}")
        leading = [p.name in offered and p.kind is not p.KEYWORD_ONLY for p in named]
        self._keywords = self.takes[[*leading, False].index(False) :]
        self.warnings: list[str] = []
        """Those of the latest call."""

    def identity(self, project: Path, test: str) -> str:
        """A name that is the same from any working directory. A closure or a lambda goes by its test too."""
        if ":" in (name := _name(self.source.value, project)):
            return name
        return Path(self.source.spec).name if self.source.spec else f"{name} {test}".strip()

    def calling(self, function: Callable[..., Any]) -> Self:
        """The same variant with a wrapper in the place of its function."""
        wrapped = copy.copy(self)
        wrapped.source = Named(function)
        return wrapped

    def prepare(self, problem: Problem, instance: Instance, seed: int) -> Callable[..., Returned]:
        """`run` with its arguments, after seeding. A jitted function reaches only numba's generators."""
        arguments = self.arguments(problem, instance)
        if self._jitted:
            seed_jitted(seed)
        else:
            seed_globals(seed)
        return functools.partial(self.run, arguments)

    def arguments(self, problem: Problem, instance: Instance) -> list[Any]:
        """Fresh copies of the inputs that it names."""
        derived = problem.derived
        return [derived[name](instance) if name in derived else _copy(instance[name]) for name in self.takes]

    def run(self, arguments: list[Any], watch: Watch | None = None) -> Returned:
        """The answer, and for a generator its number of steps. `watch` is shown each state.

        Raises `Skip` if it declines or gives up, what `watch` raises, or the `exception` violation for
        whatever else the variant raises.
        """
        log = WarningLog()
        self.warnings = log.lines
        with log:
            outcome = self._run(arguments, watch)
        if log.gave_up:
            raise Skip(*log.lines)
        return outcome

    def _run(self, arguments: list[Any], watch: Watch | None) -> Returned:
        if self._keywords:
            split = -len(self._keywords)
            keywords = dict(zip(self._keywords, arguments[split:], strict=True))
            answer = self._guarded(self.source.value, *arguments[:split], **keywords)
        else:
            answer = self._guarded(self.source.value, *arguments)
        if isinstance(answer, Result):
            return answer_of(answer), answer.steps
        if not isinstance(answer, types.GeneratorType) and type(answer).__name__ != "_Generator":  # numba's
            return answer, None
        states, steps, answer = map(_copy, answer), -1, None
        while (state := self._guarded(next, states, states)) is not states:
            steps, answer = steps + 1, state
            if watch:
                watch(state)
        if steps < 0:
            raise Violation("malformed", "the generator yielded nothing; its first state is its start")
        return answer, steps

    @staticmethod
    def _guarded(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except Skip:
            raise
        except BaseException as error:
            if is_convergence_warning(type(error)):
                raise Skip(error) from None
            raise as_violation(error) from None
