"""Released LP solvers meet their own tolerances on extreme input, and that must not fail a run."""

import pytest

import smoothcheck


@pytest.mark.parametrize("solver", ["highs", "scipy_highs"])
def test_entries_that_highs_drops_are_a_limit(solver, tmp_path):
    """It takes matrix entries of 1e-9 and less for zero."""
    arguments = {"family": "small-units", "size": (1, 4), "cases": 600, "seed": 0, "jobs": 1, "out": tmp_path}
    result = smoothcheck.fuzz("lp", f"benchmarks.released.lp:{solver}", shrink_seconds=0.5, **arguments)
    assert result.verdict == "pass"
    assert any("needs an entry of" in limit.why_limit for limit in result.limits)
