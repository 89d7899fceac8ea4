import pytest

pytest.register_assert_rewrite("properties.suite")


def pytest_generate_tests(metafunc):
    problem = metafunc.cls.problem
    if "claim" in metafunc.fixturenames:
        metafunc.parametrize("claim", problem.load_claims(), ids=lambda claim: claim.id)
    if "family" in metafunc.fixturenames:
        metafunc.parametrize("family", problem.family.values(), ids=list(problem.family))
    if "solver" in metafunc.fixturenames:
        metafunc.parametrize("solver", problem.solvers)
