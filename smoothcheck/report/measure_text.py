"""The tables that `measure` prints."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from smoothcheck.engine.measure.results import Cell, Measurement
from smoothcheck.report import measure_words as words
from smoothcheck.report.text import labelled, plural, printable

_BAR = 12
_MOST_FAILURES = 3
_STYLES = {"pass": "bold green", "fail": "bold red", "inconclusive": "bold yellow"}
_WORDS = {"target", "growth in", "at", "shape", "worst centre", "instances", "centre from", "log scale"}


def _table(rows: Sequence[dict[str, str]]) -> Table:
    """Columns with nothing in them are left out. Numbers stand to the right and are never cut."""
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    columns = [Column(name, justify="left" if name in _WORDS else "right", overflow="fold") for name in names]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(
            *(Text(printable(row[name]), style="cyan" if name == "log scale" else "") for name in names)
        )
    return table


def _bars(cells: Sequence[Cell]) -> list[str]:
    values = [words.lead(cell)[0] for cell in cells]
    logs = [math.log(value) for value in values if value > 0] or [0.0]
    low, reach = min(logs), max(max(logs) - min(logs), math.log(10))
    return ["#" * (1 + round((_BAR - 1) * (math.log(v) - low) / reach)) if v > 0 else "" for v in values]


def _cells(measurement: Measurement) -> Iterator[RenderableType]:
    bars = dict(zip(measurement.cells, _bars(measurement.cells), strict=True))
    several = len(measurement.plan.families) > 1 or len({cell.origin for cell in measurement.cells}) > 1
    for target in measurement.plan.targets:
        if not (cells := measurement.select(target)):
            continue
        yield Text(printable(target), style="bold")
        rows = [
            {
                "size": str(cell.size) if not place or cells[place - 1].size != cell.size else "",
                "sigma": words.sigma(cell.sigma),
                "mean": words.headline(cell),
                "95% interval": words.span(*words.lead(cell)[1:]),
                "median": words.number(cell.median),
                "99%": words.number(cell.q99),
                "log scale": bars[cell],
                "centre from": cell.origin * several,
                "remarks": "; ".join(words.remarks(cell)),
            }
            for place, cell in enumerate(cells)
        ]
        yield _table(rows)


def _comparisons(measurement: Measurement) -> Iterator[RenderableType]:
    rows = [
        {
            "target": row.target,
            "size": str(row.size),
            "sigma": words.sigma(row.sigma),
            "ratio": words.number(row.ratio),
            "95% interval": words.span(row.low, row.high),
            "worst centre": words.whose(row),
            "instances": words.tally(row),
        }
        for row in measurement.comparisons
    ]
    if rows:
        yield Text(printable(f"Paired against {measurement.plan.targets[0]}"), style="bold")
        yield _table(rows)


def _fits(measurement: Measurement) -> Iterator[RenderableType]:
    rows = [
        {
            "target": fit.target * (len(measurement.plan.targets) > 1),
            "growth in": fit.variable,
            "at": words.held(fit),
            "exponent": words.law(fit),
            "shape": f"{fit.shape} (of medians)" if fit.statistic == "median" else fit.shape,
        }
        for fit in measurement.fits
    ]
    if rows:
        yield _table(rows)


def _verdicts(measurement: Measurement) -> Iterator[Text]:
    for note in words.cautions(measurement):
        yield Text.assemble(("note", "yellow"), f"  {printable(note)}")
    failures = [words.failed(failure) for failure in measurement.failures[:_MOST_FAILURES]]
    if more := len(measurement.failures[_MOST_FAILURES:]):
        failures.append(
            f"and in {plural(more, 'more cells')}; `smoothcheck fuzz` finds the smallest such input"
        )
    label = measurement.verdict.upper()
    for message in failures + words.verdict(measurement):
        indented = printable(message).replace("\n", "\n  " + " " * len(label))
        yield Text.assemble((label, _STYLES[measurement.verdict]), "  ", indented)


def render(measurement: Measurement, out: Path | None, report: Path | None) -> Group:
    plan = measurement.plan
    title = Text.assemble((printable(plan.problem), "bold"), f"  {printable(words.meaning(plan))}\n")
    resumed = f" ({plural(measurement.resumed, 'cells')} from an earlier run)" if measurement.resumed else ""
    files = [("results", f"{out}{resumed}")] if out else []
    if report:
        files.append(("report", str(report)))
    parts = [*_cells(measurement), *_comparisons(measurement), *_fits(measurement), *_verdicts(measurement)]
    return Group(title, *parts, *([labelled(files)] if files else []))
