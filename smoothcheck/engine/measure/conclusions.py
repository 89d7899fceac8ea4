"""From the cells to what they say: fitted exponents, the verdict, and what a reader should beware of."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from smoothcheck.engine.measure import gate
from smoothcheck.engine.measure.cells import Finished
from smoothcheck.engine.measure.context import Context
from smoothcheck.engine.measure.growth import fit_growth
from smoothcheck.engine.measure.results import Cell, Fit, Measurement, Plan

Variable = Literal["size", "1/sigma"]


def _fit(cells: Sequence[Cell], variable: Variable, at: float, gated: bool = False) -> Iterator[Fit]:
    """Of the means; of the medians if a tail is heavy and no gate reads it. Censored cells stay out."""
    heavy = not gated and any(cell.heavy for cell in cells)
    points = sorted(
        (
            cell.size if variable == "size" else 1 / cell.sigma,
            cell.median if heavy else cell.mean,
            cell.median_high - cell.median_low if heavy else cell.high - cell.low,
        )
        for cell in cells
        if not cell.censored and (cell.median if heavy else cell.mean) > 0
    )
    if len(points) > 1:
        growth = vars(fit_growth(*np.array(points).T))
        yield Fit(
            target=cells[0].target,
            variable=variable,
            at=at,
            statistic="median" if heavy else "mean",
            **growth,
        )


def _fits(plan: Plan, cells: Sequence[Cell], gated: bool) -> Iterator[Fit]:
    for target in plan.targets:
        own = [cell for cell in cells if cell.target == target]
        for sigma in plan.sigmas:
            yield from _fit([cell for cell in own if cell.sigma == sigma], "size", sigma, gated)
        for size in plan.sizes:
            yield from _fit([cell for cell in own if cell.size == size and cell.sigma], "1/sigma", size)


def _unmeasured(plan: Plan, cells: Sequence[Cell]) -> Iterator[str]:
    """The doubts of a run without a gate. A run that reached the cap did measure something: at least that."""
    for target in plan.targets:
        own = [cell for cell in cells if cell.target == target]
        if not own:
            yield f"{target} declined every instance, so nothing was measured"
        elif all(cell.censored == cell.samples and not 0 < plan.cap <= cell.maximum for cell in own):
            yield f"{target} finished no run, so nothing was measured. If it is only slow, raise --limit"


def _notes(plan: Plan, cells: Sequence[Cell]) -> Iterator[str]:
    if censored := sum(cell.censored for cell in cells):
        yield (
            f"{censored} runs were cut short (undecided, failed, or past --cap or --limit). They count at "
            "the cost that they had reached, so those cells are lower bounds, and no fit uses them."
        )
    if any(cell.heavy for cell in cells):
        yield "Where the tail is heavy, the mean and its interval are unreliable: read the quantiles."
    if any(cell.samples + cell.skipped < plan.samples for cell in cells):
        yield f"Slow cells got fewer than {plan.samples} samples; --samples sets an exact number."
    if any(cell.samples == 1 for cell in cells):
        yield "One sample gives no interval: low and high repeat it."
    if skipped := sum(cell.skipped for cell in cells):
        yield f"{skipped} draws are not samples: the target raised Skip, or the noise gave no valid instance."
    for target in plan.targets:
        own = [cell for cell in cells if cell.target == target]
        if missing := len(plan.sizes) * len(plan.sigmas) - len(own):
            yield f"{target} has no result in {missing} cells, where every draw was skipped."
        if families := sorted({name for cell in own for name in cell.declined_families}):
            yield f"In some cells {target} declined all of {', '.join(families)}: no figure covers those."
        if plan.cost == "lines" and len(plan.sizes) > 1 and len({cell.mean for cell in own}) == 1:
            yield f"{target} runs the same lines at every size. If its work is compiled, use --cost time."


def conclude(
    context: Context,
    points: Sequence[Finished],
    max_exponent: float | None,
    blindness: Sequence[str],
    resumed: int,
) -> Measurement:
    """`points` are in the plan's order, and `blindness` is what the audit of the cost found."""
    plan = context.plan
    cells = [cell for finished in points for cell in finished.cells]
    cells.sort(key=lambda cell: plan.targets.index(cell.target))
    comparisons = [comparison for finished in points for comparison in finished.comparisons]
    comparisons.sort(key=lambda comparison: plan.targets.index(comparison.target))
    breaches, doubts = list[str](), list[str]()
    if max_exponent is None:
        doubts += _unmeasured(plan, cells)
    else:
        for series in gate.all_series(plan, cells):
            if breach := gate.breach(series, max_exponent):
                breaches.append(f"{series.name}: {breach}")
            elif doubt := gate.doubt(context, series, max_exponent):
                doubts.append(f"{series.name}: {doubt}")
    return Measurement(
        plan=plan,
        cells=cells,
        comparisons=comparisons,
        fits=list(_fits(plan, cells, gated=max_exponent is not None)),
        failures=[failure for finished in points for failure in finished.failures],
        notes=list(_notes(plan, cells)),
        max_exponent=max_exponent,
        breaches=breaches,
        doubts=[*doubts, *blindness],
        resumed=resumed,
    )
