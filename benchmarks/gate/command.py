"""Compares HEAD with a base. Exit 0: passed. 1: a regression. 2: bad usage. 3: a build or run failed."""

import argparse
import re
import subprocess
import sys
from collections import Counter

from benchmarks.gate.decision import Change, Reading, Status, compare, newly_accepted, status
from benchmarks.gate.runs import Asv, BuildFailed
from benchmarks.tables import duration, markdown, megabytes

ACCEPTED = "benchmarks/accepted.toml"
SUMMARIES = {
    Status.PASSED: "PASSED",
    Status.REGRESSED: f"REGRESSION. If it is meant, add it to {ACCEPTED}",
    Status.BROKEN: "BROKEN, which is not a regression: benchmarks failed to run, or all were skipped",
}


def _git(*arguments: str) -> str:
    """Git's output, which is empty for a commit or a file that doesn't exist."""
    return subprocess.run(["git", *arguments], capture_output=True, encoding="utf-8").stdout.strip()


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gate", description=__doc__)
    parser.add_argument("base", help="a commit, branch or tag")
    parser.add_argument(
        "--bench", default=r"^(solvers|engine)\.", help="a regular expression (default: %(default)s)"
    )
    parser.add_argument(
        "--factor", type=float, default=2.0, help="for time and memory (default: %(default)s)"
    )
    arguments = parser.parse_args()
    names = (arguments.base, "HEAD")
    arguments.commits = [_git("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}") for name in names]
    if not all(arguments.commits):
        parser.error(f"{arguments.base!r} is not a commit of this repository")
    if not arguments.factor >= 1:
        parser.error("--factor must be at least 1")
    try:
        re.compile(arguments.bench)
        arguments.accepted = newly_accepted(*(_git("show", f"{c}:{ACCEPTED}") for c in arguments.commits))
    except re.error as error:
        parser.error(f"--bench: {error}")
    except ValueError as error:
        parser.error(f"{ACCEPTED}: {error}")
    return arguments


def measure(asv: Asv, commits: list[str], pattern: str, factor: float, accepted: list[str]) -> list[Change]:
    """A time that looks worse is measured again on both commits, and must look worse again."""

    def compared(patterns: list[str]) -> dict[str, Change]:
        base, head = (asv.measure(commit, patterns) for commit in commits)
        return {change.name: change for change in compare(base, head, factor, accepted)}

    changes = compared([pattern])
    if doubtful := [c.name for c in changes.values() if c.verdict == "WORSE" and not c.head.exact]:
        changes |= compared([f"^{re.escape(name)}$" for name in doubtful])
    return list(changes.values())


def _shown(reading: Reading) -> str:
    if not reading.measured:
        return "failed" if reading.value is None else "skipped"
    if reading.exact:
        return f"{reading.value:,.0f} steps"
    return megabytes(reading.value) if reading.unit == "bytes" else duration(reading.value)


def _report(changes: list[Change]) -> None:
    notable = [change for change in changes if change.verdict not in ("same", "skipped")]
    if notable:
        rows = ([c.verdict, c.name, _shown(c.base), _shown(c.head)] for c in notable)
        print(f"\n{markdown(('verdict', 'benchmark', 'base', 'HEAD'), rows)}")
    counts = Counter(change.verdict.lower() for change in changes)
    print(f"\n{SUMMARIES[status(changes)]} ({', '.join(f'{n} {verdict}' for verdict, n in counts.items())}).")


def main() -> Status:
    arguments = _arguments()
    if _git("status", "--porcelain", "smoothcheck", ACCEPTED):
        print("Changes that aren't committed are left out.", file=sys.stderr)
    try:
        changes = measure(Asv(), arguments.commits, arguments.bench, arguments.factor, arguments.accepted)
    except BuildFailed as error:
        print(f"\nBUILD FAILED at {error}, which is not a regression: nothing was compared.")
        return Status.BROKEN
    if not changes:
        print(f"no benchmark matches {arguments.bench!r}", file=sys.stderr)
        return Status.BAD_USAGE
    _report(changes)
    return status(changes)
