"""`smooth_round.certify` against HiGHS on the same program. Ours also proves its lead over the runner-up."""

import math
from functools import partial

from benchmarks.peers.harness import GAVE_UP, Race
from smoothcheck.problems import smooth_round
from smoothcheck.problems.regression.families import planted

SIZES = [(16, 4, 16), (24, 6, 24), (24, 6, 18), (32, 8, 32)]
"""D, S and M."""
TIME_LIMIT = 20.0


def with_highs(model):
    from scipy.optimize import Bounds, LinearConstraint, milp

    found = milp(
        model.costs,
        integrality=model.integer,
        bounds=Bounds(model.lower, model.upper),
        constraints=LinearConstraint(model.matrix, model.row_lower, model.row_upper),
        options={"mip_rel_gap": 1e-6, "time_limit": TIME_LIMIT},
    )
    return found.fun if found.success else GAVE_UP


def _ours(program):
    """From the arrays, so that the input checks are timed and nothing is cached."""
    return smooth_round.certify(smooth_round.make_program(*program))


def _agree(ours, theirs):
    return ours.status == "optimal" and math.isclose(ours.objective, theirs, rel_tol=1e-4, abs_tol=1e-5)


def races(rng, quick):
    for columns, s, rows in SIZES[:2] if quick else SIZES:
        for kind, shared in ("gaussian", 0.0), ("correlated", 1.0):
            X, y, h = planted(rng, rows, columns, s, 0.25)
            factor = shared * rng.standard_normal(rows)
            X, y = X + factor[:, None], y + factor * h.sum()
            plain = smooth_round.solve(X, y, s, noise=0).program
            yield Race(
                job="ROUND, k = 3",
                kind=kind,
                size=f"D={columns} S={s} M={rows}",
                ours=partial(_ours, (X, y, s, plain.k, plain.low, plain.high)),
                peers={"HiGHS": partial(with_highs, plain.model())},
                agree=_agree,
            )
