"""From the cells to what they say: fitted exponents, the gate, and what a reader should beware of."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from smoothcheck.core.growth import fit_growth
from smoothcheck.core.measurement import Cell, Fit, Measurement, Plan
from smoothcheck.engine.measure.cells import Finished

Variable = Literal["size", "1/sigma"]


def _fit(cells: Sequence[Cell], variable: Variable, at: float) -> Iterator[Fit]:
    """Of the means, or of the medians if a tail is heavy. Censored cells would flatten it, and stay out."""
    heavy = any(cell.heavy for cell in cells)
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


def _fits(plan: Plan, cells: Sequence[Cell]) -> Iterator[Fit]:
    for target in plan.targets:
        own = [cell for cell in cells if cell.target == target]
        for sigma in plan.sigmas:
            yield from _fit([cell for cell in own if cell.sigma == sigma], "size", sigma)
        for size in plan.sizes:
            yield from _fit([cell for cell in own if cell.size == size and cell.sigma], "1/sigma", size)


def _breaches(plan: Plan, cells: Sequence[Cell], fits: Sequence[Fit], most: float) -> Iterator[str]:
    """What cannot be shown to pass fails: a gate that a hang gets through would be worse than none."""
    by_size = {(fit.target, fit.at): fit for fit in fits if fit.variable == "size"}
    for target in plan.targets:
        for sigma in plan.sigmas:
            series = [cell for cell in cells if (cell.target, cell.sigma) == (target, sigma)]
            where, fit = f"{target} at sigma {sigma:g}", by_size.get((target, sigma))
            if censored := [cell.size for cell in series if cell.censored]:
                yield f"{where}: runs of size {censored[0]} were cut short, so no exponent can be shown"
            elif fit is None:
                if len(series) < 2 or series[-1].mean:
                    yield f"{where}: fewer than two sizes have a cost, so no exponent can be shown"
            elif fit.shape == "exponential":
                yield f"{where}: the cost grows exponentially in size"
            elif fit.exponent > most + 1e-9:
                interval = f"{fit.low:.2f} to {fit.high:.2f}"
                yield f"{where}: the exponent in size is {fit.exponent:.2f} ({interval}), above {most:g}"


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
        if plan.cost == "lines" and len(plan.sizes) > 1 and len({cell.mean for cell in own}) == 1:
            yield f"{target} runs the same lines at every size. If its work is compiled, use --cost time."


def conclude(plan: Plan, spots: Sequence[Finished], max_exponent: float | None, resumed: int) -> Measurement:
    spots = sorted(spots, key=lambda finished: finished.spot)
    cells = [cell for finished in spots for cell in finished.cells]
    cells.sort(key=lambda cell: plan.targets.index(cell.target))
    comparisons = [comparison for finished in spots for comparison in finished.comparisons]
    comparisons.sort(key=lambda comparison: plan.targets.index(comparison.target))
    fits = list(_fits(plan, cells))
    return Measurement(
        plan=plan,
        cells=cells,
        comparisons=comparisons,
        fits=fits,
        failures=[failure for finished in spots for failure in finished.failures],
        notes=list(_notes(plan, cells)),
        max_exponent=max_exponent,
        breaches=[] if max_exponent is None else list(_breaches(plan, cells, fits, max_exponent)),
        resumed=resumed,
    )
