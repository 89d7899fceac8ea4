"""The table that `verify` prints."""

import itertools
from collections import Counter

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from smoothcheck.core.findings import VerifyResult
from smoothcheck.report.text import plural, printable

_COLOURS = {"holds": "green", "refuted": "cyan", "vacuous": "yellow", "failed": "bold red"}


def render(result: VerifyResult) -> Group:
    columns = [Column(name, overflow="fold") for name in ("source", "measured", "bound")]
    claim, cases = Column("claim", no_wrap=True), Column("cases", justify="right", no_wrap=True)
    table = Table(
        claim,
        columns[0],
        cases,
        *columns[1:],
        Column("verdict", no_wrap=True),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
    )
    for problem, rows in itertools.groupby(result.claims, key=lambda row: row.problem):
        table.add_row(Text(printable(problem), style="bold"))
        for row in rows:
            cells = (f"  {row.id}", row.source, f"{row.cases:,}", row.measured, row.bound)
            table.add_row(
                *(Text(printable(cell)) for cell in cells), Text(row.verdict, style=_COLOURS[row.verdict])
            )
    failures = [
        Text.assemble(
            ("FAIL", "bold red"), printable(f"  {row.problem}  {row.id}: {row.statement}\n{row.failure}\n")
        )
        for row in result.claims
        if row.verdict == "failed"
    ]
    verdicts = Counter(row.verdict for row in result.claims)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    summary = Text("PASS", "bold green") if result.ok else Text("FAIL", "bold red")
    words = f"  {plural(len(result.claims), 'claims')}: {counts}"
    words += f"; {result.seconds:.1f} s, profile {result.profile}, seed {result.seed}"
    if verdicts["refuted"]:
        words += "\n      Refuted: a false step of a source, shown by a witness."
        words += " `smoothcheck list PROBLEM` states each claim."
    return Group(table, *failures, Text.assemble(summary, words))
