import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smoothcheck.core.errors import InputError
from smoothcheck.problems.knapsack import PROBLEM
from tests.support import DATA, needs_data

CLEAN = "3 0.3\n1.5 0.1\n2.25 0.2\n3 0.3\n"


def solved(folder, content, **options):
    path = folder / "items.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return PROBLEM.solve_file(path, PROBLEM.setting(options), 0)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN + "1 1 0\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "   ").replace("\n", " \n "),
        CLEAN.replace(" ", ","),
        CLEAN.replace(" ", ", "),
        CLEAN.replace(".", ","),
        CLEAN.replace(" ", ";").replace(".", ","),
        CLEAN.replace(" ", ",").replace("\n", ",\n") + "1,1,0\n",
        '"3","0.3"\n"1.5","0.1"\n"2.25","0.2"\n"3","0.3"\n',
        "Packing list, März 2024\n\n" + CLEAN,
        "Instance 5\n" + CLEAN,
        CLEAN.replace(" ", ",,"),
        "# a comment\n" + CLEAN,
        CLEAN.replace("\n", "\nprofit weight\n", 1),
    ],
)
def test_saved_forms(tmp_path, content):
    """The first two items fit only if 0.1 + 0.2 is 0.3, as it is in the file."""
    result = solved(tmp_path, content)
    assert (result["status"], result["objective"], result["answer"]) == ("optimal", 3.75, [1, 1, 0])


@pytest.mark.parametrize(
    ("content", "objective"),
    [
        ("2 5\n4 5\n1 1\n", 4),
        ("2 5\n4 5\n1 1\n1 0\n", 4),
        ("1 5\n4 5\n1\n", 4),
        ("0 5\n", 0),
        (f"2 1\n{2**60} 1\n{2**60 + 1} 1\n", 2**60 + 1),
    ],
)
def test_edge_files(tmp_path, content, objective):
    assert solved(tmp_path, content)["objective"] == objective


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no line holds"),
        ("3 9\n1 2\n3 4\n", "line 3: the file ends after 2 items, but line 1 gives the number of items as 3"),
        ("3 9\n1 2\n3 4\n1 0 1\n", "line 3: the file ends after 2 items"),
        ("1000000000 9\n1 2\n", "line 2: the file ends after 1 items"),
        ("1 9\n1 2\n3 4\n", "line 3: item 2 of 2"),
        ("2 9\n1 2\n3", "line 3: expected a profit and a weight"),
        ("2 9\n1 2 3\n3 4\n", "line 2: expected a profit and a weight"),
        ("2\n1 2\n3 4\n", "line 1: expected the number of items and the capacity"),
        ("nan 9\n1 2\n3 4\n", "line 1: expected the number of items.*--set skip=1"),
        ("2.5 9\n1 2\n3 4\n", "line 1: .* no count"),
        ("2 9\n1 2\n3 four\n", "line 3, column 2: 'four' is not a number"),
        ("2 9\nnan 2\n3 4\n", "line 2, column 1"),
        ("2 9\n1 2\n3 -4\n", "line 3, column 2: weights .* at least 0"),
        ("2;9\n1,234;2\n3;4\n", "line 2, column 1: .*--set decimal="),
        ("2 9\nweight profit\n1 2\n3 4\n", "line 2: the columns must be the profit, then the weight"),
        ("2 9\n1 2\n3 4\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_files(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        solved(tmp_path, content)


def test_an_option_settles_the_decimal_mark(tmp_path):
    assert solved(tmp_path, "2;9\n1,234;2\n3;4\n", decimal="comma")["objective"] == 4.234


@pytest.mark.parametrize("integers", [False, True])
def test_an_export_reads_back(tmp_path, integers):
    setting = PROBLEM.setting({"integers": integers})
    instance = PROBLEM.build("uniform", 9, setting, np.random.default_rng(0))
    (path := tmp_path / "finding.txt").write_text(PROBLEM.export(instance)[".txt"])
    again = PROBLEM.read(path, setting)
    for key in PROBLEM.inputs:
        np.testing.assert_array_equal(again[key], instance[key], strict=True)


def test_reading_scales_into_the_unit_range_exactly(tmp_path):
    (path := tmp_path / "items.txt").write_text("2 11\n3 5\n100 6\n")
    instance = PROBLEM.read(path, PROBLEM.setting())
    assert (instance["weights"].tolist(), instance["capacity"]) == ([5 / 8, 6 / 8], 11 / 8)
    assert instance["profits"].tolist() == [3 / 128, 100 / 128]


PIECES = st.sampled_from(
    [*'0122 \n\n,;.-"\t', "1 1\n", "2 3\n", "e300", "e-300", "nan", "x", "9" * 20, "\u0663"]
)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.binary(max_size=40) | st.lists(PIECES, max_size=12).map("".join))
def test_any_bytes_give_a_result_or_a_clean_error(tmp_path_factory, content):
    try:
        assert solved(tmp_path_factory.getbasetemp(), content)["status"] == "optimal"
    except InputError as error:
        assert "items.txt" in str(error)


@needs_data
def test_public_instances():
    with (DATA / "knapsack" / "answers.csv").open() as file:
        known = [row for row in csv.DictReader(file) if row["quantity"] == "recomputed_optimum"]
    assert len(known) == 7
    for row in known:
        result = PROBLEM.solve_file(DATA / "knapsack" / row["file"], PROBLEM.setting(), 0)
        assert (result["status"], result["objective"]) == ("optimal", float(row["value"]))
