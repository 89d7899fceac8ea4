"""The test that floats do the work. Exact arithmetic stands behind them, and would hide their failure."""

from collections.abc import Callable

import numpy as np

from smoothcheck.core.claims import Evidence, claim
from smoothcheck.core.trial import Trial, few_fallbacks
from smoothcheck.core.types import Floats, Rng
from smoothcheck.problems.lp.families.programs import network
from smoothcheck.problems.lp.solver.methods import solve
from smoothcheck.problems.lp.types import RULES, program_of

Data = tuple[Floats, Floats, Floats]
_ROWS, _COLUMNS = 24, 5


def _bounded(rng: Rng) -> Data:
    """Feasible away from the origin, so that Phase I has work. c is a positive combination of the rows."""
    A = rng.normal(size=(_ROWS, _COLUMNS))
    return A, A @ rng.normal(0, 3, _COLUMNS) + 1, rng.random(_ROWS) @ A


def _infeasible(rng: Rng) -> Data:
    """The rows sum to zero, and their right-hand sides to less."""
    A, _, c = _bounded(rng)
    return A - A.mean(axis=0), -rng.uniform(0.5, 1, _ROWS), c


def _unbounded(rng: Rng) -> Data:
    """Every row falls along c."""
    A, b, c = _bounded(rng)
    return -np.sign(A @ c)[:, None] * A, b, c


def _level(rng: Rng) -> Data:
    """c is a row but for rounding, so no float proof can tell which vertex of that facet is best.

    Within a tolerance any of them will do, and that spares the exact arithmetic.
    """
    A = rng.normal(size=(_ROWS, _COLUMNS))
    return A, np.linalg.norm(A, axis=1), A[0] / 3


def _network(rng: Rng) -> Data:
    """Degenerate, so its proof rests on the data being whole numbers."""
    return program_of(network(rng, _ROWS))


@claim("lp-fast-paths")
def floats_answer_ordinary_programs(trial: Trial) -> Evidence:
    """In 95% of runs on ordinary programs, each simplex method answers in floats without exact arithmetic,
    and dual proves an optimum or infeasibility at its first try.

    The programs are Gaussian ones of each status, and networks in whole numbers. On an unbounded one, dual
    only finds a feasible vertex, and its second try finds the ray.
    """

    def fallbacks(draw: Callable[[Rng], Data], method: str, path: str, tol: float = 0.0) -> int:
        runs = (solve(*draw(trial.rng), method=method, tol=tol) for _ in range(trial.count(30)))
        return trial.answered_by(path, runs, f"{draw.__name__.removeprefix('_')} programs")

    count = fallbacks(_unbounded, "dual", "polished") + fallbacks(_level, "dual", "polished", tol=1e-9)
    for draw in _bounded, _infeasible, _network:
        count += fallbacks(draw, "dual", "dual")
    for rule in RULES:
        count += sum(fallbacks(draw, rule, rule) for draw in (_bounded, _infeasible, _unbounded, _network))
    return few_fallbacks(count)
