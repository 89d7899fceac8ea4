"""What is promised of Kaul & Gordon's ROUND and SMOOTHROUND, and which steps of their argument are false."""

from properties.verdicts import assert_holds, assert_refuted
from smoothcheck.problems.smooth_round.claims import error_bounds, formulations, isolation, solvers


class TestFormulations:
    def test_milp_is_least_absolute_loss_on_the_grid(self):
        assert_holds(formulations.milp_is_least_absolute_loss_on_the_grid)

    def test_dynamic_program_solves_tiny_programs(self):
        assert_holds(formulations.dynamic_program_solves_tiny_programs)


class TestErrorBounds:
    def test_nearest_grid_point_is_close_and_keeps_the_support(self):
        assert_holds(error_bounds.nearest_grid_point_is_close_and_keeps_the_support)

    def test_grid_changes_the_loss_little(self):
        assert_holds(error_bounds.grid_changes_the_loss_little)

    def test_noise_changes_the_loss_little(self):
        assert_holds(error_bounds.noise_changes_the_loss_little)

    def test_truncation_changes_the_loss_little(self):
        assert_holds(error_bounds.truncation_changes_the_loss_little)

    def test_loss_is_near_that_of_any_sparse_fit_in_the_box(self):
        assert_holds(error_bounds.loss_is_near_that_of_any_sparse_fit_in_the_box)


class TestCertificate:
    def test_lead_above_twice_the_error_proves_the_optimum(self):
        assert_holds(solvers.lead_above_twice_the_error_proves_the_optimum)

    def test_tilt_isolates_the_optimum(self):
        assert_holds(isolation.tilt_isolates_the_optimum)


class TestAgreement:
    def test_branch_and_bound_matches_exact_enumeration(self):
        assert_holds(solvers.branch_and_bound_matches_exact_enumeration)


class TestFastPaths:
    def test_first_truncation_certifies_quickly(self):
        assert_holds(solvers.first_truncation_certifies_quickly)


class TestRefutedSteps:
    def test_noise_on_y_can_leave_a_tie(self):
        assert_refuted(isolation.noise_on_y_can_leave_a_tie)

    def test_branchwidth_grows_linearly(self):
        assert_refuted(formulations.branchwidth_grows_linearly)

    def test_grid_error_falls_only_polynomially(self):
        assert_refuted(error_bounds.grid_error_falls_only_polynomially)
