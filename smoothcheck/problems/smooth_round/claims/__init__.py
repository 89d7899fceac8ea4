"""Kaul & Gordon's argument, step by step: what holds, and a witness for each step that doesn't."""

from smoothcheck.core.claims import claims_in
from smoothcheck.problems.smooth_round.claims import error_bounds, formulations, isolation, solvers

CLAIMS = claims_in(error_bounds, formulations, isolation, solvers)
