"""The tests of D2: what the grid, the noise and the truncation can each cost, and all three together."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import Evidence, require
from smoothcheck.core.trial import Trial
from smoothcheck.core.types import Floats, Rng
from smoothcheck.problems.regression.families import between, planted
from smoothcheck.problems.smooth_round import adaptive, pipeline, smoothing
from smoothcheck.problems.smooth_round.program import Program, make_program

RNGS = st.integers(0, 2**32 - 1).map(np.random.default_rng)
_ROUNDING = 1e-12


class _Tightest:
    """Requires each error to be within its bound, and remembers the one that came closest."""

    def __init__(self, what: str) -> None:
        self.what, self.share = what, 0.0

    def require(self, error: float | Fraction, bound: float | Fraction) -> None:
        require(error <= bound, f"{self.what} is {float(error):.6g}, above its bound of {float(bound):.6g}")
        self.share = max(self.share, float(error / bound))

    def evidence(self, bound: str) -> Evidence:
        return Evidence(f"at most {self.share:.0%} of the bound", bound)


def _sample(rng: Rng) -> tuple[Floats, Floats, Floats, int, int]:
    """X, y, a sparse h that is off the grid, its sparsity, and k."""
    columns = between(rng, 1, 7)
    s = between(rng, 1, min(columns, 3))
    X, _, signs = planted(rng, between(rng, 1, 12), columns, s, 0)
    h = signs * rng.uniform(0, 2, columns)
    return X, X @ h + rng.normal(0, 0.3 * rng.random() ** 4, len(X)), h, s, between(rng, 0, 5)


def _snapped(h: Floats, s: int, k: int) -> Floats:
    """The solver's nearest grid point: with X = I and y = h, the loss is the distance from h."""
    return adaptive.certify(make_program(np.eye(len(h)), h, s, k, *smoothing.box(h, 0, k))).h


def _grid_loss(X: Floats, s: int, k: int) -> float:
    """Eg."""
    return float(np.sort(np.abs(X).mean(axis=0))[-s:].sum()) / 2 ** (k + 1)


def grid(trial: Trial) -> Evidence:
    tightest = _Tightest("the distance to the grid")

    def test(rng: Rng) -> None:
        _, _, h, s, k = _sample(rng)
        snapped, half_step = _snapped(h, s, k), 2.0 ** -(k + 1)
        tightest.require(float(np.linalg.norm(h - snapped)), math.sqrt(s) * half_step)
        if (np.abs(h[h != 0]) > half_step).all():
            require(np.array_equal(snapped != 0, h != 0), f"the grid changed the support of {h}")

    trial.for_all(RNGS, test, 50)
    return tightest.evidence("sqrt(S) 2^-(k+1)")


def loss(trial: Trial) -> Evidence:
    tightest = _Tightest("the grid's change in loss")

    def test(rng: Rng) -> None:
        X, y, h, s, k = _sample(rng)
        program = make_program(X, y, s, k, *smoothing.box(h, 0, k))
        change = abs(program.loss(h) - program.loss(_snapped(h, s, k)))
        tightest.require(change, _grid_loss(X, s, k) + _ROUNDING)

    trial.for_all(RNGS, test, 50)
    return tightest.evidence("Eg = 2^-(k+1) C_S")


def perturbation(trial: Trial) -> Evidence:
    from scipy.special import chdtri

    tightest, squares, draws = _Tightest("the noise's change in loss"), 0.0, 0
    for _ in range(samples := trial.count(200)):
        X, y, h, s, k = _sample(trial.rng)
        plain, noise = make_program(X, y, s, k, *smoothing.box(h, 1, k)), 10 ** trial.rng.uniform(-3, 0)
        noisy = smoothing.smoothed(plain, noise, 0, trial.rng)
        rho = noisy.y - y
        tightest.require(abs(noisy.loss(h) - plain.loss(h)), float(np.abs(rho).mean()) + _ROUNDING)
        squares, draws = squares + float(rho @ rho) / noise**2, draws + len(rho)
    trial.cases += samples
    tail = trial.alpha() / 2
    require(
        chdtri(draws, 1 - tail) <= squares <= chdtri(draws, tail),
        f"the noise has {squares / draws:.3g} times the variance that was asked for",
    )
    return tightest.evidence("|rho|_1 / M")


def _stated_error(program: Program, bits: int) -> Fraction:
    """E, worked out apart from `Truncated.error`. Rounding the tilt adds W / M to the bracket."""
    sides = sorted(
        max(abs(a), abs(b)) for a, b in zip(program.low.tolist(), program.high.tolist(), strict=True)
    )
    W = Fraction(sum(sides[-program.s :]), 2**program.k)
    tilted = W / len(program.y) if program.tilt.any() else 0
    return (W + Fraction(1, 2**program.k) + tilted) / Fraction(2) ** (bits + 1)


def truncation(trial: Trial) -> Evidence:
    tightest = _Tightest("the truncation's change in the objective")

    def test(rng: Rng) -> None:
        X, y, h, s, k = _sample(rng)
        tilt = rng.uniform(-1, 1, len(h)) * (rng.random() < 0.3)
        program = make_program(X, y, s, k, *smoothing.box(h, 0.5, k), tilt)
        corner = np.where(h > 0, program.high, program.low) * (h != 0)
        for bits in 0, between(rng, 1, 8), between(rng, 9, 40):
            truncated = program.truncated(bits)
            require(truncated.error == _stated_error(program, bits), f"E is {float(truncated.error):.6g}")
            change = abs(program.value(corner) - truncated.unit * truncated.cost(corner))
            tightest.require(change, truncated.error)

    trial.for_all(RNGS, test, 80)
    return tightest.evidence("E = 2^-(b+1) (W + 2^-k)")


def total(trial: Trial) -> Evidence:
    tightest = _Tightest("the output's excess loss")

    def test(rng: Rng) -> None:
        X, y, h, s, k = _sample(rng)
        radius = float(np.abs(h - smoothing.lasso_seed(X, y, 1, lam=0.05))[h != 0].max())
        noise, bits = 0.3 * rng.random() ** 6, between(rng, 1, 12)
        solution = pipeline.solve(
            X, y, s, k=k, radius=radius, noise=noise, tilt=0, lam=0.05, max_bits=bits, seed=bits
        )
        rho = float(np.abs(solution.program.y - y).mean())
        excess = float(np.abs(X @ solution.h - y).mean() - np.abs(X @ h - y).mean())
        tightest.require(excess, _grid_loss(X, s, k) + 2 * float(solution.certificate.error) + 2 * rho)

    trial.for_all(RNGS, test, 60)
    return tightest.evidence("Eg + 2E + 2 |rho|_1 / M")
