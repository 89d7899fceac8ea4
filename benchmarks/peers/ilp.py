"""The dynamic program against SciPy's `milp` (HiGHS), on feasible programs of constant branchwidth."""

import math
from functools import partial

import numpy as np

from benchmarks.peers.harness import GAVE_UP, Race
from smoothcheck.problems import ilp

PEER_SECONDS = 5
UPPER = 3


def with_milp(A, b, c, upper):
    from scipy.optimize import Bounds, LinearConstraint, milp

    options = {"mip_rel_gap": 0, "time_limit": PEER_SECONDS}
    rows = LinearConstraint(A, b, b)
    result = milp(-c, integrality=1, bounds=Bounds(0, upper), constraints=rows, options=options)
    return -result.fun if result.status == 0 else GAVE_UP


def races(rng, quick):
    for n in (50,) if quick else (50, 200):
        for kind in ("banded", "mixed-band", "tree", "flow", "one-row"):
            for _ in range(1 if quick else 2):
                A, upper = ilp.PROBLEM.family[kind].build(rng, n)["A"], np.full(n, UPPER)
                program = (A, A @ rng.integers(0, UPPER + 1, n), rng.normal(size=n), upper)
                yield Race(
                    job="ilp, constant width",
                    kind=kind,
                    size=n,
                    ours=partial(ilp.solve, *program),
                    peers={"scipy milp": partial(with_milp, *program)},
                    agree=lambda ours, theirs: math.isclose(ours.objective, theirs, abs_tol=1e-4),
                )
