"""A problem whose costs are known in closed form, and variants that misbehave in known ways."""

import ctypes
import itertools
import subprocess
import sys

import numpy as np

import smoothcheck
from smoothcheck.core.types import Result


def inversions(values):
    return sum(a > b for a, b in itertools.combinations(values.tolist(), 2))


def counted(instance, setting):
    return Result(np.sort(instance["values"]), "optimal", None, inversions(instance["values"]))


def giving_up(instance, setting):
    steps = inversions(instance["values"])
    return Result(None, "undecided" if steps > 10 else "optimal", None, min(steps, 10))


def insertion(values):
    """One step for each inversion: n (n - 1) / 2 at worst, and half of that on average."""
    items = values.tolist()
    yield None
    for end in range(1, len(items)):
        while end and items[end - 1] > items[end]:
            items[end - 1], items[end] = items[end], items[end - 1]
            end -= 1
            yield None


def hangs_when_high(values):
    yield from (None, None, None)
    while values[0] > 0.5:
        pass


def crashes_when_high(values):
    yield from (None, None)
    if values[0] > 0.5:
        ctypes.string_at(0)


def raises_when_high(values):
    yield from (None, None)
    if values[0] > 0.5:
        raise ValueError("<b>too [bold]high</b>")


FIELDS = {
    "name": "toy",
    "families": {
        "uniform": lambda rng, n: {"values": rng.random(n)},
        "ascending": lambda rng, n: {"values": np.linspace(0, 1, n)},
        "descending": lambda rng, n: {"values": np.linspace(1, 0, n)},
    },
    "check": lambda instance, answer: True,
    "repair": lambda instance: {"values": np.clip(instance["values"], 0, 1)},
    "options": {"rule": smoothcheck.Option(("counted", "giving-up"), "which solver")},
    "solvers": {"counted": counted, "giving-up": giving_up},
    "solver_option": "rule",
    "bound": lambda solver, centre, sigma: len(centre["values"]) ** 2 / 2,
}
PROBLEM = smoothcheck.Problem(**FIELDS)
SPEC = f"{__file__}:PROBLEM"
COMMAND = [sys.executable, "-m", "smoothcheck", "measure"]


def measure(*targets, problem=PROBLEM, **settings):
    """`smoothcheck.measure`, small and without a search unless told otherwise."""
    small = {"size": 8, "sigma": 0, "samples": 20, "jobs": 1}
    searchless = {} if "search_evals" in settings else {"search": 0}
    return smoothcheck.measure(problem, *targets, **small | searchless | settings)


def command(folder, *arguments):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=folder, capture_output=True, text=True, timeout=300, check=False
    )
