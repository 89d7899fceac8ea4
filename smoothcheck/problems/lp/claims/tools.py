"""What several claims share: a strategy, a check of certificates, and an exact convex hull."""

from collections.abc import Sequence
from typing import Any

from hypothesis.strategies import SearchStrategy

from smoothcheck.core.claims import require
from smoothcheck.core.exact import fractions
from smoothcheck.core.trial import Trial
from smoothcheck.core.types import Instance
from smoothcheck.problems.lp.solver.certificates import flaw
from smoothcheck.problems.lp.types import Solution, program_of


def without_near_ties(
    trial: Trial, families: Sequence[str], size: tuple[int, int] = (2, 9)
) -> SearchStrategy[Instance]:
    """Small programs with no noise, or with much.

    Tiny noise turns a tie into a difference that exact arithmetic sees and floats take for rounding. The
    two may then reach the same status by different pivots.
    """
    plain = trial.problem.instances(size=size, family=families, sigma=0)
    return plain | trial.problem.instances(size=size, family=families, sigma=(0.01, 0.1))


def require_certificate(instance: Instance, solution: Solution, solver: str, tol: float = 1e-9) -> None:
    """The solution's certificate must prove its status."""
    reason = flaw(*program_of(instance), solution, tol)
    require(reason is None, f"{solver} says {solution.status}, but {reason}")


def convex_hull(points: Any) -> list[tuple[Any, Any]]:
    """The corners of the convex hull, anticlockwise, by Andrew's monotone chain in exact arithmetic."""

    def chain(ordered: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        kept: list[tuple[Any, Any]] = []
        for x, y in ordered:
            while len(kept) > 1:
                (px, py), (qx, qy) = kept[-2:]
                if (qx - px) * (y - py) > (qy - py) * (x - px):
                    break
                kept.pop()
            kept.append((x, y))
        return kept[:-1]

    ordered = sorted(set(map(tuple, fractions(points))))
    return chain(ordered) + chain(ordered[::-1])
