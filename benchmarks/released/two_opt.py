"""Adapters for released 2-OPT codes: `smoothcheck fuzz two-opt benchmarks/released/two_opt.py:py2opt`."""

from py2opt.solver import Solver
from python_tsp.heuristics import solve_tsp_local_search

from smoothcheck import Skip


def py2opt(distances, tour):
    """Faulty in 1.4.2: it never tries the closing edge. It also divides by lengths that it rounds to 0.00."""
    if distances.max() < 0.01:
        raise Skip
    return Solver(distances.tolist(), tour.tolist()).two_opt(improvement_threshold=0)[0]


def python_tsp(distances, tour):
    """The control, which passes in 0.5.0."""
    return solve_tsp_local_search(distances, tour.tolist(), perturbation_scheme="two_opt")[0]
