"""What noise does to the margin gamma and to the number of updates T."""

import numpy as np

from smoothcheck.core.claims import LECTURE, Evidence, claim, require
from smoothcheck.core.trial import Trial
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.perceptron.claims.runs import SLACK, full_run, run_on
from smoothcheck.problems.perceptron.contract import bounds
from smoothcheck.problems.perceptron.contract.margins import planted_margins, signed_rows
from smoothcheck.problems.perceptron.families import exponential
from smoothcheck.problems.perceptron.types import RULES


def _noisy_copies(trial: Trial, centre: Instance, sigma: float, copies: int) -> tuple[Floats, Floats]:
    """The signed rows and the planted margins of independent perturbations, drawn as one long instance."""
    n, d = centre["X"].shape
    noisy = trial.problem.add_noise(centre | {"X": np.tile(centre["X"], (copies, 1))}, sigma, trial.rng)
    if noisy is None:
        raise AssertionError("the noise keeps breaking the least margin")
    return signed_rows(noisy).reshape(copies, n, d), planted_margins(noisy).reshape(copies, n)


def _on_hyperplane(n: int, d: int) -> Instance:
    """The worst centres for the margin: opposite points on the hyperplane, where B5 is nearly tight."""
    return {"X": np.outer((-1.0) ** np.arange(n), np.eye(d)[0]), "separator": np.eye(d)[-1]}


def _smoothed_runs(trial: Trial, n: int, d: int, sigma: float, cap: int) -> tuple[Floats, Floats]:
    """The updates, counted up to a cap, and the ascending margins of perturbed worst centres."""
    rows, margins = _noisy_copies(trial, _on_hyperplane(n, d), sigma, trial.count(4000))
    steps = [full_run(Z, RULES[i % len(RULES)], cap).steps for i, Z in enumerate(rows)]
    return np.array(steps), np.sort(margins, axis=1)


@claim("B5", source=f"{LECTURE}, section 4.4")
def small_margins_are_unlikely_under_noise(trial: Trial) -> Evidence:
    """P[margin <= eps] <= k eps/sqrt(1 - eps^2), with k = n sqrt(2/pi) sqrt(1 + (d-1) sigma^2)/sigma.

    The lecture bounds the chance of a margin of "more than eps", which should read "at most eps".
    """
    samples = trial.count(20_000)
    for n, d, sigma, eps in ((5, 2, 0.2, 0.01), (1, 3, 1.0, 0.1), (1, 10, 0.1, 0.02)):
        _, margins = _noisy_copies(trial, _on_hyperplane(n, d), sigma, samples)
        hits, bound = int((margins.min(axis=1) <= eps).sum()), bounds.margin_tail(n, d, sigma, eps)
        trial.at_most(hits, samples, bound, f"margin <= {eps} at n = {n}, d = {d}, sigma = {sigma}")
    return Evidence(f"P[margin <= {eps}] = {hits / samples:.3f}", f"at most {bound:.3f}")


@claim("B6", source=f"{LECTURE}, Theorem 4.2")
def updates_are_polynomial_with_high_probability(trial: Trial) -> Evidence:
    """With probability at least 1 - delta, T <= 1/gamma^2 <= 1 + k^2/delta^2."""
    n, d, sigma, delta = 4, 3, 0.2, 0.2
    bound = bounds.updates_quantile(n, d, sigma, delta)
    steps, margins = _smoothed_runs(trial, n, d, sigma, cap=int(2 * bound))
    require((steps <= SLACK / margins[:, 0] ** 2).all(), "a run takes more than 1/gamma^2 updates")
    hits = int((margins[:, 0] ** -2 > bound).sum())
    trial.at_most(hits, len(steps), delta, f"1/gamma^2 > {bound:.0f}")
    return Evidence(f"P[1/gamma^2 > {bound:.0f}] = {hits / len(steps):.3f}", f"at most {delta}")


@claim("B7", source=f"{LECTURE}, section 4.4")
def second_least_margin_bounds_the_updates(trial: Trial) -> Evidence:
    """T <= 9/h2^2 for the second least margin h2, so P[T >= t] <= 4.5 k^2/(t - 9).

    The planted 1/gamma^2 has tail index 1/2, but T itself has index at least 1. Whether its mean is
    infinite is open.
    """
    n, d, sigma, t = 4, 2, 0.3, 5000

    def within_the_bound(instance: Instance) -> None:
        second_least = np.sort(planted_margins(instance))[1]
        for rule in RULES:
            steps = full_run(signed_rows(instance), rule, cap=t).steps
            require(steps <= 9 * SLACK / second_least**2, f"{rule} takes {steps} updates, more than 9/h2^2")

    trial.for_all(trial.problem.instances(size=(2, 40)), within_the_bound, 30)
    steps, margins = _smoothed_runs(trial, n, d, sigma, cap=t)
    require((steps <= 9 * SLACK / margins[:, 1] ** 2).all(), "a run takes more than 9/h2^2 updates")
    hits, bound = int((steps >= t).sum()), bounds.updates_tail(n, d, sigma, t)
    trial.at_most(hits, len(steps), bound, f"T >= {t}")
    return Evidence(f"P[T >= {t}] = {hits / len(steps):.4f}", f"at most {bound:.3f}")


@claim("perceptron-collapse", source=f"{LECTURE}, section 4.4")
def noise_collapses_the_exponential_case(trial: Trial) -> Evidence:
    """Noise of 0.1 cuts the median updates on B4's points, normalised at d = 10, over a hundredfold."""
    centre = exponential(trial.rng, 10)
    worst = run_on(signed_rows(centre)).steps
    hundredth = worst // 100
    rows, _ = _noisy_copies(trial, centre, 0.1, trial.count(200))
    steps = np.array([full_run(Z, "cyclic", hundredth).steps for Z in rows])
    trial.at_most(int((steps >= hundredth).sum()), len(steps), 0.5, f"{hundredth} updates or more")
    return Evidence(f"median {np.median(steps):.0f}, from {worst:,}", f"below {hundredth:,}")
