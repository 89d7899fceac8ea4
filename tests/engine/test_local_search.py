"""The local search that `fuzz` and `measure` share."""

import numpy as np

from smoothcheck.engine.local_search import LocalSearch, Scored, annealing, climbing


def walk(scores, thresholds, is_over=lambda: False):
    """Always proposes the next position along the scores."""
    search = LocalSearch(Scored(scores[0], {"at": 0}))
    steps = search.run(
        lambda current: {"at": current["at"] + 1} if current["at"] + 1 < len(scores) else None,
        lambda instance: scores[instance["at"]],
        thresholds,
        is_over,
    )
    return search.current.instance["at"], search.best.instance["at"], steps


def test_a_climb_crosses_a_plateau_and_stops_before_a_dip():
    assert walk([1, 2, 2, 3, 2.9, 9], climbing(50)) == (3, 3, 50)


def test_annealing_crosses_a_dip_and_remembers_the_best():
    thresholds = annealing(50, 0.1, np.random.default_rng(0))
    assert walk([1, 2, 2, 3, 2.9, 9, 8.9, 0], thresholds) == (6, 5, 50)


def test_it_never_moves_to_an_instance_without_a_score():
    assert walk([1, None, 9], climbing(5)) == (0, 0, 5)


def test_it_ends_when_it_is_over():
    assert walk([1, 2, 3, 4], climbing(50), iter([False, False, True]).__next__) == (2, 2, 2)
