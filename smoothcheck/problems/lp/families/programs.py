"""The adversary's random programs. `FAMILIES` says what each kind is for.

Most are whole and small, where the contract leaves no doubt about the status.
"""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from smoothcheck.core.noise import in_range
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.lp.families import constructions
from smoothcheck.problems.lp.types import INPUTS

T = TypeVar("T")


def pick(rng: Rng, count: int) -> int:
    """One of 0 to count - 1. This is quicker than `rng.integers`."""
    return int(rng.random() * count)


def one_of(rng: Rng, choices: Sequence[T]) -> T:
    return choices[pick(rng, len(choices))]


def _width(rng: Rng, n: int) -> int:
    """A number of columns: mostly few, and sometimes more than there are rows."""
    most = min(n + 1, 8 if rng.random() < 0.7 else 40)
    return int((most + 1) ** rng.random())


def _whole(rng: Rng, low: int, high: int, *shape: int) -> Floats:
    """Whole numbers from low to high, both included."""
    return np.floor(rng.random(shape) * (high - low + 1)) + low


def _signs(rng: Rng, *shape: int) -> Floats:
    return 2 * _whole(rng, 0, 1, *shape) - 1


def _entries(rng: Rng, *shape: int) -> Floats:
    """Whole numbers of either sign, often so few that they tie."""
    reach = one_of(rng, (1, 2, 3, 5, 9))
    return _whole(rng, -reach, reach, *shape)


def _program(A: Floats, b: Floats, c: Floats) -> Instance:
    """The instance. Adding zero turns -0.0 into 0.0."""
    return {"A": np.add(A, 0.0, order="C"), "b": b + 0.0, "c": c + 0.0}


def _shuffled(rng: Rng, A: Floats, b: Floats, c: Floats) -> Instance:
    order = rng.permutation(len(b))
    return _program(A[order], b[order], c)


def _bounded_objective(rng: Rng, A: Floats) -> Floats:
    """An objective that is bounded wherever A x <= b is feasible: a combination of a few rows."""
    return (_whole(rng, 1, 2, len(A)) * (rng.random(len(A)) * len(A) < A.shape[1] + 1)) @ A


def _feasible_sides(rng: Rng, A: Floats, room: int) -> Floats:
    """A right-hand side that a whole point satisfies, with slacks from 0 to `room`."""
    return A @ _whole(rng, -3, 3, A.shape[1]) * pick(rng, 3) + _whole(rng, 0, room, len(A))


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
    return _program(A, _entries(rng, n) + pick(rng, 3), _entries(rng, d))


def degenerate(rng: Rng, n: int) -> Instance:
    d = _width(rng, n)
    A = _entries(rng, n, d)
    A *= np.copysign(1.0, -(A @ rng.standard_normal(d)))[:, None] if rng.random() < 0.7 else 1.0
    slack = rng.random(n) < 0.25
    A[slack] *= -1
    return _program(
        A,
        _feasible_sides(rng, A, 0) + slack,
        _bounded_objective(rng, A) if rng.random() < 0.7 else _entries(rng, d),
    )


def equalities(rng: Rng, n: int) -> Instance:
    d, pairs = _width(rng, n), 1 + pick(rng, min(n // 2, 6))
    A = _entries(rng, n, d)
    if pairs > 2 and rng.random() < 0.5:
        A[2] = A[0] + A[1]
    A[pairs : 2 * pairs] = -A[:pairs]
    b = _feasible_sides(rng, A, 0)
    b[2 * pairs :] += _whole(rng, 0, 3, n - 2 * pairs)
    return _shuffled(rng, A, b, _bounded_objective(rng, A))


def non_negative(rng: Rng, n: int) -> Instance:
    d = max(1, min(_width(rng, n), n // 2))
    A, c = _whole(rng, 0, 9, n - d, d), _whole(rng, 0, 9, d)
    covering = one_of(rng, (0.0, 0.3, 1.0))
    sign = np.where(rng.random(n - d) < covering, -1.0, 1.0)
    b = np.where(sign < 0, -_whole(rng, 0, 9, n - d), _whole(rng, 0, 40, n - d))
    return _program(**constructions.with_signs(A * sign[:, None], b, -c if covering == 1 else c))


def network(rng: Rng, n: int) -> Instance:
    d, rows = _width(rng, n), np.arange(n)
    A = np.zeros((n, d + 1))
    A[rows, rng.integers(d + 1, size=n)] = 1
    A[rows, rng.integers(d + 1, size=n)] -= 1
    A = A[:, :d]
    return _program(A, _feasible_sides(rng, A, 2) - (rng.random(n) * n < 0.5), _bounded_objective(rng, A))


def redundant(rng: Rng, n: int) -> Instance:
    d = _width(rng, n)
    distinct = _entries(rng, 1 + pick(rng, n), d)
    A = distinct[rng.integers(len(distinct), size=n)] * _whole(rng, -1, 3, n, 1)
    b = _feasible_sides(rng, A, 2) - (rng.random(n) * n < 0.4)
    return _program(A, b, _bounded_objective(rng, A))


def rank_deficient(rng: Rng, n: int) -> Instance:
    rank = _width(rng, n)
    A = _entries(rng, n, rank)
    extra = _whole(rng, -1, 1, rank, 1 + pick(rng, 3)) * (rng.random((rank, 1)) * rank < 1.5)
    A = np.hstack([A, A @ extra])[:, rng.permutation(rank + extra.shape[1])]
    c = _bounded_objective(rng, A)
    c[pick(rng, len(c))] += one_of(rng, (0, 0, 1, -1))
    return _program(A, _feasible_sides(rng, A, 3), c)


def flat_objective(rng: Rng, n: int) -> Instance:
    A = _entries(rng, n, _width(rng, n))
    c = A[pick(rng, n)] * (rng.random() < 0.8)
    tilt = 10 ** rng.uniform(-5, -1) * _bounded_objective(rng, A) if rng.random() < 0.5 else 0
    return _program(A, _feasible_sides(rng, A, 5), in_range(c + tilt))


def far_optimum(rng: Rng, n: int) -> Instance:
    if rng.random() < 0.6:
        program = one_of(rng, (gaussian, off_centre, non_negative, small_integers))(rng, n)
        return program | {"b": in_range(program["b"] * 10.0 ** (2 + pick(rng, 9)))}
    # Each variable is a multiple of the one before, so small entries add up to a large optimum.
    d = min(n, 2 + pick(rng, 3))
    chain = np.eye(d) - np.eye(d, k=-1) * _whole(rng, 10, 100, d)
    A = np.vstack([chain, -_whole(rng, 0, 3, n - d, d)])
    b, sign = _whole(rng, 1, 100, n), _signs(rng, d)
    if rng.random() < 0.5:  # The whole region is far away.
        A[:d], b[:d] = -chain, -b[:d]
        return _shuffled(rng, A * sign, b, -sign)
    return _shuffled(rng, A * sign, b, sign)


def polygon(rng: Rng, n: int) -> Instance:
    turn = one_of(rng, (2 * math.pi, math.pi, math.pi / 2))
    angles = turn * np.arange(n) / n
    A = in_range(np.column_stack([np.cos(angles), np.sin(angles)]))
    # The origin lies on the first side, and the optimum is as far round as it can be.
    aim = min(0.97 * math.pi, angles[-1]) * (1 - 0.02 * rng.random())
    program = (A, in_range(1 - A[:, 0]), in_range(np.array([math.cos(aim), math.sin(aim)])))
    return _shuffled(rng, *program) if rng.random() < 0.5 else _program(*program)


def decoys(rng: Rng, n: int) -> Instance:
    d = min(n, 1 + pick(rng, 3) // 2)
    A = np.vstack([-_whole(rng, 1, 9, n - d, d), np.eye(d)])
    b = np.concatenate([_whole(rng, 0, 9, n - d), _whole(rng, 20, 99, d)])
    sign = _signs(rng, d)
    return _shuffled(rng, A * sign, b, sign) if rng.random() < 0.5 else _program(A * sign, b, sign)


def _contradicted(rng: Rng, A: Floats, c: Floats, gap: float) -> Instance:
    """Replaces one row by the opposite of a sum of others."""
    b, others = _feasible_sides(rng, A, 3), pick(rng, min(len(A), A.shape[1] + 1))
    others = max(others, min(1, len(A) - 1))
    A[others], b[others] = -A[:others].sum(axis=0), -b[:others].sum() - gap
    return _shuffled(rng, A, b, c)


def infeasible(rng: Rng, n: int) -> Instance:
    A = _entries(rng, n, _width(rng, n))
    return _contradicted(
        rng, A, _bounded_objective(rng, A), 1.0 if rng.random() < 0.6 else 10 ** rng.uniform(-5, 0)
    )


def _open_along(rng: Rng, n: int) -> tuple[Floats, Floats, Floats]:
    """Rows that all let a ray pass, an objective that rises along it, and the ray."""
    d = _width(rng, n)
    A, c, ray = _entries(rng, n, d), _entries(rng, d), _whole(rng, -1, 1, d)
    lead = pick(rng, d)
    ray[lead] = 1 if rng.random() < 0.5 else -1
    A[A @ ray > 0] *= -1
    c[lead] += (1 - c @ ray) * ray[lead]
    return A, c, ray


def unbounded(rng: Rng, n: int) -> Instance:
    A, c, _ = _open_along(rng, n)
    return _program(A, _feasible_sides(rng, A, 3), c)


def infeasible_and_unbounded(rng: Rng, n: int) -> Instance:
    A, c, ray = _open_along(rng, n)
    lead, used = np.flatnonzero(ray)[0], len(ray) + 1
    A[:used, lead] -= A[:used] @ ray * ray[lead]
    return _contradicted(rng, A, c, 1.0)


def slivers(rng: Rng, n: int) -> Instance:
    """Rows (k, k - 1) and (k + 1, k) meet at an angle of about 1 / (2 k^2)."""
    k = _whole(rng, 5 + pick(rng, 90), 99, n)
    A = np.column_stack([k, k - 1]) * _signs(rng, n, 1)
    b = _whole(rng, -1 if rng.random() < 0.5 else 0, 2, n)
    return _program(A * _signs(rng, 2), b, _entries(rng, 2))


def badly_scaled(rng: Rng, n: int) -> Instance:
    program = one_of(rng, (gaussian, off_centre, non_negative, infeasible))(rng, n)
    A, b, c = (program[key] for key in INPUTS)
    kind, bits = pick(rng, 4), one_of(rng, (7, 7, 18))
    common = 2.0 ** (pick(rng, 4 * bits) - 2 * bits)
    rows = 2.0 ** _whole(rng, -bits, bits, n) if kind == 0 else np.full(n, common if kind == 1 else 1)
    columns = 2.0 ** _whole(rng, -bits, bits, len(c)) if kind == 2 else np.ones(len(c))
    price = common if kind == 3 else 1.0
    return _program(in_range(A * np.outer(rows, columns)), in_range(b * rows), in_range(c * columns * price))


def small_units(rng: Rng, n: int) -> Instance:
    """Scaling a row changes nothing, unless a solver takes small entries for zero."""
    program = one_of(rng, (small_integers, non_negative, off_centre))(rng, n)
    rows = np.where(rng.random(n) < rng.uniform(0.2, 1.5), 2.0 ** -(17 + pick(rng, 17)), 1.0)
    return _program(in_range(program["A"] * rows[:, None]), in_range(program["b"] * rows), program["c"])


def cycling(rng: Rng, n: int) -> Instance:
    program = constructions.cycling(one_of(rng, constructions.CYCLING))
    extra = n - constructions.CYCLING_ROWS
    A = np.vstack([program["A"], _whole(rng, 0, 3, extra, 4)])
    b = np.concatenate([program["b"], _whole(rng, 1, 9, extra)])
    scale = 2.0 ** _whole(rng, -2, 2, n) if rng.random() < 0.5 else np.ones(n)
    return _shuffled(rng, A * scale[:, None], b * scale, program["c"])
