"""Writes the suites' stored instances that are missing. Delete one to have it drawn again."""

import inspect
from typing import NamedTuple

import numpy as np

from benchmarks.suites.draws import Inputs
from benchmarks.suites.installed import of_problem
from benchmarks.suites.workloads import STORED, WORKLOADS, Workload
from smoothcheck.problems import built_in


class Recipe(NamedTuple):
    """Sizes are those at which the slowest reference takes about a second at most."""

    typical_size: int
    hard_family: str
    hard_size: int
    sigma: float


RECIPES = {
    "two-opt": Recipe(60, "clusters", 50, 1e-3),
    "perceptron": Recipe(200, "exponential", 6, 1e-5),
    "lp": Recipe(30, "klee-minty-dantzig", 10, 1e-9),
    "lasso": Recipe(30, "long-path", 5, 1e-9),
    "best-subset": Recipe(8, "decoys", 8, 1e-3),
    "smooth-round": Recipe(6, "decoys", 6, 1e-3),
    "knapsack": Recipe(24, "subset-sum", 14, 1e-3),
    "ilp": Recipe(16, "tree", 16, 1e-3),
}


def _draw(workload: Workload, instance: str) -> Inputs:
    recipe = RECIPES[workload.problem]
    if instance == "typical":
        return workload.inputs(recipe.typical_size)
    problem, rng = built_in(workload.problem), np.random.default_rng(0)
    centre = problem.build(recipe.hard_family, recipe.hard_size, problem.setting(), rng)
    perturbed = problem.add_noise(centre, recipe.sigma, rng)
    parameters = inspect.signature(of_problem(workload.problem, "solve")).parameters.values()
    return {p.name: perturbed[p.name] for p in parameters if p.kind is not p.KEYWORD_ONLY}


def main() -> None:
    for workload in WORKLOADS.values():
        for instance in STORED:
            if not (path := workload.path(instance)).exists():
                np.savez_compressed(path, **_draw(workload, instance))
                print(path)


if __name__ == "__main__":
    main()
