"""What is promised of the perceptron. Each test runs the claim of the same name."""

from properties.verdicts import assert_holds, assert_refuted
from smoothcheck.problems.perceptron.claims import agreement, convergence, smoothed


class TestNormGrowth:
    def test_each_update_grows_the_norm_little_and_gains_the_margin(self):
        assert_holds(convergence.each_update_grows_the_norm_little_and_gains_the_margin)

    def test_bound_holds_for_the_best_margin_too(self):
        assert_holds(convergence.bound_holds_for_the_best_margin_too)


class TestWorstCases:
    def test_axes_meet_the_bound_exactly(self):
        assert_holds(convergence.axes_meet_the_bound_exactly)

    def test_staircase_takes_exponentially_many_updates(self):
        assert_holds(convergence.staircase_takes_exponentially_many_updates)


class TestSmoothedBounds:
    def test_small_margins_are_unlikely_under_noise(self):
        assert_holds(smoothed.small_margins_are_unlikely_under_noise)

    def test_updates_are_polynomial_with_high_probability(self):
        assert_holds(smoothed.updates_are_polynomial_with_high_probability)

    def test_second_least_margin_bounds_the_updates(self):
        assert_holds(smoothed.second_least_margin_bounds_the_updates)

    def test_noise_collapses_the_exponential_case(self):
        assert_holds(smoothed.noise_collapses_the_exponential_case)


class TestAgreement:
    def test_solver_makes_the_same_updates_as_the_reference(self):
        assert_holds(agreement.solver_makes_the_same_updates_as_the_reference)

    def test_quick_scan_decides_nearly_every_sign(self):
        assert_holds(agreement.quick_scan_decides_nearly_every_sign)


class TestRefutedSteps:
    def test_long_points_can_exceed_the_normalised_bound(self):
        assert_refuted(convergence.long_points_can_exceed_the_normalised_bound)
