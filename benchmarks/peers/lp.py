"""The default method against DAQP, and the shadow rule against HiGHS."""

import math
from functools import partial

import numpy as np

from benchmarks.peers.harness import Race
from smoothcheck.problems import lp

SIZES = ((50, 5), (200, 20), (1000, 50), (5000, 100))


def uniform(rng, n, d):
    return rng.normal(size=(n, d)), np.ones(n), rng.normal(size=d)


def off_centre(rng, n, d):
    """The origin is infeasible."""
    A = rng.normal(size=(n, d))
    return A, A @ rng.normal(size=d) + rng.uniform(0.5, 1.5, n), rng.normal(size=d)


def correlated(rng, n, d):
    A = rng.normal(size=(n, d)) + 2 * rng.normal(size=(n, 1))
    return A, np.ones(n), rng.normal(size=d)


def with_daqp(A, b, c):
    """DAQP solves an LP by proximal steps when it is given no Hessian."""
    import daqp

    lower, kinds, costs = np.full(len(b), -1e30), np.zeros(len(b), np.intc), -c
    return lambda: c @ daqp.solve(None, costs, A, b, lower, kinds)[0]


def with_highs(A, b, c):
    """HiGHS is quickest on the dual, min b.y with A^T y = c, and with presolve off."""
    import highspy

    (n, d), highs = A.shape, highspy.Highs()
    for option, value in {"output_flag": False, "presolve": "off", "solver": "simplex", "threads": 1}.items():
        highs.setOptionValue(option, value)
    starts, rows = np.arange(0, n * d + 1, d, dtype=np.int32), np.tile(np.arange(d, dtype=np.int32), n)
    bounds, continuous = (np.zeros(n), np.full(n, np.inf), c, c), np.zeros(n, np.int32)

    def run():
        highs.passModel(n, d, n * d, 1, 1, 0.0, b, *bounds, starts, rows, A.ravel(), continuous)
        highs.run()
        return highs.getObjectiveValue()

    return run


def _agree(ours, theirs):
    return ours.status == "optimal" and math.isclose(ours.objective, theirs, rel_tol=1e-5, abs_tol=1e-6)


def races(rng, quick):
    for n, d in SIZES[:2] if quick else SIZES:
        for make in (uniform, off_centre, correlated):
            for _ in range(1 if quick or n > 200 else 3):
                program = make(rng, n, d)
                race = partial(Race, kind=make.__name__.replace("_", "-"), size=f"{n}x{d}", agree=_agree)
                yield race(
                    job="LP default",
                    ours=partial(lp.solve, *program),
                    peers={"DAQP": with_daqp(*program)},
                    target=2,
                    aggregate="geometric mean",
                )
                yield race(
                    job="LP shadow",
                    ours=partial(lp.solve, *program, method="shadow"),
                    peers={"HiGHS": with_highs(*program)},
                    target=2.5,
                )
