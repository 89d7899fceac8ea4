"""A picture of a grid point in its box."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core import answers
from smoothcheck.core.types import Instance

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    """Each column's box, with the answer and the better point in it."""
    from matplotlib.ticker import MaxNLocator

    low, high = instance["low"], instance["high"]
    columns = np.arange(len(low))
    axes.bar(columns, high - low + 0.4, 0.5, low - 0.2, color="0.88", label="box")
    axes.axhline(0, color="0.7", linewidth=0.8)
    if answer is not None:
        axes.plot(columns, answers.whole_vector(answer, len(low)), "o", label="answer")
    if "better" in evidence:
        axes.plot(columns, evidence["better"], "x", markersize=8, label="better")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="column", ylabel="H")
    axes.legend()
