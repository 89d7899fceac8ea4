"""The HTML report of `fuzz`: each finding in words and pictures, and how it fares under noise."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from smoothcheck.engine.results import GENERAL_CHECKS, Finding, FuzzResult
from smoothcheck.report import fuzz_text, page
from smoothcheck.report.destinations import PAGE

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _draw_sweeps(finding: Finding, axes: "Axes") -> None:
    for sweep in finding.noise:
        sigmas, shares = zip(
            *((sigma, 100 * failed / tried) for sigma, failed, tried in sweep.levels), strict=True
        )
        axes.semilogx(sigmas, shares, "o-", label=sweep.model.replace("$", r"\$"))
    axes.set(xlabel="sigma", ylabel="perturbations that still fail (%)", ylim=(-4, 104))
    axes.grid()
    if len(finding.noise) > 1:
        axes.legend(title="noise")


def _figures(result: FuzzResult, finding: Finding) -> list[tuple[str, str]]:
    figures: list[tuple[str, str]] = []
    if draw := result.problem.draw:
        answer = None if finding.check in GENERAL_CHECKS else finding.answer
        picture = page.svg_of_instance(draw, finding.instance, answer, finding.evidence)
        figures.append((picture, "The shrunk input" + ("." if answer is None else ", and what came back.")))
    if finding.noise:
        figures.append((page.svg(functools.partial(_draw_sweeps, finding)), "Whether noise cures it."))
    return figures


def render(result: FuzzResult) -> str:
    findings = [
        {
            "finding": finding,
            "origin": fuzz_text.origin(result, finding),
            "rows": rows(result, finding),
            "figures": _figures(result, finding),
        }
        for entries, rows in (
            (result.findings, fuzz_text.finding_rows),
            (result.limits, fuzz_text.limit_rows),
        )
        for finding in entries
    ]
    coverage, totals = fuzz_text.verdict_rows(result), fuzz_text.totals(result)
    return page.render("fuzz.html", result=result, findings=findings, coverage=coverage, totals=totals)


def write(path: Path, result: FuzzResult) -> None:
    PAGE.write(path, render(result))
