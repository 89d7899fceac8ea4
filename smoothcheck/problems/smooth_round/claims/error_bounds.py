"""What the grid, the noise and the truncation can each cost, and all three together."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import SLIDES, Evidence, claim, require
from smoothcheck.core.sampling import between
from smoothcheck.core.trial import Trial, for_all, generators
from smoothcheck.core.types import Floats, Rng
from smoothcheck.problems.smooth_round.claims.strategies import SparseFit, sparse_fits
from smoothcheck.problems.smooth_round.solver import adaptive, smoothing, solve
from smoothcheck.problems.smooth_round.types.program import Program, make_program

_ROUNDING = 1e-12
"""The error allowed in a loss that is worked out in floats, on data of about 1."""


def _require_within(what: str, error: float | Fraction, bound: float | Fraction, formula: str) -> Evidence:
    require(error <= bound, f"{what} is {float(error):.6g}, above its bound of {float(bound):.6g}")
    share = max(0.0, float(error / bound))
    return Evidence(f"at most {share:.0%} of the bound", formula, tightness=share)


def _nearest_grid_point(h: Floats, s: int, k: int) -> Floats:
    """The solver's nearest grid point: with X = I and y = h, the loss is the distance from h."""
    return adaptive.certify(make_program(np.eye(len(h)), h, s, k, *smoothing.box(h, 0, k))).h


def _grid_loss_bound(X: Floats, s: int, k: int) -> float:
    """The bound Eg on what moving to the grid adds to the loss."""
    return float(np.sort(np.abs(X).mean(axis=0))[-s:].sum()) / 2 ** (k + 1)


def _stated_error(program: Program, bits: int) -> Fraction:
    """E, worked out apart from `Truncated.error`. Rounding the tilt adds W / M to the bracket."""
    sides = sorted(
        max(abs(a), abs(b)) for a, b in zip(program.low.tolist(), program.high.tolist(), strict=True)
    )
    W = Fraction(sum(sides[-program.s :]), 2**program.k)
    tilted = W / len(program.y) if program.tilt.any() else 0
    return (W + Fraction(1, 2**program.k) + tilted) / Fraction(2) ** (bits + 1)


@claim("D2", source=f"{SLIDES}, steps 1 to 3")
@for_all(fit=sparse_fits, rng=generators(), cases=60)
def loss_is_near_that_of_any_sparse_fit_in_the_box(fit: SparseFit, rng: Rng) -> Evidence:
    """SMOOTHROUND's loss is within Eg + 2E + 2 |rho|_1 / M of that of any sparse h in the box.

    The slides say only that the programs are nearly the same.
    """
    X, y, h, s, k = fit
    radius = float(np.abs(h - smoothing.lasso_seed(X, y, 1, lam=0.05))[h != 0].max())
    noise, bits = 0.3 * rng.random() ** 6, between(rng, 1, 12)
    solution = solve(X, y, s, k=k, radius=radius, noise=noise, tilt=0, lam=0.05, max_bits=bits, seed=bits)
    rho = float(np.abs(solution.program.y - y).mean())
    excess = float(np.abs(X @ solution.h - y).mean() - np.abs(X @ h - y).mean())
    bound = _grid_loss_bound(X, s, k) + 2 * float(solution.certificate.error) + 2 * rho
    return _require_within("the output's excess loss", excess, bound, "Eg + 2E + 2 |rho|_1 / M")


@claim("D2-grid", source=f"{SLIDES}, step 1")
@for_all(fit=sparse_fits, cases=50)
def nearest_grid_point_is_close_and_keeps_the_support(fit: SparseFit) -> Evidence:
    """The nearest grid point is within sqrt(S) 2^-(k+1), and keeps every entry above 2^-(k+1)."""
    _, _, h, s, k = fit
    nearest, half_step = _nearest_grid_point(h, s, k), 2.0 ** -(k + 1)
    if (np.abs(h[h != 0]) > half_step).all():
        require(np.array_equal(nearest != 0, h != 0), f"the grid changed the support of {h}")
    distance, bound = float(np.linalg.norm(h - nearest)), math.sqrt(s) * half_step
    return _require_within("the distance to the grid", distance, bound, "sqrt(S) 2^-(k+1)")


@claim("D2-loss", source=f"{SLIDES}, step 1")
@for_all(fit=sparse_fits, cases=50)
def grid_changes_the_loss_little(fit: SparseFit) -> Evidence:
    """Moving to the grid changes the loss by at most Eg = 2^-(k+1) C_S.

    C_S is the sum of the S largest column means of |X|.
    """
    X, y, h, s, k = fit
    program = make_program(X, y, s, k, *smoothing.box(h, 0, k))
    change = abs(program.loss(h) - program.loss(_nearest_grid_point(h, s, k)))
    bound = _grid_loss_bound(X, s, k) + _ROUNDING
    return _require_within("the grid's change in loss", change, bound, "Eg = 2^-(k+1) C_S")


@claim("D2-perturbation", source=f"{SLIDES}, step 2")
def noise_changes_the_loss_little(trial: Trial) -> Evidence | None:
    """Noise rho ~ N(0, r^2 I) on y changes the loss by at most |rho|_1 / M."""
    from scipy.special import chdtri

    @for_all(fit=sparse_fits, noise=st.floats(1e-3, 1), rng=generators(), cases=60)
    def change_is_bounded(fit: SparseFit, noise: float, rng: Rng) -> Evidence:
        X, y, h, s, k = fit
        plain = make_program(X, y, s, k, *smoothing.box(h, 1, k))
        noisy = smoothing.smoothed(plain, noise, 0, rng)
        change, bound = abs(noisy.loss(h) - plain.loss(h)), float(np.abs(noisy.y - y).mean()) + _ROUNDING
        return _require_within("the noise's change in loss", change, bound, "|rho|_1 / M")

    # That rho has the variance asked for is a matter of chance: a chi-squared test on independent draws.
    program = make_program(np.ones((7, 1)), np.arange(7), 1, 0, [0], [1])
    levels = 10 ** trial.rng.uniform(-3, 0, trial.count(200))
    rho = np.ravel([(smoothing.smoothed(program, r, 0, trial.rng).y - program.y) / r for r in levels])
    trial.cases += len(levels)
    tail = trial.alpha() / 2
    require(
        chdtri(len(rho), 1 - tail) <= rho @ rho <= chdtri(len(rho), tail),
        f"the noise has {np.mean(rho**2):.3g} times the variance that was asked for",
    )
    return change_is_bounded(trial)


@claim("D2-truncation", source=f"{SLIDES}, step 3")
@for_all(fit=sparse_fits, tilted=st.booleans(), rng=generators(), cases=80)
def truncation_changes_the_loss_little(fit: SparseFit, tilted: bool, rng: Rng) -> Evidence:
    """Truncation to b bits changes the loss by at most E = 2^-(b+1) (W + 2^-k), W the largest |h|_1.

    A tilt is rounded with the data, and then E grows by 2^-(b+1) W / M.
    """
    X, y, h, s, k = fit
    tilt = rng.uniform(-1, 1, len(h)) if tilted else None
    program = make_program(X, y, s, k, *smoothing.box(h, 0.5, k), tilt)
    corner = np.select([h > 0, h < 0], [program.high, program.low])
    seen = []
    for bits in 0, between(rng, 1, 8), between(rng, 9, 40):
        truncated = program.truncated(bits)
        require(truncated.error == _stated_error(program, bits), f"E is {float(truncated.error):.6g}")
        change = abs(program.value(corner) - truncated.unit * truncated.cost(corner))
        seen.append(
            _require_within("the truncation's change", change, truncated.error, "E = 2^-(b+1) (W + 2^-k)")
        )
    return max(seen, key=lambda evidence: evidence.tightness)


@claim("D8", source=f"{SLIDES}, step 1", refutes=True)
def grid_error_falls_only_polynomially(trial: Trial) -> Evidence:
    """Polynomially many grid values leave an exponentially small error.

    K values across a width of 2R leave an error of at least R / K. An inverse-polynomial error
    is enough to keep the support (D2-grid).
    """
    products, finest = [], 24

    def midway_between_grid_points(k: int) -> None:
        program = make_program([[1]], [0.5 + 2.0 ** -(k + 1)], 1, k, *smoothing.box(np.zeros(1), 1, k))
        error, values = abs(adaptive.certify(program).h[0] - program.y[0]), int(program.choices[0])
        require(Fraction(1, values) <= error <= Fraction(2, values), f"{values} values leave {error:.3g}")
        products.append(error * values)

    # With more cases than values, Hypothesis tries every k.
    trial.for_all(st.integers(1, finest), midway_between_grid_points, 2 * finest)
    return Evidence(f"error * K >= {min(products):.2f} R, K to 2^{finest + 1}", "exponentially small")
