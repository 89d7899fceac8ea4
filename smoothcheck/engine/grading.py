"""Grades a violation: a fault if it is gross and its input is ordinary, and otherwise a limit."""

import dataclasses
from collections.abc import Sequence

from smoothcheck.core.errors import Violation
from smoothcheck.core.grades import Scale
from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance

_LEEWAY = 2.0
"""An input may be this many times as extreme as the user's own, so that its perturbations count too."""


def _widened(scale: Scale, accepted: Sequence[Scale]) -> Scale:
    values = [other.value for other in accepted if other.name == scale.name]
    low = min([scale.low, *(value / _LEEWAY for value in values if value < scale.low)])
    high = max([scale.high, *(value * _LEEWAY for value in values if value > scale.high)])
    return dataclasses.replace(scale, low=low, high=high)


def outliers(
    problem: Problem, instance: Instance, setting: Setting, accepted: Sequence[Scale] = ()
) -> list[Scale]:
    """The figures by which an input is not ordinary, the worst first.

    `accepted` holds the outliers of the user's own instance, which is ordinary whatever they are.
    """
    scales = problem.scales(instance, setting) if problem.scales else ()
    outside = [widened for scale in scales if (widened := _widened(scale, accepted)).excess]
    return sorted(outside, key=lambda scale: -scale.excess)


def grossness(violation: Violation, setting: Setting) -> float:
    """1 for a gross violation, and for any other the share of the way there."""
    if violation.limit:
        return 0.0
    if violation.miss is None or setting.tol_stated:
        return 1.0
    return min(1.0, violation.miss.grossness)


def reasons(violation: Violation, setting: Setting, unusual: Sequence[Scale]) -> str:
    """Why a violation on an input with these outliers is only a limit; empty for a fault."""
    words = [f"needs {scale.name} of {scale.value:.2g}" for scale in unusual[:1]]
    if violation.limit:
        words.append(violation.limit)
    elif violation.miss and grossness(violation, setting) < 1:
        words.append(f"misses by {violation.miss.amount:.2g}, in terms of {violation.miss.terms:.2g}")
    return ", and ".join(words)


def why_limit(problem: Problem, instance: Instance, setting: Setting, violation: Violation) -> str:
    """Why a violation is only a limit, in a few words; empty for a fault."""
    return reasons(violation, setting, outliers(problem, instance, setting))
