"""The exceptions that cross smoothcheck's layers."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smoothcheck.core.grades import Miss


class InputError(ValueError):
    """Bad usage or input. The message is one line that names the cause; the command line exits 2."""


class Skip(Exception):
    """Raised by a variant for an input that it doesn't support."""


class LimitWarning(UserWarning):
    """Issued by `check` when a variant passes, but has limits."""


class Violation(AssertionError):
    """A broken promise.

    `check` names the promise, `message` says what came back and by how much it is off, and
    `evidence` holds plain data that backs it up, such as the improving swap or a certificate.
    Violations of one check whose `evidence["kind"]` differ are different faults.

    A violation is gross unless it says otherwise: by a `miss` that is small beside its terms, or by
    `limit`, the reason in a few words why it is only a limit however large the miss.
    """

    def __init__(
        self,
        check: str,
        message: str = "",
        evidence: dict[str, Any] | None = None,
        miss: "Miss | None" = None,
        limit: str = "",
    ) -> None:
        super().__init__(check, message, evidence, miss, limit)
        self.miss = miss
        self.limit = limit
        self.check = check
        self.message = message
        self.evidence = evidence or {}

    def __str__(self) -> str:
        return f"{self.check}: {self.message}"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest name and all that would work."""
    choices = list(known)
    close = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    listing = f" Choose from: {', '.join(choices)}" if choices else " There are none to choose from"
    return InputError(f"unknown {kind} {name!r}.{hint}{listing}")
