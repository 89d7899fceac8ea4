import os
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from smoothcheck.cli import shared


def measure(
    problem: shared.ProblemName,
    targets: Annotated[
        list[str] | None,
        Argument(metavar="[TARGET]...", help="Variants as file.py:function, or the problem's rules by name."),
    ] = None,
    size: Annotated[list[str] | None, Option(metavar="20,40", help="The sizes.")] = None,
    sigma: Annotated[list[str] | None, Option(metavar="0,1e-3", help="The levels of noise.")] = None,
    family: Annotated[list[str] | None, Option(metavar="F", help="Only this family. Repeatable.")] = None,
    around: Annotated[
        Path | None, Option(metavar="FILE", help="Measure the neighbourhood of this instance alone.")
    ] = None,
    start: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Also start from this instance or centre. Repeatable.")
    ] = None,
    noise: Annotated[str | None, Option(metavar="MODEL", help="The noise model; see `list`.")] = None,
    search: Annotated[
        float | None, Option(metavar="SECONDS", help="The adversary's CPU time for each cell; 0 for none.")
    ] = None,
    search_evals: Annotated[
        int | None, Option(metavar="N", help="Try so many centres for each cell; always the same.")
    ] = None,
    samples: Annotated[int | None, Option(metavar="N", help="Noisy instances for each cell.")] = None,
    cost: Annotated[str | None, Option(metavar="steps|lines|time", help="What is counted.")] = None,
    cap: Annotated[
        int | None, Option(metavar="N", help="Cut a variant's run short at so many steps or lines.")
    ] = None,
    limit: Annotated[float, Option(metavar="SECONDS", help="Cut a run short at so much CPU time.")] = 2.0,
    max_exponent: Annotated[
        float | None,
        Option(metavar="E", help="Exit 1 if the mean grows faster than size^E, and 4 if unsure."),
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the results here, and resume from them.")
    ] = None,
    report: shared.Report = None,
    junit: shared.JUnit = None,
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    sets: shared.Sets = None,
    as_json: shared.Json = False,
) -> int:
    """Measure smoothed complexity: does the worst case survive noise?"""
    from smoothcheck.api.measure import measure
    from smoothcheck.core.grades import EXIT_CODES
    from smoothcheck.report import measure_text

    if not as_json and report is None:
        out = out or Path(".smoothcheck", f"measure-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
        report = out / "report.html"
    output = shared.Output(as_json)
    with output.progress() as progress:
        result = measure(
            problem, targets or [], size=size, sigma=sigma, family=family, around=around, start=start,
            noise=noise, search=search, search_evals=search_evals, samples=samples, cost=cost, cap=cap,
            limit=limit, max_exponent=max_exponent, scheduler=scheduler, out=out, report=report, seed=seed,
            junit=junit, jobs=jobs, progress=progress, options=shared.options(sets),
        )  # fmt: skip
    output.show(result.to_json, lambda: measure_text.render(result, out, report))
    return EXIT_CODES[result.verdict]
