"""A table as people save it gives the clean table's values, or a message that says what settles it."""

import contextlib
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from smoothcheck.core.errors import InputError
from smoothcheck.formats.tables import (
    LABEL_OPTIONS,
    read_classification,
    read_points,
    read_regression,
    records,
)
from smoothcheck.formats.tables.numerals import parse, parse_all

CLEAN = "a,b,t\n1.5,-2,10\n1234.5,0.25,20\n3,4,35\n"
VALUES = [[1.5, -2, 10], [1234.5, 0.25, 20], [3, 4, 35]]
BODY = CLEAN.removeprefix("a,b,t\n")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, reader=read_regression, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return reader(path, dict.fromkeys(LABEL_OPTIONS) | options)

    return read


def values(dataset):
    return np.column_stack([dataset.X, dataset.y]).tolist()


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


def with_first_column(*cells, text=CLEAN):
    return "".join(f"{cell}{line}\n" for cell, line in zip(cells, text.splitlines(), strict=True))


SAVED_FORMS = {
    "clean": CLEAN,
    "no header": BODY,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": each_line(lambda line: "  " + line.replace(",", "   ") + " "),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "decimal commas, no header": GERMAN.partition("\n")[2],
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": each_line(lambda line: '"' + line.replace(";", '","') + '"', GERMAN),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": GERMAN.replace("1234,5", "1.234,5"),
    "thousands spaces": GERMAN.replace("1234,5", "1\u202f234,5"),
    "thousands apostrophes": CLEAN.replace("1234", "1'234"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "exponents": CLEAN.replace("0.25", "2.5E-01"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Results, spring 2024\n\n" + CLEAN,
    "padded title": "Results 2024,,\n,,\n" + CLEAN,
    "title, no header": "Results\n" + BODY,
    "title as wide as the table": "Results for spring\n\n" + CLEAN.replace(",", " "),
    "group names": "Inputs,,Output\n" + CLEAN,
    "comments": "# exported 2024-01-05, 10:00\n" + CLEAN + "# end\n",
    "savetxt header": "# " + CLEAN.replace(",", " "),
    "Markdown": "```\n"
    + each_line(lambda s: f"| {s.replace(',', ' | ')} |").replace("\n", "\n|---|---|---|\n", 1)
    + "```",
    "empty rows": CLEAN.replace("\n", "\n\n   \n,,\n"),
    "trailing empty columns": each_line(lambda line: line + ",,"),
    "trailing separator below the header only": "a,b,t\n" + each_line(lambda line: line + ",", BODY),
    "empty column on the left": each_line(lambda line: "," + line),
    "quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "accents": CLEAN.replace("a,b", "Größe,année"),
    "line break in a name": CLEAN.replace("a,b", '"a\n(cm)",b'),
    "pandas index": with_first_column(",", "0,", "1,", "2,"),
    "pandas index after a shuffle": with_first_column(",", "7,", "0,", "3,"),
    "pandas index, saved twice": with_first_column(",Unnamed: 0,", "0,7,", "1,0,", "2,3,"),
    "pandas index and numbered columns": with_first_column(",", "0,", "1,", "2,", text="0,1,2\n" + BODY),
    "R write.csv": with_first_column('"",', '"Fiat",', '"Volvo",', '"Lotus",'),
    "R write.table": with_first_column("", '"4" ', '"2" ', '"9" ', text=CLEAN.replace(",", " ")),
    "id column": with_first_column("ID,", "1,", "2,", "3,"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_give_the_clean_values(read, form):
    assert values(read(SAVED_FORMS[form])) == VALUES


def test_names_are_kept_and_left_out_columns_are_listed(read):
    dataset = read(with_first_column(",", "0,", "1,", "2,", text=CLEAN.replace("a,b", "Größe, b ")))
    assert (dataset.features, dataset.target, dataset.ignored) == (["Größe", "b"], "t", ["column 1"])


@pytest.mark.parametrize("name", ["Année", "ANNÉE", "anne\u0301e", "1"])
def test_target_by_name_in_any_case_or_by_number(read, name):
    dataset = read(CLEAN.replace("a,", "Année,", 1), target=name)
    assert (dataset.features, dataset.y.tolist()) == (["b", "t"], [1.5, 1234.5, 3])


AMBIGUOUS = [
    ("a;t\n1,234;5\n7;6\n", "line 2, column 1", {"decimal": "point"}, [[1234, 5], [7, 6]]),
    ("a;t\n1,234;5\n7;6\n", "line 2, column 1", {"decimal": "comma"}, [[1.234, 5], [7, 6]]),
    ("a;t\n950;5\n1.200;6\n", "line 3, column 1", {"decimal": "comma"}, [[950, 5], [1200, 6]]),
    ("a\tt\n950\t5\n1.200\t6\n", "line 3, column 1", {"decimal": "point"}, [[950, 5], [1.2, 6]]),
    ("0,1,2\n" + BODY, "line 1", {"header": True}, VALUES),
    ("0,1,2\n" + BODY, "line 1", {"header": False}, [[0, 1, 2], *VALUES]),
    ("2019,2020,2021\n" + BODY, "line 1", {"header": True}, VALUES),
    ("a,2020,t\n" + BODY, "line 1, column 1", {"header": True}, VALUES),
    (with_first_column("1,", "2,", "3,", text=BODY), "column 1", {"index": True}, VALUES),
    ("1,5,6\n2,7,8\n3,9,9\n", "column 1", {"index": False}, [[1, 5, 6], [2, 7, 8], [3, 9, 9]]),
    (with_first_column("X,", "1,", "2,", "3,"), "column 1", {"index": True}, VALUES),
    (with_first_column("id,", "81,", "17,", "40,"), "column 1", {"index": True}, VALUES),
    (with_first_column("", "81,", "17,", "40,"), "line 1", {"index": True}, VALUES),
    (CLEAN.removeprefix("a"), "column 1 has no name", {"index": False}, VALUES),
    (with_first_column("car,", "Fiat,", "Fiat,", "Lotus,"), "line 2, column 1", {"ignore": "CAR"}, VALUES),
    ("a,b,t\ncm,kg,s\n" + BODY, "line 2, column 1", {"skip": "2"}, VALUES),
    (CLEAN + "Source: a survey\n", "line 5", {"skip": "5"}, VALUES),
    (with_first_column(",", "0,", "1,", "2,") + "Total,1239,2.25,65\n", "line 5", {"skip": "5"}, VALUES),
]


@pytest.mark.parametrize(("text", "place", "options", "expected"), AMBIGUOUS)
def test_an_ambiguity_names_the_option_that_settles_it(read, text, place, options, expected):
    with pytest.raises(InputError, match=f"{place}.*--set {next(iter(options))}="):
        read(text)
    assert values(read(text, **options)) == expected


def test_three_decimals_throughout_are_no_ambiguity(read):
    assert values(read("a\tt\n1.250\t5.125\n2.500\t6.000\n")) == [[1.25, 5.125], [2.5, 6]]


def test_the_separator_can_be_named(read):
    text = "1,5 2\n3,5 4\n"
    assert values(read(text, separator="space")) == [[1.5, 2], [3.5, 4]]
    with pytest.raises(InputError, match="line 1"):
        read(text, separator="comma")


BAD = [
    *((CLEAN.replace("0.25", cell), {}, "line 3, column 2 ('b')") for cell in
      ["", "NaN", "inf", "1e999", "n/a", "#DIV/0!", "about 3", "1_0", "0x10", "5%", "10²", '"0,25"', "1 2"]),
    *((BODY.replace("1.5", cell, 1), {}, "line 1, column 1") for cell in ["", "NA", "oops"]),
    ("NaN,NaN,NaN\n" + BODY, {}, "line 1, column 1"),
    (CLEAN.replace(",20", ","), {}, "line 3, column 3 ('t'): the cell is empty"),
    (CLEAN[:-4], {}, "line 4: the row ends after column 2 of 3"),
    (BODY.replace(",10", ""), {}, "line 1: the row ends after column 2 of 3"),
    (CLEAN.replace("1234.5", "1,234.5"), {}, "line 3: the row has 4 cells"),
    ("a,b\n1,5,2,5\n3,5,4,5\n", {}, "line 1: 2 names stand above rows of 4 cells"),
    ("a,b,c,t\n" + BODY, {}, "line 1: 4 names stand above rows of 3 cells"),
    ("a,b,t\n1,2,\n3,4,\n", {}, "line 2, column 3 ('t'): the cell is empty"),
    (CLEAN + '5,6,"7', {}, "line 5: a quote"),
    (CLEAN + CLEAN, {}, "line 5, column 1"),
    ("", {}, "holds no table"),
    ("a,b,t\n", {}, "no row of data"),
    ("t\n1.5\n2.5\n", {}, "need 2 columns"),
    (CLEAN.encode("utf-16"), {}, "UTF-8"),
    (CLEAN.encode("utf-16-le"), {}, "UTF-8"),
    (CLEAN.replace("a", "é").encode("latin-1"), {}, "line 1: not UTF-8"),
    (CLEAN, {"target": "tt"}, "Did you mean 't'?"),
    (CLEAN.replace("b", "a"), {"target": "a"}, "columns 1 and 2 are named 'a'"),
    (CLEAN, {"skip": "1-999999999"}, "option skip must list lines"),
]  # fmt: skip


@pytest.mark.parametrize(("content", "options", "message"), BAD)
def test_bad_input_is_named_with_its_place(read, content, options, message):
    with pytest.raises(InputError, match=f"table.csv.*{re.escape(message)}|^{re.escape(message)}"):
        read(content, **options)


@pytest.mark.parametrize(
    ("labels", "options", "signs"),
    [
        (["yes", "No", " YES "], {}, [1, -1, 1]),
        (["+1", "-1", "1.0"], {}, [1, -1, 1]),
        (["10", "9", "9"], {}, [1, -1, -1]),
        (["class 1", "class 2", "class 1"], {}, [-1, 1, -1]),
        (["M", "R", "m"], {"positive": "m"}, [1, -1, 1]),
        (["-1", "-1", "-1"], {}, [-1, -1, -1]),
        (["a", "a", "a"], {}, [1, 1, 1]),
    ],
)
@pytest.mark.parametrize("separator", [",", "\t"])
def test_labels(read, labels, options, signs, separator):
    text = "".join(f"{x}.5{separator}{label}\n" for x, label in enumerate(labels))
    assert read(text, read_classification, **options).y.tolist() == signs


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,cat\n2,ca\n3,dog\n4,dog\n5,cat\n", {}, "line 2, column 2: a third class, 'ca'"),
        ("1,cat\n2,\n3,dog\n4,dog\n", {}, "line 2, column 2: the label is empty"),
        ("1,1\n2,NaN\n3,1\n", {}, "line 2, column 2: 'NaN' marks a missing label"),
        ("oops,cat\n2,dog\n3,cat\n", {}, "line 1, column 1: 'oops' is not a number"),
        ("x,y,note\n5,0,ok\n7,1,ok\n", {}, "holds one class only"),
        ("1,cat\n2,dog\n", {"positive": "cow"}, "unknown label 'cow'"),
    ],
)
def test_bad_labels(read, text, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text, read_classification, **options)


@pytest.mark.parametrize(
    "text",
    [
        "1.5 2\n3 4\n5 -6\n",
        "1 1.5 2\n2 3 4\n3 5 -6\n",
        "Bad Ems;1,5;2\nRome;3;4\nA7;5;-6\n",
        "Y,demand,X\n2,9,1.5\n4,9,3\n-6,9,5\n",
        "node,city,east,north\n17,Ems,1.5,2\n4,Rome,3,4\n9,Oslo,5,-6\n",
        "east,north,stop_id\n1.5,2,17\n3,4,4\n5,-6,9\n",
    ],
)
def test_points_with_or_without_ids_and_names(read, text):
    assert read(text, read_points).tolist() == [[1.5, 2], [3, 4], [5, -6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z\n1.5,2,3\n4,5,6\n", "3 columns hold numbers"),
        ("x,y,z\n1,2,3\n2,5,6\n3,1,1\n", "3 columns hold numbers"),
        ("1,5 km,7\n2,6 km,8\n3,9 km,1\n", "line 1, column 2"),
        ("id,east\n1,5\n2,6\n", "a point has 2 coordinates"),
        ("a,5\nb,6\n", "line 1, column 1"),
    ],
)
def test_points_are_never_taken_from_the_wrong_columns(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, read_points)


def test_a_long_table_is_exact_and_its_last_line_is_checked(read):
    rows = np.random.default_rng(0).normal(size=(100_000, 2)).tolist()
    text = "".join(f"{x!r},{y!r}\n" for x, y in rows)
    assert read(text, read_points).tolist() == rows
    with pytest.raises(InputError, match="line 100001, column 2"):
        read(text + "1,x\n", read_points)


@pytest.mark.parametrize("separator", [",", " "])
def test_limits(read, monkeypatch, tmp_path, separator):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(records.MAX_BYTES + 1)
    with pytest.raises(InputError, match="past the limit of 256 MiB"):
        read_points(tmp_path / "huge.csv", {})
    monkeypatch.setattr(records, "MAX_CELLS", 11)
    with pytest.raises(InputError, match="past the limit of 11 cells"):
        read(CLEAN.replace(",", separator))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("0123456789.,+-eE _", max_size=6).map(str.strip), st.sampled_from(["point", "comma"]))
def test_the_bulk_conversion_agrees_with_the_careful_one(cell, decimal):
    np.testing.assert_equal(parse_all([cell], decimal), np.array([parse(cell, decimal)], dtype=float))


PIECES = [*'0123,,;\t| \n\n\n"#.-', "1.5", "1,234", "x", "y", "id", "NaN", "sep=;", "Total", "é", "\r"]


@settings(max_examples=250, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.binary() | st.lists(st.sampled_from(PIECES), min_size=4, max_size=40).map("".join),
    st.fixed_dictionaries(
        {}, optional={"header": st.booleans(), "index": st.booleans(), "ignore": st.just("1")}
    ),
)
def test_any_bytes_give_finite_numbers_or_a_clean_error(read, content, options):
    for reader in (read_points, read_regression, read_classification):
        with contextlib.suppress(InputError):
            result = read(content, reader, **options)
            matrix = result if reader is read_points else np.array(values(result))
            assert len(matrix) and matrix.shape[1] >= 2 and np.isfinite(matrix).all()
