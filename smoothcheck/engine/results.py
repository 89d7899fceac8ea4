"""What `fuzz`, `replay` and `verify` hand to the reports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from smoothcheck.core.claims import Outcome
from smoothcheck.core.grades import Grade, Verdict
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance

Progress = Callable[[str, float], None]
"""Told what is going on, and the share of the work that is done."""

GENERAL_CHECKS = {
    "exception": "it raises no exception but Skip",
    "crash": "its process neither dies nor takes all memory",
    "hang": "it ends",
    "malformed": "its answer has the right shape, with finite entries in range",
    "flaky": "the same calls with the same seeds give the same outcome",
    "differs": "its answer is as good as the other implementation's, and no better",
}
"""The promises of every variant, whatever its problem."""

TIMEOUT = 10.0
"""The seconds that a call must outlast, in a fresh process, before it can be called a hang."""
FEWEST_TRIES = 5
"""Fewer perturbations than this at one sigma support no conclusion."""


@dataclass(slots=True)
class Case:
    """One call of a variant."""

    instance: Instance
    seed: int
    """For the global random generators."""
    family: str = ""
    sigma: float = 0.0


class NoiseLevel(NamedTuple):
    sigma: float
    failed: int
    tried: int


@dataclass(frozen=True)
class NoiseSweep:
    """How often a finding's input still fails under one noise model."""

    model: str
    levels: list[NoiseLevel]
    """By ascending sigma."""
    shrunk: bool = True
    """False if the input from before shrinking was used: shrinking can leave one that only just fails."""

    @property
    def survives(self) -> NoiseLevel | None:
        """The highest level at which at least a quarter of enough perturbations fail."""
        for level in reversed(self.levels):
            if level.tried >= FEWEST_TRIES and 4 * level.failed >= level.tried:
                return level
        return None


@dataclass
class Finding:
    check: str
    message: str
    calls: list[Case]
    """The last one fails. There are more only if it takes state left by earlier calls."""
    size: int
    answer: Any = None
    evidence: dict[str, Any] = field(default_factory=dict)
    why_limit: str = ""
    """Why it is only a limit; empty for a fault."""
    warnings: list[str] = field(default_factory=list)
    stderr: str = ""
    """The end of what the variant wrote there."""
    found_at: int = 0
    found_size: int = 0
    seconds: float = 0.0
    """Spent on shrinking and on the noise sweeps, apart from compiling."""
    shrink_timed_out: bool = False
    noise: list[NoiseSweep] = field(default_factory=list)
    replay: Path | None = None
    exports: list[Path] = field(default_factory=list)
    unsaved: str = ""
    """Why its files could not be written."""

    @property
    def grade(self) -> Grade:
        return "limit" if self.why_limit else "fault"

    @property
    def instance(self) -> Instance:
        return self.calls[-1].instance


@dataclass(frozen=True)
class CaseCost:
    """The steps or the seconds of a case that a report names."""

    family: str
    size: int
    amount: float


@dataclass
class FuzzResult:
    problem: Problem = field(repr=False)
    target: str
    takes: tuple[str, ...]
    replay_arguments: list[str]
    """What stands between `smoothcheck replay` and a finding's path."""
    seed: int | None = None
    cases: int = 0
    seconds: float = 0.0
    """Of search, without start-up, compiling or shrinking."""
    findings: list[Finding] = field(default_factory=list)
    """What fails the run: faults, and after them any limits of a strict run or a replay."""
    limits: list[Finding] = field(default_factory=list)
    """The limits that don't fail it."""
    doubts: list[str] = field(default_factory=list)
    """Each way in which too little was tested for a pass."""
    skipped: int = 0
    """Instances that the variant declined or gave up on, or on which the check could not decide."""
    largest_tried: int = 0
    """The largest size that the variant was given, whether or not it answered."""
    families: dict[str, int] = field(default_factory=dict)
    """The number of cases from each."""
    sizes: tuple[int, int] | None = None
    """The smallest and largest on which the variant finished."""
    most_steps: CaseCost | None = None
    slowest: CaseCost | None = None
    slow: list[CaseCost] = field(default_factory=list)
    """Calls that were cut off, and that ended when given longer."""
    unfinished: int = 0
    """Calls that were cut off, and never seen to end."""
    interrupted: bool = False
    notes: list[str] = field(default_factory=list)
    """Trouble that leaves the verdict as it is, such as a report that could not be written."""

    def add(self, finding: Finding, strict: bool) -> None:
        (self.findings if strict or finding.grade == "fault" else self.limits).append(finding)
        self.findings.sort(key=lambda entry: entry.grade == "limit")

    @property
    def verdict(self) -> Verdict:
        return "fail" if self.findings else "inconclusive" if self.doubts else "pass"

    @property
    def ok(self) -> bool:
        return self.verdict == "pass"


@dataclass
class VerifyResult:
    profile: str
    seed: int
    claims: list[Outcome]
    seconds: float

    @property
    def ok(self) -> bool:
        return all(claim.verdict != "failed" for claim in self.claims)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `fuzz`. What was found until then is saved, and is in `result`."""

    def __init__(self, result: FuzzResult) -> None:
        self.result = result
