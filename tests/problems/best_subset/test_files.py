import csv

import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems.best_subset import PROBLEM
from tests.support import DATA, needs_data


def solve_text(tmp_path, text, **options):
    path = tmp_path / "table.csv"
    path.write_text(text)
    return PROBLEM.solve_file(path, PROBLEM.setting(options), 0)


@pytest.mark.parametrize(
    ("loss", "s", "answer", "intercept", "objective"),
    [
        ("l1", 1, [2, 0], 5, 10),
        ("l2", 1, [2, 0], 7, 80),
        ("l1", 0, [0, 0], 13, 20),
        ("l2", 0, [0, 0], 13, 120),
    ],
)
def test_the_intercept_is_fitted_in_the_loss_and_not_counted(tmp_path, loss, s, answer, intercept, objective):
    """y = 2 x + 5, but for 10 more in the middle row."""
    report = solve_text(tmp_path, "x,constant,y\n1,7,7\n2,7,9\n3,7,21\n4,7,13\n5,7,15\n", s=s, loss=loss)
    assert report["answer"] == pytest.approx(answer)
    assert (report["intercept"], report["objective"]) == pytest.approx((intercept, objective))
    assert (report["status"], report["columns"]) == ("optimal", ["x"][:s])


def test_a_full_set_of_dummies_is_dependent_with_the_intercept(tmp_path):
    rows = "a,b,c,y\n1,0,0,1\n1,0,0,3\n0,1,0,7\n0,0,1,4\n0,0,1,6\n0,0,1,5\n0,1,0,7\n"
    report = solve_text(tmp_path, rows, s=3)
    assert report["objective"] == pytest.approx(4) and len(report["columns"]) == 2


def test_a_large_offset_costs_no_accuracy(tmp_path):
    rows = "time,y\n" + "".join(f"{1_700_000_000_000 + t},{y}\n" for t, y in ((0, 0), (1, 2), (2, 1)))
    assert solve_text(tmp_path, rows, s=1)["objective"] == pytest.approx(1.5, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,y\n1,2\n3,5\n", {}, "--set s="),
        ("x,y\n1,2\n3,5\n", {"s": -1}, "s must be"),
        ("x,y\n1,2\n3,5e200\n", {"s": 1}, "past 1e150"),
        ("x,y\n1,2\n,5\n", {"s": 1}, "line 3"),
    ],
)
def test_refusals(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        solve_text(tmp_path, text, **options)


@needs_data
@pytest.mark.parametrize("name", ["hitters.csv", "prostate_train.csv", "longley.csv"])
def test_published_subsets_at_every_size(name):
    with (DATA / "regression" / "answers.csv").open() as file:
        known = {row["quantity"]: row["value"] for row in csv.DictReader(file) if row["file"] == name}
    for s in range(1, int(known["features"]) + 1):
        report = PROBLEM.solve_file(DATA / "regression" / name, PROBLEM.setting({"s": s}), 0)
        assert report["objective"] == pytest.approx(float(known[f"rss_k{s}"]), rel=1e-6)
        assert len(report["columns"]) == s and all(c in known[f"best_subset_k{s}"] for c in report["columns"])
