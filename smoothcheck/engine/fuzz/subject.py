"""A variant under a contract: one call, checked. This is the context of every fuzzing worker."""

import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError, Skip, Violation
from smoothcheck.core.findings import Case
from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Family, Problem
from smoothcheck.core.storage import encode
from smoothcheck.core.types import Instance, Rng
from smoothcheck.engine.loading import Named
from smoothcheck.engine.variant import Variant
from smoothcheck.engine.workers.clock import clock

AROUND = "your instance"


@dataclass(slots=True)
class Attempt:
    """How one call went."""

    seconds: float = 0.0
    steps: int | None = None
    closeness: float = 0.0
    violation: Violation | None = None
    answer: Any = None
    """Plain data, and only beside a violation."""
    skipped: bool = False


def kind(violation: Violation) -> tuple[str, str]:
    """What makes two failures the same: the check, and for an exception its type and place."""
    return violation.check, violation.evidence.get("kind", "")


def _pack(case: Case) -> tuple[Any, ...]:
    """A case as built-in types, which pickle several times faster than arrays."""
    arrays, rest = {}, {}
    for key, value in case.instance.items():
        if type(value) is np.ndarray:
            arrays[key], value = (value.shape, value.dtype.char, value.tobytes()), None
        rest[key] = value
    return arrays, rest, case.seed, case.family, case.sigma


def unpack(note: tuple[Any, ...]) -> Case:
    arrays, rest, *origin = note
    arrays = {
        key: np.frombuffer(data, dtype).reshape(shape).copy() for key, (shape, dtype, data) in arrays.items()
    }
    return Case(rest | arrays, *origin)


def _plain(answer: Any) -> Any:
    """An answer as data that can be shown and saved, whatever the variant returned."""
    if isinstance(answer, tuple) and hasattr(answer, "_fields"):
        answer = answer[0]
    if isinstance(answer, str):
        return answer[:200]
    try:
        array = np.asarray(answer)
        array = array.astype(np.float64) if array.dtype.kind == "O" and array.ndim else array
        encode(array)
        return array if array.dtype.kind in "biuf" else reprlib.repr(answer)
    except Exception:
        return reprlib.repr(answer)


class _Watcher:
    """Shows a generator's states to the problem's `watch`, and keeps the one that it objects to."""

    refused: tuple[Any, ...] = ()
    _see: Callable[[Any], None] | None = None

    def __init__(self, subject: "Subject", instance: Instance) -> None:
        self._subject, self._instance = subject, instance

    def __call__(self, state: Any) -> None:
        watch, setting = self._subject.problem.watch, self._subject.setting
        assert watch
        self._see = self._see or watch(self._instance, setting)
        try:
            self._see(state)
        except Violation as violation:
            if violation.check not in setting.skip:
                self.refused = (state,)
                raise
            self._see = lambda state: None


class Subject:
    def __init__(
        self, problem: Named[Problem], variant: Variant, setting: Setting, against: Variant | None
    ) -> None:
        self.source, self.variant, self.setting, self.against = problem, variant, setting, against
        self._called = False
        self.centre: Instance | None = None
        """The user's own instance, which then stands in for the families."""

    @property
    def problem(self) -> Problem:
        return self.source.value

    def families(self, sizes: tuple[int, int], only: list[str], but: list[str]) -> list[Family]:
        if (centre := self.centre) is None:
            return self.problem.choose_families(*sizes, only, but)
        return [Family(AROUND, lambda rng, size: centre, sizes=sizes[:1], verbatim=True)]

    def hardness(self, instance: Instance) -> float:
        measure = self.problem.hardness
        return measure(instance) if measure else 1.0

    def build(self, family: str, size: int, rng: Rng) -> Instance:
        return self.centre or self.problem.build(family, size, self.setting, rng)

    def attempt(self, case: Case, limit: float) -> Attempt:
        """Runs and checks one case. In a worker only: past the limit, the process dies."""
        instance = case.instance
        clock.note(_pack(case))
        attempt, answer = Attempt(), None
        watcher = _Watcher(self, instance) if self.problem.watch else None
        try:
            try:
                answer, attempt.steps = self._call(self.variant, case, limit, watcher)
            finally:
                # A process's first call pays for the variant's set-up, so it says nothing of its pace.
                attempt.seconds, self._called = clock.seconds * self._called, True
            attempt.closeness = self._judge(instance, answer)
            if self.against:
                self._compare(self.against, case, answer, limit)
        except Skip:
            attempt.skipped = True
        except Violation as violation:
            if violation.check not in self.setting.skip:
                attempt.violation = violation.with_traceback(None)
                shown = watcher.refused[0] if watcher and watcher.refused else answer
                attempt.answer = None if violation.check == "exception" else _plain(shown)
        return attempt

    def _call(self, variant: Variant, case: Case, limit: float, watch: Any = None) -> tuple[Any, int | None]:
        arguments = variant.arguments(self.problem, case.instance)
        variant.seed(case.seed)
        return clock.timed(limit, variant.run, arguments, watch)

    def _judge(self, instance: Instance, answer: Any) -> float:
        try:
            return self.problem.judge(instance, answer, self.setting)
        except (Violation, Skip, InputError):
            raise
        except Exception as error:
            if (self.source.spec or "").startswith("smoothcheck."):
                raise
            # A user's check is written for well-formed answers.
            raise Violation("malformed", f"the check could not read the answer: {error!r}") from None

    def _trusted_answer(self, variant: Variant, case: Case, limit: float) -> Any:
        """Another implementation's answer; `Skip` if it has none that the contract accepts."""
        clock.note(None)
        try:
            answer, _ = self._call(variant, case, limit)
            self.problem.judge(case.instance, answer, self.problem.setting(
                self.setting.options, takes=variant.takes, tol=self.setting.tol, skip=self.setting.skip
            ))  # fmt: skip
        except Violation as violation:
            raise Skip(violation) from None
        return answer

    def _compare(self, against: Variant, case: Case, answer: Any, limit: float) -> None:
        try:
            other = self._trusted_answer(against, case, limit)
        except Skip as skip:
            if not skip.args or not isinstance(broken := skip.args[0], Violation):
                raise
            raise Violation(
                "differs", f"its answer passes, while {against.name} fails with {broken}"
            ) from None
        if self.problem.passes_agree:
            return
        objective = self.problem.objective
        ours, theirs = (objective(case.instance, a) if objective else _plain(a) for a in (answer, other))
        if isinstance(ours, str) or isinstance(theirs, str) or np.shape(ours) != np.shape(theirs):
            same = type(ours) is type(theirs) and isinstance(ours, str) and ours == theirs
        else:
            same = np.allclose(ours, theirs, rtol=2 * self.setting.tol, atol=2 * self.setting.tol)
        if not same:
            what = "objective" if objective else "answer"
            raise Violation("differs", f"its {what} is {ours}, and that of {against.name} is {theirs}")

    def attempt_all(self, calls: Sequence[Case], limit: float, vouch: bool) -> tuple[int, Attempt]:
        """Runs calls until one fails, and returns its index and how it went.

        With `vouch`, a failure counts only if the problem's reference passes: without `repair`, that
        is the one way to tell whether a shrunk instance is still valid.
        """
        for index, case in enumerate(calls):  # noqa: B007
            attempt = self.attempt(case, limit)
            if attempt.violation:
                break
        if attempt.violation and vouch and self.problem.reference and not self.problem.repair:
            reference = Variant(self.problem.reference, self.problem)
            try:
                if reference.source.value is not self.variant.source.value:
                    self._trusted_answer(reference, case, limit)
            except Exception:
                return index, Attempt(skipped=True)
        return index, attempt
