"""Keeps the worst case at or above every smoothed mean.

A noisy sample is an instance too, and the costliest of them costs at least their mean. So what was
costly at any sigma competes for the cell at sigma 0.
"""

import dataclasses
from collections.abc import Mapping

from smoothcheck.engine.measure.bench import Bench, Source, Spot
from smoothcheck.engine.measure.cells import Finished
from smoothcheck.engine.measure.results import Cell
from smoothcheck.engine.measure.statistics import Summary

_FIGURES = (*(field.name for field in dataclasses.fields(Summary)), "origin", "costs", "worst", "answer")


def _smoothed(bench: Bench, spot: Spot, done: Mapping[Spot, Finished]) -> list[Cell]:
    """The cells under noise that bear on this spot, in an order that no scheduling changes.

    With `--around` and no search, sigma 0 stands for the user's own instance, not for a worst case.
    """
    plan = bench.plan
    if spot.sigma or not (plan.families or plan.searches):
        return []
    return [cell for sigma in plan.sigmas if sigma for cell in done[Spot(spot.size, sigma)].cells]


def seeds(bench: Bench, spot: Spot, done: Mapping[Spot, Finished]) -> list[Source]:
    """The centre and the costliest sample of each of those cells."""
    cells = _smoothed(bench, spot, done)
    return [Source(cell.origin, instance) for cell in cells for instance in (cell.centre, cell.worst)]


def lifted(bench: Bench, finished: Finished, done: Mapping[Spot, Finished]) -> Finished:
    """The spot, in which a cell that is still below a smoothed mean has taken over that mean's samples.

    They bound the worst case from below as well as its own do. It happens where a cost varies from run
    to run, and in cells that were stored without seeds. A censored cell says "at least", and stays.
    """
    smoothed, cells = _smoothed(bench, finished.spot, done), []
    for cell in finished.cells:
        rivals = [other for other in smoothed if other.target == cell.target and other.mean > cell.mean]
        if cell.censored or not rivals:
            cells.append(cell)
            continue
        costliest = max(rivals, key=lambda other: other.mean)
        figures = {name: getattr(costliest, name) for name in _FIGURES}
        cells.append(dataclasses.replace(cell, **figures, centre=costliest.worst, bound=None))
    return dataclasses.replace(finished, cells=cells)
