"""One variant through one searcher, on one core."""

import functools
import tempfile
from dataclasses import dataclass

import smoothcheck
from benchmarks.corpus import Entry
from benchmarks.power import plain
from smoothcheck.api.names import find_problem
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.variant import Variant
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.engine.workers.worker import Died


@dataclass(frozen=True)
class Run:
    entry: Entry
    searcher: str
    found: str
    """The check that failed, if any. Plain Hypothesis gives "failed", or "stuck" if it hung or crashed."""
    seconds: float
    cases: int
    size: int = 0
    shrink_seconds: float = 0.0


def run(
    entry: Entry, searcher: str, seconds: float, seed: int, size: int | None = None, jobs: int | None = 1
) -> Run:
    if searcher == "smoothcheck":
        with tempfile.TemporaryDirectory() as scratch:
            out = scratch if entry.faulty else ".smoothcheck"  # These findings need a look.
            result = smoothcheck.fuzz(
                entry.problem,
                entry.target,
                seconds=seconds,
                seed=seed,
                size=size,
                jobs=jobs,
                out=out,
                options=entry.options,
            )
        if result.ok:
            return Run(entry, searcher, "", result.seconds, result.cases)
        finding = result.findings[0]
        return Run(
            entry, searcher, finding.check, result.seconds, result.cases, finding.size, finding.seconds
        )
    problem = find_problem(entry.problem)
    variant = Variant(entry.target, problem.value)
    subject = Subject(problem, variant, problem.value.setting(entry.options, takes=variant.takes), None)
    fixed = {"size": size} if size else {}
    with Pool(subject, 1) as pool:
        try:
            found, spent, cases = pool.run(functools.partial(plain.search, searcher, seconds, seed, **fixed))
        except Died:
            return Run(entry, searcher, "stuck", seconds, 0)
    return Run(entry, searcher, "failed" * found, spent, cases)
