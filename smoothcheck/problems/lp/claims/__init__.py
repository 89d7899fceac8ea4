"""The statements about linear programming, as tests of the solvers."""

from smoothcheck.core.claims import claims_in
from smoothcheck.problems.lp.claims import agreement, cubes, fast_paths, pivoting, reduction

CLAIMS = claims_in(reduction, cubes, pivoting, fast_paths, agreement)
