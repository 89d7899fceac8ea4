"""What is promised of best-subset regression, in squared and in absolute loss."""

from properties.verdicts import assert_holds
from smoothcheck.problems.best_subset import claims


class TestSupportRecovery:
    def test_thresholded_least_squares_recovers_the_support(self):
        assert_holds(claims.thresholded_least_squares_recovers_the_support)


class TestBounds:
    def test_interrupted_search_brackets_the_optimum(self):
        assert_holds(claims.interrupted_search_brackets_the_optimum)

    def test_bounds_prune_most_subsets(self):
        assert_holds(claims.bounds_prune_most_subsets)


class TestAgreement:
    def test_branch_and_bound_matches_exact_enumeration(self):
        assert_holds(claims.branch_and_bound_matches_exact_enumeration)
