"""Tables: the answer is in the file's units, and as good as DIRECT_1's but for the grid."""

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.formats.tables import read_regression
from smoothcheck.problems import best_subset
from smoothcheck.problems.smooth_round import PROBLEM
from tests.support import DATA, needs_data


@pytest.fixture
def table(tmp_path):
    """cost = 2048 metres - grams / 128 + 7, in columns of very different units, with one wild row."""
    X = np.random.default_rng(0).integers(-50, 50, (30, 3)) * [2.0**-11, 1, 128]
    y = X @ [2048, 0, -1 / 128] + 7
    y[4] += 100
    path = tmp_path / "table.csv"
    np.savetxt(path, np.column_stack([X, y]), "%.17g", ",", header="metres,age,grams,cost", comments="")
    return path


def solved(path, **options):
    return PROBLEM.solve_file(path, PROBLEM.setting(options), 0)


def test_the_columns_are_named_and_the_intercept_is_not_counted(table):
    report = solved(table, s=2)
    assert (report["status"], report["columns"], report["on_edge"]) == ("optimal", ["metres", "grams"], [])
    assert report["answer"] == [2048, 0, -1 / 128]
    assert (report["intercept"], report["objective"]) == pytest.approx((7, 100 / 30))


def test_no_columns_leave_the_median(table):
    report = solved(table, s=0)
    assert report["answer"] == [0, 0, 0]
    assert report["intercept"] == pytest.approx(np.median(np.loadtxt(table, delimiter=",", skiprows=1)[:, 3]))


@pytest.mark.parametrize("options", [{"lam": 1e6, "radius": 0.1}, {"noise": 100}, {"max_steps": 1}, {"k": 0}])
def test_no_option_lets_a_column_take_the_place_of_the_intercept(table, options):
    assert len(solved(table, s=1, **options)["columns"]) <= 1


def test_a_narrow_box_is_reported(table):
    assert solved(table, s=2, lam=1e6, radius=0.1)["on_edge"] == ["metres", "grams"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--set s="),
        ({"s": -1}, "s must be"),
        ({"s": 1, "k": 40}, "k must be"),
        ({"s": 1, "radius": -1}, "radius"),
    ],
)
def test_bad_options_are_named(table, options, message):
    for call in (lambda: solved(table, **options)), (lambda: PROBLEM.read(table, PROBLEM.setting(options))):
        with pytest.raises(InputError, match=message):
            call()


def test_a_table_is_a_valid_instance(table):
    setting = PROBLEM.setting({"s": 2, "k": 2})
    instance = PROBLEM.read(table, setting)
    assert all(np.array_equal(value, instance[key]) for key, value in PROBLEM.repair(instance).items())
    answer = PROBLEM.solvers["branch-and-bound"](instance, setting).answer
    assert answer[0] / 4 == pytest.approx(2048, rel=0.5)
    assert PROBLEM.judge(instance, answer, setting) == 0


@needs_data
@pytest.mark.parametrize(("name", "s"), [("prostate_train", 3), ("hitters", 4), ("longley", 3)])
def test_public_tables_get_the_columns_of_direct_1(name, s):
    path = DATA / "regression" / f"{name}.csv"
    report, data = solved(path, s=s), read_regression(path, PROBLEM.setting().options)
    direct = best_subset.PROBLEM.solve_file(path, best_subset.PROBLEM.setting({"s": s, "loss": "l1"}), 0)
    loss = np.abs(data.X @ report["answer"] + report["intercept"] - data.y).sum()
    assert (report["status"], report["columns"]) == ("optimal", direct["columns"])
    assert loss == pytest.approx(report["objective"] * len(data.y))
    assert 1 - 1e-9 <= loss / direct["objective"] < 1.01
