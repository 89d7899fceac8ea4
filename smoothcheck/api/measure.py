"""`smoothcheck.measure`."""

import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from smoothcheck.api.names import find_problem
from smoothcheck.core.problem import Problem
from smoothcheck.engine.measure.planning import Request, prepare
from smoothcheck.engine.measure.results import Measurement
from smoothcheck.engine.measure.run import check_gate, run
from smoothcheck.engine.measure.store import Store
from smoothcheck.engine.results import Progress
from smoothcheck.engine.variant import Target
from smoothcheck.engine.workers.pool import count_jobs
from smoothcheck.report import junit as junit_xml
from smoothcheck.report import measure_csv
from smoothcheck.report.destinations import JUNIT, PAGE


def measure(
    problem: str | Problem,
    *targets: Target | Sequence[Target],
    size: int | str | Iterable[int | str] | None = None,
    sigma: float | str | Iterable[float | str] | None = None,
    family: str | Iterable[str] | None = None,
    around: str | Path | None = None,
    start: str | Path | Iterable[str | Path] | None = None,
    noise: str | None = None,
    search: float | None = None,
    search_evals: int | None = None,
    samples: int | None = None,
    cost: str | None = None,
    cap: int | None = None,
    limit: float = 2.0,
    max_exponent: float | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    report: str | Path | None = None,
    junit: str | Path | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
    options: Mapping[str, Any] | None = None,
    **more_options: Any,
) -> Measurement:
    """At each size and sigma, finds each target's worst centre and measures its cost there under noise.

    A target is a function, `file.py:function`, or the name of one of the problem's rules. The other
    arguments are those of `smoothcheck measure`. A problem's options (`--set`) are keywords, or go in
    `options`. Nothing is written unless `out`, `report` or `junit` is given.
    """
    named = find_problem(problem)
    listed: list[Any] = [one for t in targets for one in (t if isinstance(t, list | tuple) else [t])]
    request = Request(
        targets=listed, size=size, sigma=sigma, family=family, around=around, start=start, noise=noise,
        cost=cost, samples=samples, search=search, search_evals=search_evals, cap=cap, limit=limit,
        options={**(options or {}), **more_options}, seed=seed or 0,
    )  # fmt: skip
    context, jobs = prepare(named, request), count_jobs(jobs)
    check_gate(context, max_exponent)
    PAGE.check(report)
    JUNIT.check(junit)
    store, began = Store(Path(out), context) if out else None, time.perf_counter()
    measurement = run(store.context if store else context, store, jobs, scheduler, max_exponent, progress)
    if store:
        store.conclude(measurement, measure_csv.table(measurement))
    if junit:
        junit_xml.write_measure(Path(junit), measurement, time.perf_counter() - began)
    if report:
        from smoothcheck.report import measure_page  # It imports matplotlib, which takes a while.

        progress("drawing the report", 1.0)
        PAGE.write(Path(report), measure_page.page(measurement, named.value))
    return measurement
