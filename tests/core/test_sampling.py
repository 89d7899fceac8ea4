"""The one way in which instances are drawn: a family, then noise."""

import numpy as np
import pytest

from smoothcheck import Problem
from smoothcheck.core.sampling import sample, sigma_at

ZEROS = Problem(name="zeros", families={"zeros": lambda rng, n: {"values": np.zeros(n)}}, check=print)
QUANTILES = np.linspace(0, 1, 1000).tolist()


def test_half_of_the_sigmas_are_zero_and_the_rest_reach_every_order_of_magnitude():
    sigmas = [sigma_at(quantile, 0, 0.1) for quantile in QUANTILES]
    assert sigmas == sorted(sigmas)
    assert (sigmas.count(0), sigmas[-1]) == (500, 0.1)
    assert set(np.floor(np.log10(sigmas[500:-1]))) == set(range(-12, -1))


@pytest.mark.parametrize(("low", "high"), [(1e-6, 1e-3), (0.2, 0.2), (0, 0), (0, 1e-20)])
def test_sigmas_span_exactly_what_was_asked(low, high):
    sigmas = [sigma_at(quantile, low, high) for quantile in QUANTILES]
    assert low <= min(sigmas) == pytest.approx(low, abs=0) and max(sigmas) == high


@pytest.mark.parametrize("origin", ["zeros", {"values": np.zeros(10_000)}])
def test_the_noise_has_the_given_sigma_and_leaves_the_centre_alone(origin):
    centre, noisy = sample(ZEROS, ZEROS.setting(), origin, 10_000, 0.5, np.random.default_rng(0))
    assert not centre["values"].any()
    assert noisy["values"].std() == pytest.approx(0.5, rel=0.05)
