"""The LASSO's claims."""

import sys

import numpy as np

from smoothcheck.core.claims import SLIDES, Evidence, claim, claims_in, require
from smoothcheck.core.trial import Trial, few_fallbacks, for_all, generators, instances
from smoothcheck.core.types import Floats, Instance, Result, Rng
from smoothcheck.problems.lasso import solver
from smoothcheck.problems.lasso.contract import exact_objective
from smoothcheck.problems.lasso.reference import reference
from smoothcheck.problems.regression.scaling import magnitudes, rescale
from smoothcheck.problems.regression.sparsity import largest_lam

_STATIONARY = 1e-10
"""How far the optimality conditions may be off, as a share of the terms in them."""
_ROUNDING = 1e-12
"""The error allowed in a duality gap, as a share of the loss at h = 0."""


def _data(instance: Instance) -> tuple[Floats, Floats, float]:
    return instance["X"], instance["y"], instance["lam"]


def _loss_at_zero(instance: Instance) -> float:
    return float(np.mean(instance["y"] ** 2)) or 1.0


@claim("D11", source=f"{SLIDES}, LASSO")
def optimality_conditions_are_necessary_and_sufficient(trial: Trial) -> Evidence | None:
    """With g = 2 X'(y - X h) / M, h is optimal exactly when |g| <= lam, and g = lam sign(h) on its support.

    The slides state the program only; these are its textbook optimality conditions.
    """

    @for_all(instance=instances(size=(1, 30)), cases=120)
    def necessary(instance: Instance) -> Evidence:
        X, y, lam = _data(instance)
        h = solver.solve(X, y, lam, method="active-set").answer
        g = 2 * (y - X @ h) @ X / len(y)
        off = np.where(h != 0, np.abs(g - lam * np.sign(h)), np.abs(g) - lam)
        terms = magnitudes(X) * (magnitudes(y) + magnitudes(X) @ np.abs(h))
        error = float((off / np.where(terms > 0, terms, 1)).max(initial=0.0))
        require(error <= _STATIONARY, f"g = {g} at h = {h} and lam = {lam}")
        return Evidence(f"g off by {error:.1e}", f"{_STATIONARY:g}", tightness=error / _STATIONARY)

    @for_all(instance=instances(size=(1, 8)), rng=generators(), cases=40)
    def sufficient(instance: Instance, rng: Rng) -> None:
        """Makes y from an h and a g that meet the conditions. Added rows make h the only optimum."""
        scaled, columns = rescale(instance["X"], instance["y"])[0][:-1].T, instance["X"].shape[1]
        X = np.vstack([scaled, np.eye(columns)])
        h, lam = rng.integers(-2, 3, columns).astype(float), 2 / len(X)
        g = lam * np.where(h != 0, np.sign(h), rng.integers(-2, 3, columns) / 2)
        y = X @ h + np.linalg.lstsq(X.T, g * len(X) / 2)[0]
        for method in solver.METHODS:
            found = solver.solve(X, y, lam, tol=1e-14, method=method).answer
            require(np.allclose(found, h, atol=1e-4), f"{h} meets the conditions, but {method} gives {found}")

    evidence = necessary(trial)
    sufficient(trial)
    return evidence


@claim("lasso-gap")
@for_all(instance=instances(size=(1, 7)), cases=70)
def duality_gap_covers_the_true_error(instance: Instance) -> Evidence:
    """The reported duality gap covers the true error, even of a run cut short."""
    X, y, lam = _data(instance)
    optimum, share = exact_objective(instance, reference(X, y, lam).answer), 0.0
    cut_short = [solver.solve(X, y, lam, method="active-set", max_steps=steps) for steps in (0, 1, 3)]
    for result in solver.solve(X, y, lam, tol=0.1), *cut_short:
        error = float(exact_objective(instance, result.answer) - optimum)
        allowed = result.gap + _ROUNDING * _loss_at_zero(instance)
        require(error <= allowed, f"the gap is {result.gap:.3g}, but another h is {error:.3g} better")
        share = max(share, error / allowed)
    return Evidence(f"error / gap up to {share:.2f}", "1", tightness=share)


@claim("lasso-fast-paths")
def working_set_rarely_falls_back(trial: Trial) -> Evidence:
    """In 95% of runs on Gaussian data, the working set answers without the active-set method, and on
    large data in single precision.
    """

    def run(rows: int, columns: int, offset: float) -> Result:
        X = trial.rng.standard_normal((rows, columns)) + offset
        return solver.solve(X, X[:, :20].sum(axis=1) + trial.rng.standard_normal(rows), 0.1)

    fallbacks = 0
    # An offset correlates the columns, which then need Newton steps. Wide data needs the set to grow.
    for inputs, path, rows, columns, offset, samples in (
        ("small data", "working-set", 40, 10, 0.0, 40),
        ("correlated columns", "working-set", 60, 30, 5.0, 20),
        ("wide data", "working-set", 80, 200, 0.0, 20),
        ("large data", "working-set-float32", 400, 250, 0.0, 12),
    ):
        runs = (run(rows, columns, offset) for _ in range(trial.count(samples)))
        fallbacks += trial.answered_by(path, runs, inputs)
    return few_fallbacks(fallbacks)


@claim("lasso-agreement")
def both_methods_reach_the_exact_objective(trial: Trial) -> Evidence | None:
    """Both jitted methods reach the exact reference's objective."""

    @for_all(instance=instances(size=(1, 7)), cases=100)
    def with_the_reference(instance: Instance) -> Evidence:
        optimum, error = reference(*_data(instance)).objective, 0.0
        for method in solver.METHODS:
            result = solver.solve(*_data(instance), method=method)
            require(result.status == "optimal", f"{method} ends {result.status}")
            for value in (result.objective, float(exact_objective(instance, result.answer))):
                error = max(abs(value - optimum) / _loss_at_zero(instance), error)
                require(error <= solver.TOL, f"{method} gets {value}, and the reference {optimum}")
        return Evidence(f"objectives within {error:.1e}", f"{solver.TOL:g}", tightness=error / solver.TOL)

    @for_all(instance=instances(size=(320, 340), family="tall"), cases=3)
    def with_each_other(instance: Instance) -> None:
        """Too large for the reference, and large enough for the working set to grow, in single precision."""
        X, y = instance["X"], instance["y"]
        lam = largest_lam(X, y) / 20
        expected = solver.solve(X, y, lam, method="active-set").objective
        for layout in np.ascontiguousarray, np.asfortranarray:
            found = solver.solve(layout(X), y, lam, method="working-set").objective
            allowed = solver.TOL * _loss_at_zero(instance)
            require(abs(found - expected) <= allowed, f"the two methods get {expected} and {found}")

    evidence = with_the_reference(trial)
    with_each_other(trial)
    return evidence


CLAIMS = claims_in(sys.modules[__name__])
