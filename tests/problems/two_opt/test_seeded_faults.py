"""Each claim must fail when a realistic fault is put into the code that it tests."""

import importlib

import numpy as np
import pytest

from smoothcheck.problems.two_opt import PROBLEM, moves, solver
from smoothcheck.problems.two_opt.kernels import metrics, nearby, replay, sweeps
from tests.support import replaced, seeded_fault_tests

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# The package's name `reference` is the function.
textbook = importlib.import_module("smoothcheck.problems.two_opt.reference")


def float_verdict(accepts):
    """Judges a swap by its left-to-right float delta."""

    def play(points, metric, tour, swaps):
        d = np.linalg.norm(points[:, None] - points, ord=metric + 1, axis=2)
        return int(accepts(d[0, 2] + d[1, 3] - d[0, 1] - d[2, 3]))

    return replaced(replay, "play", play)


def noise_too_narrow(patch):
    noise = moves.box_noise
    patch.setattr(moves, "box_noise", lambda instance, sigma, rng: noise(instance, sigma / 4, rng))


def gain_joins_the_wrong_ends(patch):
    gain = textbook.Plane.gain
    patch.setattr(textbook.Plane, "gain", lambda plane, u, v, x, y: gain(plane, u, v, y, x))


def length_omits_the_closing_edge(patch):
    def length(data, metric, tour):
        return np.linalg.norm(np.diff(data[tour], axis=0), ord=metric + 1, axis=1).sum()

    patch.setattr(metrics, "tour_length", length)


def script_forgets_a_reset(patch):
    script = solver.script
    for depth in range(1, 17):
        script(depth)  # Fills the cache first, so that the fault stays out of it.
    patch.setattr(solver, "script", lambda depth: script(depth)[:-1])


def first_takes_ties(patch):
    def first(data, metric, tour, log):
        plane, order, swaps = textbook.Plane(data, ("l1", "l2")[metric]), tour.tolist(), []
        for pair in textbook.pairs(len(order)):
            if plane.gain(*textbook.ends(order, *pair)) >= 0:
                swaps.append(textbook.swap(order, *pair))
        tour[:] = order
        if len(log) and swaps:
            log[: len(swaps)] = swaps
        return len(swaps) + real(data, metric, tour, log[len(swaps) :])

    real = sweeps.first
    patch.setattr(sweeps, "first", first)


def nearby_on_a_coarse_grid(patch):
    search = nearby.search
    patch.setattr(nearby, "search", lambda data, *rest: search(data.round(2), *rest))


def best_runs_first(patch):
    patch.setattr(sweeps, "best", sweeps.first)


def makes_no_swap(patch):
    search = nearby.search
    patch.setattr(nearby, "search", lambda *given: search(*given[:-1], False))
    for rule in "first", "best":
        patch.setattr(sweeps, rule, lambda *_: 0)


def the_test_along_a_line_gives_up(patch):
    """It declines coordinates this small. Scaling by a power of two changes no sign."""
    first = sweeps.first
    patch.setattr(sweeps, "first", lambda data, *rest: first(data * 2.0**-200, *rest))


FAULTS = {
    "A1": gain_joins_the_wrong_ends,
    "A2": float_verdict(lambda delta: delta > 0),
    "A3": noise_too_narrow,
    "A4": [first_takes_ties, makes_no_swap],
    "A5": float_verdict(lambda delta: delta <= 0),
    "A6": float_verdict(lambda delta: delta < 0),
    "A7": float_verdict(lambda delta: delta < -1e-12),
    "A8": script_forgets_a_reset,
    "A9": length_omits_the_closing_edge,
    "A10": [first_takes_ties, makes_no_swap],
    "two-opt-descent": [first_takes_ties, makes_no_swap],
    "two-opt-fast-paths": [the_test_along_a_line_gives_up, makes_no_swap],
    "two-opt-local-optimum": nearby_on_a_coarse_grid,
    "two-opt-agreement": best_runs_first,
}
TestClaims = seeded_fault_tests(PROBLEM, FAULTS)
