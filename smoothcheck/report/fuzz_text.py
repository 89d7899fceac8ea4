"""What `fuzz` and `replay` say: faults first, then limits, then the verdict and what it rests on."""

import shlex
import textwrap
from typing import Any

from rich.text import Text

from smoothcheck.engine.results import FEWEST_TRIES, GENERAL_CHECKS, Finding, FuzzResult, NoiseSweep
from smoothcheck.report.text import labelled, plural, printable, value

_MOST_CALLS = 3
_STDERR_LINES = 12
_LARGEST_LIMIT_SHOWN = 16
_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}


def _sweep_words(sweep: NoiseSweep) -> str:
    """Counts, and no cause: rounding can fail under any noise, and a logic error can need a tie."""
    levels = sweep.levels
    failed, tried = sum(level.failed for level in levels), sum(level.tried for level in levels)
    if (last := sweep.survives) is None:
        low, high = levels[0].sigma, levels[-1].sigma
        sigmas = f"{low:g} to {high:g}" if low < high else f"{low:g}"
        counts = f"{failed} of {tried} perturbations failed, at sigma = {sigmas}"
        if min(level.tried for level in levels) < FEWEST_TRIES:
            return f"too few tries to tell: {counts}"
        return f"noise {'mostly hides' if failed else 'hides'} it: {counts}"
    subject = "" if sweep.shrunk else "the input from before shrinking "
    words = f"{subject}still fails on {last.failed} of {last.tried} perturbations at sigma = {last.sigma:g}"
    if above := next((level for level in levels if level.sigma > last.sigma), None):
        words += f", and on {above.failed} of {above.tried} at {above.sigma:g}"
    return words


def noise_words(sweeps: list[NoiseSweep]) -> str:
    """One line, for the noise model under which the failure lasts longest."""
    sweep = max(sweeps, key=lambda sweep: sweep.survives.sigma if sweep.survives else 0.0)
    return _sweep_words(sweep) + (f" ({sweep.model} noise)" if len(sweeps) > 1 else "")


def origin(result: FuzzResult, finding: Finding) -> str:
    case, unit = finding.calls[-1], result.problem.unit
    if not finding.found_at:
        return f"a saved finding, {plural(finding.size, unit)}"
    source = f'of family "{case.family}"' if case.family in result.problem.family else f"({case.family})"
    noise = f" at sigma = {case.sigma:.2g}" if case.sigma else ""
    size = plural(finding.found_size, unit)
    size = f"shrunk from {size} to {finding.size}" if finding.size < finding.found_size else size
    late = "; shrinking ran out of time" if finding.shrink_timed_out else ""
    return f"case {finding.found_at:,} {source}{noise}, {size}{late}"


def again(result: FuzzResult, finding: Finding) -> str:
    if ":" in result.target:
        return shlex.join(["smoothcheck", "replay", *result.replay_arguments, str(finding.replay)])
    name = result.target.rpartition(".")[2]
    name = name if name.isidentifier() else "your_function"
    return f"smoothcheck.replay({result.replay_arguments[0]!r}, {name}, {str(finding.replay)!r})"


def _input_rows(result: FuzzResult, instance: dict[str, Any], whole: bool = False) -> list[tuple[str, str]]:
    return [(key, value(instance[key], whole)) for key in result.problem.input_names if key in instance]


def _closing_rows(result: FuzzResult, finding: Finding) -> list[tuple[str, str]]:
    rows = [("not saved", finding.unsaved)] if finding.unsaved else []
    return [*rows, ("again", again(result, finding))] if finding.replay else rows


def finding_rows(result: FuzzResult, finding: Finding) -> list[tuple[str, str]]:
    """All of a finding that fails the run. If no file holds its input, that is not cut short."""
    promises = {**GENERAL_CHECKS, **result.problem.checks}
    rows = [("promised", promises.get(finding.check, "the problem's check accepts its answer"))]
    if earlier := finding.calls[:-1]:
        rows.append(("state", f"it passes alone, and fails after {plural(len(earlier), 'earlier calls')}"))
        for case in earlier[-_MOST_CALLS:]:
            inputs = _input_rows(result, case.instance, whole=not finding.replay)
            rows.append(("before", "    ".join(f"{key} {text}" for key, text in inputs)))
    rows += _input_rows(result, finding.instance, whole=not finding.replay)
    if finding.answer is not None:
        rows.append(("got", value(finding.answer, whole=True)))
    rows.append(("but", finding.message))
    if finding.why_limit:
        rows.append(("a limit", finding.why_limit))
    if frames := finding.evidence.get("traceback"):
        rows.append(("where", textwrap.dedent(frames)))
    rows += [("warned", line) for line in finding.warnings]
    if finding.stderr:
        rows.append(("stderr", "\n".join(finding.stderr.splitlines()[-_STDERR_LINES:])))
    if finding.noise:
        rows.append(("noise", noise_words(finding.noise)))
    rows += [("also", str(path)) for path in finding.exports]
    return rows + _closing_rows(result, finding)


def limit_rows(result: FuzzResult, limit: Finding) -> list[tuple[str, str]]:
    """A few lines: the input unless it is large, what is off, and why that is only a limit."""
    rows = _input_rows(result, limit.instance, whole=not limit.replay)
    if limit.replay and (
        limit.size > _LARGEST_LIMIT_SHOWN or any("\n" in text or "..." in text for _, text in rows)
    ):
        extents = result.problem.extents(limit.instance)
        rows = [("input", ", ".join(plural(length, axis) for axis, length in extents.items()))]
    return [*rows, ("but", limit.message), ("a limit", limit.why_limit), *_closing_rows(result, limit)]


def coverage_rows(result: FuzzResult) -> list[tuple[str, str]]:
    unit, rows = result.problem.unit, []
    if result.sizes:
        low, high = result.sizes
        rows.append(("sizes", (f"{low} to " if low < high else "") + plural(high, unit)))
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
        longest = max(result.slow, key=lambda call: call.amount)
        where = f"{longest.amount:.2g} s, on {plural(longest.size, unit)} ({longest.family})"
        rows.append(
            (
                "slow",
                f"{plural(len(result.slow), 'calls')} cut off, then run to the end; the longest took {where}",
            )
        )
    if result.unfinished:
        rows.append(("cut off", f"{plural(result.unfinished, 'calls')} never seen to end"))
    return rows


def verdict_rows(result: FuzzResult) -> list[tuple[str, str]]:
    """Why the run is inconclusive, and unless it failed what it covered."""
    rows = [("too little", doubt) for doubt in result.doubts]
    rows += [] if result.findings else coverage_rows(result)
    return rows + [("note", note) for note in result.notes]


def totals(result: FuzzResult) -> str:
    counted = (("findings", result.findings), ("limits", result.limits))
    found = ", ".join(plural(len(entries), noun) for noun, entries in counted if entries)
    words = [f"{plural(result.cases, 'cases')} in {result.seconds:.1f} s"]
    if result.sizes and not result.findings:
        larger = " (no larger one was judged)" if result.largest_tried > result.sizes[1] else ""
        words.append(f"up to {plural(result.sizes[1], result.problem.unit)}{larger}")
    if result.seed is not None:
        words.append(f"seed {result.seed}")
    if result.interrupted:
        words.append("interrupted")
    return (f"{found}; " if found else "") + ", ".join(words)


def _block(word: str, colour: str, title: str, aside: str, rows: list[tuple[str, str]]) -> Text:
    heading = (word, f"bold {colour}"), (printable(f"  {title}"), "bold"), printable(f"    {aside}\n\n")
    return Text.assemble(*heading, labelled(rows), "\n" if rows else "")


def render(result: FuzzResult) -> Text:
    title, text = f"{result.problem.name}  {result.target}", Text()
    for finding in result.findings:
        rows = finding_rows(result, finding)
        text += _block("FAIL", "red", f"{title}  {finding.check}", origin(result, finding), rows)
    for limit in result.limits:
        text += _block(
            "LIMIT", "cyan", f"{title}  {limit.check}", origin(result, limit), limit_rows(result, limit)
        )
    text += _block(
        result.verdict.upper(), _COLOURS[result.verdict], title, totals(result), verdict_rows(result)
    )
    text.rstrip()
    return text
