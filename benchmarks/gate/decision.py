"""What counts as a regression. Step counts are exact; everything else is noisy and gets a factor."""

import enum
import fnmatch
import math
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass


class Status(enum.IntEnum):
    PASSED = 0
    REGRESSED = 1
    BAD_USAGE = 2
    BROKEN = 3
    """A commit didn't build, or a benchmark didn't run: nothing is known about its speed."""


@dataclass(frozen=True)
class Reading:
    value: float | None
    """As asv reports it: None if the benchmark failed, NaN if it was skipped."""
    unit: str

    @property
    def measured(self) -> bool:
        return self.value is not None and not math.isnan(self.value)

    @property
    def exact(self) -> bool:
        return self.unit == "steps"


@dataclass(frozen=True)
class Change:
    name: str
    base: Reading
    head: Reading
    verdict: str


def _verdict(base: Reading, head: Reading, factor: float) -> str:
    if head.value is None:
        return "BROKEN"
    if not head.measured:
        return "GONE" if base.measured else "skipped"
    if not base.measured:
        return "new"
    allowed = 1 if head.exact else factor
    if head.value > base.value * allowed:
        return "WORSE"
    return "better" if head.value * allowed < base.value else "same"


def compare(
    base: Mapping[str, Reading], head: Mapping[str, Reading], factor: float, accepted: Iterable[str] = ()
) -> list[Change]:
    changes = []
    for name, reading in head.items():
        verdict = _verdict(base[name], reading, factor)
        if verdict in ("WORSE", "GONE") and any(fnmatch.fnmatchcase(name, pattern) for pattern in accepted):
            verdict = "accepted"
        changes.append(Change(name, base[name], reading, verdict))
    return changes


def status(changes: Iterable[Change]) -> Status:
    """A run that measured nothing is no pass."""
    verdicts = {change.verdict for change in changes}
    if "BROKEN" in verdicts or verdicts <= {"skipped"}:
        return Status.BROKEN
    return Status.REGRESSED if verdicts & {"WORSE", "GONE"} else Status.PASSED


def _entries(text: str) -> set[tuple[str, str]]:
    entries = tomllib.loads(text).get("accepted", [])
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and isinstance(entry.get(key), str) and entry[key]
        for entry in entries
        for key in ("benchmark", "reason")
    ):
        raise ValueError("each [[accepted]] needs a benchmark and a reason")
    return {(entry["benchmark"], entry["reason"]) for entry in entries}


def newly_accepted(base_text: str, head_text: str) -> list[str]:
    """The patterns added since the base. An old entry is spent, so it can't excuse a later rise."""
    return sorted(pattern for pattern, _ in _entries(head_text) - _entries(base_text))
