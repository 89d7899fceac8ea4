"""The jitted solver makes the reference's updates, and mostly by its quick scan alone."""

import math

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core import exact
from smoothcheck.core.claims import Evidence, claim, require
from smoothcheck.core.trial import FALLBACKS, Trial
from smoothcheck.core.types import Instance
from smoothcheck.problems.perceptron.claims.runs import run_on
from smoothcheck.problems.perceptron.contract.margins import signed_rows
from smoothcheck.problems.perceptron.reference import reference
from smoothcheck.problems.perceptron.solver import solve
from smoothcheck.problems.perceptron.types import RULES

_LARGE_ROWS, _LARGE_COLUMNS = 32_000, 64
"""The shape of a matrix that is large enough to be scanned through its sketch."""


@claim("perceptron-fast-paths")
def quick_scan_decides_nearly_every_sign(trial: Trial) -> Evidence:
    """On Gaussian rows, the quick scan decides every sign after the first in 95% of runs, and a large
    matrix's 16-bit sketch leaves at most 5% of the rows in doubt.
    """
    rng, samples, fallbacks = trial.rng, trial.count(60), 0
    for rule in RULES:
        runs = [run_on(rng.standard_normal((20, 5)), rule, cap=50) for _ in range(samples)]
        hits = sum(run.rechecks > 0 or run.exact_signs > 1 for run in runs)  # At w = 0 one sign is exact.
        trial.at_most(hits, samples, FALLBACKS, f"under {rule}, floats leave a sign in doubt")
        fallbacks += hits
    # After one update w is the first row, and each other row is in doubt independently.
    run = run_on(rng.standard_normal((_LARGE_ROWS, _LARGE_COLUMNS)), cap=1)
    require(run.path == "sketch", "a large matrix is scanned without its sketch")
    trial.at_most(run.rechecks, _LARGE_ROWS, FALLBACKS, "the sketch leaves a row in doubt")
    return Evidence(
        f"fallbacks: {fallbacks}; rows that the sketch left in doubt: {run.rechecks}", f"{FALLBACKS:.0%}"
    )


@st.composite
def _scaled_whole_numbers(draw: st.DrawFn) -> Instance:
    """Rows that tie but for rounding, underflow or overflow. Few are separable, so no family has them."""
    rows = draw(st.lists(st.tuples(*[st.integers(-3, 3)] * 3), min_size=9, max_size=9))
    labels = draw(st.lists(st.sampled_from([1.0, -1.0]), min_size=9, max_size=9))
    scale = draw(st.sampled_from([0.1, 1e-151, 1e159, 1e-320]))
    return {"X": scale * np.array(rows), "y": np.array(labels)}


@claim("perceptron-agreement")
def solver_makes_the_same_updates_as_the_reference(trial: Trial) -> Evidence:
    """The reference and the jitted solver make identical updates."""

    def agree(instance: Instance) -> None:
        X, y = instance["X"], instance["y"]
        for rule in RULES:
            found, truth = (run(X, y, rule=rule, max_updates=60, trace=True) for run in (solve, reference))
            for part in ("updates", "answer", "status", "objective", "steps"):
                require(np.array_equal(getattr(found, part), getattr(truth, part)), f"{rule}: {part} differs")
            if found.status == "separated":
                activations = exact.integers(signed_rows(instance))[0] @ exact.integers(found.answer)[0]
                require((activations > 0).all(), f"{rule}: a separated answer has a wrong sign")

    def agree_through_the_sketch(instance: Instance) -> None:
        """Columns of zeros and copies of rows make the matrix large, and change no update of `first`."""
        Z = signed_rows(instance)
        copies = math.ceil(_LARGE_ROWS / len(Z))
        large = np.pad(Z, [(0, 0), (0, _LARGE_COLUMNS - Z.shape[1])]).repeat(copies, axis=0)
        for cap in (1, 40):
            found = run_on(large, "first", cap, trace=True)
            truth = reference(Z, np.ones(len(Z)), rule="first", max_updates=cap, trace=True)
            require(np.array_equal(found.updates, truth.updates * copies), "the sketch changes an update")
            require(found.objective == (truth.objective or 0) * copies, "the sketch changes a sign")

    near_ties = trial.problem.instances(family="near-ties", size=(16, 32), sigma=(0, 1e-6))
    trial.for_all(trial.problem.instances(size=(1, 20)), agree, 40)
    trial.for_all(_scaled_whole_numbers(), agree, 24)
    trial.for_all(near_ties, agree_through_the_sketch, 8)
    return Evidence("identical updates, 3 rules")
