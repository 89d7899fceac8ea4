"""Runs of the jitted solver on signed rows Z, where every label is +1."""

import numpy as np

from smoothcheck.core.claims import require
from smoothcheck.core.types import Floats
from smoothcheck.problems.perceptron.solver import solve
from smoothcheck.problems.perceptron.types import PerceptronResult

SLACK = 1 + 1e-9
"""The factor by which rounding may take a quantity past its bound."""
ROUNDING = 1e-12
"""More than each update can add to the float error of an activation, on rows of length up to 3."""


def run_on(Z: Floats, rule: str = "cyclic", cap: int = 10**6, trace: bool = False) -> PerceptronResult:
    return solve(Z, np.ones(len(Z)), rule=rule, max_updates=cap, trace=trace)


def full_run(Z: Floats, rule: str, cap: int, trace: bool = False) -> PerceptronResult:
    """A run that must separate the rows or reach its cap, since one that quits early meets any bound."""
    run = run_on(Z, rule, cap, trace)
    separates = run.steps > 0 and (Z @ run.answer).min() > -ROUNDING * run.steps
    require(separates or run.steps == cap, f"{rule} stops after {run.steps} updates, with rows wrong")
    return run
