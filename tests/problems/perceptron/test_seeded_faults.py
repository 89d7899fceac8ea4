"""Each claim must fail when a realistic fault is patched into what it tests."""

from dataclasses import replace

import numpy as np

from smoothcheck.problems.perceptron import PROBLEM, PerceptronResult, moves, solver
from smoothcheck.problems.perceptron.claims import agreement, convergence, runs
from smoothcheck.problems.perceptron.contract.margins import unit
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
        return PerceptronResult(w, status, wrong.size, len(updates), np.array(updates, dtype=np.int64))

    return solve


def counts_the_final_check(*arguments, **options):
    run = solver.solve(*arguments, **options)
    return replace(run, steps=run.steps + 1)


def noise_with(sigma_used):
    def perturb(centre, sigma, rng):
        return moves.perturb(centre, sigma_used(sigma), rng)

    return lambda monkeypatch: monkeypatch.setitem(PROBLEM.noise, "gaussian", perturb)


def in_float32(X, y, **options):
    with np.errstate(over="ignore"):
        return solver.solve(np.nan_to_num(X.astype(np.float32)), y, **options)


def hidden_cap(X, y, *, max_updates, **options):
    return solver.solve(X, y, max_updates=min(max_updates, 100_000), **options)


def sketch_without_its_error_bound(monkeypatch):
    monkeypatch.setattr(solver, "SKETCH_ERROR", 0.0)


def floats_give_up(rules):
    """An endless error bound leaves every row in doubt."""
    return wrapped(solver, "_view", lambda view, X, rule: (X, 1e308, 0.0) if rule in rules else view(X, rule))


IDLE = replaced(runs, "solve", float_solver(is_mistake=lambda activations: activations < 0))
"""Zero doesn't count as a mistake, so w = 0 passes for a separator."""
FAULTS = {
    "B1": [replaced(runs, "solve", float_solver(is_mistake=lambda activations: activations <= 0.01)), IDLE],
    "perceptron-best-margin": [replaced(convergence, "best_separator", lambda Z: unit(Z.sum(axis=0))), IDLE],
    "B2": replaced(runs, "solve", float_solver(step=unit)),
    "B3": replaced(runs, "solve", counts_the_final_check),
    "B4": replaced(runs, "solve", hidden_cap),
    "perceptron-collapse": noise_with(lambda sigma: sigma * 1e-3),
    "B5": noise_with(lambda sigma: sigma / np.sqrt(2)),
    "B6": [noise_with(lambda sigma: sigma**2), IDLE],
    "B7": [
        replaced(runs, "solve", float_solver(is_mistake=lambda activations: activations <= 10, cap=40)),
        IDLE,
    ],
    "perceptron-fast-paths": [
        floats_give_up(["cyclic", "first"]),
        floats_give_up(["worst"]),
        replaced(solver, "_SKETCH_COLUMNS", 0),
        replaced(solver, "SKETCH_ERROR", 1e9),
    ],
    "perceptron-agreement": [replaced(agreement, "solve", in_float32), sketch_without_its_error_bound],
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
