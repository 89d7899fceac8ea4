import contextlib
import csv
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from smoothcheck.core.errors import InputError
from smoothcheck.problems.perceptron import PROBLEM
from smoothcheck.problems.perceptron.contract.margins import planted_margins
from smoothcheck.problems.perceptron.files import certificate
from tests.support import DATA, needs_data


@pytest.fixture
def solve(tmp_path):
    def solve(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return PROBLEM.solve_file(tmp_path / name, PROBLEM.setting(options), 0)

    return solve


def assert_proved(result, text):
    """Checks either answer against the file's own digits, without the product's code."""
    rows = [row for row in csv.reader(text.splitlines()) if row[0][0] in "+-0123456789"]
    signs = [result["classes"][row[-1]] for row in rows]
    X = np.array([[*map(Fraction, row[:-1]), 1] for row in rows])
    if result["status"] == "separated":
        assert (X @ [*map(Fraction, result["answer"]), Fraction(result["intercept"])] * signs > 0).all()
        assert ((X[:, :-1].astype(float) @ result["answer"] + result["intercept"]) * signs > 0).all()
    else:
        used, weights = result["certificate"]["rows"], list(map(Fraction, result["certificate"]["weights"]))
        assert min(weights) > 0 and sum(weights) == 2
        assert not any(sum(weight * signs[i] * X[i] for i, weight in zip(used, weights, strict=True)))


SQUARE = "0,0,a\n1,1,a\n0,1,a\n1,0,b\n"


@pytest.mark.parametrize("cap", [None, 0])
@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("0,0,a\n1,1,a\n0,1,b\n1,0,b\n", "infeasible"),
        ("5,7,a\n5,7,b\n", "infeasible"),
        ("0.1,0.3,a\n0.2,0.6,b\n0.3,0.9,a\n", "infeasible"),
        (SQUARE + "0.5,0.500000000001,b\n", "infeasible"),
        (SQUARE + "0.5,0.499999999999,b\n", "separated"),
        ("5,7,a\n", "separated"),
        ("5,7,a\n5,8,b\n", "separated"),
        ("1700000000001,a\n1700000000002,b\n1700000000009,b\n", "separated"),
        ("1e-150,1e150,a\n2e-150,1e150,b\n1e-150,-1e150,a\n2e-150,-1e150,b\n", "separated"),
    ],
)
def test_separability_is_settled_with_a_proof(solve, text, status, cap):
    result = solve(text, max_updates=cap)
    assert result["status"] == status
    assert_proved(result, text)


def test_the_exact_search_needs_no_help_from_floats(solve, monkeypatch):
    """Small whole numbers are full of ties and dependent rows."""
    rng, seen = np.random.default_rng(0), set()
    monkeypatch.setattr(certificate, "nearest_point", lambda Z: (0 * Z[0], np.arange(len(Z))[::2]))
    for _ in range(60):
        rows = rng.integers(0, 3, (rng.integers(2, 12), 3))
        text = "".join(f"{a},{b},{c},{rng.choice(['p', 'q'])}\n" for a, b, c in rows)
        result = solve(text, max_updates=0, index=False, header=False, target="4")
        assert_proved(result, text)
        seen.add(result["status"])
    assert seen == {"separated", "infeasible"}


def test_a_false_overlap_is_rejected():
    X, y = np.array([[0.0], [1.0], [2.0]]), np.array([1.0, -1.0, 1.0])
    assert certificate.Overlap({0: 1, 1: 2, 2: 1}).proves(X, y)
    assert not certificate.Overlap({0: 1, 1: 1}).proves(X, y)
    assert not certificate.Overlap({0: -1, 1: -2, 2: -1}).proves(X, y)


def test_what_cannot_be_proved_is_undecided(solve, monkeypatch):
    assert solve("1,a\n1.0000000000000002,b\n")["status"] == "undecided"
    monkeypatch.setattr(certificate, "MAX_SUPPORT", 3)
    assert solve("0,0,a\n1,1,a\n0,1,b\n1,0,b\n")["status"] == "undecided"


def test_a_constant_column_gets_no_weight(solve):
    result = solve("kind,c,x\nno,5,1\nyes,5,3\n", target="KIND")
    assert (result["features"], result["classes"]) == (["c", "x"], {"no": -1, "yes": 1})
    assert result["answer"][0] == 0 < result["answer"][1]


@needs_data
@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("iris_setosa_vs_rest", "separated"),
        ("sonar", "separated"),
        ("iris_versicolor_vs_virginica", "infeasible"),
        ("banknote", "infeasible"),
        ("heart_scale", "infeasible"),
    ],
)
@pytest.mark.parametrize("cap", [None, 10])
def test_public_data(name, status, cap):
    path, setting = DATA / "classification" / f"{name}.csv", PROBLEM.setting({"max_updates": cap})
    result = PROBLEM.solve_file(path, setting, 0)
    assert result["status"] == PROBLEM.solve_file(path.with_suffix(".svm"), setting, 0)["status"] == status
    assert_proved(result, path.read_text())


def test_around_takes_separable_tables_only(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(SQUARE)
    assert planted_margins(PROBLEM.read(path, PROBLEM.setting())).min() > 0.1
    path.write_text(SQUARE + "0,0,b\n")
    with pytest.raises(InputError, match="not separable"):
        PROBLEM.read(path, PROBLEM.setting())


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("+1 1:2 3:1\n-1 1:-2\n", 1),
        ("\ufeff# made here\r\n\r\n1 qid:4 1:2 3:1 # note\r\n0\tqid:4\t1:-2 \r\n", 1),
        ("2 0:2 2:1\n1 0:-2", 0),
    ],
)
def test_svmlight_is_known_without_a_suffix(solve, text, first):
    result = solve(text, name="data")
    assert result["features"] == [f"feature {first + j}" for j in range(3)]
    assert result["answer"] == solve("2,0,1,1\n-2,0,0,-1\n")["answer"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2:", "line 4"),
        ("1 2", "line 4"),
        ("1 2:1 1:1", "line 4"),
        ("1 1:1,5", "line 4"),
        ("yes 1:1", "line 4"),
        ("1 99999999999:1", "line 4"),
        ("1 2:nan", "line 4, feature 2"),
        ("nan 2:1", "line 4, column 1"),
        ("3 1:1", "line 4, column 1: a third class"),
        ("1 1000000000:1", "past the limit"),
        ("1 1:1e300", "past the limit"),
    ],
)
def test_bad_svmlight_names_its_line(solve, line, message):
    with pytest.raises(InputError, match=message):
        solve(f"1 1:1\n\n-1 1:2\n{line}\n1 1:1\n", name="data.SVM")


def test_svmlight_without_its_extra_or_with_a_table_option(solve, monkeypatch):
    with pytest.raises(InputError, match="target is for tables"):
        solve("1 1:1\n", target="y")
    monkeypatch.setitem(sys.modules, "sklearn.datasets", None)
    with pytest.raises(InputError, match=r"smoothcheck\[svmlight\]"):
        solve("1 1:1\n")


PIECES = ["1", "-1", " 1:", " 2:", " qid:", "0.5", " ", "\n", "\n1", "#", ":", "\u2003", "\x0c", "e"]


@settings(max_examples=200, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.binary() | st.lists(st.sampled_from(PIECES), max_size=14).map(lambda p: "1 1:1" + "".join(p)))
def test_any_bytes_give_a_result_or_a_clean_error(solve, content):
    with contextlib.suppress(InputError):
        assert solve(content, name="data.svm", max_updates=50)["status"] in (
            "separated",
            "infeasible",
            "undecided",
        )
