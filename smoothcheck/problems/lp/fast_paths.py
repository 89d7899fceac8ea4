"""The test that floats do the work. Exact arithmetic stands behind them, and would hide their failure."""

from collections.abc import Callable

import numpy as np

from smoothcheck.core.claims import Evidence
from smoothcheck.core.trial import Trial, few_fallbacks
from smoothcheck.core.types import Floats, Rng
from smoothcheck.problems.lp.problem import PROBLEM
from smoothcheck.problems.lp.solution import RULES
from smoothcheck.problems.lp.solver import solve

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
    instance = PROBLEM.family["network"].build(rng, _ROWS)
    return instance["A"], instance["b"], instance["c"]


def floats_answer(trial: Trial) -> Evidence:
    def fallbacks(draw: Callable[[Rng], Data], method: str, path: str, tol: float = 0.0) -> int:
        runs = (solve(*draw(trial.rng), method=method, tol=tol) for _ in range(trial.count(30)))
        return trial.answered_by(path, runs, f"{draw.__name__[1:]} programs")

    count = fallbacks(_unbounded, "dual", "polished") + fallbacks(_level, "dual", "polished", tol=1e-9)
    for draw in _bounded, _infeasible, _network:
        count += fallbacks(draw, "dual", "dual")
    for rule in RULES:
        count += sum(fallbacks(draw, rule, rule) for draw in (_bounded, _infeasible, _unbounded, _network))
    return few_fallbacks(count)
