"""`--max-exponent`: whether one target's mean cost at one sigma grows faster than size^limit.

The mean is what defines smoothed complexity: a median would overlook rare, costly runs. A series
fails on a `breach`. It passes if there is no `doubt` either, and `audit` finds the cost fit to count.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from smoothcheck.core.types import Floats
from smoothcheck.engine.measure.context import Context
from smoothcheck.engine.measure.growth import exponent_error, fit_growth, relative_errors
from smoothcheck.engine.measure.results import UNITS, Cell, Plan

_ROUNDING = 1e-9
_MOST_DECLINED = 1 / 3
_CHANCE = 0.01
"""A rise in the share of declined draws is real if it would be less likely than this by chance."""
_VAGUE = 0.5
"""A counted mean whose standard error is a greater share of it rests on a run or two."""
_JITTER = 1e-3
"""The CPU seconds by which a run may be longer for no reason of its own."""


class Series(NamedTuple):
    """One target's cells at one sigma, by ascending size. A size that it wholly declined has none."""

    name: str
    cells: list[Cell]


def name_of(target: str, sigma: float) -> str:
    return f"{target} at sigma {sigma:g}"


def all_series(plan: Plan, cells: Sequence[Cell]) -> list[Series]:
    return [
        Series(name_of(target, sigma), [c for c in cells if (c.target, c.sigma) == (target, sigma)])
        for target in plan.targets
        for sigma in plan.sigmas
    ]


def _points(cells: Sequence[Cell]) -> tuple[Floats, Floats, Floats]:
    """The sizes, means and widths of the cells that cost anything."""
    rows = [(cell.size, cell.mean, cell.high - cell.low) for cell in cells if cell.mean > 0]
    sizes, means, widths = np.array(rows).reshape(-1, 3).T
    return sizes, means, widths


def _excess(cells: Sequence[Cell], most: float) -> str:
    points = _points(cells)
    if len(points[0]) < 2:
        return ""
    growth, bounded = fit_growth(*points), cells[-1].censored
    if growth.shape == "exponential":
        return "the mean cost grows exponentially in size"
    if growth.exponent - exponent_error(*points) <= most + _ROUNDING:
        return ""
    if bounded:
        return (
            f"the exponent in size is at least {growth.exponent:.2f}, above {most:g}, "
            f"even with runs of size {cells[-1].size} cut short"
        )
    interval = f"{growth.low:.2f} to {growth.high:.2f}"
    return f"the exponent in size is {growth.exponent:.2f} ({interval}), above {most:g}"


def breach(series: Series, most: float) -> str:
    """How the series is known to grow too fast, or "".

    A censored cell is a lower bound. As the last point of a fit it can only flatten the slope, so a
    slope that is too steep with it there is too steep.
    """
    whole = [cell for cell in series.cells if not cell.censored]
    bounds = [[*(c for c in whole if c.size < cell.size), cell] for cell in series.cells if cell.censored]
    return next(filter(None, (_excess(cells, most) for cells in [whole, *bounds])), "")


def _declines_more_when_larger(cells: Sequence[Cell]) -> Cell | None:
    """The cell from which on the share of declined draws is greater, by Fisher's exact test."""
    if not any(cell.skipped for cell in cells):
        return None
    from scipy.stats import fisher_exact

    counts = np.array([(cell.skipped, cell.samples) for cell in cells])
    chances = {
        cells[split]: fisher_exact([counts[:split].sum(0), counts[split:].sum(0)], "less").pvalue
        for split in range(1, len(cells))
    }
    return min((cell for cell in chances if chances[cell] < _CHANCE), key=chances.__getitem__, default=None)


def _declined(context: Context, cells: Sequence[Cell]) -> Iterator[str]:
    """A few declined draws are harmless, unless they are the large or the costly ones."""
    plan, answered = context.plan, set[str]()
    if missing := sorted(set(plan.sizes) - {cell.size for cell in cells}):
        yield f"it declined every instance of size {', '.join(map(str, missing))}"
    for cell in cells:
        if cell.skipped > _MOST_DECLINED * (draws := cell.skipped + cell.samples):
            yield f"it declined {cell.skipped} of {draws} instances of size {cell.size}"
        if dropped := sorted(answered.intersection(cell.declined_families)):
            yield f"it declined all of {', '.join(dropped)} at size {cell.size}, though not at a smaller size"
        answered |= {candidate.origin for candidate in context.candidates(cell.size)} - set(
            cell.declined_families
        )
        usual = 2 * cell.maximum + _JITTER if plan.cost == "time" else min(cell.maximum, 2 * cell.mean)
        if cell.declined_after > usual:
            yield (
                f"it gave up on an instance of size {cell.size} after {cell.declined_after:.6g} "
                f"{UNITS[plan.cost]}, so the mean of {cell.mean:.3g} leaves out costly runs"
            )
    if first := _declines_more_when_larger(cells):
        yield f"it declines more often from size {first.size} on, so those means may leave out costly runs"


def _cut_short(cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        if cell.censored or cell.cut_short:
            yield (
                f"runs of size {cell.size} were cut short (undecided, failed, or past --cap or --limit), "
                "so their cost is unknown"
            )


def _imprecise(plan: Plan, cells: Sequence[Cell], most: float) -> Iterator[str]:
    sizes, means, widths = points = _points(cells)
    if len(sizes) < 2:
        if cells[-1].mean:
            yield "only the largest size costs anything, so there is no exponent. Add larger sizes"
        return
    exponent, error = fit_growth(*points).exponent, exponent_error(*points)
    if exponent + error > most + _ROUNDING:
        yield (
            f"the exponent in size is {exponent:.2f} with a standard error of {error:.2g}, "
            f"too near {most:g} to tell. Raise --samples"
        )
    if plan.cost != "time" and len(vague := sizes[relative_errors(means, widths) > _VAGUE]):
        yield f"the mean at size {vague[-1]:.0f} rests on a few costly runs. Raise --samples"


def doubt(context: Context, series: Series, most: float) -> str:
    """The first reason why a series without a breach has not been shown to keep the limit, or ""."""
    cells = series.cells
    reasons = _declined(context, cells), _cut_short(cells), _imprecise(context.plan, cells, most)
    return next((reason for kind in reasons for reason in kind), "")


def passes(context: Context, series: Series, most: float) -> bool:
    return not breach(series, most) and not doubt(context, series, most)
