"""The slides' experiment: how often each method finds the true support, against the sample size."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count, as_number
from smoothcheck.core.types import Floats, Ints, Result
from smoothcheck.problems import best_subset, lasso
from smoothcheck.problems.regression.families import planted
from smoothcheck.problems.regression.sparsity import keep_largest, largest_lam
from smoothcheck.problems.smooth_round.solver import solve

METHODS = ("DIRECT_2", "DIRECT_1", "SMOOTHROUND", "LASSO", "LASSO top S", "least squares top S")
MULTIPLES = (2, 3, 4, 6, 8, 12)
"""The default sample sizes, as multiples of S."""
CONFIDENCE = 0.95
MAX_COLUMNS, MAX_ROWS, MAX_SAMPLES = 200, 2_400, 1_000_000
_PENALTIES = np.geomspace(1, 1e-3, 100)
"""The lams tried, as shares of the least that gives h = 0. LASSO succeeds if any one of them does."""

SampleOutcome = tuple[int, Ints]
"""A sample's number of rows, and for each of `METHODS`: did it find the support, did it stop at a limit?"""


def _run_sample(rows: int, index: int, experiment: "Experiment") -> SampleOutcome:
    """Every method on one sample, which depends on nothing but the seed and these two numbers."""
    rng, s = np.random.default_rng([experiment.seed, rows, index]), experiment.s
    X, y, truth = planted(rng, rows, experiment.columns, s, experiment.noise)

    def found(h: Floats) -> bool:
        return np.array_equal(h != 0, truth != 0)

    def verdict(result: Result) -> tuple[bool, bool]:
        return found(result.answer), result.status == "undecided"

    largest = largest_lam(X, y)
    path = [lasso.solve(X, y, share * largest) for share in _PENALTIES]
    cut_short = any(result.status == "undecided" for result in path)
    # With fewer rows than columns this is the shortest fit on X as it stands. That on scaled columns,
    # which `best_subset.thresholded_least_squares` takes, would give other rates.
    least_squares = np.linalg.lstsq(X, y)[0].astype(np.float64)
    verdicts = [
        verdict(best_subset.solve(X, y, s, loss="l2")),
        verdict(best_subset.solve(X, y, s, loss="l1")),
        verdict(solve(X, y, s, seed=int(rng.integers(2**32)))),
        (any(found(result.answer) for result in path), cut_short),
        (any(found(keep_largest(result.answer, s)) for result in path), cut_short),
        (found(keep_largest(least_squares, s)), False),
    ]
    return rows, np.array(verdicts, dtype=np.int64)


class Experiment:
    """`trials` samples of the slides' model at each number of rows. By default S is D / 4."""

    def __init__(
        self,
        columns: int = 24,
        s: int | None = None,
        rows: Sequence[int] = (),
        *,
        noise: float = 0.25,
        trials: int = 200,
        seed: int = 0,
    ) -> None:
        self.columns = as_count("columns", columns, 1, MAX_COLUMNS)
        self.s = as_count("the sparsity", max(1, self.columns // 4) if s is None else s, 1, self.columns)
        sizes = list(rows) or [self.s * multiple for multiple in MULTIPLES]
        self.rows = sorted({as_count("rows", size, 1, MAX_ROWS) for size in sizes})
        self.noise, self.trials = as_number("noise", noise, 0, 1e3), as_count("trials", trials, 1)
        self.seed = as_count("seed", seed, 0, 2**128)
        if self.trials * len(self.rows) > MAX_SAMPLES:
            raise InputError(f"{trials:,} trials at {len(self.rows)} sizes are over {MAX_SAMPLES:,} samples")

    def tasks(self) -> list[Callable[["Experiment"], SampleOutcome]]:
        """One for each sample. They may run anywhere and in any order."""
        return [functools.partial(_run_sample, m, i) for i in range(self.trials) for m in reversed(self.rows)]

    def tally(self, outcomes: Iterable[SampleOutcome]) -> dict[str, Any]:
        """The settings and, as `cells`, each method's recovery rate with its Clopper-Pearson interval."""
        totals = {rows: np.zeros((len(METHODS), 2), dtype=np.int64) for rows in self.rows}
        for rows, verdicts in outcomes:
            totals[rows] += verdicts
        cells = [
            self._cell(name, m, *totals[m][i].tolist()) for i, name in enumerate(METHODS) for m in totals
        ]
        return vars(self) | {"confidence": CONFIDENCE, "cells": cells}

    def run(self) -> dict[str, Any]:
        """The tally of all tasks, run in this process."""
        return self.tally(task(self) for task in self.tasks())

    def _cell(self, method: str, rows: int, recovered: int, undecided: int) -> dict[str, Any]:
        from scipy.stats import binomtest

        low, high = binomtest(recovered, self.trials).proportion_ci(CONFIDENCE)
        return {
            "method": method,
            "rows": rows,
            "recovered": recovered,
            "probability": recovered / self.trials,
            "low": float(low),
            "high": float(high),
            "undecided": undecided,
        }
