"""The slides' experiment, spread over workers."""

from collections.abc import Iterator
from typing import Any

from smoothcheck.engine.results import Progress
from smoothcheck.engine.workers.pool import Pool
from smoothcheck.problems.smooth_round.recovery import Experiment


def outcomes(experiment: Experiment, jobs: int | None, progress: Progress) -> Iterator[Any]:
    """Each task's outcome. The first one compiles the solvers for every worker."""
    first, *tasks = experiment.tasks()
    with Pool(experiment, jobs) as pool:
        yield pool.warm(first)
        for done, (_, outcome) in enumerate(pool.map(tasks), 1):
            if isinstance(outcome, Exception):
                raise outcome
            progress("recovering supports", done / len(tasks))
            yield outcome
