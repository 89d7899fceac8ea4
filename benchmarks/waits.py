"""Measures what a person waits for, cold and warm, and how the solvers grow. Prints Markdown."""

import argparse
import resource
import statistics
import sys
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.isolation import in_new_process
from benchmarks.suites import commands
from benchmarks.suites.workloads import WORKLOADS
from benchmarks.tables import duration, figure, hardware, markdown, megabytes

ROOT = Path(__file__).parents[1]
PARTS = ("start", "fuzz", "verify", "test", "growth", "memory")
POINTS = 100_000
MEMORY_TARGET = 500e6


class Wait(NamedTuple):
    name: str
    arguments: tuple[str, ...]
    warm_target: float
    cold_target: float | None = None


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _start() -> Iterator[Wait]:
    yield Wait("`import smoothcheck`", commands.IMPORT, 0.3)
    yield Wait("`smoothcheck --help`", commands.HELP, 0.3)


def _fuzz(problems: list[str], folder: Path) -> Iterator[Wait]:
    """A whole run of one case, so the time to exit counts too."""
    targets = {problem: commands.write_template(problem, folder) for problem in problems}
    for problem, target in targets.items():
        yield Wait(f"`fuzz {problem}`, first case", commands.first_case(problem, target), 2, 10)
    problem = problems[0]
    check = f"smoothcheck.check({problem!r}, solve, cases=1, seed=0)"
    imports = f"import smoothcheck\nfrom {Path(targets[problem]).stem} import solve\n"
    yield Wait(f"`check` of {problem} from Python, first case", ("-c", imports + check), 2, 10)
    (folder / "test_mine.py").write_text(f"{imports}def test_mine():\n    {check}\n", encoding="utf-8")
    yield Wait(f"`check` of {problem} under pytest, first case", ("-m", "pytest", "test_mine.py"), 2, 10)


def _waits(parts: list[str], problems: list[str], folder: Path) -> Iterator[Wait]:
    if "start" in parts:
        yield from _start()
    if "fuzz" in parts:
        yield from _fuzz(problems, folder)
    if "verify" in parts:
        chosen = [] if problems == list(WORKLOADS) else problems
        yield Wait(f"`{' '.join(['verify', *chosen])}`", (*commands.VERIFY, *chosen), 20, 120)


def _timed(wait: Wait, folder: Path) -> list[str]:
    """One run with no compiled code cached, then the median of up to five with it."""
    print(wait.name, file=sys.stderr)
    with tempfile.TemporaryDirectory() as cache:
        timer = timeit.Timer(lambda: commands.python(wait.arguments, folder, Path(cache)))
        cold, first = timer.repeat(2, 1)
        warm = statistics.median([first, *timer.repeat(min(4, int(10 / first)), 1)])
    met = warm <= wait.warm_target and (wait.cold_target is None or cold <= wait.cold_target)
    targets = (f"{target:g} s" if target else "" for target in (wait.cold_target, wait.warm_target))
    return [wait.name, duration(cold), duration(warm), *targets, _verdict(met)]


def _heavy_imports(folder: Path) -> str:
    script = """
import runpy, sys
sys.argv[1:] = ["--help"]
try:
    runpy.run_module("smoothcheck", run_name="__main__")
finally:
    print("\\n" + (", ".join(sorted({"numba", "numpy", "scipy"} & set(sys.modules))) or "none"))
"""
    return commands.python(("-c", script), folder).splitlines()[-1]


def _cost(problem: str, method: str, size: int) -> tuple[float, int]:
    """CPU seconds, and the most bytes that a solve allocates. tracemalloc sees NumPy's and numba's."""
    solve = WORKLOADS[problem].call(method, "jitted", size)
    solve()
    seconds = min(timeit.repeat(solve, timer=time.process_time, repeat=3, number=1))
    tracemalloc.start()
    try:
        solve()
        return seconds, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _growth(problems: list[str]) -> Iterator[list[str]]:
    for problem in problems:
        for method, size in WORKLOADS[problem].large.items():
            (short, little), (long, much) = (_cost(problem, method, n) for n in (size // 10, size))
            yield [
                f"{problem} {method}",
                f"{size // 10:,} to {size:,}",
                f"{duration(short)} to {duration(long)}",
                f"{figure(long / short)}x",
                f"{megabytes(little)} to {megabytes(much)}",
                f"{figure(much / little)}x",
            ]


def _peak(arguments: tuple[str, ...], folder: Path, cache: Path) -> int:
    """Needs a new process, because the figure is the largest over all the children so far."""
    commands.python(arguments, folder, cache)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _memory(folder: Path) -> Iterator[list[str]]:
    np.savetxt(folder / "points.csv", WORKLOADS["two-opt"].inputs(POINTS)["points"], delimiter=",")
    script = """
import numpy as np
from smoothcheck.problems import two_opt
two_opt.solve(np.loadtxt("points.csv", delimiter=","))
"""
    ways = {
        "`two_opt.solve`": ("-c", script),
        "`solve two-opt`": ("-m", "smoothcheck", "solve", "two-opt", "points.csv", "--json"),
    }
    for name, arguments in ways.items():
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (in_new_process(_peak, arguments, folder, Path(cache)) for _ in range(2))
        met = max(cold, warm) <= MEMORY_TARGET
        yield [name, *map(megabytes, (cold, warm, MEMORY_TARGET)), _verdict(met)]


def _sections(parts: list[str], problems: list[str], folder: Path) -> Iterator[str]:
    rows = [_timed(wait, folder) for wait in _waits(parts, problems, folder)]
    if "test" in parts:
        pytest = ("-m", "pytest", "--numprocesses", "auto", "--dist", "worksteal")
        rows.append(_timed(Wait("`make test`", pytest, 300, 300), ROOT))
    if rows:
        yield markdown(("wall time of", "cold", "warm", "cold target", "warm target", "verdict"), rows)
    if "start" in parts:
        yield f"Of numba, NumPy and SciPy, `--help` imports: {_heavy_imports(folder)}."
    if "growth" in parts:
        yield markdown(("solver", "size", "CPU time", "growth", "allocated", "growth"), _growth(problems))
    if "memory" in parts:
        yield markdown(
            (f"peak memory, {POINTS:,} points", "cold", "warm", "target", "verdict"), _memory(folder)
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.waits", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="default: all")
    parser.add_argument(
        "--problems", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), help="default: all"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for section in _sections(arguments.parts, arguments.problems, Path(folder)):
            print(f"{section}\n", flush=True)
    print(f"Cold is with no compiled code cached. {hardware()}.")


if __name__ == "__main__":
    main()
