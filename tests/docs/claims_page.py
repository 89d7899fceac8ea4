"""Makes docs/claims.md from the claims themselves. Run it as a module to rewrite the page."""

from smoothcheck.problems import BUILT_IN, built_in
from tests.support import ROOT

PAGE = ROOT / "docs" / "claims.md"
OPENING = """\
# The claims

The sources are Tim Roughgarden, *CS369N: Beyond Worst-Case Analysis, Lecture #7: Smoothed Analysis*,
and Shiva Kaul and Geoff Gordon, *Anticoncentration Regularizers for Stochastic Combinatorial Problems*.
Several of their steps are wrong. This page sets what they say beside what is true, and
`smoothcheck verify` tests each row.

```sh
smoothcheck verify perceptron --profile quick --junit claims.xml --report claims.html
```

| verdict | meaning |
|---|---|
| `holds` | the statement, as given here, passed its test |
| `refuted` | the statement is false, and a witness showed it live; this is a pass |
| `vacuous` | the bound says nothing at the sizes tried |
| `failed` | the test failed, hung or crashed: exit 1 |

Deterministic claims are searched by Hypothesis. Probabilistic ones are exact tests on a fixed number
of independent samples, and a whole run raises a false alarm with probability at most 1e-6. The
profiles `ci` and `deep` run 3 and 30 times the cases of `quick`. For each claim, a test seeds a fault
that it must catch.
"""


def _row(*cells):
    return "| " + " | ".join(cell.replace("|", r"\|").replace("*", r"\*") for cell in cells) + " |"


def render():
    lines = [OPENING]
    for name in BUILT_IN:
        lines += [f"## {name}\n", _row("id", "source", "statement", "remarks"), "|---|---|---|---|"]
        for claim in built_in(name).load_claims():
            row = _row(claim.id, claim.source, "FALSE: " * claim.refutes + claim.statement, claim.note)
            lines.append(row.replace("FALSE:", "**False:**"))
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
