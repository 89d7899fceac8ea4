"""2-OPT as the engine sees it."""

import importlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.options import Option, Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Floats, Instance, Result
from smoothcheck.formats.tables import TABLE_OPTIONS
from smoothcheck.problems.two_opt import contract, gadgets, square
from smoothcheck.problems.two_opt.families import FAMILIES
from smoothcheck.problems.two_opt.interface import METRICS, MOST_POINTS
from smoothcheck.problems.two_opt.jitted import descend
from smoothcheck.problems.two_opt.metrics import CODES, fill_distances, tour_length
from smoothcheck.problems.two_opt.picture import draw

_TEMPLATE = '''\
def solve(distances, tour):
    """2-OPT with first improvement. The threshold stops rounding error from making it cycle."""
    d, tour, n = distances.tolist(), tour.tolist(), len(tour)
    improved = True
    while improved:
        improved = False
        for i in range(n - 2):
            for j in range(i + 2, n):
                u, v, x, y = tour[i], tour[i + 1], tour[j], tour[(j + 1) % n]
                if d[u][x] + d[v][y] < (d[u][v] + d[x][y]) * (1 - 1e-12):
                    tour[i + 1 : j + 1] = tour[j:i:-1]
                    improved = True
    return tour
'''


def _distances(instance: Instance) -> Floats:
    points = instance["points"]
    matrix = np.empty((len(points), len(points)))
    fill_distances(points, instance["metric"] == "l2", matrix)
    return matrix


def _dress(instance: Instance, setting: Setting) -> Instance:
    """The user's metric, or else the family's, which only a variant that is told of it can follow."""
    if metric := setting.options["metric"]:
        return instance | {"metric": metric}
    if "distances" in setting.takes or "metric" in setting.takes:
        return instance
    raise InputError(
        "the variant takes neither `distances` nor `metric`, so say which metric it uses: "
        "--set metric=l1 or --set metric=l2"
    )


def _solver(rule: str) -> Callable[[Instance, Setting], Result]:
    def run(instance: Instance, setting: Setting) -> Result:
        return descend(instance["points"], CODES[instance["metric"]], instance["tour"].copy(), rule)

    return run


def _objective(instance: Instance, answer: Any) -> float:
    points = instance["points"]
    return tour_length(points, CODES[instance["metric"]], contract.as_tour(answer, len(points)))


def mean_steps_bound(n: int, phi: float) -> float:
    """Claim A4: the mean number of swaps in l1 under any rule, when no density exceeds phi."""
    return phi * n * math.perm(n, 4) * (1 + math.lgamma(n) - math.log(2))


def _bound(solver: str, centre: Instance, sigma: float) -> float | None:
    if centre["metric"] != "l1" or sigma < 1e-100:
        return None
    return mean_steps_bound(len(centre["points"]), min(sigma, 1.0) ** -2)


def _module(name: str) -> Any:
    """A module that only some commands need."""
    return importlib.import_module(f"{__package__}.{name}")


PROBLEM = Problem(
    name="two-opt",
    summary="2-OPT local search for the travelling salesman in the plane",
    inputs={
        "points": "n x 2, in the unit square unless they come from --around",
        "distances": "n x n, between the points in the instance's metric",
        "tour": "the start: a permutation of 0 to n - 1",
        "metric": '"l1" or "l2"',
    },
    derived={"distances": _distances},
    returns="a tour, in any rotation or direction; a generator may yield Step(tour, gain=)",
    checks=contract.CHECKS,
    check=contract.check,
    watch=contract.watch,
    objective=_objective,
    template=_TEMPLATE,
    options={
        "metric": Option(METRICS, "the metric: by default both in a search, and l1 for a table"),
        "rule": Option((*MOST_POINTS, "scripted"), "by default `nearby` solves and `first` is measured"),
        "tour": Option(str, "a TSPLIB tour file from which to start on a file's points"),
    }
    | TABLE_OPTIONS,
    families=FAMILIES,
    perturb={"box": square.box_noise, "gaussian": square.gaussian_noise},
    unit="points",
    axes={"points": ("points", None), "tour": ("points",)},
    sizes=(1, 320),
    dress=lambda instance, setting, rng: _dress(instance, setting),
    repair=square.repair,
    select=square.select,
    simplify=square.simplify,
    mutate=square.mutate,
    scales=contract.scales,
    solvers={rule: _solver(rule) for rule in MOST_POINTS}
    | {"scripted": lambda instance, setting: gadgets.follow_script(instance)},
    solver_option="rule",
    bound=_bound,
    showcase={"size": (8, 16, 24, 32), "sigma": (0, 1e-4, 1e-3, 1e-2, 0.1, 1)},
    claims=lambda: _module("claims").CLAIMS,
    solve_file=lambda path, setting, seed: _module("files").solve_file(path, setting, seed),
    read=lambda path, setting: _dress(_module("files").read(path, setting), setting),
    export=lambda instance: _module("files").export(instance),
    draw=draw,
)
