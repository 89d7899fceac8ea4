"""The picture of an integer program in a report."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core.types import Instance, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BAR_WIDTH = 0.4


def _draw_matrix(axes: "Axes", A: Ints) -> None:
    largest = max(1, np.abs(A).max())
    image = axes.imshow(A, aspect="auto", cmap="RdBu_r", vmin=-largest, vmax=largest)
    axes.figure.colorbar(image, ax=axes, label="A")
    axes.set(xlabel="column", ylabel="row")


def _draw_points(axes: "Axes", points: Mapping[str, Any], upper: Ints) -> None:
    columns = np.arange(len(upper))
    for place, (label, x) in enumerate(points.items()):
        shift = _BAR_WIDTH * (place - (len(points) - 1) / 2)
        axes.bar(columns + shift, np.ravel(x).astype(float), _BAR_WIDTH, label=label)
    axes.hlines(upper, columns - _BAR_WIDTH, columns + _BAR_WIDTH, color="tab:gray", label="upper")
    axes.set(xlabel="column", ylabel="x")
    axes.legend()


def draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    """A wrong answer beside a better point and the bounds; otherwise the matrix, which decides the cost."""
    points = {}
    if evidence and answer is not None and not isinstance(answer, str):
        points["returned"] = answer
    if "better" in evidence:
        points["better"] = evidence["better"]
    if points:
        _draw_points(axes, points, instance["upper"])
    else:
        _draw_matrix(axes, instance["A"])
    axes.locator_params(integer=True, min_n_ticks=1)
