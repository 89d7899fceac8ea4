"""`Claim`: a theorem as an executable test, and the row that it gets in `verify`.

A claim is one decorated function, whose docstring is its statement. `trial.py` has the tools to test it with.
"""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal

ClaimVerdict = Literal["holds", "refuted", "vacuous", "failed"]
MEANINGS: dict[ClaimVerdict, str] = {
    "holds": "the statement, as given here, passed its test",
    "refuted": "the statement is false, and a witness showed it live; this is a pass",
    "vacuous": "nothing failed, but the bound says nothing at the sizes tried, so this is no evidence for it",
    "failed": "the test failed, hung or crashed: exit 1",
}

LECTURE = "Roughgarden"
SLIDES = "Kaul & Gordon"


@dataclass(frozen=True)
class Evidence:
    """What a claim's test saw: a few words each, for the table that `verify` prints."""

    measured: str = ""
    bound: str = ""
    vacuous: bool = False
    """The bound says nothing at these sizes."""
    tightness: float = 0.0
    """What was measured as a share of the bound. Of many cases, the tightest is the one shown."""


def require(condition: Any, message: str) -> None:
    """An `assert` that `python -O` doesn't remove."""
    if not condition:
        raise AssertionError(message)


@dataclass(frozen=True)
class Outcome:
    """One row of `verify`."""

    id: str
    problem: str
    statement: str
    source: str
    verdict: ClaimVerdict
    cases: int
    measured: str = ""
    bound: str = ""
    failure: str = ""
    seconds: float = 0.0
    refutes: bool = False
    note: str = ""

    @property
    def wording(self) -> str:
        """The statement, marked if it is a false one, so that it can be read on its own."""
        return f"False: {self.statement}" if self.refutes else self.statement

    @property
    def meaning(self) -> str:
        return MEANINGS[self.verdict]


@dataclass(frozen=True)
class Claim:
    """A statement and its test, which raises `AssertionError` when the statement fails."""

    id: str
    statement: str
    """What is true, in a line. For a refuted claim, the false statement."""
    test: Callable[[Any], Evidence | None]
    """`test(trial)`."""
    source: str = ""
    refutes: bool = False
    """The statement is false, and the test passes by showing a witness."""
    note: str = ""
    """Where the source says something else, or for a refuted claim what is true instead."""

    def outcome(self, problem: str, verdict: ClaimVerdict, cases: int = 0, **seen: Any) -> Outcome:
        """This claim's row. `seen` holds the fields of `Outcome` that a run fills in."""
        return Outcome(
            self.id, problem, self.statement, self.source, verdict, cases,
            refutes=self.refutes, note=self.note, **seen,
        )  # fmt: skip


def claim(id: str, source: str = "", refutes: bool = False) -> Callable[[Callable[..., Any]], Claim]:
    """Makes a claim of a test. Its docstring's first paragraph is the statement, and the rest the note."""

    def decorate(test: Callable[..., Any]) -> Claim:
        text = inspect.getdoc(test) or test.__name__.replace("_", " ")
        statement, _, note = text.partition("\n\n")
        statement, note = " ".join(statement.split()).removesuffix("."), " ".join(note.split())
        return Claim(id, statement, test, source, refutes, note)

    return decorate


def claims_in(*modules: ModuleType) -> list[Claim]:
    """The claims of these modules: first those numbered as A1, A2, ... in order, then the others."""
    found = {v.id: v for module in modules for v in vars(module).values() if isinstance(v, Claim)}
    numbers = {id: (match[1], int(match[2])) for id in found if (match := re.match(r"([A-Z])(\d+)", id))}
    return [found[id] for id in dict.fromkeys([*sorted(numbers, key=numbers.__getitem__), *found])]
