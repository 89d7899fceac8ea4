"""What is promised of the knapsack. Each test runs the claim of the same name in `knapsack/claims.py`."""

from properties.verdicts import assert_holds
from smoothcheck.problems.knapsack import claims


class TestParetoSets:
    """The lists of Nemhauser and Ullmann are exponential at worst, and polynomial under noise."""

    def test_pareto_sets_are_exponential_when_weight_equals_profit(self):
        assert_holds(claims.pareto_sets_are_exponential_when_weight_equals_profit)

    def test_pareto_sets_are_small_under_noise(self):
        assert_holds(claims.pareto_sets_are_small_under_noise)


class TestIsolation:
    """Under noise the best packing leads by a margin, so a few bits of each profit find it."""

    def test_noise_isolates_the_best_solution(self):
        assert_holds(claims.noise_isolates_the_best_solution)

    def test_adaptive_rounding_certifies_only_optima_and_needs_few_bits(self):
        assert_holds(claims.adaptive_rounding_certifies_only_optima_and_needs_few_bits)


class TestFastPaths:
    """The quick methods seldom need the slow one behind them."""

    def test_core_and_rounding_avoid_the_full_pareto_lists(self):
        assert_holds(claims.core_and_rounding_avoid_the_full_pareto_lists)


class TestAgreement:
    """The compiled methods and the textbook ones solve the same problem, exactly."""

    def test_every_method_finds_the_same_exact_optimum(self):
        assert_holds(claims.every_method_finds_the_same_exact_optimum)
