import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems.lasso import PROBLEM
from tests.support import DATA, needs_data


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("dose,constant,effect\n9,0.1,1\n11,0.1,5\n9,0.1,1\n11,0.1,5\n")
    return path


def test_the_intercept_is_free_and_the_columns_are_named(table):
    report = PROBLEM.solve_file(table, PROBLEM.setting({"lam": 1}), 0)
    assert report["answer"] == pytest.approx([1.5, 0])
    assert (report["intercept"], report["objective"]) == pytest.approx((-12, 1.75))
    assert (report["status"], report["columns"]) == ("optimal", ["dose"])


def test_a_missing_lam_is_asked_for_with_its_range(table):
    with pytest.raises(InputError, match="--set lam=; from 4 up"):
        PROBLEM.solve_file(table, PROBLEM.setting(), 0)


def test_around_reads_the_table_as_it_stands(table):
    instance = PROBLEM.read(table, PROBLEM.setting({"lam": 1}))
    assert (instance["X"][0].tolist(), instance["y"][1], instance["lam"]) == ([9, 0.1], 5, 1)


@needs_data
def test_vanishing_lam_on_longley_gives_the_certified_least_squares():
    path = DATA / "regression" / "longley.csv"
    report = PROBLEM.solve_file(path, PROBLEM.setting({"lam": 1e-14}), 0)
    data = np.loadtxt(path, delimiter=",", skiprows=1)
    residual = data[:, :-1] @ report["answer"] + report["intercept"] - data[:, -1]
    assert report["status"] == "optimal"
    assert residual @ residual == pytest.approx(0.836424055505915)
