"""What is promised of integer programs of small branchwidth, and of the widths themselves."""

from properties.verdicts import assert_holds
from smoothcheck.problems.ilp import claims


class TestDynamicProgram:
    def test_dynamic_program_is_optimal_and_pseudopolynomial_at_constant_width(self):
        assert_holds(claims.dynamic_program_is_optimal_and_pseudopolynomial_at_constant_width)

    def test_bands_are_solved_in_column_order_and_found_when_hidden(self):
        assert_holds(claims.bands_are_solved_in_column_order_and_found_when_hidden)


class TestWidths:
    def test_branchwidth_meets_its_definition_and_its_bounds(self):
        assert_holds(claims.branchwidth_meets_its_definition_and_its_bounds)


class TestAgreement:
    def test_solver_and_reference_agree_on_any_tree(self):
        assert_holds(claims.solver_and_reference_agree_on_any_tree)
