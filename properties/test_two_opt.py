"""What is promised of 2-OPT. Each test runs the claim of the same name in `two_opt/claims/`."""

from properties.verdicts import assert_holds, assert_refuted, assert_vacuous
from smoothcheck.problems.two_opt.claims import gains, probabilities, runs


class TestSwapLocality:
    """A swap's gain can be read off its four points."""

    def test_swap_gain_depends_only_on_its_four_points(self):
        assert_holds(gains.swap_gain_depends_only_on_its_four_points)

    def test_l1_gain_comes_from_the_gaps_between_middle_coordinates(self):
        assert_holds(gains.l1_gain_comes_from_the_gaps_between_middle_coordinates)


class TestTermination:
    """Every run stops at a 2-optimal tour, though it may take long."""

    def test_every_step_is_a_swap_that_shortens_the_tour(self):
        assert_holds(runs.every_step_is_a_swap_that_shortens_the_tour)

    def test_every_rule_ends_at_a_two_optimal_tour(self):
        assert_holds(runs.every_rule_ends_at_a_two_optimal_tour)

    def test_least_positive_gain_bounds_the_number_of_swaps(self):
        assert_holds(runs.least_positive_gain_bounds_the_number_of_swaps)

    def test_improving_sequences_can_be_exponentially_long(self):
        assert_holds(runs.improving_sequences_can_be_exponentially_long)


class TestSmoothedAnalysis:
    """Noise makes small gains rare, and so runs short."""

    def test_small_positive_gains_are_rare_under_noise(self):
        assert_holds(probabilities.small_positive_gains_are_rare_under_noise)

    def test_zero_gains_survive_noise(self):
        assert_holds(probabilities.zero_gains_survive_noise)

    def test_mean_number_of_swaps_is_polynomial_under_noise(self):
        assert_vacuous(runs.mean_number_of_swaps_is_polynomial_under_noise)


class TestRoundingError:
    """Rounding never decides whether a swap is made."""

    def test_float_filter_and_exact_arithmetic_give_every_gain_its_true_sign(self):
        assert_holds(gains.float_filter_and_exact_arithmetic_give_every_gain_its_true_sign)

    def test_floats_settle_common_ties(self):
        assert_holds(runs.floats_settle_common_ties)


class TestAgreement:
    """The compiled solver is the textbook algorithm."""

    def test_solver_makes_the_same_swaps_as_the_reference(self):
        assert_holds(runs.solver_makes_the_same_swaps_as_the_reference)


class TestRefutedSteps:
    """Steps of the lecture that a witness shows to be false. Each name says what is true."""

    def test_three_fixed_points_can_make_a_swap_almost_surely_bad(self):
        assert_refuted(probabilities.three_fixed_points_can_make_a_swap_almost_surely_bad)

    def test_float_deltas_can_cycle(self):
        assert_refuted(gains.float_deltas_can_cycle)
