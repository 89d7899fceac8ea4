"""Runs the corpus through `fuzz` and through plain Hypothesis, with the same checks and one core each."""

import argparse
import ast
import dataclasses
import secrets
import statistics
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.corpus import Entry, entries
from benchmarks.power.plain import STYLES
from benchmarks.power.runs import SearchOutcome, run
from benchmarks.suites.commands import write_template
from benchmarks.tables import markdown
from smoothcheck.engine.fuzz import policy
from smoothcheck.problems import BUILT_IN

SEARCHERS = ("smoothcheck", *STYLES)


def _run_all(jobs: list[tuple[Entry, str, float, int, bool]], workers: int) -> list[SearchOutcome]:
    runs = []
    with ProcessPoolExecutor(workers, get_context("fork")) as executor:
        for done in executor.map(run, *zip(*jobs, strict=True)):
            runs.append(done)
            outcome = f"{done.found or 'nothing'} in {done.seconds:.2f} s, {done.cases} cases"
            if done.size:
                outcome += f", size {done.size} after {done.shrink_seconds:.1f} s"
            if done.limits:
                outcome += f", limits: {done.limits}"
            if done.inconclusive:
                outcome += ", inconclusive"
            print(f"{done.entry.target.split('corpus.')[-1]:60}{done.searcher:13}{outcome}", file=sys.stderr)
    return runs


def _names(runs: Iterable[SearchOutcome]) -> str:
    return ", ".join(done.entry.target for done in runs) or "none"


def _found(runs: list[SearchOutcome]) -> str:
    stuck = sum(done.found == "stuck" for done in runs)
    return f"{sum(bool(done.found) for done in runs) - stuck}" + (f" (+{stuck} stuck)" if stuck else "")


def faulty(
    chosen: list[Entry], searchers: list[str], seconds: float, seed: int, strict: bool, workers: int
) -> None:
    runs = _run_all([(e, s, seconds, seed, strict) for e in chosen if e.faulty for s in searchers], workers)
    groups = {
        name: [r for r in runs if r.entry.problem == name]
        for name in dict.fromkeys(e.problem for e in chosen)
    }
    groups["second batch"] = [r for r in runs if ".second" in r.entry.target]
    groups["all"] = runs
    groups["found within 1 s"] = [r for r in runs if r.seconds <= 1]
    rows = [
        [name, str(len({r.entry.target for r in (runs if name == "found within 1 s" else group)}))]
        + [_found([r for r in group if r.searcher == searcher]) for searcher in searchers]
        for name, group in groups.items()
    ]
    print(markdown(["faulty variants", "count", *searchers], rows))
    if shrinking := [r.shrink_seconds for r in runs if r.size]:
        sizes = [r.size for r in runs if r.size]
        print(
            f"\nShrinking: median {statistics.median(shrinking):.2f} s, longest {max(shrinking):.2f} s.",
            end=" ",
        )
        print(f"Shrunk size: median {statistics.median(sizes):g}.")
    ours = [r for r in runs if r.searcher == "smoothcheck"]
    print("Missed:", _names(r for r in ours if not r.found and (strict or r.entry.grade == "fault")))
    if not strict:
        marked = [r for r in ours if r.entry.grade == "limit"]
        print("Marked as limits, and listed as such:", _names(r for r in marked if r.limits and not r.found))
        print("Marked as limits, but failed:", _names(r for r in marked if r.found))


def correct(chosen: list[Entry], seconds: float, seed: int, strict: bool, workers: int) -> None:
    runs = _run_all([(e, "smoothcheck", seconds, seed, strict) for e in chosen if not e.faulty], workers)
    print(f"{len(runs)} correct variants, {seconds:g} s each, {sum(r.cases for r in runs):,} cases.")
    print("Findings, saved in .smoothcheck:", _names(r for r in runs if r.found))
    print("With limits:", _names(r for r in runs if r.limits))
    print("Inconclusive:", _names(r for r in runs if r.inconclusive))


def templates(only: list[str], seconds: float, seed: int, workers: int) -> None:
    """The variants that `smoothcheck list` offers to start from must have no limit either."""
    with tempfile.TemporaryDirectory() as folder:
        targets = {name: write_template(name, Path(folder)) for name in only or BUILT_IN}
        chosen = [Entry(name, target, False, "template", {}) for name, target in targets.items()]
        correct(chosen, seconds, seed, True, workers)


def throughput(seconds: float, seed: int) -> None:
    entry = Entry("two-opt", "benchmarks.corpus.two_opt:jitted", False, "jitted", {})
    rows = {"smoothcheck, default jobs": ("smoothcheck", None)} | {name: (name, 1) for name in SEARCHERS}
    rates: dict[str, list[float]] = {name: [] for name in rows}
    for turn in range(3):
        for name, (searcher, jobs) in rows.items():
            done = run(entry, searcher, seconds, seed + turn, size=50, jobs=jobs)
            rates[name].append(done.cases / done.seconds)
    medians = {name: statistics.median(rate) for name, rate in rates.items()}
    table = [[name, f"{rate:,.0f}", f"{rate / medians['seeded']:.1f}x"] for name, rate in medians.items()]
    print(markdown(["jitted 2-OPT, n = 50", "cases a second", "against seeded"], table))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.power", description=__doc__)
    parser.add_argument("part", choices=("faulty", "correct", "templates", "throughput"))
    parser.add_argument("only", nargs="*", help="only variants whose module:function holds one of these")
    parser.add_argument("--seconds", type=float, help="by default 10, 60, 600 and 3 for the four parts")
    parser.add_argument("--strict", action="store_true", help="limits fail too")
    parser.add_argument("--searcher", action="append", choices=SEARCHERS)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--workers", type=int, default=1, help="variants to run side by side")
    parser.add_argument(
        "--policy",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a weight of the scheduler",
    )
    given = parser.parse_args()
    changes = {name: ast.literal_eval(value) for name, _, value in (c.partition("=") for c in given.policy)}
    policy.DEFAULT = dataclasses.replace(policy.DEFAULT, **changes)
    chosen = [
        entry for entry in entries() if not given.only or any(word in entry.target for word in given.only)
    ]
    print(f"seed {given.seed}\n")
    if given.part == "faulty":
        searchers = given.searcher or list(SEARCHERS)
        faulty(chosen, searchers, given.seconds or 10, given.seed, given.strict, given.workers)
    elif given.part == "correct":
        correct(chosen, given.seconds or 60, given.seed, given.strict, given.workers)
    elif given.part == "templates":
        templates(given.only, given.seconds or 600, given.seed, given.workers)
    else:
        throughput(given.seconds or 3, given.seed)


if __name__ == "__main__":
    main()
