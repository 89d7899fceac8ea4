"""The HTML report of a measurement: which charts there are, and what stands beside them."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from smoothcheck.core.problem import Problem
from smoothcheck.engine.measure.results import UNITS, Cell, Measurement
from smoothcheck.report import measure_figures as figures
from smoothcheck.report import measure_words as words
from smoothcheck.report.page import PALETTE, render, svg, svg_of_instance

_SWEEP = "From the centre itself toward the average case."


class Chart(NamedTuple):
    title: str
    picture: Markup
    caption: str


class Tile(NamedTuple):
    label: str
    figure: str
    detail: str


def _chart(title: str, caption: str, draw: Callable[..., object], *arguments: Any) -> Chart:
    return Chart(title, svg(lambda axes: draw(axes, *arguments)), caption)


def _grouped(cells: Sequence[Cell], label: Callable[[Cell], str]) -> figures.Series:
    series: dict[str, list[Cell]] = {}
    for cell in cells:
        series.setdefault(label(cell), []).append(cell)
    return series


def _by_sigma(cells: Sequence[Cell]) -> tuple[figures.Series, list[Any]]:
    series = _grouped(cells, lambda cell: f"sigma {words.sigma(cell.sigma)}")
    return series, figures.shades(len(series))[::-1]


def _key(cells: Sequence[Cell]) -> str:
    """Explains those marks that appear."""
    heavy = " Hollow points are medians, where the tail is heavy." if any(c.heavy for c in cells) else ""
    censored = " Triangles are lower bounds: runs were cut short." if any(c.censored for c in cells) else ""
    return f"Bands are 95% intervals.{heavy}{censored}"


def _largest(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.size == cells[-1].size]


def _worst_instance(problem: Problem, cell: Cell, unit: str) -> Iterator[Chart]:
    caption = (
        f"Size {cell.size}, sigma {words.sigma(cell.sigma)}, from {cell.origin}: "
        f"{'at least ' if cell.censored else ''}{words.number(cell.maximum)} {unit}."
    )
    if problem.draw:
        yield Chart("The worst instance", svg_of_instance(problem.draw, cell.worst, cell.answer, {}), caption)
    elif found := figures.first_array(cell.worst):
        yield _chart("The worst instance", caption, figures.array, *found)


def _target_charts(problem: Problem, cells: Sequence[Cell], unit: str) -> Iterator[Chart]:
    largest, by_size = _largest(cells), _grouped(cells, lambda cell: f"size {cell.size:,}")
    at_size = f"At size {cells[-1].size:,}."
    if len({cell.sigma for cell in cells}) > 1:
        shades = figures.shades(len(by_size))
        yield _chart(
            "Cost against noise", f"{_SWEEP} {_key(cells)}", figures.against_sigma, by_size, shades, unit
        )
    if len(by_size) > 1:
        curves = _by_sigma(sorted(cells, key=lambda cell: cell.sigma))
        yield _chart("Cost against size", _key(cells), figures.against_size, *curves, unit, problem.unit)
    if any(cell.bound is not None for cell in largest):
        caption = f"{at_size} The bound is on the mean, around the same centre."
        yield _chart("The proven bound beside the measurement", caption, figures.against_bound, largest, unit)
    caption = f"{at_size} Each curve ends at its costliest run."
    yield _chart("The distribution", caption, figures.distribution, *_by_sigma(largest), unit)
    yield from _worst_instance(problem, max(largest, key=lambda cell: cell.maximum), unit)


def _side_by_side(measurement: Measurement, counted: str, unit: str) -> Iterator[Chart]:
    plan, by_target = measurement.plan, functools.partial(_grouped, label=lambda cell: cell.target)
    colours = list(itertools.islice(itertools.cycle(PALETTE), len(plan.targets)))
    if len(plan.sigmas) > 1 and (cells := measurement.select(size=plan.sizes[-1])):
        title = f"Cost against noise, at size {plan.sizes[-1]:,}"
        yield _chart(title, f"{_SWEEP} {_key(cells)}", figures.against_sigma, by_target(cells), colours, unit)
    if len(plan.sizes) > 1 and (cells := measurement.select(sigma=plan.sigmas[-1])):
        title = f"Cost against size, at sigma {words.sigma(plan.sigmas[-1])}"
        yield _chart(title, _key(cells), figures.against_size, by_target(cells), colours, unit, counted)


def _tiles(measurement: Measurement, cells: Sequence[Cell], unit: str) -> Iterator[Tile]:
    """The two ends of the story: the least noise and the most."""
    largest = _largest(cells)
    ends = list(dict.fromkeys((largest[0], largest[-1])))
    for cell in ends:
        detail = ", ".join(filter(None, [unit, words.span(*words.lead(cell)[1:])]))
        yield Tile(f"size {cell.size:,}, sigma {words.sigma(cell.sigma)}", words.headline(cell), detail)
    for cell, fit in itertools.product(ends, measurement.fits):
        if (fit.target, fit.variable, fit.at) == (cell.target, "size", cell.sigma):
            label = f"growth in size, {words.held(fit)}"
            if fit.shape == "exponential":
                yield Tile(label, "exponential", f"over the {fit.points} sizes measured")
            else:
                shape = "polynomial" if fit.shape == "polynomial" else "can't tell if polynomial"
                yield Tile(
                    label, f"exponent {fit.exponent:z.2f}", f"{fit.low:z.2f} to {fit.high:z.2f}; {shape}"
                )


def page(measurement: Measurement, problem: Problem) -> str:
    plan, unit = measurement.plan, UNITS[measurement.plan.cost]
    sections = [
        (target, list(_tiles(measurement, cells, unit)), list(_target_charts(problem, cells, unit)))
        for target in plan.targets
        if (cells := measurement.select(target))
    ]
    return render(
        "measure.html",
        measurement=measurement,
        plan=plan,
        sections=sections,
        side_by_side=list(_side_by_side(measurement, problem.unit, unit)) if len(sections) > 1 else [],
        words=words,
    )
