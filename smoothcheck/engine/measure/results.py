"""What `measure` is asked and what it finds: plain data that the engine makes and the reports show."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Literal

from smoothcheck.core.grades import Verdict
from smoothcheck.core.types import Floats, Instance
from smoothcheck.engine.measure.growth import Growth
from smoothcheck.engine.measure.statistics import Summary

Cost = Literal["steps", "lines", "time"]
UNITS: dict[Cost, str] = {"steps": "steps", "lines": "executed lines", "time": "CPU seconds"}
MEANING = "a lower bound on the supremum, over all centres, of the mean cost under noise"

_BULKY = _FOR_THE_GATE = {"hidden": True}
"""Marks the fields that stay out of JSON and CSV."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Every setting on which the figures depend."""

    problem: str
    targets: tuple[str, ...]
    options: dict[str, Any]
    sizes: tuple[int, ...]
    sigmas: tuple[float, ...]
    families: tuple[str, ...]
    noise: str
    cost: Cost
    samples: int
    sample_seconds: float | None
    """When the user named no count: the CPU time for a cell's samples, to which slow cells are cut."""
    search_seconds: float
    search_evals: int
    """At most one of the two budgets is non-zero. Each is for one cell."""
    cap: int
    """The steps or lines at which a variant's run is cut short."""
    limit: float
    """The CPU seconds at which any run is cut short."""
    seed: int

    @property
    def searches(self) -> bool:
        return bool(self.search_seconds or self.search_evals)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cell(Summary):
    """One target at one size and sigma: its costs on fresh noise, around the worst centre found."""

    target: str
    size: int
    sigma: float
    origin: str
    """The family or file from which the centre came."""
    evals: int
    """The number of centres that the search tried."""
    skipped: int
    """Draws that are no samples: the variant raised `Skip`, or the noise gave no valid instance."""
    bound: float | None
    centre_file: str | None = None
    costs: Floats = field(repr=False, metadata=_BULKY)
    centre: Instance = field(repr=False, metadata=_BULKY)
    """When each sample drew its own centre from a family: that of the costliest."""
    worst: Instance = field(repr=False, metadata=_BULKY)
    """The costliest sample, noise included."""
    answer: Any = field(repr=False, metadata=_BULKY)
    """A built-in rule's answer to `worst`, or None."""
    declined_families: list[str] = field(default_factory=list, repr=False, metadata=_FOR_THE_GATE)
    """Those of which the target answered no instance, so that they could not be the worst."""
    declined_after: float = field(default=0.0, repr=False, metadata=_FOR_THE_GATE)
    """The greatest cost that a run had reached when the target declined, the adversary's runs included."""
    cut_short: int = field(default=0, repr=False, metadata=_FOR_THE_GATE)
    """The adversary's runs that were censored. They are not among the samples."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A target against the first one, on the same noisy instances."""

    target: str
    baseline: str
    size: int
    sigma: float
    worst_for: str
    """Whose worst centre they shared: "target", "baseline" or "both"."""
    ratio: float
    low: float
    high: float
    pairs: int
    cheaper: int
    dearer: int
    censored: int
    """Pairs with a run cut short. With any, the ratio is one of two lower bounds."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Failure:
    """The first time in a cell that a target raised or crashed."""

    target: str
    size: int
    sigma: float
    message: str
    file: str | None = None
    instance: Instance = field(repr=False, metadata=_BULKY)


@dataclass(frozen=True, kw_only=True)
class Fit(Growth):
    """The growth in size at one sigma, or in 1/sigma at one size."""

    target: str
    variable: Literal["size", "1/sigma"]
    at: float
    statistic: Literal["mean", "median"]


def record(item: Any) -> dict[str, Any]:
    """A dataclass without its arrays, and with the fields that say what it is about first."""
    names = [f.name for f in dataclasses.fields(item) if not f.metadata]
    leading = [name for name in ("target", "size", "sigma") if name in names]
    return {name: getattr(item, name) for name in leading + names}


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurement:
    """What `smoothcheck.measure` returns."""

    plan: Plan
    cells: list[Cell]
    comparisons: list[Comparison]
    fits: list[Fit]
    failures: list[Failure]
    notes: list[str]
    max_exponent: float | None
    breaches: list[str]
    """Why the `max_exponent` gate failed."""
    doubts: list[str]
    """Why too little was measured to pass. They decide the verdict only if nothing failed."""
    resumed: int
    """The number of cells that an earlier run had finished."""

    @property
    def verdict(self) -> Verdict:
        return "fail" if self.failures or self.breaches else "inconclusive" if self.doubts else "pass"

    @property
    def ok(self) -> bool:
        return self.verdict == "pass"

    def select(
        self, target: str | None = None, size: int | None = None, sigma: float | None = None
    ) -> list[Cell]:
        """The cells that match, ordered by target, then size, then sigma."""
        return [
            cell
            for cell in self.cells
            if target in (None, cell.target) and size in (None, cell.size) and sigma in (None, cell.sigma)
        ]

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "ok": self.ok,
            "verdict": self.verdict,
            "problem": self.plan.problem,
            "cost": self.plan.cost,
            "meaning": MEANING,
            "settings": record(self.plan),
            "cells": [record(cell) for cell in self.cells],
            "comparisons": [record(comparison) for comparison in self.comparisons],
            "fits": [record(fit) for fit in self.fits],
            "failures": [record(failure) for failure in self.failures],
            "max_exponent": self.max_exponent,
            "breaches": self.breaches,
            "doubts": self.doubts,
            "notes": self.notes,
            "resumed": self.resumed,
        }
