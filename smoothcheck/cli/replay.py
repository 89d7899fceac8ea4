from pathlib import Path
from typing import Annotated

from typer import Argument

from smoothcheck.cli import shared


def replay(
    problem: shared.ProblemName,
    target: shared.TargetName,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Findings that `fuzz` saved.")],
    against: shared.Against = None,
    tol: shared.Tol = None,
    timeout: shared.Timeout = None,
    report: shared.Report = None,
    junit: shared.JUnit = None,
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    sets: shared.Sets = None,
    as_json: shared.Json = False,
) -> int:
    """Rerun saved findings, bit for bit. They carry their own seeds."""
    from smoothcheck.api.fuzz import replay

    return shared.Output(as_json).conclude(
        lambda: replay(
            problem, target, *files, against=against, tol=tol, timeout=timeout, report=report, junit=junit,
            options=shared.options(sets),
        )
    )  # fmt: skip
