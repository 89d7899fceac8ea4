from typing import Annotated

from typer import Argument, Option

from smoothcheck.cli import shared


def verify(
    problems: Annotated[
        list[str] | None, Argument(metavar="[PROBLEM]...", help="By default, all built-in ones.")
    ] = None,
    profile: Annotated[str, Option(metavar="quick|ci|deep", help="How many cases to try.")] = "quick",
    junit: shared.JUnit = None,
    report: shared.Report = None,
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    sets: shared.Sets = None,
    as_json: shared.Json = False,
) -> int:
    """Test every claim, and each reference against its jitted twin."""
    from smoothcheck.api.verify import verify
    from smoothcheck.report import data, verify_text

    output = shared.Output(as_json)
    with output.progress() as progress:
        result = verify(
            problems or (), profile=profile, seed=seed or 0, jobs=jobs, junit=junit, report=report,
            options=shared.options(sets), progress=progress,
        )  # fmt: skip
    output.show(lambda: data.of_verify(result), lambda: verify_text.render(result))
    return 0 if result.ok else 1
