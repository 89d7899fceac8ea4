"""Searches from a limit toward a fault: toward ordinary numbers, and then toward a larger miss.

A logic error can be amplified and a tolerance can't, so this comes before anything is called a limit.
"""

import math
import time
from collections.abc import Callable

import numpy as np

from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.attempts import Attempt
from smoothcheck.engine.fuzz.rescaling import in_other_units, more_ordinary, one_entry_moved
from smoothcheck.engine.local_search import LocalSearch, Scored, climbing

_TRIES, _SECONDS = 600, 1.5
"""The search from one instance ends at whichever comes first."""
_PROGRESS = 0.1
"""After a gain of so many orders of magnitude, the systematic moves are worth trying again."""
_RANDOM_MOVES = (in_other_units, one_entry_moved, Problem.neighbour)


def _score(attempt: Attempt) -> float:
    """Below 1 on extreme input, from 1 to 2 for a small miss on ordinary input, and infinite for a fault."""
    if attempt.is_fault:
        return math.inf
    if attempt.excess:
        return 1 / (1 + attempt.excess)
    miss = attempt.violation.miss if attempt.violation else None
    return 1 + (min(1.0, miss.grossness) if miss else 1.0)


def amplify(
    problem: Problem, instance: Instance, attempt: Attempt, fails: Callable[[Instance], Attempt | None]
) -> tuple[Instance, Attempt]:
    """A fault near this limit if a hill climb finds one, and else the nearest to a fault that it met.

    `fails` gives the attempt on an instance if that fails in the same way, at either grade.
    """
    rng, deadline = np.random.default_rng(0), time.perf_counter() + _SECONDS
    search, systematic = LocalSearch(Scored(_score(attempt), instance)), more_ordinary(problem, instance)

    def propose(current: Instance | None) -> Instance | None:
        assert current
        return next(systematic, None) or _RANDOM_MOVES[rng.integers(len(_RANDOM_MOVES))](
            problem, current, rng
        )

    def evaluate(candidate: Instance) -> float | None:
        nonlocal attempt, systematic
        if (again := fails(candidate)) is None or _score(again) < _score(attempt):
            return None
        if again.excess < attempt.excess - _PROGRESS:
            systematic = more_ordinary(problem, candidate)
        attempt = again
        return _score(again)

    search.run(
        propose, evaluate, climbing(_TRIES), lambda: attempt.is_fault or time.perf_counter() > deadline
    )
    assert search.current
    return search.current.instance, attempt
