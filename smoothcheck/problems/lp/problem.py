"""Linear programming as a `Problem`."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from smoothcheck.core.options import Option, Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance, Result
from smoothcheck.problems.lp import contract, families, files, ordinary, picture
from smoothcheck.problems.lp.solution import MAX_PIVOTS, METHODS, RULES
from smoothcheck.problems.lp.solver import solve

if TYPE_CHECKING:
    from smoothcheck.core.claims import Claim

_TEMPLATE = '''\
from fractions import Fraction

import numpy as np

import smoothcheck


def solve(A, b, c):
    """The criss-cross method in exact fractions, with x = (u - v) and u, v >= 0."""
    n, d = A.shape
    table = np.block([[A, -A, np.eye(n), b[:, None]], [-c, c, np.zeros(n + 1)]])
    table = np.array([[Fraction(value) for value in row] for row in table.tolist()])
    basis, has_ray = list(range(2 * d, 2 * d + n)), False
    for _ in range(20_000 // (n * d)):  # It can take exponentially many pivots.
        negative = [j for j, value in zip(basis, table[:n, -1]) if value < 0]
        improving = [j for j in range(2 * d + n) if table[n, j] < 0]
        if not negative + improving:
            values = dict(zip(basis, table[:n, -1]))
            return "unbounded" if has_ray else [values.get(j, 0) - values.get(d + j, 0) for j in range(d)]
        first = min(negative + improving)
        if first in negative:
            row = basis.index(first)
            column = next((j for j in range(2 * d + n) if table[row, j] < 0), None)
            if column is None:
                return "infeasible"
        else:
            column = first
            row = min((i for i in range(n) if table[i, column] > 0), key=basis.__getitem__, default=None)
            if row is None:  # Unbounded if feasible, which is all that is left to find out.
                table[n], has_ray = Fraction(0), True
                continue
        pivot = table[row] / table[row, column]
        used = np.flatnonzero(pivot)
        for i in np.flatnonzero(table[:, column]):
            table[i, used] -= table[i, column] * pivot[used]
        table[row], basis[row] = pivot, column
    raise smoothcheck.Skip("too many pivots")
'''


def _run(method: str, instance: Instance, setting: Setting) -> Result:
    start = instance.get("start") if method == "shadow" else None
    A, b, c, options = instance["A"], instance["b"], instance["c"], setting.options
    return solve(A, b, c, method=method, start=start, tol=options["tol"], max_pivots=options["max_pivots"])


def _simplify(instance: Instance) -> Iterator[Instance]:
    """Drops the starting objective, which no variant sees, and moves the origin onto a row."""
    if "start" in instance:
        yield {key: instance[key] for key in families.INPUTS}
    A, b = instance["A"], instance["b"]
    for i, j in np.argwhere(A * b[:, None])[:40].tolist():
        moved = b - A[:, j] * (b[i] / A[i, j])
        moved[i] = 0
        if np.count_nonzero(moved) < np.count_nonzero(b):
            yield instance | {"b": moved}


def _claims() -> "Sequence[Claim]":
    from smoothcheck.problems.lp.claims import CLAIMS

    return CLAIMS


PROBLEM = Problem(
    name="lp",
    summary="linear programming: maximise c.x subject to A x <= b, with x free",
    inputs={
        "A": "n x d matrix",
        "b": "n right-hand sides, of any sign",
        "c": "d costs, to be maximised",
    },
    returns="an optimal x, or 'infeasible' or 'unbounded'",
    checks=contract.CHECKS,
    check=contract.check,
    tol=1e-6,
    passes_agree=True,
    hardness=contract.hardness,
    scales=ordinary.scales,
    template=_TEMPLATE,
    options={
        "method": Option(METHODS, "the built-in method: by default dual for `solve`, shadow for `measure`"),
        "tol": Option(float, "a built-in method's certificate may miss by this; 0 decides exactly", 1e-9),
        "max_pivots": Option(int, "steps after which a built-in method is undecided", MAX_PIVOTS),
    },
    families=families.FAMILIES,
    perturb=families.NOISE,
    unit="rows",
    axes={"A": ("rows", "columns"), "b": ("rows",), "c": ("columns",), "start": ("columns",)},
    sizes=(1, 300),
    repair=families.repair,
    mutate=families.mutate,
    simplify=_simplify,
    solvers={method: functools.partial(_run, method) for method in (*RULES, "dual")},
    solver_option="method",
    showcase={
        "family": "klee-minty-shadow",
        "size": (8, 12, 16, 20),
        "sigma": (0, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2),
        "samples": 100,
    },
    claims=_claims,
    solve_file=files.solve_file,
    read=files.read,
    export=files.export,
    draw=picture.draw,
)
