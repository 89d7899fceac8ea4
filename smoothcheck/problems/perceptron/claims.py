"""The perceptron's theorems, tried on the jitted solver and on the noise that `fuzz` and `measure` use."""

import numpy as np
from numpy.typing import NDArray

from smoothcheck.core import exact
from smoothcheck.core.claims import LECTURE, Claim, Evidence, require
from smoothcheck.core.trial import FALLBACKS, Trial
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.perceptron import bounds
from smoothcheck.problems.perceptron.call import RULES, Run
from smoothcheck.problems.perceptron.families import exponential, staircase
from smoothcheck.problems.perceptron.jitted import solve
from smoothcheck.problems.perceptron.margins import (
    best_separator,
    lengths,
    planted_margins,
    signed_rows,
    unit,
)
from smoothcheck.problems.perceptron.problem import PROBLEM
from smoothcheck.problems.perceptron.reference import reference

_SLACK = 1 + 1e-9
_ROUNDING = 1e-12
"""More than each update can add to the float error of an activation, on rows of length up to 3."""
_FOLLOWED = 3000
"""The updates of one run that are followed step by step."""


def _on_signed(Z: Floats, rule: str = "cyclic", max_updates: int = 10**6, trace: bool = False) -> Run:
    return solve(Z, np.ones(len(Z)), rule=rule, max_updates=max_updates, trace=trace)


def _updates(Z: Floats, run: Run, cap: int) -> int:
    """The updates of a run that must have gone to its end or its cap: any bound holds for one that quits."""
    ended = run.steps > 0 and (Z @ run.answer).min() > -_ROUNDING * run.steps
    require(ended or run.steps == cap, f"a run stops after {run.steps} updates, with rows wrong")
    return run.steps


def _convergence(Z: Floats, separator: Floats) -> float:
    """Checks every step of every rule. Returns the largest share of R^2 / gamma^2 that a run used."""
    radius, margin = lengths(Z).max(), (Z @ separator).min()
    most, used = (radius / margin) ** 2, 0.0
    for rule in RULES:
        run = _on_signed(Z, rule, _FOLLOWED, trace=True)
        states = np.cumsum(np.vstack([0 * separator, Z[run.updates]]), axis=0)
        require(np.array_equal(states[-1], run.answer), f"{rule}: w is not the sum of its updates")
        growth, progress = np.diff(lengths(states) ** 2), np.diff(states @ separator)
        require((growth <= radius**2 * _SLACK).all(), f"{rule}: an update adds more than R^2 to |w|^2")
        require(
            (progress * _SLACK >= margin - 1e-12 * radius).all(), f"{rule}: an update gains less than gamma"
        )
        require(run.steps <= most * _SLACK, f"{rule}: {run.steps} updates, above the bound of {most:.6g}")
        require(run.status == "separated" or run.steps == _FOLLOWED, f"{rule}: stops early")
        used = max(used, _updates(Z, run, _FOLLOWED) / most)
    return used


def _planted_margin(trial: Trial) -> Evidence:
    shares: list[float] = []

    def test(instance: Instance) -> None:
        Z = signed_rows(instance)
        stretched = Z * (1 + np.arange(len(Z)) % 3)[:, None]
        shares.extend(_convergence(rows, instance["separator"]) for rows in (Z, stretched))

    trial.for_all(PROBLEM.instances(), test, quick=50)
    return Evidence(f"T gamma^2/R^2 up to {max(shares):.3f}", "at most 1")


def _best_margin(trial: Trial) -> Evidence:
    shares: list[float] = []

    def test(instance: Instance) -> None:
        Z, planted = signed_rows(instance), planted_margins(instance).min()
        best = best_separator(Z)
        if best is None or (Z @ best).min() < planted - 1e-7:
            raise AssertionError(f"the best margin is below the planted one, {planted:.6g}")
        shares.append(_convergence(Z, best))

    trial.for_all(PROBLEM.instances(), test, quick=40)
    return Evidence(f"T gamma^2 up to {max(shares):.3f}", "at most 1")


def _normalised_margin(trial: Trial) -> Evidence:
    for length, expected in ((12, 8), (100, 52)):
        Z = np.array([[length, 0.0], [-1.0, 1.0]])
        directions = unit(Z)
        most = (directions @ unit(directions.sum(axis=0))).min() ** -2  # The bisector is best for two rows.
        steps = _on_signed(Z).steps
        require(steps == expected and steps > most, f"the witness takes {steps} updates, not {expected}")
        require(_on_signed(directions).steps <= most, "normalised updates break the bound too")
        trial.cases += 1
    return Evidence(f"{steps} updates on (100,0), (-1,1)", f"1/gamma^2 = {most:.2f}")


def _tightness(trial: Trial) -> Evidence:
    for d in range(1, trial.count(40, deep=160) + 1):
        for rule in RULES:
            steps = _on_signed(np.eye(d), rule).steps
            require(steps == d, f"{rule} takes {steps} updates on {d} axes")
            trial.cases += 1
    return Evidence(f"T = d up to d = {d}", "1/gamma^2 = d")


def _exponential(trial: Trial) -> Evidence:
    for d in range(1, 11 if trial.profile == "quick" else 12):
        expected = (4**d - 1) // 3
        for rule in RULES:
            run = _on_signed(staircase(d), rule, 2 * expected)
            require(run.steps == expected, f"{rule} takes {run.steps} updates at d = {d}, not {expected}")
            require((run.answer >= 2 ** np.arange(d)).all(), f"{rule}: some w_i is below 2^(i-1) at d = {d}")
            trial.cases += 1
    return Evidence(f"{run.steps:,} updates at d = {d}", "(4^d - 1)/3")


def _noisy_copies(centre: Instance, sigma: float, copies: int, rng: Rng) -> tuple[Floats, Floats]:
    """The signed rows and the planted margins of independent perturbations, drawn as one long instance."""
    n, d = centre["X"].shape
    noisy = PROBLEM.add_noise(centre | {"X": np.tile(centre["X"], (copies, 1))}, sigma, rng)
    if noisy is None:
        raise AssertionError("the noise keeps breaking the least margin")
    return signed_rows(noisy).reshape(copies, n, d), planted_margins(noisy).reshape(copies, n)


def _on_hyperplane(n: int, d: int) -> Instance:
    """The worst centres for the margin: opposite points on the hyperplane, where B5 is nearly tight."""
    return {"X": np.outer((-1.0) ** np.arange(n), np.eye(d)[0]), "separator": np.eye(d)[-1]}


def _margin_tail(trial: Trial) -> Evidence:
    samples = trial.count(20_000)
    for n, d, sigma, eps in ((5, 2, 0.2, 0.01), (1, 3, 1.0, 0.1), (1, 10, 0.1, 0.02)):
        _, margins = _noisy_copies(_on_hyperplane(n, d), sigma, samples, trial.rng)
        hits, bound = int((margins.min(axis=1) <= eps).sum()), bounds.margin_tail(n, d, sigma, eps)
        trial.at_most(hits, samples, bound, f"margin <= {eps} at n = {n}, d = {d}, sigma = {sigma}")
    return Evidence(f"P[margin <= {eps}] = {hits / samples:.3f}", f"at most {bound:.3f}")


def _smoothed_runs(trial: Trial, n: int, d: int, sigma: float, cap: int) -> tuple[Floats, Floats]:
    """The updates, counted up to a cap, and the ascending margins of perturbed worst centres."""
    rows, margins = _noisy_copies(_on_hyperplane(n, d), sigma, trial.count(4000), trial.rng)
    steps = [_updates(Z, _on_signed(Z, RULES[i % len(RULES)], cap), cap) for i, Z in enumerate(rows)]
    return np.array(steps), np.sort(margins, axis=1)


def _smoothed_quantile(trial: Trial) -> Evidence:
    n, d, sigma, delta = 4, 3, 0.2, 0.2
    most = bounds.updates_quantile(n, d, sigma, delta)
    steps, margins = _smoothed_runs(trial, n, d, sigma, cap=int(2 * most))
    require((steps <= _SLACK / margins[:, 0] ** 2).all(), "a run takes more than 1/gamma^2 updates")
    hits = int((margins[:, 0] ** -2 > most).sum())
    trial.at_most(hits, len(steps), delta, f"1/gamma^2 > {most:.0f}")
    return Evidence(f"P[1/gamma^2 > {most:.0f}] = {hits / len(steps):.3f}", f"at most {delta}")


def _lighter_tail(trial: Trial) -> Evidence:
    n, d, sigma, t = 4, 2, 0.3, 5000
    steps, margins = _smoothed_runs(trial, n, d, sigma, cap=t)
    require((steps <= 9 * _SLACK / margins[:, 1] ** 2).all(), "a run takes more than 9/h2^2 updates")
    hits, bound = int((steps >= t).sum()), bounds.updates_tail(n, d, sigma, t)
    trial.at_most(hits, len(steps), bound, f"T >= {t}")
    return Evidence(f"P[T >= {t}] = {hits / len(steps):.4f}", f"at most {bound:.3f}")


def _collapse(trial: Trial) -> Evidence:
    centre = exponential(trial.rng, 10)
    worst = _on_signed(signed_rows(centre)).steps
    rows, _ = _noisy_copies(centre, 0.1, trial.count(200), trial.rng)
    steps = np.array([_updates(Z, _on_signed(Z, max_updates=worst // 100), worst // 100) for Z in rows])
    trial.at_most(int((steps >= worst // 100).sum()), len(steps), 0.5, f"{worst // 100} updates or more")
    return Evidence(f"median {np.median(steps):.0f}, from {worst:,}", f"below {worst // 100:,}")


def _agree(X: NDArray[np.floating], y: Floats) -> None:
    for rule in RULES:
        ours, theirs = (run(X, y, rule=rule, max_updates=60, trace=True) for run in (solve, reference))
        for part in ("updates", "answer", "status", "objective", "steps"):
            require(np.array_equal(getattr(ours, part), getattr(theirs, part)), f"{rule}: {part} differs")
        if ours.status == "separated":
            activations = exact.integers(X * y[:, None])[0] @ exact.integers(ours.answer)[0]
            require((activations > 0).all(), f"{rule}: a separated answer has a wrong sign")


def _agree_on_sketch(rng: Rng) -> None:
    """Rows at right angles to the first but for rounding, each repeated until the matrix is a large one.

    A row's copies tie with it, so under the rule `first` they change no update.
    """
    rows, copies = unit(rng.standard_normal((32, 64))), 1000
    rows[1:] -= np.outer(rows[1:] @ rows[0], rows[0])
    many = rows.repeat(copies, axis=0)
    for cap in (1, 40):
        ours = _on_signed(many, "first", cap, trace=True)
        theirs = reference(rows, np.ones(len(rows)), rule="first", max_updates=cap, trace=True)
        same = np.array_equal(ours.updates, theirs.updates * copies)
        require(same and (ours.objective or 0) / copies == theirs.objective, "the sketch changes a sign")


def _agreement(trial: Trial) -> Evidence:
    trial.for_all(PROBLEM.instances(size=(1, 20)), lambda drawn: _agree(drawn["X"], drawn["y"]), quick=40)
    for case in range(trial.count(24)):  # Tenths tie but for rounding; few of these are separable.
        X = trial.rng.integers(-3, 4, (9, 3)) * (0.1, 1e-151, 1e159, 1e-320)[case % 4]
        _agree(X, trial.rng.choice([-1.0, 1.0], 9))
        trial.cases += 1
    _agree_on_sketch(trial.rng)
    return Evidence("identical updates, 3 rules")


def _needed_a_fallback(run: Run) -> bool:
    """Beyond the start, where w = 0 leaves every sign in doubt."""
    return run.rechecks > 0 or run.exact_signs > 1


def _fast_paths(trial: Trial) -> Evidence:
    rng, samples, fallbacks = trial.rng, trial.count(60), 0
    for rule in RULES:
        runs = [_on_signed(rng.standard_normal((20, 5)), rule, 50) for _ in range(samples)]
        fallbacks += (hits := sum(map(_needed_a_fallback, runs)))
        trial.at_most(hits, samples, FALLBACKS, f"under {rule}, floats leave a sign in doubt")
    # After one update w is the first row, and each other row is in doubt independently.
    rows = rng.standard_normal((32_000, 64))
    run = _on_signed(rows, max_updates=1)
    require(run.path == "sketch", "a large matrix is scanned without its sketch")
    trial.at_most(run.rechecks, len(rows), FALLBACKS, "the sketch fails to clear a row")
    return Evidence(
        f"fallbacks: {fallbacks}; rows that the sketch left in doubt: {run.rechecks}", f"{FALLBACKS:.0%}"
    )


CLAIMS = (
    Claim(
        "B1",
        "Each update adds at most R^2 to |w|^2 and at least gamma to w.w*, so T <= R^2/gamma^2 for any rule.",
        _planted_margin,
        f"{LECTURE}, (5), (6) and Theorem 4.1",
        note="For unit points gamma is the sine of the least angle to the hyperplane, not the cosine.",
    ),
    Claim(
        "perceptron-best-margin",
        "The same steps and bound hold for the separator with the best margin.",
        _best_margin,
        f"{LECTURE}, Theorem 4.1",
    ),
    Claim(
        "B2",
        "T <= 1/gamma^2 for points of any length, with gamma the margin of the normalised points.",
        _normalised_margin,
        f"{LECTURE}, footnote 6",
        refutes=True,
        note="It holds only if the updates are normalised too. Otherwise the bound is R^2/gamma^2, as in B1.",
    ),
    Claim(
        "B3",
        "The bound is tight: the d axes take d = 1/gamma^2 updates.",
        _tightness,
        f"{LECTURE}, Theorem 4.1",
    ),
    Claim(
        "B4",
        "The points e_i - (e_1 + ... + e_(i-1)) take (4^d - 1)/3 updates under each rule.",
        _exponential,
        f"{LECTURE}, section 4.3",
    ),
    Claim(
        "perceptron-collapse",
        "Noise of 0.1 cuts the median updates on that family, normalised at d = 10, over a hundredfold.",
        _collapse,
        f"{LECTURE}, section 4.4",
    ),
    Claim(
        "B5",
        "P[margin <= eps] <= k eps/sqrt(1 - eps^2), with k = n sqrt(2/pi) sqrt(1 + (d-1) sigma^2)/sigma.",
        _margin_tail,
        f"{LECTURE}, section 4.4",
        note='The lecture bounds the chance of a margin of "more than eps", which should read "at most eps".',
    ),
    Claim(
        "B6",
        "With probability at least 1 - delta, T <= 1/gamma^2 <= 1 + k^2/delta^2.",
        _smoothed_quantile,
        f"{LECTURE}, Theorem 4.2",
    ),
    Claim(
        "B7",
        "T <= 9/h2^2 for the second least margin h2, so P[T >= t] <= 4.5 k^2/(t - 9).",
        _lighter_tail,
        f"{LECTURE}, section 4.4",
        note="The planted 1/gamma^2 has tail index 1/2, but T itself has index at least 1. "
        "Whether its mean is infinite is open.",
    ),
    Claim(
        "perceptron-fast-paths",
        "On Gaussian rows, the quick scan decides every sign after the first in 95% of runs, and a large "
        "matrix's 16-bit sketch leaves at most 5% of the rows in doubt.",
        _fast_paths,
    ),
    Claim("perceptron-agreement", "The reference and the jitted solver make identical updates.", _agreement),
)
