"""The charts of a measurement. Each function draws on the axes that `page.svg` hands it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D

from smoothcheck.core.types import Instance
from smoothcheck.engine.measure.results import Cell
from smoothcheck.report import measure_words as words
from smoothcheck.report.page import MUTED, PALETTE

Series = Mapping[str, Sequence[Cell]]
"""A curve's cells under its label."""

_MOST_LABELS = 10
_MOST_POINTS = 400


def shades(count: int) -> list[Any]:
    """Colours for curves that have an order, the last darkest."""
    if count == 1:
        return [PALETTE[0]]
    return list(matplotlib.colormaps["viridis"](np.linspace(0.78, 0.08, count)))


def _plain_numbers(axis: Axis) -> None:
    axis.set_major_formatter(lambda value, _: words.number(value))
    axis.set_minor_formatter(ticker.NullFormatter())


def _cost_axis(axes: Axes, values: Sequence[float], unit: str) -> None:
    """Logarithmic when the costs span a wide range. A cost of zero stays in view."""
    positive = [value for value in values if value > 0]
    ratio = max(positive) / min(positive) if positive else 1
    if ratio < 8:
        axes.set_ylim(0, 1.12 * max(values) or 1)
    elif len(positive) < len(values):
        axes.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(min(positive))), linscale=0.4)
        axes.set_ylim(0, 1.5 * max(positive))
    else:
        axes.set_yscale("log")
        axes.set_ylim(min(positive) / ratio**0.08, max(positive) * ratio**0.08)
        if ratio < 500:
            axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    _plain_numbers(axes.yaxis)
    axes.set_ylabel(unit)
    axes.grid(axis="y")


def _legend(axes: Axes, handles: Mapping[str, Line2D]) -> None:
    """Labels hold users' names, so they are set afterwards: matplotlib hides `_a` and typesets `$a$`."""
    legend = axes.legend(handles.values(), ["-"] * len(handles), loc="upper left", bbox_to_anchor=(1, 1))
    for text, label in zip(legend.get_texts(), handles, strict=True):
        text.set(text=label if len(label) <= 24 else f"…{label[-23:]}", parse_math=False)


def _ticks(axes: Axes, places: Sequence[float], labels: Sequence[str]) -> None:
    """A tick at each place, and its label where there is room."""
    along = np.log(places) if axes.get_xscale() == "log" else places
    room, last, shown = (along[-1] - along[0]) / _MOST_LABELS, -math.inf, []
    for place, label in zip(along, labels, strict=True):
        if fits := place - last >= room:
            last = place
        shown.append(label if fits else "")
    axes.set_xticks(places, shown)
    axes.set_xticks([], minor=True)


def _curve(axes: Axes, x: Sequence[float], cells: Sequence[Cell], colour: Any) -> Line2D:
    """A line in its band of intervals. A triangle is a lower bound, and a hollow point a median."""
    values, lows, highs = zip(*map(words.lead, cells), strict=True)
    axes.fill_between(x, lows, highs, color=colour, alpha=0.16, linewidth=0)
    for place, value, cell in zip(x, values, cells, strict=True):
        marker, size = ("^", 7.5) if cell.censored else ("o", 4.5)
        axes.plot(
            place, value, marker, ms=size, color=colour, mfc="white" if cell.heavy else colour, zorder=3
        )
    return axes.plot(x, values, color=colour)[0]


def _leads(series: Series) -> list[float]:
    return [words.lead(cell)[0] for cells in series.values() for cell in cells]


def _sigma_axis(axes: Axes, series: Series) -> dict[float, float]:
    """Lays sigma out by its logarithm, with zero set apart on the left, and returns each one's place."""
    sigmas = sorted({cell.sigma for cells in series.values() for cell in cells})
    places = {sigma: math.log10(sigma) for sigma in sigmas if sigma}
    if sigmas[0] == 0:
        first, last = min(places.values(), default=0), max(places.values(), default=0)
        gap = (last - first) / min(5, len(sigmas) - 1) if last > first else 1.0
        places = {0.0: first - gap} | places
        axes.axvline(first - gap / 2, color="#d0d5dd", linewidth=0.8, linestyle=":")
    _ticks(axes, list(places.values()), [words.sigma(sigma) for sigma in places])
    axes.set_xlabel("noise (sigma)")
    return places


def against_sigma(axes: Axes, series: Series, colours: Sequence[Any], unit: str) -> None:
    places = _sigma_axis(axes, series)
    handles = {
        label: _curve(axes, [places[cell.sigma] for cell in cells], cells, colour)
        for (label, cells), colour in zip(series.items(), colours, strict=False)
    }
    _cost_axis(axes, _leads(series), unit)
    _legend(axes, handles)


def against_size(axes: Axes, series: Series, colours: Sequence[Any], unit: str, counted: str) -> None:
    sizes = sorted({cell.size for cells in series.values() for cell in cells})
    axes.set_xscale("log")
    handles = {
        label: _curve(axes, [cell.size for cell in cells], cells, colour)
        for (label, cells), colour in zip(series.items(), colours, strict=False)
    }
    _ticks(axes, sizes, [f"{size:,}" for size in sizes])
    axes.set_xlabel(f"size ({counted})", parse_math=False)
    _cost_axis(axes, _leads(series), unit)
    _legend(axes, handles)


def against_bound(axes: Axes, cells: Sequence[Cell], unit: str) -> None:
    places = _sigma_axis(axes, {"": cells})
    bounded = {places[cell.sigma]: cell.bound for cell in cells if cell.bound is not None}
    handles = {
        "proven bound": axes.plot(list(bounded), list(bounded.values()), "s--", color=PALETTE[1])[0],
        "measured": _curve(axes, [places[cell.sigma] for cell in cells], cells, PALETTE[0]),
    }
    _cost_axis(axes, [*_leads({"": cells}), *bounded.values()], unit)
    _legend(axes, handles)


def distribution(axes: Axes, series: Series, colours: Sequence[Any], unit: str) -> None:
    """The share of runs that cost at least x. On these axes a heavy tail is a slanting straight line."""
    handles = {}
    for (label, [cell]), colour in zip(series.items(), colours, strict=False):
        ranks = np.unique(np.geomspace(1, cell.samples, _MOST_POINTS).round().astype(int))
        costs = np.sort(cell.costs)[-ranks]
        handles[label] = axes.step(costs, ranks / cell.samples, where="pre", color=colour)[0]
        axes.plot(costs[0], 1 / cell.samples, "^" if cell.censored else "o", color=colour)
    least, most = (pick(pick(cell.costs) for [cell] in series.values()) for pick in (min, max))
    if most > 8 * least > 0:
        axes.set_xscale("log")
        if most < 100 * least:
            axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    elif least == 0 and most > 100:
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(6))
    axes.set(yscale="log", xlabel=unit, ylabel="share of runs that cost as much")
    _plain_numbers(axes.xaxis)
    _plain_numbers(axes.yaxis)
    axes.grid(axis="y")
    _legend(axes, handles)


def first_array(instance: Instance) -> tuple[str, Any] | None:
    """What to draw of an instance whose problem has no picture of its own."""
    for name, value in instance.items():
        if isinstance(value, np.ndarray) and value.ndim in (1, 2) and value.size:
            return name, value.astype(float)
    return None


def array(axes: Axes, name: str, values: Any) -> None:
    if values.ndim == 1:
        axes.plot(values[: 10 * _MOST_POINTS], ".")
        axes.set_xlabel("position")
    elif values.shape[1] == 2:
        axes.plot(*values[: 10 * _MOST_POINTS].T, ".")
    else:
        reach = float(np.abs(values).max()) or 1.0
        image = axes.imshow(values, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto")
        axes.figure.colorbar(image, ax=axes)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(ticker.MaxNLocator(integer=True))
    axes.set_title(name, loc="left", color=MUTED, fontsize=10, parse_math=False)
