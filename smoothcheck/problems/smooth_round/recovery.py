"""The slides' experiment: how often each method finds the true support, against the sample size."""

import functools
import itertools
import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count, as_number
from smoothcheck.core.types import Floats, Result
from smoothcheck.problems import best_subset, lasso
from smoothcheck.problems.smooth_round.families import planted
from smoothcheck.problems.smooth_round.pipeline import solve
from smoothcheck.problems.smooth_round.program import MAX_COLUMNS

METHODS = ("DIRECT_2", "DIRECT_1", "SMOOTHROUND", "LASSO", "LASSO top S", "least squares top S")
MULTIPLES = (2, 3, 4, 6, 8, 12)
"""The default sample sizes, as multiples of S."""
CONFIDENCE = 0.95
MAX_ROWS = 2_000
_PENALTIES = np.geomspace(1, 1e-3, 100)
"""The oracle's choices of lambda, as shares of the least one that gives h = 0."""


def _top(h: Floats, s: int) -> Floats:
    """h with all but its s largest entries set to zero."""
    kept = h.copy()
    kept[np.argsort(-np.abs(h))[s:]] = 0
    return kept


def _trial(columns: int, s: int, noise: float, seed: int, cell: tuple[int, int]) -> list[tuple[bool, bool]]:
    """For each of `METHODS` on one sample: did it find the support, and did it stop at a limit?"""
    rng = np.random.default_rng([seed, *cell])
    X, y, truth = planted(rng, cell[0], columns, s, noise)

    def found(h: Floats) -> bool:
        return np.array_equal(h != 0, truth != 0)

    def verdict(result: Result) -> tuple[bool, bool]:
        return found(result.answer), result.status == "undecided"

    largest = 2 * np.abs(y @ X).max() / len(y)
    path = [lasso.solve(X, y, share * largest) for share in _PENALTIES]
    cut_short = any(result.status == "undecided" for result in path)
    return [
        verdict(best_subset.solve(X, y, s, loss="l2")),
        verdict(best_subset.solve(X, y, s, loss="l1")),
        verdict(solve(X, y, s, seed=int(rng.integers(2**32)))),
        (any(found(result.answer) for result in path), cut_short),
        (any(found(_top(result.answer, s)) for result in path), cut_short),
        (found(_top(np.linalg.lstsq(X, y)[0].astype(np.float64), s)), False),
    ]


def _start_worker() -> None:
    """Ctrl-C ends a worker without a traceback, and leaves the reporting to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threadpool_limits(1)


def _run(trial: Any, cells: list[tuple[int, int]], jobs: int) -> list[Any]:
    with threadpool_limits(1):
        first = trial(cells[0])  # Compiles the kernels once, for every worker.
        if jobs == 1:
            return [first, *map(trial, cells[1:])]
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        return [first, *pool.map(trial, cells[1:], chunksize=8)]
    finally:
        pool.shutdown(cancel_futures=True)


def _cell(method: str, rows: int, outcomes: Any) -> dict[str, Any]:
    from scipy.stats import binomtest

    recovered, undecided = outcomes.sum(axis=0).tolist()
    low, high = binomtest(recovered, len(outcomes)).proportion_ci(CONFIDENCE)
    return {
        "method": method,
        "rows": rows,
        "recovered": recovered,
        "probability": recovered / len(outcomes),
        "low": float(low),
        "high": float(high),
        "undecided": undecided,
    }


def experiment(
    columns: int = 24,
    s: int | None = None,
    rows: Sequence[int] = (),
    *,
    noise: float = 0.25,
    trials: int = 200,
    seed: int = 0,
    jobs: int = 1,
) -> dict[str, Any]:
    """The settings and, as `cells`, each method's recovery rate with its Clopper-Pearson interval.

    S defaults to a quarter of the columns. All methods meet the same samples, and `jobs` changes nothing.
    """
    columns = as_count("columns", columns, 1, MAX_COLUMNS)
    s = as_count("the sparsity", max(1, columns // 4) if s is None else s, 1, columns)
    sizes = sorted({as_count("rows", m, 1, MAX_ROWS) for m in list(rows) or [s * m for m in MULTIPLES]})
    noise, trials = as_number("noise", noise, 0, 1e6), as_count("trials", trials, 1)
    if trials * len(sizes) > 1_000_000:
        raise InputError(f"{trials:,} trials at {len(sizes)} sizes are over a million samples")
    trial = functools.partial(_trial, columns, s, noise, as_count("seed", seed, 0, 2**128))
    outcomes = _run(trial, list(itertools.product(sizes, range(trials))), as_count("jobs", jobs, 1))
    table = np.reshape(outcomes, (len(sizes), trials, len(METHODS), 2))
    settings = {"columns": columns, "s": s, "noise": noise, "trials": trials, "seed": seed}
    cells = [_cell(name, m, table[i, :, j]) for j, name in enumerate(METHODS) for i, m in enumerate(sizes)]
    return settings | {"confidence": CONFIDENCE, "cells": cells}
