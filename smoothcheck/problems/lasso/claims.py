"""The LASSO's claims."""

import numpy as np

from smoothcheck.core.claims import SLIDES, Claim, Evidence, require
from smoothcheck.core.trial import Trial, few_fallbacks
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.lasso import solver
from smoothcheck.problems.lasso.contract import exact_objective
from smoothcheck.problems.lasso.problem import PROBLEM
from smoothcheck.problems.lasso.reference import reference
from smoothcheck.problems.regression.scaling import magnitudes

_STATIONARY = 1e-10
_ROUNDING = 1e-12


def _data(instance: Instance) -> tuple:
    return instance["X"], instance["y"], instance["lam"]


def _loss_at_zero(instance: Instance) -> float:
    return float(np.mean(instance["y"] ** 2)) or 1.0


def _sample(rng: Rng, rows: int, columns: int, offset: float = 0.0) -> tuple[Floats, Floats]:
    """Gaussian columns, and the sum of the first 20 under noise. A common offset correlates them."""
    X = rng.standard_normal((rows, columns)) + offset
    return X, X[:, :20].sum(axis=1) + rng.standard_normal(rows)


def _conditions_suffice(trial: Trial) -> None:
    """Makes y from an h and a subgradient g that meet the conditions exactly; then nothing may beat h."""
    rng, size = trial.rng, 4
    for _ in range(trial.count(40)):
        X = np.eye(size) + np.triu(rng.integers(-2, 3, (size, size)), 1)
        h = rng.integers(-2, 3, size).astype(float)
        g = np.where(h != 0, np.sign(h), rng.integers(-2, 3, size) / 2)
        y = X @ h + np.rint(np.linalg.solve(X.T, g * size / 2))
        for method in solver.METHODS:
            found = solver.solve(X, y, 1.0, tol=1e-14, method=method).answer
            require(np.allclose(found, h, atol=1e-4), f"{h} meets the conditions, but {method} gives {found}")
        trial.cases += 1


def _optimality_conditions(trial: Trial) -> Evidence:
    errors = [0.0]

    def conditions_are_necessary(instance: Instance) -> None:
        X, y, lam = _data(instance)
        h = solver.solve(X, y, lam, method="active-set").answer
        g = 2 * (y - X @ h) @ X / len(y)
        off = np.where(h != 0, np.abs(g - lam * np.sign(h)), np.abs(g) - lam)
        scale = magnitudes(X) * (magnitudes(y) + magnitudes(X) @ np.abs(h))
        errors.append(float((off / np.where(scale > 0, scale, 1)).max()))
        require(errors[-1] <= _STATIONARY, f"g = {g} at h = {h} and lam = {lam}")

    trial.for_all(PROBLEM.instances(size=(1, 30)), conditions_are_necessary, quick=120)
    _conditions_suffice(trial)
    return Evidence(f"g off by {max(errors):.1e}", f"{_STATIONARY:g}")


def _gap_is_sound(trial: Trial) -> Evidence:
    shares = [0.0]

    def covers_the_error(instance: Instance) -> None:
        X, y, lam = _data(instance)
        rival = exact_objective(instance, reference(X, y, lam).answer)
        for result in (
            solver.solve(X, y, lam, tol=0.1),
            *(solver.solve(X, y, lam, method="active-set", max_steps=steps) for steps in (0, 1, 3)),
        ):
            error = float(exact_objective(instance, result.answer) - rival)
            allowed = result.gap + _ROUNDING * _loss_at_zero(instance)
            require(error <= allowed, f"the gap is {result.gap:.3g}, but another h is {error:.3g} better")
            shares.append(error / allowed)

    trial.for_all(PROBLEM.instances(size=(1, 7)), covers_the_error, quick=70)
    return Evidence(f"error / gap up to {max(shares):.2f}", "1")


def _methods_agree_on_large_data(trial: Trial) -> None:
    """Too large for the reference, and large enough for the working set to grow, in single precision."""
    for layout in (np.ascontiguousarray, np.asfortranarray) * trial.count(1):
        X, y = _sample(trial.rng, 200, 500)
        X = layout(X)
        slow, quick = (solver.solve(X, y, 0.1, method=method).objective for method in solver.METHODS)
        require(abs(quick - slow) <= solver.TOL * np.mean(y**2), f"the two methods get {slow} and {quick}")
        trial.cases += 1


def _agreement(trial: Trial) -> Evidence:
    errors = [0.0]

    def agree(instance: Instance) -> None:
        optimum, unit = reference(*_data(instance)).objective, _loss_at_zero(instance)
        for method in solver.METHODS:
            result = solver.solve(*_data(instance), method=method)
            require(result.status == "optimal", f"{method} ends {result.status}")
            for value in (result.objective, float(exact_objective(instance, result.answer))):
                errors.append(abs(value - optimum) / unit)
                require(errors[-1] <= solver.TOL, f"{method} gets {value}, and the reference {optimum}")

    trial.for_all(PROBLEM.instances(size=(1, 7)), agree, quick=100)
    _methods_agree_on_large_data(trial)
    return Evidence(f"objectives within {max(errors):.1e}", f"{solver.TOL:g}")


def _working_set_answers(trial: Trial) -> Evidence:
    """The correlated columns need its Newton steps, and the wide ones need the set to grow."""
    fallbacks = 0
    for inputs, path, shape, quick in (
        ("small data", "working-set", (40, 10), 40),
        ("correlated columns", "working-set", (60, 30, 5.0), 20),
        ("wide data", "working-set", (80, 200), 20),
        ("large data", "working-set-float32", (400, 250), 12),
    ):
        runs = (solver.solve(*_sample(trial.rng, *shape), 0.1) for _ in range(trial.count(quick)))
        fallbacks += trial.answered_by(path, runs, inputs)
    return few_fallbacks(fallbacks)


CLAIMS = [
    Claim(
        "D11",
        "With g = 2 X'(y - X h) / M, h is optimal exactly when |g| <= lam, "
        "and g = lam sign(h) on its support.",
        _optimality_conditions,
        source=f"{SLIDES}, LASSO",
        note="The slides state the program only; these are its textbook optimality conditions.",
    ),
    Claim(
        "lasso-gap", "The reported duality gap covers the true error, even of a run cut short.", _gap_is_sound
    ),
    Claim(
        "lasso-fast-paths",
        "In 95% of runs on Gaussian data, the working set answers without the active-set method, and on "
        "large data in single precision.",
        _working_set_answers,
    ),
    Claim("lasso-agreement", "Both jitted methods reach the exact reference's objective.", _agreement),
]
