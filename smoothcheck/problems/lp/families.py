"""The adversary's programs, and the noise that is added to them.

Most are whole and small, where the contract leaves no doubt about the status.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from smoothcheck.core.adversary import Build, Family
from smoothcheck.core.noise import in_range, nudge
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.lp import constructions

INPUTS = ("A", "b", "c")


def _pick(rng: Rng, count: int) -> int:
    return int(rng.random() * count)


def _width(rng: Rng, n: int) -> int:
    """A number of columns: mostly few, and sometimes more than there are rows."""
    most = min(n + 1, 8 if rng.random() < 0.7 else 40)
    return int((most + 1) ** rng.random())


def _whole(rng: Rng, low: int, high: int, *shape: int) -> Floats:
    return np.floor(rng.random(shape) * (high - low + 1)) + low


def _entries(rng: Rng, *shape: int) -> Floats:
    """Whole numbers of either sign, often so few that they tie."""
    reach = (1, 2, 3, 5, 9)[_pick(rng, 5)]
    return _whole(rng, -reach, reach, *shape)


def _program(A: Floats, b: Floats, c: Floats) -> Instance:
    """Adding zero turns -0.0 into 0.0."""
    return {"A": np.add(A, 0.0, order="C"), "b": b + 0.0, "c": c + 0.0}


def _shuffled(rng: Rng, A: Floats, b: Floats, c: Floats) -> Instance:
    order = rng.permutation(len(b))
    return _program(A[order], b[order], c)


def _bounded(rng: Rng, A: Floats) -> Floats:
    """An objective that is bounded wherever A x <= b is feasible: a combination of a few rows."""
    return (_whole(rng, 1, 2, len(A)) * (rng.random(len(A)) * len(A) < A.shape[1] + 1)) @ A


def _around(rng: Rng, A: Floats, room: int) -> Floats:
    """A right-hand side that a whole point satisfies, with slacks from 0 to `room`."""
    return A @ _whole(rng, -3, 3, A.shape[1]) * _pick(rng, 3) + _whole(rng, 0, room, len(A))


def gaussian(rng: Rng, n: int) -> Instance:
    d = _width(rng, n)
    return _program(rng.standard_normal((n, d)), np.ones(n), rng.standard_normal(d))


def off_centre(rng: Rng, n: int) -> Instance:
    d = _width(rng, n)
    A = rng.standard_normal((n, d))
    b = A @ rng.normal(0, 10 ** rng.uniform(-1, 2), d) + rng.uniform(-0.1 if rng.random() < 0.3 else 0, 1, n)
    return _program(A, b, rng.standard_normal(d))


def small_integers(rng: Rng, n: int) -> Instance:
    d = _width(rng, n)
    A = _entries(rng, n, d) * (rng.random((n, d)) < 0.4 + rng.random())
    return _program(A, _entries(rng, n) + _pick(rng, 3), _entries(rng, d))


def degenerate(rng: Rng, n: int) -> Instance:
    d = _width(rng, n)
    A = _entries(rng, n, d)
    A *= np.copysign(1.0, -(A @ rng.standard_normal(d)))[:, None] if rng.random() < 0.7 else 1.0
    slack = rng.random(n) < 0.25
    A[slack] *= -1
    return _program(
        A, _around(rng, A, 0) + slack, _bounded(rng, A) if rng.random() < 0.7 else _entries(rng, d)
    )


def equalities(rng: Rng, n: int) -> Instance:
    d, pairs = _width(rng, n), 1 + _pick(rng, min(n // 2, 6))
    A = _entries(rng, n, d)
    if pairs > 2 and rng.random() < 0.5:
        A[2] = A[0] + A[1]
    A[pairs : 2 * pairs] = -A[:pairs]
    b = _around(rng, A, 0)
    b[2 * pairs :] += _whole(rng, 0, 3, n - 2 * pairs)
    return _shuffled(rng, A, b, _bounded(rng, A))


def non_negative(rng: Rng, n: int) -> Instance:
    d = max(1, min(_width(rng, n), n // 2))
    A, c = _whole(rng, 0, 9, n - d, d), _whole(rng, 0, 9, d)
    covering = (0.0, 0.3, 1.0)[_pick(rng, 3)]
    sign = np.where(rng.random(n - d) < covering, -1.0, 1.0)
    b = np.where(sign < 0, -_whole(rng, 0, 9, n - d), _whole(rng, 0, 40, n - d))
    return _program(**constructions.with_signs(A * sign[:, None], b, -c if covering == 1 else c))


def network(rng: Rng, n: int) -> Instance:
    d, rows = _width(rng, n), np.arange(n)
    A = np.zeros((n, d + 1))
    A[rows, rng.integers(d + 1, size=n)] = 1
    A[rows, rng.integers(d + 1, size=n)] -= 1
    A = A[:, :d]
    return _program(A, _around(rng, A, 2) - (rng.random(n) * n < 0.5), _bounded(rng, A))


def redundant(rng: Rng, n: int) -> Instance:
    d = _width(rng, n)
    distinct = _entries(rng, 1 + _pick(rng, n), d)
    A = distinct[rng.integers(len(distinct), size=n)] * _whole(rng, -1, 3, n, 1)
    b = _around(rng, A, 2) - (rng.random(n) * n < 0.4)
    return _program(A, b, _bounded(rng, A))


def rank_deficient(rng: Rng, n: int) -> Instance:
    rank = _width(rng, n)
    A = _entries(rng, n, rank)
    extra = _whole(rng, -1, 1, rank, 1 + _pick(rng, 3)) * (rng.random((rank, 1)) * rank < 1.5)
    A = np.hstack([A, A @ extra])[:, rng.permutation(rank + extra.shape[1])]
    c = _bounded(rng, A)
    c[_pick(rng, len(c))] += (0, 0, 1, -1)[_pick(rng, 4)]
    return _program(A, _around(rng, A, 3), c)


def flat_objective(rng: Rng, n: int) -> Instance:
    A = _entries(rng, n, _width(rng, n))
    c = A[_pick(rng, n)] * (rng.random() < 0.8)
    tilt = 10 ** rng.uniform(-5, -1) * _bounded(rng, A) if rng.random() < 0.5 else 0
    return _program(A, _around(rng, A, 5), in_range(c + tilt))


def far_optimum(rng: Rng, n: int) -> Instance:
    if rng.random() < 0.6:
        program = (gaussian, off_centre, non_negative, small_integers)[_pick(rng, 4)](rng, n)
        return program | {"b": in_range(program["b"] * 10.0 ** (2 + _pick(rng, 9)))}
    # Each variable is a multiple of the one before, so small entries add up to a large optimum.
    d = min(n, 2 + _pick(rng, 3))
    chain = np.eye(d) - np.eye(d, k=-1) * _whole(rng, 10, 100, d)
    A = np.vstack([chain, -_whole(rng, 0, 3, n - d, d)])
    b, sign = _whole(rng, 1, 100, n), 2 * _whole(rng, 0, 1, d) - 1
    if rng.random() < 0.5:  # The whole region is far away.
        A[:d], b[:d] = -chain, -b[:d]
        return _shuffled(rng, A * sign, b, -sign)
    return _shuffled(rng, A * sign, b, sign)


def polygon(rng: Rng, n: int) -> Instance:
    turn = (2 * math.pi, math.pi, math.pi / 2)[_pick(rng, 3)]
    angles = turn * np.arange(n) / n
    A = in_range(np.column_stack([np.cos(angles), np.sin(angles)]))
    # The origin lies on the first side, and the optimum is as far round as it can be.
    aim = min(0.97 * math.pi, angles[-1]) * (1 - 0.02 * rng.random())
    program = (A, in_range(1 - A[:, 0]), in_range(np.array([math.cos(aim), math.sin(aim)])))
    return _shuffled(rng, *program) if rng.random() < 0.5 else _program(*program)


def decoys(rng: Rng, n: int) -> Instance:
    d = min(n, 1 + _pick(rng, 3) // 2)
    A = np.vstack([-_whole(rng, 1, 9, n - d, d), np.eye(d)])
    b = np.concatenate([_whole(rng, 0, 9, n - d), _whole(rng, 20, 99, d)])
    sign = 2 * _whole(rng, 0, 1, d) - 1
    return _shuffled(rng, A * sign, b, sign) if rng.random() < 0.5 else _program(A * sign, b, sign)


def _contradicted(rng: Rng, A: Floats, c: Floats, gap: float) -> Instance:
    """Replaces one row by the opposite of a sum of others."""
    b, others = _around(rng, A, 3), _pick(rng, min(len(A), A.shape[1] + 1))
    others = max(others, min(1, len(A) - 1))
    A[others], b[others] = -A[:others].sum(axis=0), -b[:others].sum() - gap
    return _shuffled(rng, A, b, c)


def infeasible(rng: Rng, n: int) -> Instance:
    A = _entries(rng, n, _width(rng, n))
    return _contradicted(rng, A, _bounded(rng, A), 1.0 if rng.random() < 0.6 else 10 ** rng.uniform(-5, 0))


def _open_along(rng: Rng, n: int) -> tuple[Floats, Floats, Floats]:
    """Rows that all let a ray pass, an objective that rises along it, and the ray."""
    d = _width(rng, n)
    A, c, ray = _entries(rng, n, d), _entries(rng, d), _whole(rng, -1, 1, d)
    lead = _pick(rng, d)
    ray[lead] = 1 if rng.random() < 0.5 else -1
    A[A @ ray > 0] *= -1
    c[lead] += (1 - c @ ray) * ray[lead]
    return A, c, ray


def unbounded(rng: Rng, n: int) -> Instance:
    A, c, _ = _open_along(rng, n)
    return _program(A, _around(rng, A, 3), c)


def infeasible_and_unbounded(rng: Rng, n: int) -> Instance:
    A, c, ray = _open_along(rng, n)
    lead, used = np.flatnonzero(ray)[0], len(ray) + 1
    A[:used, lead] -= A[:used] @ ray * ray[lead]
    return _contradicted(rng, A, c, 1.0)


def slivers(rng: Rng, n: int) -> Instance:
    """Rows (k, k - 1) and (k + 1, k) meet at an angle of about 1 / (2 k^2)."""
    k = _whole(rng, 5 + _pick(rng, 90), 99, n)
    A = np.column_stack([k, k - 1]) * (2 * _whole(rng, 0, 1, n, 1) - 1)
    b = _whole(rng, -(rng.random() < 0.5), 2, n)
    return _program(A * (2 * _whole(rng, 0, 1, 2) - 1), b, _entries(rng, 2))


def badly_scaled(rng: Rng, n: int) -> Instance:
    program = (gaussian, off_centre, non_negative, infeasible)[_pick(rng, 4)](rng, n)
    A, b, c = (program[key] for key in INPUTS)
    kind, bits = _pick(rng, 4), (7, 7, 18)[_pick(rng, 3)]
    common = 2.0 ** (_pick(rng, 4 * bits) - 2 * bits)
    rows = 2.0 ** _whole(rng, -bits, bits, n) if kind == 0 else np.full(n, common if kind == 1 else 1)
    columns = 2.0 ** _whole(rng, -bits, bits, len(c)) if kind == 2 else np.ones(len(c))
    price = common if kind == 3 else 1.0
    return _program(in_range(A * np.outer(rows, columns)), in_range(b * rows), in_range(c * columns * price))


def small_units(rng: Rng, n: int) -> Instance:
    """Scaling a row changes nothing, unless a solver takes small entries for zero."""
    program = (small_integers, non_negative, off_centre)[_pick(rng, 3)](rng, n)
    rows = np.where(rng.random(n) < rng.uniform(0.2, 1.5), 2.0 ** -(17 + _pick(rng, 17)), 1.0)
    return _program(in_range(program["A"] * rows[:, None]), in_range(program["b"] * rows), program["c"])


def cycling(rng: Rng, n: int) -> Instance:
    program = constructions.cycling(constructions.CYCLING[_pick(rng, len(constructions.CYCLING))])
    extra = n - constructions.CYCLING_ROWS
    A = np.vstack([program["A"], _whole(rng, 0, 3, extra, 4)])
    b = np.concatenate([program["b"], _whole(rng, 1, 9, extra)])
    scale = 2.0 ** _whole(rng, -2, 2, n) if rng.random() < 0.5 else np.ones(n)
    return _shuffled(rng, A * scale[:, None], b * scale, program["c"])


def _cube(make: Callable[[int], Instance]) -> Build:
    return lambda rng, n: make(n // 2)


def _example(name: str) -> Family:
    summary, rows = f"{name.title().replace('Mck', 'McK')}'s example of cycling", constructions.CYCLING_ROWS
    return Family(name, lambda rng, n: constructions.cycling(name), summary, [rows], verbatim=True)


_ANY = 2**31
FAMILIES = (
    Family("gaussian", gaussian, "Gaussian rows around the origin"),
    Family("off-centre", off_centre, "Gaussian rows around another point, so Phase I is needed"),
    Family("small-integers", small_integers, "sparse whole entries, with any status"),
    Family("degenerate", degenerate, "most rows pass through one vertex"),
    Family("equalities", equalities, "equations as pairs of rows, some dependent", range(2, _ANY)),
    Family("non-negative", non_negative, "packing and covering, with x >= 0 as rows"),
    Family("network", network, "differences of two variables: ties everywhere"),
    Family("redundant", redundant, "parallel, opposite, duplicate and zero rows"),
    Family("rank-deficient", rank_deficient, "duplicate, dependent and zero columns"),
    Family("flat-objective", flat_objective, "c is zero, or parallel to a face, or nearly"),
    Family("far-optimum", far_optimum, "optima up to 1e12 away, beyond any big M", weight=2),
    Family("polygon", polygon, "a many-sided polygon with the optimum on its far side"),
    Family(
        "decoys", decoys, "many rows near the origin, and only the farthest, often the last, matter", weight=2
    ),
    Family("infeasible", infeasible, "a few rows contradict each other, at times narrowly"),
    Family("unbounded", unbounded, "a planted ray"),
    Family("infeasible-and-unbounded", infeasible_and_unbounded, "a ray, but no feasible point"),
    Family("slivers", slivers, "whole rows that are almost parallel"),
    Family("badly-scaled", badly_scaled, "rows, columns or costs in very different units", weight=2),
    Family("small-units", small_units, "some or all rows in units of 1e-5 to 1e-10"),
    Family("cycling", cycling, "the cycling examples, reordered and rescaled", range(7, _ANY)),
    *map(_example, constructions.CYCLING),
    Family(
        "klee-minty-shadow",
        _cube(constructions.klee_minty_shadow),
        "2^d - 1 shadow pivots, with d = size / 2",
        range(2, 33, 2),
        verbatim=True,
    ),
    Family(
        "klee-minty-dantzig",
        _cube(constructions.klee_minty_dantzig),
        "2^d - 1 pivots by Dantzig's rule, with d = size / 2",
        range(2, 35, 2),
        verbatim=True,
    ),
    Family(
        "klee-minty-bland",
        _cube(constructions.klee_minty_bland),
        "exponentially many pivots by Bland's rule, with d = size / 2",
        range(2, 35, 2),
        verbatim=True,
    ),
    Family(
        "goldfarb",
        _cube(constructions.goldfarb),
        "a cube with 2^d vertices in its shadow on the last two coordinates",
        range(4, 25, 2),
        verbatim=True,
    ),
)


def _perturb(keys: str, instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Gaussian noise on each entry. A row or column of zeros takes no part in the program, and stays so."""
    noisy = {key: in_range(instance[key] + rng.normal(0, sigma, instance[key].shape)) for key in keys}
    if "A" in noisy and not (A := instance["A"]).all():
        noisy["A"] = np.where(np.outer(A.any(axis=1), A.any(axis=0)), noisy["A"], 0.0)
    return instance | noisy


NOISE = {name: functools.partial(_perturb, keys) for name, keys in (("both", "Ab"), ("A", "A"), ("b", "b"))}


def repair(instance: Instance) -> Instance | None:
    if not instance["A"].size or not all(np.isfinite(instance[key]).all() for key in INPUTS):
        return None
    return instance | {key: in_range(instance[key]) for key in INPUTS}


def mutate(instance: Instance, rng: Rng) -> Instance:
    """Changes one entry or row, within the array's present range, so that noise can't be outgrown."""
    key = "AAbc"[_pick(rng, 4)]
    values = instance[key]
    if rng.random() < 0.5 and (values == np.rint(values)).all():
        changed = values.copy()
        changed.flat[_pick(rng, values.size)] += (-1, 1)[_pick(rng, 2)]
    else:
        changed = nudge(values, rng)
    reach = float(np.abs(values).max()) or 1.0
    return instance | {key: in_range(np.clip(changed, -reach, reach))}
