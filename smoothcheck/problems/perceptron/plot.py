"""The picture of an instance: its rows by class, the answer's hyperplane, and the rows that it gets wrong."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core import answers
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.perceptron.contract.margins import unit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _plane(X: Floats, normal: Floats) -> Floats:
    """Two directions to look along: the hyperplane's normal, and the rows' widest spread across it."""
    across = X - np.outer(X @ normal, normal)
    return np.column_stack([np.linalg.svd(across, full_matrices=False)[2][0] * across.any(), normal])


def draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    X, y = instance["X"], instance["y"]
    w = np.zeros(X.shape[1]) if answer is None else answers.vector(answer, X.shape[1])
    normal, name = (unit(w / np.abs(w).max()), "answer") if w.any() else (instance["separator"], "planted")
    view = np.eye(2) if X.shape[1] == 2 else _plane(X, normal)
    points, (across, up) = X @ view, normal @ view
    axes.axline((0, 0), (up, -across), color="0.3", linewidth=1, label=f"{name} hyperplane")
    axes.arrow(0, 0, 0.2 * across, 0.2 * up, color="0.3", head_width=0.03)
    for label, marker in ((1, "+"), (-1, ".")):
        axes.scatter(*points[y == label].T, marker=marker, label=f"y = {label:+d}")
    if wrong := list(evidence.get("rows", ())):
        axes.scatter(
            points[wrong, 0],
            points[wrong, 1],
            s=140,
            facecolors="none",
            edgecolors="red",
            label="misclassified",
        )
    axes.set(xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), aspect="equal")
    axes.legend(fontsize="small")
