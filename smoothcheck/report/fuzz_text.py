"""What `fuzz` and `replay` say: a block for each finding, or what a pass covered."""

import shlex
import textwrap
from typing import Any

from rich.text import Text

from smoothcheck.core.findings import GENERAL_CHECKS, Finding, FuzzResult, Ladder
from smoothcheck.report.text import labelled, plural, printable, value

_MOST_CALLS = 3


def noise_words(ladder: Ladder) -> str:
    subject = "" if ladder.shrunk else "the input from before shrinking "
    if (rung := ladder.survives) is None:
        sigma, failed, tried = ladder.rungs[0]
        if not any(failures for _, failures, _ in ladder.rungs):
            cause = (
                "it needs an exact tie or exact values" if sigma <= 1e-9 else "it needs these exact values"
            )
            return f"noise hides it: none of {tried} perturbations fails at sigma = {sigma:g}, so {cause}"
        sigma, failed, tried = max(ladder.rungs, key=lambda rung: rung[1] / rung[2])
        return f"noise mostly hides it: at worst {failed} of {tried} perturbations fail, at sigma = {sigma:g}"
    sigma, failed, tried = rung
    words = f"{subject}still fails on {failed / tried:.0%} of perturbations at sigma = {sigma:g}"
    if sigma >= 1e-3:
        return f"{words}: not a tie or a rounding effect"
    above = [higher for higher, _, _ in ladder.rungs if higher > sigma]
    return (
        f"{words}, and noise hides it from {above[0]:g}: it needs near-ties or a delicate construction"
        if above
        else words
    )


def origin(result: FuzzResult, finding: Finding) -> str:
    case, unit = finding.calls[-1], result.problem.unit
    if not finding.found_at:
        return f"a saved finding, {plural(finding.size, unit)}"
    source = f'of family "{case.family}"' if case.family in result.problem.family else f"({case.family})"
    noise = f" at sigma = {case.sigma:.2g}" if case.sigma else ""
    size = plural(finding.found_size, unit)
    size = f"shrunk from {size} to {finding.size}" if finding.size < finding.found_size else size
    return f"case {finding.found_at:,} {source}{noise}, {size}"


def again(result: FuzzResult, finding: Finding) -> str:
    if ":" in result.target:
        return shlex.join(["smoothcheck", "replay", *result.replay_arguments, str(finding.replay)])
    name = result.target.rpartition(".")[2]
    name = name if name.isidentifier() else "your_function"
    return f"smoothcheck.replay({result.replay_arguments[0]!r}, {name}, {str(finding.replay)!r})"


def finding_rows(result: FuzzResult, finding: Finding) -> list[tuple[str, str]]:
    problem = result.problem
    promise = {**GENERAL_CHECKS, **problem.checks}.get(
        finding.check, "the problem's check accepts its answer"
    )
    rows = [("promised", promise)]

    def inputs(instance: dict[str, Any]) -> list[tuple[str, str]]:
        return [(key, value(instance[key])) for key in problem.input_names if key in instance]

    if earlier := finding.calls[:-1]:
        rows.append(("state", f"it passes alone, and fails after {plural(len(earlier), 'earlier calls')}"))
        for case in earlier[-_MOST_CALLS:]:
            rows.append(("before", "    ".join(f"{key} {text}" for key, text in inputs(case.instance))))
    rows += inputs(finding.instance)
    if finding.answer is not None:
        rows.append(("got", value(finding.answer)))
    rows.append(("but", finding.message))
    if frames := finding.evidence.get("traceback"):
        rows.append(("where", textwrap.dedent(frames)))
    if len({ladder.survives and ladder.survives[0] for ladder in finding.noise}) > 1:
        rows += [("noise", f"{ladder.model}: {noise_words(ladder)}") for ladder in finding.noise]
    else:
        rows += [("noise", noise_words(ladder)) for ladder in finding.noise[:1]]
    rows += [("also", str(path)) for path in finding.exports]
    return [*rows, ("again", again(result, finding))]


def coverage_rows(result: FuzzResult) -> list[tuple[str, str]]:
    unit, rows = result.problem.unit, []
    if result.sizes:
        low, high = result.sizes
        rows.append(("sizes", f"{low} to " * (low < high) + plural(high, unit)))
    if result.families:
        counts = ", ".join(f"{name} {count:,}".replace(" ", "\0") for name, count in result.families.items())
        rows.append(("families", textwrap.fill(counts, 96, break_on_hyphens=False).replace("\0", " ")))
    if hardest := result.most_steps:
        rows.append(
            ("hardest", f"{hardest.amount:,} steps, on {plural(hardest.size, unit)} ({hardest.family})")
        )
    if slowest := result.slowest:
        where = f"{1000 * slowest.amount:,.2f} ms, on {plural(slowest.size, unit)} ({slowest.family})"
        rows.append(("slowest" if hardest else "hardest", where))
    if result.skipped:
        rows.append(
            ("skipped", f"{plural(result.skipped, 'instances')} that the variant or the check declined")
        )
    if result.slow:
        first = min(result.slow, key=lambda call: call.size)
        rows.append((
            "slow",
            f"{plural(len(result.slow), 'calls')} cut off but not confirmed as a hang; the smallest had "
            f"{plural(first.size, unit)} ({first.family}) and {first.amount:.2g} s",
        ))  # fmt: skip
    return rows


def totals(result: FuzzResult) -> str:
    seed = "" if result.seed is None else f", seed {result.seed}"
    return (
        f"{plural(result.cases, 'cases')} in {result.seconds:.1f} s{seed}"
        + ", interrupted" * result.interrupted
    )


def render(result: FuzzResult) -> Text:
    title, text = printable(f"{result.problem.name}  {result.target}"), Text()
    for finding in result.findings:
        text.append("FAIL", style="bold red").append(printable(f"  {title}  {finding.check}"), style="bold")
        text.append(printable(f"    {origin(result, finding)}\n\n"), style="dim")
        text.append(labelled(finding_rows(result, finding))).append("\n")
    if result.findings:
        return text.append(f"{plural(len(result.findings), 'findings')}; {totals(result)}")
    word = (
        ("STOPPED", "yellow")
        if result.interrupted
        else ("PASS", "green")
        if result.cases
        else ("SLOW" if result.slow else "SKIPPED", "yellow")
    )
    text.append(word[0], style=f"bold {word[1]}").append(f"  {title}", style="bold").append(
        f"    {totals(result)}\n\n"
    )
    text.append(labelled(coverage_rows(result))).rstrip()
    return text
