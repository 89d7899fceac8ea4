"""What is promised of the LASSO: minimise mean((y - X h)^2) + lam * sum(|h|)."""

from properties.verdicts import assert_holds
from smoothcheck.problems.lasso import claims


class TestOptimality:
    def test_optimality_conditions_are_necessary_and_sufficient(self):
        assert_holds(claims.optimality_conditions_are_necessary_and_sufficient)

    def test_duality_gap_covers_the_true_error(self):
        assert_holds(claims.duality_gap_covers_the_true_error)


class TestAgreement:
    def test_both_methods_reach_the_exact_objective(self):
        assert_holds(claims.both_methods_reach_the_exact_objective)


class TestFastPaths:
    def test_working_set_rarely_falls_back(self):
        assert_holds(claims.working_set_rarely_falls_back)
