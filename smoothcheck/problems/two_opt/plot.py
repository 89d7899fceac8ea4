"""Draws an instance with its tour, and the swap that improves it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core.types import Instance
from smoothcheck.problems.two_opt.contract import as_tour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELLED = 20


def draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    points = instance["points"]
    n = len(points)
    tour = instance["tour"] if answer is None else as_tour(answer, n)
    closed = points[np.append(tour, tour[0])]
    axes.plot(*closed.T, color="0.6", linewidth=1, label="start" if answer is None else "answer")
    if swap := evidence.get("swap"):
        u, v, x, y = points[swap]
        gap = (np.nan, np.nan)
        axes.plot(*np.array([u, v, gap, x, y]).T, color="tab:red", linewidth=2, label="edges to remove")
        axes.plot(*np.array([u, x, gap, v, y]).T, "--", color="tab:blue", linewidth=2, label="edges to add")
    axes.scatter(points[:, 0], points[:, 1], s=max(1.0, min(20.0, 1000 / n)), color="0.15", zorder=3)
    if n <= _MOST_LABELLED:
        for site in np.unique(points, axis=0):
            names = ", ".join(map(str, np.flatnonzero((points == site).all(axis=1))))
            axes.annotate(names, tuple(site), xytext=(4, 4), textcoords="offset points", fontsize="small")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.1)
    axes.set_xlabel(f"{n} points in {instance['metric']}")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, fontsize="small")
