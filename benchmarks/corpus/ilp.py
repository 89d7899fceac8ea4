"""Variants for bounded integer programs."""

import itertools

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from benchmarks.corpus import correct, faulty, limit


def _dynamic_program(A, b, c, upper, *, floor=-np.inf, beam=None, dtype=np.int64, signed=True):
    reach = A * upper
    best = {(0,) * len(b): (0.0, ())}
    for j, column in enumerate(A.T):
        low = np.minimum(reach[:, j + 1 :], 0).sum(axis=1) if signed else 0
        high, grown = np.maximum(reach[:, j + 1 :], 0).sum(axis=1), {}
        for sums, (value, x) in best.items():
            totals = (sums + np.outer(range(upper[j] + 1), column)).astype(dtype)
            for amount in np.flatnonzero(((b - totals >= low) & (b - totals <= high)).all(axis=1)).tolist():
                key, gain = tuple(totals[amount].tolist()), value + amount * c[j]
                if gain > grown.get(key, (floor,))[0]:
                    grown[key] = (gain, (*x, amount))
        best = dict(sorted(grown.items(), key=lambda entry: -entry[1][0])[:beam])
    return next(iter(best.values()))[1] if best else "infeasible"


@correct("ilp", "dictionary of sums")
def dictionary(A, b, c, upper):
    return _dynamic_program(A, b, c, upper)


@correct("ilp", "slow enumeration, generator")
def enumeration(A, b, c, upper):
    best = -np.inf
    yield "infeasible"
    for x in itertools.product(*(range(bound + 1) for bound in upper)):
        if (A @ x == b).all() and c @ x > best:
            best = c @ x
            yield x


@faulty("ilp", "pruning that assumes a non-negative matrix")
def unsigned_pruning(A, b, c, upper):
    return _dynamic_program(A, b, c, upper, signed=False)


@faulty("ilp", "a finite stand-in for minus infinity; rare")
def sentinel(A, b, c, upper):
    return _dynamic_program(A, b, c, upper, floor=-1e9)


@faulty("ilp", "heuristic pruning")
def beam(A, b, c, upper):
    return _dynamic_program(A, b, c, upper, beam=100)


@limit("ilp", "narrow integers; rare")
def int32_sums(A, b, c, upper):
    return _dynamic_program(A, b, c, upper, dtype=np.int32)


@faulty("ilp", "narrow integers in the answer; rare")
def int8_answer(A, b, c, upper):
    x = _dynamic_program(A, b, c, upper)
    return x if isinstance(x, str) else np.array(x).astype(np.int8)


@faulty("ilp", "drops dependent rows without testing their right-hand side")
def independent_rows(A, b, c, upper):
    kept = [0]
    for i in range(1, len(A)):
        if np.linalg.matrix_rank(A[[*kept, i]]) > np.linalg.matrix_rank(A[kept]):
            kept.append(i)
    return _dynamic_program(A[kept], b[kept], c, upper)


@faulty("ilp", "off by one: a zero bound is read as one")
def at_least_binary(A, b, c, upper):
    return _dynamic_program(A, b, c, np.maximum(upper, 1))


@limit("ilp", "tolerance: a float solver at its default gap, rounded")
def float_solver(A, b, c, upper):
    result = milp(-c, integrality=1, bounds=Bounds(0, upper), constraints=LinearConstraint(A, b, b))
    return "infeasible" if result.x is None else np.rint(result.x)
