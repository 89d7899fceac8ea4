"""Draws a program's shadow: its projection on a plane that holds the objective."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.lp.solver.methods import solve
from smoothcheck.problems.lp.types import program_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DIRECTIONS = 90
_TRAIL = 5000
_ROWS_DRAWN = 60
_TOL = 1e-9


def _plane(instance: Instance) -> tuple[Floats, tuple[str, str]]:
    """Two rows that map x to the picture, and their names."""
    c = instance["c"]
    if len(c) == 2:
        return np.eye(2), ("x[0]", "x[1]")
    if "start" in instance and c.any():
        start = instance["start"]
        return np.array([start - c * (start @ c) / (c @ c), c]), ("starting objective, across c", "c.x")
    across = int(np.argmin(np.abs(c)))
    return np.array([np.eye(len(c))[across], c]), (f"x[{across}]", "c.x")


def _outline(A: Floats, b: Floats, plane: Floats, reach: float) -> Floats:
    """Points round the projection of the feasible region, cut off at a box."""
    box = np.eye(A.shape[1])
    rows, sides = np.vstack([A, box, -box]), np.append(b, np.full(2 * len(box), reach))
    lengths = np.linalg.norm(plane, axis=1, keepdims=True)
    unit = plane / np.where(lengths > 0, lengths, 1.0)
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    extremes = (solve(rows, sides, np.array([np.cos(t), np.sin(t)]) @ unit, tol=_TOL) for t in angles)
    return np.array([plane @ found.point for found in extremes if found.status == "optimal"]).reshape(-1, 2)


def draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    """The feasible region, the shadow rule's path, the optimum and the variant's answer."""
    A, b, c = program_of(instance)
    plane, names = _plane(instance)
    walked = solve(A, b, c, method="shadow", start=instance.get("start"), tol=_TOL, trail=_TRAIL)
    given = None if answer is None or isinstance(answer, str) else np.asarray(answer, float).ravel()
    known = [np.abs(points).max() for points in (walked.trail, walked.point, given) if points is not None]
    reach = min(2 * max([*known, 1.0]), 1e100)
    if len(outline := _outline(A, b, plane, reach)):
        axes.fill(*outline.T, color="tab:blue", alpha=0.15, label="feasible")
    if len(c) == 2:
        for (first, second), side in list(zip(A, b, strict=True))[:_ROWS_DRAWN]:
            if square := first**2 + second**2:
                foot = (first * side / square, second * side / square)
                slope = -first / second if second else np.inf
                axes.axline(foot, slope=slope, color="tab:gray", linewidth=0.6)
    if walked.trail is not None:
        axes.plot(*(plane @ walked.trail.T), ".-", color="tab:blue", linewidth=1, label="shadow path")
    if walked.status == "optimal":
        axes.plot(*(plane @ walked.point), "*", color="tab:green", markersize=13, label="optimum")
    if given is not None:
        axes.plot(*(plane @ given), "X", color="tab:red", markersize=9, label="answer")
    axes.set(xlabel=names[0], ylabel=names[1], title=f"{walked.status}, {walked.steps:,} shadow pivots")
    if axes.get_legend_handles_labels()[0]:
        axes.legend()
