"""How one call of a variant went, and how a call is left in a worker's journal."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.errors import Violation
from smoothcheck.core.problem import Problem
from smoothcheck.engine.results import Case, Finding


class Kind(NamedTuple):
    """What makes two failures the same."""

    check: str
    detail: str = ""
    """For an exception its type and place; otherwise what the contract says."""


@dataclass(slots=True)
class Attempt:
    """How one call went."""

    seconds: float = 0.0
    steps: int | None = None
    closeness: float = 0.0
    """Up to 1, the error as a share of the tolerance. From 1 to 2, a limit on its way to being gross."""
    skipped: bool = False
    was_set_up: bool = False
    """It was slow only because the variant was setting itself up."""
    violation: Violation | None = None
    """The fields below are filled in only beside a violation."""
    why_limit: str = ""
    excess: float = 0.0
    """The orders of magnitude by which the input is not ordinary."""
    answer: Any = None
    warnings: list[str] = field(default_factory=list)
    stderr: str = ""

    @property
    def kind(self) -> Kind | None:
        if self.violation is None:
            return None
        return Kind(self.violation.check, str(self.violation.evidence.get("kind", "")))

    @property
    def is_fault(self) -> bool:
        return self.violation is not None and not self.why_limit

    @property
    def cut_off(self) -> bool:
        return self.violation is not None and self.violation.check == "hang"

    @property
    def was_judged(self) -> bool:
        return not self.skipped and not self.cut_off

    def is_as_grave_as(self, other: "Attempt") -> bool:
        return self.is_fault or not other.is_fault

    def is_among(self, known: Container[tuple[Kind | None, bool]]) -> bool:
        """Whether its kind is known at its own grade, or as a fault. True stands for a fault."""
        return (self.kind, True) in known or (self.kind, self.is_fault) in known

    def as_finding(self, calls: list[Case], problem: Problem) -> Finding:
        violation = self.violation
        assert violation
        # Warnings go to standard error too, and are shown once.
        stderr = "\n".join(line for line in self.stderr.splitlines() if line not in self.warnings)
        return Finding(
            violation.check, violation.message, calls, problem.size_of(calls[-1].instance), self.answer,
            violation.evidence, self.why_limit, self.warnings, stderr.strip(),
        )  # fmt: skip


def pack(case: Case) -> tuple[Any, ...]:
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


def history(notes: Sequence[object]) -> list[Case]:
    """The variant's calls in a worker's journal."""
    return [unpack(note) for note in notes if isinstance(note, tuple)]
