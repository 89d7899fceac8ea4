"""`make bench`: pytest-benchmark's table of reference against jitted, a group for each method."""

import pytest

from benchmarks.suites.installed import Absent
from benchmarks.suites.workloads import IMPLEMENTATIONS, WORKLOADS

METHODS = [(problem, method) for problem, workload in WORKLOADS.items() for method in workload.methods]


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
@pytest.mark.parametrize(("problem", "method"), METHODS)
def test_solve(benchmark, problem, method, implementation):
    try:
        solve = WORKLOADS[problem].call(method, implementation, "typical")
    except Absent as reason:
        pytest.skip(str(reason))
    solve()  # Compiles.
    benchmark.group = f"{problem} {method}"
    assert benchmark(solve).status != "undecided"
