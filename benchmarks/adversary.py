"""`measure`'s adversary against Hypothesis' `target()`: the most 2-OPT swaps found in equal CPU time.

    python -m benchmarks.adversary [--seconds 2] [--seeds 5] [--sizes 12 30]

Both drive the same jitted solver (rule `first`, l1, no noise). Hypothesis is run with each of three
ways to draw the points, each for the whole time, and its best median counts. A start tour adds
nothing to its space, as it may list the points in any order.
"""

import argparse
import contextlib
import statistics
import time
from collections.abc import Callable

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings, target
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import smoothcheck
from smoothcheck.problems import two_opt

GOAL = 2.0
STRATEGIES: dict[str, Callable[[int], st.SearchStrategy]] = {
    "floats": lambda n: arrays(np.float64, (n, 2), elements=st.floats(0, 1), fill=st.nothing()),
    "grid": lambda n: arrays(np.int64, (n, 2), elements=st.integers(0, 1000), fill=st.nothing()).map(
        lambda points: points / 1000
    ),
    "seeded": lambda n: st.integers(0, 2**32).map(lambda s: np.random.default_rng(s).random((n, 2))),
}


class OutOfTime(BaseException):
    """Hypothesis has no time budget, and would shrink an ordinary exception."""


def swaps(points: np.ndarray) -> int:
    return two_opt.solve(points, np.arange(len(points)), metric="l1", rule="first").steps


def hypothesis_run(strategy: st.SearchStrategy, examples: int, seconds: float, number: int) -> list[int]:
    found: list[int] = []
    deadline = time.process_time() + seconds

    @seed(number)
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.target],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def search(points: np.ndarray) -> None:
        if time.process_time() > deadline:
            raise OutOfTime
        found.append(swaps(points))
        target(found[-1])

    with contextlib.suppress(OutOfTime):
        search()
    return found


def with_hypothesis(strategy: st.SearchStrategy, seconds: float, seeds: int) -> list[int]:
    """It climbs only after half of `max_examples`, so that is set to about what fits in the time."""
    hypothesis_run(strategy, 10, 1, 0)
    examples = round(len(hypothesis_run(strategy, 10**6, 0.25, 0)) * seconds / 0.25)
    best = []
    for number in range(seeds):
        deadline, found = time.process_time() + seconds, list[int]()
        while (left := deadline - time.process_time()) > 0:
            found += hypothesis_run(strategy, examples, left, 1000 * number + len(found))
        best.append(max(found))
    return best


def with_smoothcheck(size: int, seconds: float, number: int) -> int:
    [cell] = smoothcheck.measure(
        "two-opt", "first", size=size, sigma=0, search=seconds, samples=2,
        options={"metric": "l1"}, seed=number, jobs=1,
    ).cells  # fmt: skip
    assert swaps(cell.centre["points"][cell.centre["tour"]]) == cell.mean
    return int(cell.mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=2.0)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--sizes", type=int, nargs="+", default=[12, 30])
    arguments = parser.parse_args()
    swaps(np.random.default_rng(0).random((8, 2)))
    for size in arguments.sizes:
        found = {
            f"target(), {name}": with_hypothesis(strategy(size), arguments.seconds, arguments.seeds)
            for name, strategy in STRATEGIES.items()
        }
        theirs = max(map(statistics.median, found.values()))
        found["smoothcheck"] = [with_smoothcheck(size, arguments.seconds, n) for n in range(arguments.seeds)]
        print(f"n = {size}, {arguments.seconds:g} CPU seconds a run")
        for name, counts in found.items():
            print(f"  {name:20} median {statistics.median(counts):5g}   {sorted(counts)}")
        ratio = statistics.median(found["smoothcheck"]) / theirs
        print(f"  ratio {ratio:.2f}: the goal of {GOAL:g} is {'met' if ratio >= GOAL else 'missed'}")


if __name__ == "__main__":
    main()
