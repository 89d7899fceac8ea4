"""How fast a cost grows: the exponent of a power law, and whether a power law fits at all."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from smoothcheck.core.types import Floats
from smoothcheck.engine.measure.statistics import UPPER, student

Shape = Literal["polynomial", "exponential", "can't tell"]

_NORMAL = NormalDist().inv_cdf(UPPER)
_FEWEST_FOR_A_SHAPE = 4
_BETTER_FIT = 8
"""One model wins only if the other's squared residuals are this many times its own."""
_STEEP = 3
"""A low power plus a constant overhead bends upward too, so a gentler last step is not called exponential."""


@dataclass(frozen=True, kw_only=True)
class Growth:
    """cost ~ x^exponent over the range measured. It proves nothing about larger x."""

    exponent: float
    low: float
    high: float
    shape: Shape
    points: int


def _line(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The weights with which least squares makes the slope from y, and the residuals."""
    centred = x - x.mean()
    weights = centred / (centred @ centred)
    return weights, y - y.mean() - (weights @ y) * centred


def _shape(x: Floats, logs: Floats, errors: Floats) -> Shape:
    if len(x) < _FEWEST_FOR_A_SHAPE or x[-1] < 2 * x[0]:
        return "can't tell"
    power, exponential = (float(np.sum(_line(axis, logs)[1] ** 2)) for axis in (np.log(x), x))
    # Sampling noise alone makes either model miss by about this much; rounding, by the constant.
    noise = float(errors @ errors) / 2 + 1e-12
    if exponential > _BETTER_FIT * max(power, noise):
        return "polynomial"
    last_exponent = (logs[-1] - logs[-2]) / math.log(x[-1] / x[-2])
    if power > _BETTER_FIT * max(exponential, noise) and last_exponent > _STEEP:
        return "exponential"
    return "can't tell"


def relative_errors(costs: Floats, widths: Floats) -> Floats:
    """The standard errors of the costs' logarithms, from the widths of the costs' intervals."""
    return widths / (2 * _NORMAL * costs)


def exponent_error(x: Floats, costs: Floats, widths: Floats) -> float:
    """The standard error that sampling noise alone gives the exponent. More samples make it smaller."""
    weights, _ = _line(np.log(x), np.log(costs))
    return float(np.linalg.norm(weights * relative_errors(costs, widths)))


def fit_growth(x: Floats, costs: Floats, widths: Floats) -> Growth:
    """Fits two or more positive costs at ascending x. `widths` are those of the costs' own intervals.

    The interval is what sampling noise allows. It is widened when the costs scatter about the line by
    more than that noise explains, as with lower-order terms or an adversary who did better at some sizes.
    """
    logs, errors = np.log(costs), relative_errors(costs, widths)
    weights, residuals = _line(np.log(x), logs)
    exponent = float(weights @ logs)
    reach = _NORMAL * exponent_error(x, costs, widths)
    if (freedom := len(x) - 2) and residuals @ residuals > errors @ errors:
        scatter = math.sqrt(residuals @ residuals / freedom * (weights @ weights))
        reach = max(reach, student(freedom) * scatter)
    shape = _shape(x, logs, errors)
    return Growth(exponent=exponent, low=exponent - reach, high=exponent + reach, shape=shape, points=len(x))
