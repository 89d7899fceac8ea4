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
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    sets: shared.Sets = None,
    as_json: shared.Json = False,
) -> int:
    """Rerun saved findings, bit for bit. They carry their own seeds."""
    from smoothcheck.api.fuzz import replay
    from smoothcheck.report import data, fuzz_text

    output = shared.Output(as_json)
    result = replay(problem, target, *files, against=against, tol=tol, options=shared.options(sets))
    output.show(lambda: data.of_fuzz(result), lambda: fuzz_text.render(result))
    return 0 if result.ok else 1
