"""What is promised of linear programming. Each test runs the claim of the same name."""

from properties.verdicts import assert_holds
from smoothcheck.problems.lp.claims import agreement, cubes, fast_paths, pivoting, reduction


class TestPivots:
    def test_phase_one_ends_at_a_vertex_or_a_farkas_vector(self):
        assert_holds(pivoting.phase_one_ends_at_a_vertex_or_a_farkas_vector)

    def test_pivots_stay_feasible_and_never_lower_the_objective(self):
        assert_holds(pivoting.pivots_stay_feasible_and_never_lower_the_objective)

    def test_shadow_rule_follows_the_boundary_of_the_shadow(self):
        assert_holds(pivoting.shadow_rule_follows_the_boundary_of_the_shadow)


class TestTermination:
    def test_no_rule_cycles(self):
        assert_holds(pivoting.no_rule_cycles)


class TestWorstCases:
    def test_shadow_rule_visits_every_vertex_of_its_cube(self):
        assert_holds(cubes.shadow_rule_visits_every_vertex_of_its_cube)

    def test_dantzigs_rule_visits_every_vertex_of_its_cube(self):
        assert_holds(cubes.dantzigs_rule_visits_every_vertex_of_its_cube)

    def test_noise_collapses_the_exponential_path(self):
        assert_holds(cubes.noise_collapses_the_exponential_path)


class TestRoundingError:
    def test_floats_follow_the_path_on_small_cubes(self):
        assert_holds(cubes.floats_follow_the_path_on_small_cubes)

    def test_floats_answer_ordinary_programs(self):
        assert_holds(fast_paths.floats_answer_ordinary_programs)


class TestReduction:
    def test_strict_feasibility_is_a_halfspace_problem(self):
        assert_holds(reduction.strict_feasibility_is_a_halfspace_problem)


class TestAgreement:
    def test_dual_has_the_same_optimum(self):
        assert_holds(agreement.dual_has_the_same_optimum)

    def test_every_method_matches_the_exact_reference(self):
        assert_holds(agreement.every_method_matches_the_exact_reference)
