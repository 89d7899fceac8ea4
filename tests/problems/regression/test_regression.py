from fractions import Fraction

import numpy as np
import pytest

from smoothcheck.problems.regression.conditioning import well_posed
from smoothcheck.problems.regression.families import DESIGNS
from smoothcheck.problems.regression.moves import mutate, perturb_data, repair
from smoothcheck.problems.regression.rational import exact_residuals
from smoothcheck.problems.regression.scaling import magnitudes

A, B = np.array([1.0, 2, 3, 4]), np.array([1.0, -1, 0, 2])


@pytest.mark.parametrize(
    ("columns", "kept"),
    [
        pytest.param([A, B, A + B, 0 * A], True, id="exactly dependent"),
        pytest.param([A * 1e-9, B * 1e9], True, id="unscaled"),
        pytest.param([A, A + 1e-6 * B], True, id="conditioned 1e7"),
        pytest.param([A, A + 1e-10 * B], False, id="conditioned 1e11"),
        pytest.param([A, B, 0.1 * A + 0.7 * B], False, id="dependent only up to rounding"),
        pytest.param([A[:2], B[:2], A[:2] + 1e-11 * B[:2]], False, id="near twins in a wide design"),
        pytest.param([A[:2], B[:2], -3 * A[:2]], True, id="exact twins in a wide design"),
    ],
)
def test_the_promise(columns, kept):
    assert well_posed(np.column_stack(columns)) == kept


@pytest.mark.parametrize("design", DESIGNS)
def test_noise_and_mutation_keep_the_promise(design):
    rng = np.random.default_rng(0)
    for size in (1, 2, 5, 12):
        centre = dict(zip("Xy", DESIGNS[design](rng, size), strict=True))
        noisy = [perturb_data(centre, sigma, rng) for sigma in (1e-12, 1e-8, 1e-4, 0.3)]
        for instance in filter(None, [centre, *noisy, *(mutate(centre, rng) for _ in range(5))]):
            repaired = repair(instance)
            assert instance["X"].shape[1] == size
            assert all(np.array_equal(repaired[key], instance[key]) for key in "Xy")


def test_noise_is_relative_to_each_column():
    rng = np.random.default_rng(0)
    centre = {"X": rng.standard_normal((2000, 2)) * [1e-4, 1e4], "y": np.full(2000, 5.0)}
    noisy = perturb_data(centre, 0.1, rng)
    assert (noisy["X"] - centre["X"]).std(axis=0) == pytest.approx([1e-5, 1e3], rel=0.1)
    assert noisy["y"].std() == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize("unit", [1e-20, 1e20])
def test_noise_and_mutation_keep_a_users_units(unit):
    rng, centre = np.random.default_rng(0), {"X": unit * np.column_stack([A, B]), "y": unit * A}
    changed = [
        perturb_data(centre, 0.01, rng),
        *(mutate(centre, rng) for _ in range(9)),
    ]
    for instance in filter(None, changed):
        assert all(0.1 < np.abs(instance[key]).max() / unit < 10 for key in "Xy")


def test_mutation_cannot_grow_the_scale():
    rng, instance = np.random.default_rng(0), {"X": np.column_stack([A, B]), "y": A}
    for _ in range(500):
        instance = mutate(instance, rng) or instance
    assert max(*magnitudes(instance["X"]), magnitudes(instance["y"])) < 4


def test_exact_residuals():
    residuals, unit = exact_residuals(np.array([[0.1, 5.0]]), np.array([0.3]), np.array([3.0, 0]))
    assert residuals[0] * unit == Fraction(0.3) - 3 * Fraction(0.1)
