import csv

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems.lp import PROBLEM
from tests.support import DATA, needs_data

MODEL = """Minimize
 cost: 2 x + 3 y - z + 10
Subject To
 total: x + y = 4
 least: y - z >= 1
Bounds
 x <= 3
 -2 <= z <= 5
End
"""


def solve(path, **options):
    return PROBLEM.solve_file(path, PROBLEM.setting(options), 0)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "model").write_text(text)
        return tmp_path / "model"

    return save


@pytest.mark.parametrize("method", ["dual", "shadow", "dantzig", "bland", "steepest"])
def test_the_result_is_in_the_files_own_terms(saved, method):
    result = solve(saved(MODEL.replace("3 y", "4 y")), method=method)
    assert (result["status"], result["objective"], result["answer"]) == ("optimal", 20, [3, 1, 0])
    assert (result["row_multipliers"], result["bound_multipliers"]) == ([3, 1], [-1, 0, 0])


def test_the_other_statuses_carry_certificates(saved):
    assert solve(saved("Maximize\n x\nSubject To\n x >= 2\nEnd\n"))["ray"] == [1]
    result = solve(saved("Maximize\n x\nSubject To\n x <= -2\nEnd\n"))
    assert (result["status"], result["row_multipliers"], result["bound_multipliers"]) == (
        "infeasible",
        [1],
        [-1],
    )


def test_rounding_decimals_never_makes_a_file_infeasible(saved):
    path = saved("Maximize\n x\nSubject To\n x = 0.1\n y = 0.7\n x + y = 0.8\nEnd\n")
    assert solve(path)["answer"] == pytest.approx([0.1, 0.7])
    assert solve(path, tol=0)["status"] == "infeasible"


def test_integer_variables_are_refused_by_name(saved):
    with pytest.raises(InputError, match="integer variables 'y'"):
        solve(saved(MODEL.replace("End", "General\n y\nEnd")))


def test_an_exported_instance_reads_back_to_the_bit(saved):
    instance = PROBLEM.family["off-centre"].build(np.random.default_rng(0), 9)
    back = PROBLEM.read(saved(PROBLEM.export(instance)[".mps"]), PROBLEM.setting())
    assert all(np.array_equal(back[key], instance[key]) for key in "Abc")


@needs_data
@pytest.mark.parametrize("method", ["dual", "shadow"])
def test_netlib(method):
    with (DATA / "netlib" / "answers.csv").open() as file:
        known = {(row["file"], row["quantity"]): row["value"] for row in csv.DictReader(file)}
    names = {name for name, _ in known}
    assert names
    for name in names:
        result = solve(DATA / "netlib" / name, method=method)
        assert result["status"] == known[name, "status"], name
        if result["status"] == "optimal":
            assert result["objective"] == pytest.approx(float(known[name, "highs_objective"]), rel=1e-9), name
