"""A user's points outside the unit square are changed in their own square, and no others leave it."""

import json

import numpy as np
import pytest

import smoothcheck
from smoothcheck.problems.two_opt import PROBLEM

TOWNS = {
    "points": np.array([[-100.1, 7], [-70.1, 7], [-100.1, 47], [-70.1, 47]]),
    "tour": np.arange(4),
    "metric": "l2",
}


def is_in_frame(instance):
    return ((instance["points"] >= [-100.1, 7]) & (instance["points"] <= [-60, 47])).all()


@pytest.mark.parametrize("model", PROBLEM.noise)
@pytest.mark.parametrize("sigma", [1e-9, 1e-2, 2])
def test_sigma_is_a_share_of_the_frames_side(model, sigma):
    noisy = PROBLEM.add_noise(TOWNS, sigma, np.random.default_rng(0), model)
    assert is_in_frame(noisy)
    assert 0.1 < np.abs(noisy["points"] - TOWNS["points"]).max() / 40 / sigma < 4


def test_mutation_moves_one_point_and_repair_leaves_it():
    rng, instance = np.random.default_rng(0), TOWNS
    for _ in range(200):
        mutated = PROBLEM.neighbour(instance, rng)
        assert (mutated["points"] != instance["points"]).any(axis=1).sum() <= 1
        assert is_in_frame(mutated) and np.array_equal(PROBLEM.repair(mutated)["points"], mutated["points"])
        instance = mutated


def test_shrinking_stays_in_the_frame():
    fewer = PROBLEM.repair(PROBLEM.keep(TOWNS, "points", np.array([1, 3])))
    assert fewer["points"].tolist() == [[-70.1, 7], [-70.1, 47]]
    assert [less["points"].tolist() for less in PROBLEM.simplify(fewer)] == [[[-100.1, 7], [-100.1, 47]]]


def test_a_familys_points_are_clipped_to_the_unit_square():
    instance = PROBLEM.build("uniform", 9, PROBLEM.setting(), np.random.default_rng(0))
    assert PROBLEM.repair(instance | {"points": 8 * instance["points"]})["points"].max() == 1


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e9, 0), (1, 1e12), (1e140, 0), (0, 5)])
def test_the_template_passes_around_far_points(tmp_path, scale, offset):
    points = (TOWNS["points"] * scale + offset).tolist()
    (tmp_path / "towns.json").write_text(json.dumps({"points": points, "tour": [0, 1, 2, 3], "metric": "l2"}))
    (tmp_path / "mine.py").write_text(PROBLEM.template)
    target, around = f"{tmp_path}/mine.py:solve", tmp_path / "towns.json"
    result = smoothcheck.fuzz(PROBLEM, target, around=around, cases=200, seed=0, jobs=1, out=tmp_path)
    assert result.ok
