"""What an LP variant's answer must satisfy.

A right answer costs one float solve. Exact arithmetic comes in before any `Violation` is raised, and
where the status must be exactly right and floats can't prove it.
"""

import math
import reprlib
import sys
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact
from smoothcheck.core.errors import Violation
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.lp.contract import oracle, status, terms
from smoothcheck.problems.lp.types import Solution, program_of, rounded

CHECKS = {
    "infeasible-point": "x satisfies every row within tol",
    "suboptimal": "c.x is within tol of the optimum",
    "wrong-status": "x, 'infeasible' or 'unbounded' is the right kind of answer",
}
_DATA_ROUNDING = 2.0**-40
"""The objective may be off by what this relative change of the rows would cause."""
_ROWS_SHOWN, _ENTRIES_SHOWN = 8, 6
_EPSILON = sys.float_info.epsilon


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    """Judges the rows, status and objective. Returns the largest share of a tolerance that is used."""
    A, b, c = program_of(instance)
    if isinstance(answer, str):
        if answer not in ("infeasible", "unbounded"):
            wanted = f"{len(c)} numbers, 'infeasible' or 'unbounded'"
            raise Violation("malformed", f"expected {wanted}, got {reprlib.repr(answer)}")
        said, x = answer, None
    else:
        said, x = "optimal", answers.vector(answer, len(c))
    truth, proved = oracle.proposed(A, b, c)
    with np.errstate(all="ignore"):  # What overflows looks wrong, and is left to exact arithmetic.
        error = shortfall = 0.0
        if x is not None:
            if "infeasible-point" not in setting.skip:
                error = _check_rows(A, b, x, truth, setting.tol)
            shortfall = _shortfall(c, x, truth, setting.tol)
        if truth.status != said or not shortfall <= 1 or (not proved and status.small_and_whole(A, b, c)):
            truth, shortfall = oracle.decided(A, b, c, truth, proved), 0.0
            if truth.status != said and "wrong-status" not in setting.skip:
                _check_status(A, b, c, said, truth, setting)
            if x is not None and truth.status == "optimal" and "suboptimal" not in setting.skip:
                shortfall = _check_objective(A, b, c, x, truth, setting.tol)
    return max(error, shortfall)


def _sizes(A: Floats, b: Floats, x: Floats, known: Floats) -> Floats:
    """The magnitudes of x's entries, for scaling a tolerance.

    They count in full at a vertex. Elsewhere they are cut to 1 more than those of the `known` solution,
    or a variant could widen its tolerance by going far along a direction that changes nothing.
    """
    sizes, most = np.abs(x), 1 + np.abs(known)
    beyond = sizes > most
    return sizes if not beyond.any() or terms.is_determined(A, b, x, beyond) else np.fmin(sizes, most)


def _share(amount: Fraction, allowed: float) -> float:
    """The share of its tolerance that an amount uses."""
    return float(amount / Fraction(allowed)) if amount > 0 else 0.0


def _check_rows(A: Floats, b: Floats, x: Floats, truth: Solution, tol: float) -> float:
    """The largest share of its tolerance that a row uses."""
    known, sizes = oracle.vertex(A, b, truth), np.abs(x)
    at_most = A @ x - b + np.abs(A) @ sizes * (len(x) * _EPSILON)
    least_allowed = terms.allowed(tol, A, b, np.fmin(sizes, 1 + np.abs(known)))
    if (at_most <= least_allowed).all():
        return max(0.0, float((at_most / least_allowed).max())) if tol else 0.0
    sizes = _sizes(A, b, x, known)
    allowed, unnoticed = terms.allowed(tol, A, b, sizes), terms.loose_sides(A, b, sizes)
    own = terms.of_rows(A, b, sizes) - 1
    excess = {
        i: exact.dot(A[i], x) - Fraction(b[i]) for i in np.flatnonzero(~(at_most <= least_allowed)).tolist()
    }
    misses = {
        i: terms.miss(_float(over), float(own[i]), float(unnoticed[i]))
        for i, over in excess.items()
        if over > float(allowed[i])
    }
    if not misses:
        return max(_share(over, allowed[i]) for i, over in excess.items())
    row = max(misses, key=lambda i: misses[i].grossness)
    message = f"x breaks row {row} by {misses[row].amount:.3g}, where {allowed[row]:.2g} is allowed"
    evidence = {"row": row, "excess": _texts([excess[row]])[0]}
    raise Violation("infeasible-point", message, evidence, misses[row])


def _shortfall(c: Floats, x: Floats, truth: Solution, tol: float) -> float:
    """An upper bound, in floats, on the share of its tolerance by which c.x is below the optimum.

    Being above it is no fault: rows that hold only within tol allow that.
    """
    if truth.objective is None:
        return 0.0
    costs = np.abs(c)
    at_most = truth.objective - c @ x + costs @ np.abs(x) * (len(x) * _EPSILON)
    return 0.0 if at_most <= 0 else float(at_most / (tol * (1 + costs @ np.abs(truth.answer))))


def _check_objective(A: Floats, b: Floats, c: Floats, x: Floats, truth: Solution, tol: float) -> float:
    """The share of its tolerance by which c.x is below the optimum."""
    best, y = rounded(truth.point), rounded(truth.multipliers)
    sizes = np.maximum(_sizes(A, b, x, best), np.abs(best))
    allowed = float(terms.allowed(tol, c[None], np.zeros(1), sizes)[0])
    # Where nearly parallel rows meet, the last bits of the data move the optimum by more than tol.
    allowed += min(tol, _DATA_ROUNDING) * float(y @ terms.of_rows(A, b, sizes))
    gap = exact.fractions(c) @ exact.fractions(truth.point) - exact.dot(c, x)
    if not gap > allowed:
        return _share(gap, allowed) if math.isfinite(allowed) else 0.0
    distance = np.minimum(np.abs(x - best), sizes + np.abs(best))
    unnoticed = terms.loose_costs(A, c) @ distance + y @ terms.loose_sides(A, b, sizes)
    miss = terms.miss(_float(gap), float(np.abs(c) @ sizes), float(unnoticed))
    message = f"c.x is {miss.amount:.3g} below the optimum, {truth.objective:.6g} at {_shown(truth.point)}"
    raise Violation("suboptimal", message, _certificate(truth), miss)


def _check_status(A: Floats, b: Floats, c: Floats, said: str, truth: Solution, setting: Setting) -> None:
    if not status.is_wrong(A, b, c, said, truth, setting.tol):
        return
    if truth.status == "infeasible":
        y = rounded(truth.multipliers)
        rows = _listed([str(row) for row in np.flatnonzero(y)], _ROWS_SHOWN)
        fact = f"the program is infeasible: rows {rows} combine to 0 <= {y @ b:.3g}"
    elif truth.status == "unbounded":
        fact = f"the program is unbounded: from {_shown(truth.point)}, c.x grows along {_shown(truth.ray)}"
    else:
        fact = f"the optimum is {truth.objective:.6g}, at {_shown(truth.point)}"
    answered = "returns a point" if said == "optimal" else f"says {said!r}"
    evidence = _certificate(truth) | {"kind": f"{said} for {truth.status}"}
    limit = "" if setting.tol_stated else status.why_only_a_limit(A, b, c, said, truth)
    raise Violation("wrong-status", f"{answered}, but {fact}", evidence, limit=limit)


def _float(amount: Fraction) -> float:
    return float(min(amount, Fraction(sys.float_info.max)))


def _listed(texts: list[str], most: int) -> str:
    return ", ".join(texts if len(texts) <= most else [*texts[:most], "..."])


def _shown(vector: Any) -> str:
    entries = [f"{value:.4g}" for value in (rounded(vector) + 0.0).tolist()]
    return f"({_listed(entries, _ENTRIES_SHOWN)})"


def _texts(rationals: Any) -> list[str]:
    """Python refuses to print very long integers; FLINT doesn't."""
    import flint

    return [str(flint.fmpq(*value.as_integer_ratio())) for value in rationals]


def _certificate(truth: Solution) -> dict[str, Any]:
    """The true status and what shows it, as the text of fractions."""
    parts = {name: getattr(truth, name) for name in ("point", "multipliers", "ray")}
    return {"status": truth.status} | {name: _texts(part) for name, part in parts.items() if part is not None}


def hardness(instance: Instance) -> float:
    """The number of bases: sets of at most d rows, as a variable that no row holds may stay at zero."""
    n, d = instance["A"].shape
    return float(min(math.comb(n + d, d), 10**300))
