"""A variant under a contract: one call, checked and graded. This is the context of every fuzzing worker."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.answers import as_plain_data
from smoothcheck.core.errors import InputError, Skip, Violation
from smoothcheck.core.grades import Miss, Scale
from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.sampling import sample, sigma_at
from smoothcheck.core.types import Instance, Rng
from smoothcheck.engine import grading
from smoothcheck.engine.calls import Ready, call, start
from smoothcheck.engine.fuzz.attempts import Attempt, pack
from smoothcheck.engine.giving_up import has_limit_status
from smoothcheck.engine.loading import Named
from smoothcheck.engine.results import Case
from smoothcheck.engine.variant import Returned, Variant
from smoothcheck.engine.workers.clock import clock

AROUND = "your instance"
_MOST_SIGMA = 0.3


class _Watcher:
    """Shows a generator's states to the problem's `watch`, and keeps the one that it objects to."""

    refused: tuple[Any, ...] = ()
    _see: Callable[[Any], None] | None = None

    def __init__(self, subject: "Subject", instance: Instance) -> None:
        self._subject, self._instance = subject, instance
        self.slight: tuple[Violation, Any] | None = None
        """The first step that missed by a little. The run goes on, since it may end in a fault."""

    def __call__(self, ready: Ready) -> Returned:
        self._see = self.slight = None
        return ready(self._show)

    def _show(self, state: Any) -> None:
        watch, setting = self._subject.problem.watch, self._subject.setting
        assert watch
        self._see = self._see or watch(self._instance, setting)
        try:
            self._see(state)
        except Violation as violation:
            self._see = lambda state: None
            if violation.check in setting.skip:
                return
            if grading.grossness(violation, setting) < 1:
                self.slight = violation, state
                return
            self.refused = (state,)
            raise


class Subject:
    def __init__(
        self, problem: Named[Problem], variant: Variant, setting: Setting, against: Variant | None
    ) -> None:
        self.source, self.variant, self.setting, self.against = problem, variant, setting, against
        self.around: Instance | None = None
        """The user's own instance, which then stands in for the families."""
        self.accepted: Sequence[Scale] = ()
        """Figures that count as ordinary although they are extreme, because the user's instance has them."""
        self._pid = self._set_ups_done = 0

    @property
    def problem(self) -> Problem:
        return self.source.value

    def families(self, sizes: tuple[int, int], only: list[str], but: list[str]) -> list[Family]:
        if (around := self.around) is None:
            return self.problem.choose_families(*sizes, only, but)
        return [Family(AROUND, lambda rng, size: around, sizes=sizes[:1], verbatim=True)]

    def hardness(self, instance: Instance) -> float:
        measure = self.problem.hardness
        return measure(instance) if measure else 1.0

    def draw(self, family: str, size: int, rng: Rng, noisy: bool = True) -> tuple[Instance | None, float]:
        """An instance under a random noise model and sigma, and that sigma."""
        quantile, model = rng.random(), None
        if self.around:
            quantile = (1 + quantile) / 2  # The one instance has been served without noise already.
        if sigma := sigma_at(quantile, 0.0, _MOST_SIGMA) if noisy else 0.0:
            models = list(self.problem.noise)
            model = models[int(rng.random() * len(models))]
        return sample(self.problem, self.setting, self.around or family, size, sigma, rng, model).noisy, sigma

    def accept(self, instance: Instance | None) -> None:
        """From now on this instance is ordinary, as the user's own is."""
        self.accepted = grading.outliers(self.problem, instance, self.setting) if instance else ()

    def outliers(self, instance: Instance) -> list[Scale]:
        return grading.outliers(self.problem, instance, self.setting, self.accepted)

    def failure(self, instance: Instance, violation: Violation) -> Attempt:
        """The violation with its grade."""
        unusual = self.outliers(instance)
        violation.__context__ = violation.__cause__ = None  # Their frames must not travel to the parent.
        return Attempt(
            closeness=0.0 if unusual else 1 + grading.grossness(violation, self.setting),
            violation=violation.with_traceback(None),
            why_limit=grading.reasons(violation, self.setting, unusual),
            excess=sum(scale.excess for scale in unusual),
        )

    def set_up(self, calls: Sequence[Case], limit: float) -> None:
        """Makes, once in each process and off the clock, the calls in which the variant sets itself up."""
        if self._pid != os.getpid():
            self._pid, self._set_ups_done = os.getpid(), 0
        for case in calls[self._set_ups_done :]:
            self._set_ups_done += 1
            with clock.setting_up():
                self.attempt(case, limit)

    def attempt(self, case: Case, limit: float) -> Attempt:
        """Runs and checks one case. In a worker only: past the limit, the process dies."""
        instance, answer, steps = case.instance, None, None
        clock.note(pack(case))
        watcher = _Watcher(self, instance) if self.problem.watch else None
        try:
            try:
                answer, steps = call(self.variant, self.problem, instance, case.seed, limit, watcher or start)
            finally:
                seconds = clock.seconds
            closeness = self._judge(instance, answer)
            if self.against:
                self._compare(self.against, case, answer, limit)
            if watcher and watcher.slight:
                violation, answer = watcher.slight
                raise violation
        except Skip:
            return Attempt(seconds, skipped=True)
        except Violation as violation:
            if violation.check in self.setting.skip:
                return Attempt(seconds, steps)
            attempt = self.failure(instance, violation)
            attempt.seconds, attempt.steps, attempt.warnings = seconds, steps, self.variant.warnings
            if violation.check != "exception":
                attempt.answer = as_plain_data(watcher.refused[0] if watcher and watcher.refused else answer)
            return attempt
        return Attempt(seconds, steps, closeness)

    def _judge(self, instance: Instance, answer: Any) -> float:
        try:
            return self.problem.judge(instance, answer, self.setting)
        except (Skip, InputError):
            raise
        except Violation as violation:
            if violation.check == "malformed" and has_limit_status(answer):
                raise Skip from None
            raise
        except Exception as error:
            if (self.source.spec or "").startswith("smoothcheck."):
                raise
            if has_limit_status(answer):
                raise Skip from None
            # A user's check is written for well-formed answers.
            raise Violation("malformed", f"the check could not read the answer: {error!r}") from None

    def _trusted_answer(self, variant: Variant, case: Case, limit: float) -> Any:
        """Another implementation's answer; `Skip` if it has none that the contract accepts."""
        clock.note(None)
        try:
            answer, _ = call(variant, self.problem, case.instance, case.seed, limit)
            self.problem.judge(case.instance, answer, replace(self.setting, takes=frozenset(variant.takes)))
        except Violation as violation:
            raise Skip(violation) from None
        return answer

    def _compare(self, against: Variant, case: Case, answer: Any, limit: float) -> None:
        try:
            other = self._trusted_answer(against, case, limit)
        except Skip as skip:
            if not skip.args or not isinstance(broken := skip.args[0], Violation):
                raise
            message = f"its answer passes, while {against.name} fails with {broken}"
            raise Violation("differs", message, miss=broken.miss, limit=broken.limit) from None
        if self.problem.passes_agree:
            return
        objective = self.problem.objective
        ours, theirs = (
            objective(case.instance, a) if objective else as_plain_data(a) for a in (answer, other)
        )
        if not _agree(ours, theirs, 2 * self.setting.tol):
            what = "objective" if objective else "answer"
            miss = None
            if self.problem.scales and isinstance(ours, float) and isinstance(theirs, float):
                miss = Miss(abs(ours - theirs), abs(theirs))
            raise Violation(
                "differs", f"its {what} is {ours}, and that of {against.name} is {theirs}", miss=miss
            )

    def attempt_all(self, calls: Sequence[Case], limit: float, validate: bool) -> tuple[int, Attempt]:
        """Runs calls until the last one or a fault, and returns its index and how it went.

        With `validate`, a failure counts only if the problem's reference passes: without `repair`, that
        is the one way to tell whether a shrunk instance is still valid.
        """
        for index, case in enumerate(calls):  # noqa: B007
            attempt = self.attempt(case, limit)
            if attempt.is_fault:
                break
        if attempt.violation and validate and self.problem.reference and not self.problem.repair:
            reference = Variant(self.problem.reference, self.problem)
            try:
                if reference.source.value is not self.variant.source.value:
                    self._trusted_answer(reference, case, limit)
            except Exception:
                return index, Attempt(skipped=True)
        return index, attempt


def _agree(one: Any, other: Any, tol: float) -> bool:
    """Whether two answers, as plain data, are the same but for the tolerance on their numbers."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_agree(one[key], other[key], tol) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_agree, one, other, [tol] * len(one)))
    if any(isinstance(side, str | dict | list | tuple | None) for side in (one, other)):
        return type(one) is type(other) and one == other
    return np.shape(one) == np.shape(other) and bool(np.allclose(one, other, rtol=tol, atol=tol))
