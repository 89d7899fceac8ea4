"""Races smoothcheck's solvers against other libraries. Exits 1 if any two answers disagree."""

import argparse
import importlib
import json
import os
import secrets
import sys
import traceback
from dataclasses import asdict

import numpy as np

from benchmarks.isolation import in_new_process
from benchmarks.peers import harness, standings
from benchmarks.tables import hardware
from smoothcheck.problems import BUILT_IN

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def _race(problem: str, seed: int, quick: bool) -> list[harness.Outcome]:
    os.dup2(2, 1)  # Whatever a peer prints, from C too, stays out of the table.
    outcomes = []
    try:
        module = importlib.import_module(f"benchmarks.peers.{problem.replace('-', '_')}")
        races = module.races(np.random.default_rng([seed, BUILT_IN.index(problem)]), quick)
        for outcome in harness.run(races, rounds=3 if quick else 7):
            print(f"{outcome.job}, {outcome.kind}, {outcome.size}", file=sys.stderr)
            outcomes.append(outcome)
    except ModuleNotFoundError as error:
        print(f"{problem}: skipped the rest, as {error.name} is not installed", file=sys.stderr)
    return outcomes


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("problems", nargs="*", metavar="PROBLEM", help="default: all")
    parser.add_argument("--seed", type=int, default=secrets.randbits(32), help="default: a fresh one")
    parser.add_argument("--quick", action="store_true", help="fewer sizes and rounds")
    parser.add_argument("--json", action="store_true", help="print JSON in place of Markdown")
    arguments = parser.parse_args()
    arguments.problems = [name.replace("_", "-") for name in arguments.problems] or BUILT_IN
    if unknown := set(arguments.problems) - set(BUILT_IN):
        parser.error(f"unknown problem {min(unknown)!r}; choose from {', '.join(BUILT_IN)}")
    if arguments.seed < 0:
        parser.error("--seed must not be negative")
    return arguments


def main() -> int:
    arguments = _arguments()
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    print(f"seed {arguments.seed}", file=sys.stderr)
    rows, crashed = [], []
    for problem in arguments.problems:
        try:
            # OR-Tools and highspy each bring a HiGHS, and the two clash in one process.
            rows += standings.rows(in_new_process(_race, problem, arguments.seed, arguments.quick))
        except Exception:
            traceback.print_exc()
            crashed.append(problem)
    if arguments.json:
        judged = [asdict(r) | {"ratio": standings.ratio(r), "verdict": standings.verdict(r)} for r in rows]
        print(
            json.dumps({"seed": arguments.seed, "hardware": hardware(), "rows": judged, "crashed": crashed})
        )
    else:
        print(f"{standings.table(rows)}\n\nCPU time on one thread, seed {arguments.seed}. {hardware()}.")
        if crashed:
            print(f"Crashed, so not in the table: {', '.join(crashed)}.")
    return int(bool(crashed) or any(row.disagree for row in rows))
