"""Keeps the worst case at or above every smoothed mean.

A noisy sample is an instance too, and the costliest of them costs at least their mean. So what was
costly at any sigma competes for the cell at sigma 0.
"""

import dataclasses
from collections.abc import Mapping

from smoothcheck.engine.measure.cells import Finished
from smoothcheck.engine.measure.context import Candidate, Context, GridPoint
from smoothcheck.engine.measure.results import Cell
from smoothcheck.engine.measure.statistics import Summary

_FIGURES = (*(field.name for field in dataclasses.fields(Summary)), "origin", "costs", "worst", "answer")


def _smoothed(context: Context, point: GridPoint, done: Mapping[GridPoint, Finished]) -> list[Cell]:
    """The cells under noise that bear on this point, in an order that no scheduling changes.

    With `--around` and no search, sigma 0 stands for the user's own instance, not for a worst case.
    """
    plan = context.plan
    if point.sigma or not (plan.families or plan.searches):
        return []
    return [cell for sigma in plan.sigmas if sigma for cell in done[GridPoint(point.size, sigma)].cells]


def seeds(context: Context, point: GridPoint, done: Mapping[GridPoint, Finished]) -> list[Candidate]:
    """The centre and the costliest sample of each of those cells."""
    cells = _smoothed(context, point, done)
    return [Candidate(cell.origin, instance) for cell in cells for instance in (cell.centre, cell.worst)]


def lifted(context: Context, finished: Finished, done: Mapping[GridPoint, Finished]) -> Finished:
    """The point, in which a cell that is still below a smoothed mean has taken over that mean's samples.

    They bound the worst case from below as well as its own do. It happens where a cost varies from run
    to run, and in cells that were stored without seeds. A censored cell says "at least", and stays.
    """
    smoothed, cells = _smoothed(context, finished.point, done), []
    for cell in finished.cells:
        rivals = [other for other in smoothed if other.target == cell.target and other.mean > cell.mean]
        if cell.censored or not rivals:
            cells.append(cell)
            continue
        costliest = max(rivals, key=lambda other: other.mean)
        figures = {name: getattr(costliest, name) for name in _FIGURES}
        cells.append(dataclasses.replace(cell, **figures, centre=costliest.worst, bound=None))
    return dataclasses.replace(finished, cells=cells)
