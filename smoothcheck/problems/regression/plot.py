"""A picture of a regression's coefficients."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core.types import Instance
from smoothcheck.problems.regression.scaling import magnitudes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    """The coefficients that came back beside better ones, each in units of its column's size."""
    sizes = magnitudes(instance["X"])
    places = np.arange(len(sizes))
    bars = {"returned": answer, "better": evidence.get("better")}
    shown = {label: np.ravel(h).astype(float) * sizes for label, h in bars.items() if h is not None}
    for shift, (label, heights) in enumerate((shown or {"column size": sizes}).items()):
        axes.bar(places + 0.4 * shift - 0.2 * (len(shown) > 1), heights, 0.4, label=label)
    axes.set(xlabel="column", ylabel="coefficient x column size" if shown else "root mean square")
    axes.locator_params(axis="x", integer=True)
    axes.legend()
