from pathlib import Path
from typing import Annotated

from typer import Argument

from smoothcheck.cli import shared


def solve(
    problem: shared.ProblemName,
    file: Annotated[
        Path, Argument(metavar="FILE", help="TSPLIB, CSV, svmlight, MPS, LP or Pisinger's format.")
    ],
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    sets: shared.Sets = None,
    as_json: shared.Json = False,
) -> int:
    """Run the jitted solver on a file, and check its answer."""
    import signal

    # There is nothing to clean up, and this way Ctrl-C also stops a compiler or a library's long call.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from smoothcheck.api.solve import solve_file
    from smoothcheck.report import catalogue

    output = shared.Output(as_json)
    solved = solve_file(problem, file, shared.options(sets), seed or 0)
    output.show(lambda: solved, lambda: catalogue.solution(solved))
    return 0
