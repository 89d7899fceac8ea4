"""The table that `verify` prints, and the words that its other reports share with it."""

import itertools
from collections import Counter

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from smoothcheck.core.claims import MEANINGS, Outcome
from smoothcheck.engine.results import VerifyResult
from smoothcheck.report.text import plural, printable

_COLOURS = {"holds": "green", "refuted": "cyan", "vacuous": "yellow", "failed": "bold red"}


def _evidence(row: Outcome) -> str:
    """What was tried and seen, and whose claim it is."""
    parts = (row.measured, row.bound and f"bound: {row.bound}", plural(row.cases, "cases"), row.source)
    return " | ".join(filter(None, parts))


def in_words(row: Outcome) -> str:
    """One claim in full, for reports that have no table."""
    return "\n".join(filter(None, (f"{row.verdict}: {row.wording}", _evidence(row), row.note)))


def _tally(result: VerifyResult) -> str:
    verdicts = Counter(row.verdict for row in result.claims)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    return f"{plural(len(result.claims), 'claims')}: {counts}"


def _legend(result: VerifyResult) -> dict[str, str]:
    """The meanings of those verdicts in the result that don't explain themselves."""
    return {row.verdict: row.meaning for row in result.claims if row.verdict in ("refuted", "vacuous")}


def _beside_verdicts() -> Table:
    """One wide column, so that sentences stay readable on a narrow terminal."""
    verdicts = Column(no_wrap=True, width=max(map(len, MEANINGS)))
    return Table(verdicts, Column(overflow="fold"), box=None, show_header=False, padding=(0, 0, 0, 2))


def render(result: VerifyResult) -> Group:
    blocks: list[Text | Table] = []
    for problem, rows in itertools.groupby(result.claims, key=lambda row: row.problem):
        table = _beside_verdicts()
        for row in rows:
            claim = Text.assemble((printable(row.id), "bold"), printable(f": {row.wording}\n"))
            table.add_row(
                Text(row.verdict, _COLOURS[row.verdict]), claim.append(printable(_evidence(row)), "dim")
            )
        blocks += [Text(printable(problem), "bold"), table, Text()]
    for row in result.claims:
        if row.verdict == "failed":
            words = f"  {row.problem}  {row.id}: {row.wording}\n{row.failure}\n"
            blocks.append(Text.assemble(("FAIL", "bold red"), printable(words)))
    summary = Text("PASS", "bold green") if result.ok else Text("FAIL", "bold red")
    words = f"  {_tally(result)}; {result.seconds:.1f} s, profile {result.profile}, seed {result.seed}"
    meanings = _beside_verdicts()
    for verdict, meaning in _legend(result).items():
        meanings.add_row(Text(verdict, _COLOURS[verdict]), meaning)
    return Group(*blocks, Text.assemble(summary, words), meanings)
