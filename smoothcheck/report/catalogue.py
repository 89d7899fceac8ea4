"""What `list` and `solve` show: a problem's contract, and a solver's answer."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from smoothcheck.core.claims import Claim
from smoothcheck.core.problem import Problem
from smoothcheck.report.text import labelled, printable, value


def describe(problem: Problem, claims: Sequence[Claim]) -> dict[str, Any]:
    """All that a user needs in order to write a variant, as plain data."""
    return {
        "name": problem.name,
        "summary": problem.summary,
        "inputs": {name: problem.inputs.get(name, "") for name in problem.input_names},
        "returns": problem.returns,
        "checks": dict(problem.checks),
        "tol": problem.tol,
        "unit": problem.unit,
        "sizes": problem.sizes,
        "families": {name: family.summary for name, family in problem.family.items()},
        "noise": list(problem.noise),
        "solvers": list(problem.solvers),
        "options": {
            name: {"expects": option.expects, "default": option.default, "summary": option.summary}
            for name, option in problem.options.items()
        },
        "claims": [
            {"id": c.id, "statement": c.statement, "source": c.source, "refuted": c.refutes, "note": c.note}
            for c in claims
        ],
        "template": problem.template,
    }


def overview(descriptions: Sequence[dict[str, Any]]) -> Text:
    rows = [(d["name"], f"{d['summary']}\ninputs: {', '.join(d['inputs'])}") for d in descriptions]
    hint = (
        "\n`smoothcheck list PROBLEM` shows its contract, families and claims, and a variant to start from."
    )
    return Text.assemble(labelled(rows), hint)


def details(description: dict[str, Any]) -> Text:
    d = description
    low, high = d["sizes"]
    contract = [("returns", d["returns"]), *d["checks"].items(), ("tol", f"{d['tol']:g}")]
    options = [
        (
            name,
            f"{o['summary']} ({o['expects']}"
            + ("" if o["default"] is None else f"; default {o['default']}")
            + ")",
        )
        for name, o in d["options"].items()
    ]
    sections = {
        "Inputs: a variant names those that it wants": list(d["inputs"].items()),
        "Contract": [row for row in contract if row[1]],
        f"Families: {low} to {high} {d['unit']} by default; noise: {', '.join(d['noise'])}": list(
            d["families"].items()
        ),
        "Options: --set name=value": options,
        "Claims": [(c["id"], ("refuted: " if c["refuted"] else "") + c["statement"]) for c in d["claims"]],
    }
    text = Text.assemble((printable(d["name"]), "bold"), printable(f"  {d['summary']}\n"))
    for heading, rows in sections.items():
        if rows:
            text.append(printable(f"\n{heading}\n"), style="bold").append(labelled(rows))
    if d["template"]:
        text.append("\nA variant to start from\n\n", style="bold").append(printable(d["template"]))
    text.rstrip()
    return text


def solution(solved: dict[str, Any]) -> Text:
    text = labelled(
        [(name, value(entry)) for name, entry in solved.items() if entry is not None and value(entry)]
    )
    text.rstrip()
    return text
