"""One variant through one searcher, on one core."""

import functools
import tempfile
from dataclasses import dataclass, replace
from typing import Any

import smoothcheck
from benchmarks.corpus import Entry
from benchmarks.power import plain
from smoothcheck.api.names import find_problem
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.variant import Variant
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died


@dataclass(frozen=True)
class SearchOutcome:
    entry: Entry
    searcher: str
    found: str
    """The check that failed, if any. Plain Hypothesis gives "failed", or "stuck" if it hung or crashed."""
    seconds: float
    cases: int
    size: int = 0
    shrink_seconds: float = 0.0
    limits: int = 0
    inconclusive: bool = False


def _fuzz(entry: Entry, **arguments: Any) -> SearchOutcome:
    with tempfile.TemporaryDirectory() as scratch:
        out = scratch if entry.faulty else ".smoothcheck"  # These findings need a look.
        result = smoothcheck.fuzz(entry.problem, entry.target, out=out, options=entry.options, **arguments)
    done = SearchOutcome(
        entry, "smoothcheck", "", result.seconds, result.cases,
        limits=len(result.limits), inconclusive=result.verdict == "inconclusive",
    )  # fmt: skip
    if not result.findings:
        return done
    first = result.findings[0]
    return replace(done, found=first.check, size=first.size, shrink_seconds=first.seconds)


def run(
    entry: Entry,
    searcher: str,
    seconds: float,
    seed: int,
    strict: bool = False,
    size: int | None = None,
    jobs: int | None = 1,
) -> SearchOutcome:
    """Plain Hypothesis has no grades: it fails on any violation, as `fuzz` does with `strict`."""
    if searcher == "smoothcheck":
        return _fuzz(entry, seconds=seconds, seed=seed, strict=strict, size=size, jobs=jobs)
    problem = find_problem(entry.problem)
    variant = Variant(entry.target, problem.value)
    subject = Subject(problem, variant, problem.value.setting(entry.options, takes=variant.takes), None)
    fixed = {"size": size} if size else {}
    with Pool(subject, 1) as pool:
        try:
            found, spent, cases = pool.run(functools.partial(plain.search, searcher, seconds, seed, **fixed))
        except Died:
            return SearchOutcome(entry, searcher, "stuck", seconds, 0)
    return SearchOutcome(entry, searcher, "failed" if found else "", spent, cases)
