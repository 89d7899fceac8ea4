from typing import Annotated

from typer import Argument

from smoothcheck.cli import shared


def list_problems(
    problem: Annotated[str | None, Argument(metavar="[PROBLEM]", help="By default, a line on each.")] = None,
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    sets: shared.Sets = None,
    as_json: shared.Json = False,
) -> int:
    """Show contracts, families, claims and options, and a variant to start from."""
    from smoothcheck.api.solve import describe
    from smoothcheck.problems import BUILT_IN
    from smoothcheck.report import catalogue

    output = shared.Output(as_json)
    found = [describe(name) for name in ([problem] if problem else BUILT_IN)]
    output.show(
        lambda: {"problems": found},
        lambda: catalogue.details(found[0]) if problem else catalogue.overview(found),
    )
    return 0
