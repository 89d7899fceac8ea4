"""The wording and number formats that the terminal table and the HTML page of a measurement share."""

from smoothcheck.engine.measure.results import UNITS, Cell, Comparison, Failure, Fit, Measurement, Plan

_CENTRES = {"both": "both", "target": "its own", "baseline": "the baseline's"}


def number(value: float) -> str:
    """Three significant digits, or all of those before the point."""
    if 999.5 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return f"{value:.3g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def sigma(value: float) -> str:
    text = f"{value:g}" if not 0 < value < 1e-3 else f"{value:e}"
    digits, _, power = text.partition("e")
    return f"{float(digits):g}e{int(power)}" if power else text


def span(low: float, high: float) -> str:
    return "" if number(low) == number(high) else f"{number(low)} to {number(high)}"


def lead(cell: Cell) -> tuple[float, float, float]:
    """The figure to read first, with its interval: the mean, or under a heavy tail the median."""
    return (
        (cell.median, cell.median_low, cell.median_high) if cell.heavy else (cell.mean, cell.low, cell.high)
    )


def headline(cell: Cell) -> str:
    return ("≥ " if cell.censored else "") + ("median " if cell.heavy else "") + number(lead(cell)[0])


def remarks(cell: Cell) -> list[str]:
    found = [f"{cell.censored} censored"] if cell.censored else []
    if cell.heavy:
        found.append(f"heavy tail (index {cell.tail_index:.1f}), mean {number(cell.mean)}")
    return [*found, f"{cell.skipped} skipped"] if cell.skipped else found


def meaning(plan: Plan) -> str:
    """What the figures are, and what they are not."""
    if plan.searches:
        place = "around the worst centre that a search found"
    elif len(plan.families) == 1:
        place = f"on the family {plan.families[0]}"
    else:
        place = "on the worst of the families" if plan.families else "around the given instance"
    return (
        f"Mean {UNITS[plan.cost]} under fresh noise, {place}. "
        "Each is a lower bound on the smoothed complexity, the supremum over all centres."
    )


def held(fit: Fit) -> str:
    return f"sigma {sigma(fit.at)}" if fit.variable == "size" else f"size {fit.at:.0f}"


def law(fit: Fit) -> str:
    """The exponent and its interval, such as `1.98 (1.91 to 2.05)`."""
    return f"{fit.exponent:z.2f} ({fit.low:z.2f} to {fit.high:z.2f})"


def whose(comparison: Comparison) -> str:
    return _CENTRES[comparison.worst_for]


def tally(comparison: Comparison) -> str:
    text = f"cheaper on {comparison.cheaper}, dearer on {comparison.dearer} of {comparison.pairs}"
    return f"{text}; {comparison.censored} censored" if comparison.censored else text


def verdict(measurement: Measurement) -> list[str]:
    """The reasons for the verdict, apart from failed runs. A pass without a gate claims nothing."""
    if measurement.verdict == "fail":
        return measurement.breaches
    if measurement.verdict == "pass" and measurement.max_exponent is not None:
        return [f"every exponent of the mean in size is at most {measurement.max_exponent:g}"]
    return measurement.doubts


def cautions(measurement: Measurement) -> list[str]:
    """The notes, and those doubts that a failure has overruled."""
    return measurement.notes + measurement.doubts * (measurement.verdict == "fail")


def failed(failure: Failure) -> str:
    saved = f"\nThe instance is in {failure.file}" if failure.file else ""
    return f"{failure.target} at size {failure.size}, sigma {sigma(failure.sigma)}: {failure.message}{saved}"
