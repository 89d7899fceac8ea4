"""Runs the corpus through `fuzz` and through plain Hypothesis, with the same checks and one core each."""

import argparse
import secrets
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.corpus import Entry, entries
from benchmarks.power.plain import STYLES
from benchmarks.power.runs import Run, run
from benchmarks.tables import markdown

SEARCHERS = ("smoothcheck", *STYLES)


def _run_all(jobs: list[tuple[Entry, str, float, int]], workers: int) -> list[Run]:
    runs = []
    with ProcessPoolExecutor(workers, get_context("fork")) as executor:
        for done in executor.map(run, *zip(*jobs, strict=True)):
            runs.append(done)
            shrunk = f", size {done.size} after {done.shrink_seconds:.1f} s" if done.size else ""
            outcome = f"{done.found or 'nothing'} in {done.seconds:.2f} s, {done.cases} cases{shrunk}"
            print(
                f"{done.entry.target.partition('corpus.')[2]:60}{done.searcher:13}{outcome}", file=sys.stderr
            )
    return runs


def _found(runs: list[Run]) -> str:
    stuck = sum(done.found == "stuck" for done in runs)
    return f"{sum(bool(done.found) for done in runs) - stuck}" + f" (+{stuck} stuck)" * bool(stuck)


def faulty(chosen: list[Entry], searchers: list[str], seconds: float, seed: int, workers: int) -> None:
    runs = _run_all([(e, s, seconds, seed) for e in chosen if e.faulty for s in searchers], workers)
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
    print(
        "Missed:",
        ", ".join(r.entry.target for r in runs if r.searcher == "smoothcheck" and not r.found) or "none",
    )


def correct(chosen: list[Entry], seconds: float, seed: int, workers: int) -> None:
    runs = _run_all([(e, "smoothcheck", seconds, seed) for e in chosen if not e.faulty], workers)
    print(f"{len(runs)} correct variants, {seconds:g} s each, {sum(r.cases for r in runs):,} cases.")
    print("Findings, saved in .smoothcheck:", ", ".join(r.entry.target for r in runs if r.found) or "none")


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
    parser.add_argument("part", choices=("faulty", "correct", "throughput"))
    parser.add_argument("only", nargs="*", help="only variants whose module:function holds one of these")
    parser.add_argument("--seconds", type=float, help="by default 10, 60 and 3 for the three parts")
    parser.add_argument("--searcher", action="append", choices=SEARCHERS)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--workers", type=int, default=1, help="variants to run side by side")
    given = parser.parse_args()
    chosen = [
        entry for entry in entries() if not given.only or any(word in entry.target for word in given.only)
    ]
    print(f"seed {given.seed}\n")
    if given.part == "faulty":
        faulty(chosen, given.searcher or list(SEARCHERS), given.seconds or 10, given.seed, given.workers)
    elif given.part == "correct":
        correct(chosen, given.seconds or 60, given.seed, given.workers)
    else:
        throughput(given.seconds or 3, given.seed)


if __name__ == "__main__":
    main()
