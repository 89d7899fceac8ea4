"""Makes docs/claims.md from the claims themselves. Run it as a module to rewrite the page."""

from smoothcheck.core.claims import MEANINGS
from smoothcheck.problems import BUILT_IN, built_in
from tests.support import ROOT

PAGE = ROOT / "docs" / "claims.md"
VERDICTS = "\n".join(f"| `{verdict}` | {meaning} |" for verdict, meaning in MEANINGS.items())
OPENING = f"""\
# The claims

The sources are Tim Roughgarden, *CS369N: Beyond Worst-Case Analysis, Lecture #7: Smoothed Analysis*,
and Shiva Kaul and Geoff Gordon, *Anticoncentration Regularizers for Stochastic Combinatorial Problems*:
below, "the lecture" and "the slides". Several of their steps are wrong. This page sets what they say beside
what is true, and `smoothcheck verify` tests each row.

```sh
smoothcheck verify perceptron --profile quick --junit claims.xml --report claims.html
```

| verdict | meaning |
|---|---|
{VERDICTS}

A claim is also vacuous if no samples could have failed its statistical test. A vacuous claim, such as A4,
leaves the exit code at 0, and JUnit and pytest count it as skipped.

Hypothesis searches the deterministic claims. Probabilistic ones are exact tests on independent samples,
and a run of up to 100 claims raises a false alarm with probability at most 1e-6. The profiles `ci` and
`deep` run 3 and 30 times the cases of `quick`.

No row supports Kaul and Gordon's main theorem, polynomial-time recovery from O(S) samples by SMOOTHROUND.
D4, D6 and D8 refute steps of its proof.

## Fast paths

Most solvers try a quick method first and fall back on a sure one, and a result's `path` names the one that
answered. Each problem's `fast-paths` claim, which is no theorem, promises that the quick one gives up on at
most 5% of ordinary input.

| problem | `path`, quickest first |
|---|---|
| two-opt | `floats`; `integers` if any sign needed Python's integers |
| perceptron | `sketch` on a large matrix, or `direct`; `rechecks` and `exact_signs` count a run's fallbacks |
| lp | the method's name; `polished`, the second try of `dual`; `exact`; `eased`, with b moved within `tol` |
| lasso | `working-set-float32` on large data; `working-set`; `active-set` |
| best-subset | `direct`; the claim bounds the nodes |
| smooth-round | `first-bits`; `more-bits`; `redrawn` |
| knapsack | `core` or `rounding`; `pareto` |
| ilp | `given-tree` or `column-order`; `race` |
"""


def _row(*cells):
    return "| " + " | ".join(cell.replace("|", r"\|").replace("*", r"\*") for cell in cells) + " |"


def render():
    lines = [OPENING]
    for name in BUILT_IN:
        lines += [f"## {name}\n", _row("id", "source", "statement", "remarks"), "|---|---|---|---|"]
        for claim in built_in(name).load_claims():
            row = _row(
                claim.id, claim.source, ("FALSE: " if claim.refutes else "") + claim.statement, claim.note
            )
            lines.append(row.replace("FALSE:", "**False:**"))
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
