from pathlib import Path
from typing import Annotated

from typer import Option

from smoothcheck.cli import shared


def fuzz(
    problem: shared.ProblemName,
    target: shared.TargetName,
    seconds: Annotated[float | None, Option(metavar="S", help="Search for so long.  [default: 10]")] = None,
    cases: Annotated[
        int | None, Option(metavar="N", help="Run so many cases; with --seed, always the same.")
    ] = None,
    size: Annotated[str | None, Option(metavar="LO:HI", help="The sizes to try; N is exactly N.")] = None,
    family: Annotated[list[str] | None, Option(metavar="F", help="Only this family. Repeatable.")] = None,
    skip_family: Annotated[list[str] | None, Option(metavar="F", help="Not this family. Repeatable.")] = None,
    skip_check: Annotated[
        list[str] | None, Option(metavar="C", help="Ignore this check. Repeatable.")
    ] = None,
    around: Annotated[
        Path | None, Option(metavar="FILE", help="Test this instance, then its perturbations.")
    ] = None,
    against: shared.Against = None,
    tol: shared.Tol = None,
    strict: Annotated[bool, Option("--strict", help="Fail on a limit too, not only on a fault.")] = False,
    timeout: shared.Timeout = None,
    max_skipped: Annotated[
        float, Option(metavar="SHARE", help="The share of the smallest instances that may go unjudged.")
    ] = 0.5,
    keep_going: Annotated[
        bool, Option("--keep-going", help="Go on, and report each kind of fault once.")
    ] = False,
    shrink_seconds: Annotated[
        float, Option(metavar="S", help="The most to spend on shrinking a finding.")
    ] = 5,
    out: Annotated[Path, Option(metavar="DIR", help="Where findings are saved.")] = Path(".smoothcheck"),
    report: shared.Report = None,
    junit: shared.JUnit = None,
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    sets: shared.Sets = None,
    as_json: shared.Json = False,
) -> int:
    """Find the smallest input on which a variant is wrong, hangs or blows up."""
    from smoothcheck.api.fuzz import fuzz
    from smoothcheck.engine.results import FuzzResult

    output = shared.Output(as_json)

    def run() -> FuzzResult:
        with output.progress() as progress:
            return fuzz(
                problem, target, seconds=seconds, cases=cases, size=size, family=family or (),
                skip_family=skip_family or (), skip_check=skip_check or (), around=around, against=against,
                tol=tol, strict=strict, timeout=timeout, max_skipped=max_skipped, keep_going=keep_going,
                shrink_seconds=shrink_seconds, seed=seed, jobs=jobs, out=out, report=report, junit=junit,
                progress=progress, options=shared.options(sets),
            )  # fmt: skip

    return output.conclude(run)
