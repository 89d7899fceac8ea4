"""The tools with which a claim is tested.

A deterministic claim is searched by Hypothesis, which shrinks a counterexample:

    @claim("A9", source=f"{LECTURE}, equation (3)")
    @for_all(instance=instances(size=(4, 30)), rng=generators(), cases=60)
    def swap_gain_depends_only_on_its_four_points(instance: Instance, rng: Rng) -> None:
        '''The statement.'''
        require(...)

Any other takes a `Trial`: to count how often an event happens, to show a witness, or to sum up its cases.
"""

import functools
import inspect
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from smoothcheck.core.claims import Claim, ClaimVerdict, Evidence, Outcome, require
from smoothcheck.core.errors import unknown
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result, Rng

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")

PROFILES = {"quick": 1, "ci": 3, "deep": 30}
"""How many times the quick profile's cases each profile runs."""
FALSE_ALARM = 1e-8
"""The chance that a true claim fails, at most. A run of up to 100 claims stays within 1e-6."""
FALLBACKS = 0.05
"""The chance, at most, that a fast path gives up on the ordinary input that it was made for."""


class Trial:
    """One run of one claim: its problem, its profile, its own random stream, and its count of cases."""

    def __init__(self, problem: Problem, name: str, profile: str = "quick", seed: int = 0) -> None:
        if profile not in PROFILES:
            raise unknown("profile", profile, PROFILES)
        self.problem, self.profile = problem, profile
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
        from smoothcheck.core.strategies import search

        def counted(case: T) -> None:
            self.cases += 1
            test(case)

        search(strategy, counted, self.count(quick), int(self._seeds.integers(2**63)))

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


def instances(**which: Any) -> "Callable[[Problem], SearchStrategy[Instance]]":
    """For `for_all`: instances of the claim's own problem. The arguments are those of `Problem.instances`."""
    return lambda problem: problem.instances(**which)


def generators() -> "SearchStrategy[Rng]":
    """For `for_all`: a NumPy generator, for the random choices that a test makes beside its instance."""
    from hypothesis import strategies

    return strategies.builds(np.random.default_rng, strategies.integers(0, 2**32 - 1))


def for_all(
    *, cases: int = 100, **strategies: Any
) -> Callable[[Callable[..., Evidence | None]], Callable[[Trial], Evidence | None]]:
    """Runs a test on values that Hypothesis draws: so many cases at the quick profile.

    Each keyword names a parameter of the test, and gives a strategy or a function that makes one from the
    problem. A parameter named `trial` gets the `Trial`. Of the evidence that the cases return, the tightest
    is shown, and the claim is vacuous only if all of it is.
    """

    def decorate(test: Callable[..., Evidence | None]) -> Callable[[Trial], Evidence | None]:
        @functools.wraps(test)
        def run(trial: Trial) -> Evidence | None:
            from hypothesis.strategies import fixed_dictionaries

            drawn = {name: s(trial.problem) if callable(s) else s for name, s in strategies.items()}
            given = {"trial": trial} if "trial" in inspect.signature(test).parameters else {}
            seen: list[Evidence | None] = []
            trial.for_all(fixed_dictionaries(drawn), lambda case: seen.append(test(**case, **given)), cases)
            return max(filter(None, seen), key=lambda one: (not one.vacuous, one.tightness), default=None)

        return run

    return decorate


def evaluate(claim: Claim, problem: Problem, profile: str = "quick", seed: int = 0) -> Outcome:
    """Runs a claim's test in this process."""
    trial, start = Trial(problem, claim.id, profile, seed), time.perf_counter()
    verdict: ClaimVerdict
    try:
        evidence, failure = claim.test(trial) or Evidence(), ""
        vacuous = evidence.vacuous or trial.powerless
        verdict = "vacuous" if vacuous else "refuted" if claim.refutes else "holds"
    except Exception as error:  # Code that raises under a claim's test has failed it.
        kind = "" if isinstance(error, AssertionError) else f"{type(error).__name__}: "
        evidence, verdict = Evidence(), "failed"
        failure = "\n".join([f"{kind}{error}" or "an assertion failed", *getattr(error, "__notes__", ())])
    return claim.outcome(
        problem.name, verdict, trial.cases, measured=evidence.measured, bound=evidence.bound,
        failure=failure, seconds=time.perf_counter() - start,
    )  # fmt: skip
