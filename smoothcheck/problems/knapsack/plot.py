"""Draws the items by weight and profit, and marks the answer and a better packing."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core.types import Instance

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    weights, profits = instance["weights"], instance["profits"]
    axes.scatter(weights, profits, s=14, color="0.65", label="item")
    if answer is not None:
        packed = np.ravel(answer) == 1
        axes.scatter(weights[packed], profits[packed], s=24, color="C0", label="packed")
    if "better" in evidence:
        better = np.ravel(evidence["better"]) == 1
        axes.scatter(
            weights[better], profits[better], s=110, facecolors="none", edgecolors="C3", label="better"
        )
    axes.set(xlabel=f"weight (capacity {instance['capacity']:.6g})", ylabel="profit")
    axes.legend()
