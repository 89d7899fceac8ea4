"""Each claim must fail when a realistic fault is patched into what it tests."""

from dataclasses import replace

import numpy as np

from smoothcheck.problems.perceptron import PROBLEM, Run, claims, jitted, moves
from smoothcheck.problems.perceptron.margins import unit
from tests.support import replaced, seeded_fault_tests, wrapped


def float_solver(is_mistake=lambda activations: activations <= 0, step=lambda z: z, cap=10**6):
    """A plain perceptron, with one part replaced by the caller."""

    def solve(X, y, *, rule="cyclic", max_updates, trace=False):
        Z = X * y[:, None]
        w, updates = np.zeros(X.shape[1]), []
        while (wrong := np.flatnonzero(is_mistake(Z @ w))).size and len(updates) < min(max_updates, cap):
            w = w + step(Z[wrong[0]])
            updates.append(wrong[0])
        status = "undecided" if wrong.size else "separated"
        return Run(w, status, wrong.size, len(updates), np.array(updates, dtype=np.int64))

    return solve


def counts_the_final_check(*arguments, **options):
    run = jitted.solve(*arguments, **options)
    return replace(run, steps=run.steps + 1)


def noise_with(sigma_used):
    return replace(PROBLEM, perturb=lambda centre, sigma, rng: moves.perturb(centre, sigma_used(sigma), rng))


def in_float32(X, y, **options):
    with np.errstate(over="ignore"):
        return jitted.solve(np.nan_to_num(X.astype(np.float32)), y, **options)


def hidden_cap(X, y, *, max_updates, **options):
    return jitted.solve(X, y, max_updates=min(max_updates, 100_000), **options)


def sketch_without_its_error_bound(monkeypatch):
    monkeypatch.setattr(jitted, "SKETCH_BLUR", 0.0)


def floats_give_up(rules):
    """An endless error bound leaves every row in doubt."""
    return wrapped(jitted, "_view", lambda view, X, rule: (X, 1e308, 0.0) if rule in rules else view(X, rule))


IDLE = replaced(claims, "solve", float_solver(is_mistake=lambda activations: activations < 0))
"""Zero doesn't count as a mistake, so w = 0 passes for a separator."""
FAULTS = {
    "B1": [replaced(claims, "solve", float_solver(is_mistake=lambda activations: activations <= 0.01)), IDLE],
    "perceptron-best-margin": [replaced(claims, "best_separator", lambda Z: unit(Z.sum(axis=0))), IDLE],
    "B2": replaced(claims, "solve", float_solver(step=unit)),
    "B3": replaced(claims, "solve", counts_the_final_check),
    "B4": replaced(claims, "solve", hidden_cap),
    "perceptron-collapse": replaced(claims, "PROBLEM", noise_with(lambda sigma: sigma * 1e-3)),
    "B5": replaced(claims, "PROBLEM", noise_with(lambda sigma: sigma / np.sqrt(2))),
    "B6": [replaced(claims, "PROBLEM", noise_with(lambda sigma: sigma**2)), IDLE],
    "B7": [
        replaced(claims, "solve", float_solver(is_mistake=lambda activations: activations <= 10, cap=40)),
        IDLE,
    ],
    "perceptron-fast-paths": [
        floats_give_up(["cyclic", "first"]),
        floats_give_up(["worst"]),
        replaced(jitted, "_SKETCH_COLUMNS", 0),
        replaced(jitted, "SKETCH_BLUR", 1e9),
    ],
    "perceptron-agreement": [replaced(claims, "solve", in_float32), sketch_without_its_error_bound],
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
