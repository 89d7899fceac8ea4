from pathlib import Path
from typing import Annotated

from typer import Option

from smoothcheck.cli import shared
from smoothcheck.core.errors import InputError


def _sizes(rows: str) -> list[int]:
    try:
        return [int(size) for size in rows.split(",")] if rows else []
    except ValueError:
        raise InputError(f"--rows takes whole numbers, as in 12,24,48, not {rows!r}") from None


def recovery(
    columns: Annotated[int, Option(metavar="D", help="The number of coefficients.")] = 24,
    sparsity: Annotated[
        int | None, Option(metavar="S", help="How many are non-zero.  [default: D / 4]", show_default=False)
    ] = None,
    rows: Annotated[
        str, Option(metavar="M,M,...", help="The sample sizes.  [default: 2S to 12S]", show_default=False)
    ] = "",
    noise: Annotated[float, Option(metavar="SIGMA", help="The standard deviation of y's noise.")] = 0.25,
    trials: Annotated[int, Option(metavar="N", help="Samples at each size.")] = 200,
    out: Annotated[Path, Option(metavar="F.png", help="The picture, as PNG or SVG.")] = Path("recovery.png"),
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    as_json: shared.Json = False,
) -> int:
    """Plot how often six methods recover a sparse support, against M."""
    from smoothcheck.api.recovery import outcomes
    from smoothcheck.problems.smooth_round.recovery import Experiment
    from smoothcheck.report import recovery as report

    experiment = Experiment(columns, sparsity, _sizes(rows), noise=noise, trials=trials, seed=seed or 0)
    report.check_destination(out)
    output = shared.Output(as_json)
    with output.progress() as progress:
        tally = experiment.tally(outcomes(experiment, jobs, progress))
    output.show(lambda: tally | {"picture": str(out)}, lambda: report.render(tally, out))
    report.save(tally, out)  # Last, so that a full disk doesn't cost the figures.
    return 0
