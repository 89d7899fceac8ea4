"""`Claim`: a theorem as an executable test, and the tools with which it is tried."""

import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from smoothcheck.core.errors import unknown
from smoothcheck.core.types import Result

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")
Verdict = Literal["holds", "refuted", "vacuous", "failed"]
MEANINGS: dict[Verdict, str] = {
    "holds": "the statement, as given here, passed its test",
    "refuted": "the statement is false, and a witness showed it live; this is a pass",
    "vacuous": "nothing failed, but the bound says nothing at the sizes tried, so this is no evidence for it",
    "failed": "the test failed, hung or crashed: exit 1",
}

PROFILES = {"quick": 1, "ci": 3, "deep": 30}
"""How many times the quick profile's cases each profile runs."""
FALSE_ALARM = 1e-8
"""The chance that a true claim fails, at most. A run of up to 100 claims stays within 1e-6."""
FALLBACKS = 0.05
"""The chance, at most, that a fast path gives up on the ordinary input that it was made for."""

LECTURE = "Roughgarden"
SLIDES = "Kaul & Gordon"


@dataclass(frozen=True)
class Evidence:
    """What a claim's test saw: a few words each, for the table that `verify` prints."""

    measured: str = ""
    bound: str = ""
    vacuous: bool = False
    """The bound says nothing at these sizes."""


def require(condition: Any, message: str) -> None:
    """An `assert` that `python -O` doesn't remove."""
    if not condition:
        raise AssertionError(message)


class Trial:
    """One run of one claim: its profile, its own random stream, and its count of cases."""

    def __init__(self, name: str, profile: str = "quick", seed: int = 0) -> None:
        if profile not in PROFILES:
            raise unknown("profile", profile, PROFILES)
        self.profile = profile
        self.cases = 0
        """`for_all` and `at_most` add to it; other tests add their own."""
        self.powerless = False
        """Some statistical test would have passed whatever its samples showed."""
        self.rng, self._seeds = np.random.default_rng([seed, zlib.crc32(name.encode())]).spawn(2)
        self._tests = 0

    def count(self, quick: int, deep: int | None = None) -> int:
        """A number of cases, scaled to the profile."""
        return deep if deep is not None and self.profile == "deep" else quick * PROFILES[self.profile]

    def for_all(self, strategy: "SearchStrategy[T]", test: Callable[[T], object], quick: int) -> None:
        """Has Hypothesis look for a value on which `test` raises, and shrink it."""
        from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings

        @seed(int(self._seeds.integers(2**63)))
        @settings(
            max_examples=self.count(quick),
            deadline=None,
            database=None,
            derandomize=False,
            phases=[Phase.generate, Phase.shrink],
            suppress_health_check=list(HealthCheck),
            report_multiple_bugs=False,
            print_blob=False,
            verbosity=Verbosity.normal,
        )
        @given(strategy)
        def run(case: T) -> None:
            self.cases += 1
            test(case)

        run()

    def alpha(self) -> float:
        """The false-alarm rate for the next statistical test. All of them sum to under `FALSE_ALARM`."""
        self._tests += 1
        return FALSE_ALARM / (self._tests * (self._tests + 1))

    def at_most(self, hits: int, samples: int, bound: float, event: str) -> None:
        """The exact binomial test of P[event] <= bound, on independent samples from `rng`."""
        from scipy.special import bdtrc

        self.cases += samples
        alpha, bound = self.alpha(), min(bound, 1.0)
        self.powerless |= bool(bound**samples > alpha)
        chance = bdtrc(hits - 1, samples, bound) if hits else 1.0
        require(chance > alpha, f"{event} in {hits} of {samples} samples: more than {bound:.4g} allows")

    def at_least(self, hits: int, samples: int, bound: float, event: str) -> None:
        """The exact binomial test of P[event] >= bound."""
        self.at_most(samples - hits, samples, 1 - max(bound, 0.0), f"not ({event})")

    def answered_by(self, path: str, results: Iterable[Result], inputs: str) -> int:
        """Tests that `path` answers all but `FALLBACKS` of independent runs. Returns how many it didn't."""
        others = Counter(result.path for result in results)
        samples, own = others.total(), others.pop(path, 0)
        self.at_most(
            samples - own, samples, FALLBACKS, f"on {inputs}, {' or '.join(others)} stands in for {path}"
        )
        return samples - own


def few_fallbacks(count: int) -> Evidence:
    """The evidence of a claim that is tested by `Trial.answered_by`."""
    return Evidence(f"fallbacks: {count}", f"{FALLBACKS:.0%} of each kind of input")


@dataclass(frozen=True)
class Outcome:
    """One row of `verify`."""

    id: str
    problem: str
    statement: str
    source: str
    verdict: Verdict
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
        return "False: " * self.refutes + self.statement

    @property
    def meaning(self) -> str:
        return MEANINGS[self.verdict]


@dataclass(frozen=True)
class Claim:
    """A statement and its test, which raises `AssertionError` when the statement fails."""

    id: str
    statement: str
    """What is true, in a line. For a refuted claim, the false statement."""
    test: Callable[[Trial], Evidence | None]
    source: str = ""
    refutes: bool = False
    """The statement is false, and the test passes by showing a witness."""
    note: str = ""
    """Where the source says something else, or for a refuted claim what is true instead."""

    def outcome(self, problem: str, verdict: Verdict, cases: int = 0, **seen: Any) -> Outcome:
        """This claim's row. `seen` holds the fields of `Outcome` that a run fills in."""
        return Outcome(
            self.id, problem, self.statement, self.source, verdict, cases,
            refutes=self.refutes, note=self.note, **seen,
        )  # fmt: skip

    def evaluate(self, problem: str = "", profile: str = "quick", seed: int = 0) -> Outcome:
        trial, start = Trial(self.id, profile, seed), time.perf_counter()
        verdict: Verdict
        try:
            evidence, failure = self.test(trial) or Evidence(), ""
            vacuous = evidence.vacuous or trial.powerless
            verdict = "vacuous" if vacuous else "refuted" if self.refutes else "holds"
        except Exception as error:  # Code that raises under a claim's test has failed it.
            kind = "" if isinstance(error, AssertionError) else f"{type(error).__name__}: "
            evidence, verdict = Evidence(), "failed"
            failure = "\n".join([f"{kind}{error}" or "an assertion failed", *getattr(error, "__notes__", ())])
        return self.outcome(
            problem, verdict, trial.cases, measured=evidence.measured, bound=evidence.bound,
            failure=failure, seconds=time.perf_counter() - start,
        )  # fmt: skip
