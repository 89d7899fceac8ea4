"""TSPLIB files and coordinate tables."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smoothcheck.core.errors import InputError
from smoothcheck.formats import tsplib
from smoothcheck.problems.two_opt import PROBLEM
from tests.support import DATA, needs_data

BOX = """\
NAME : box
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 30.4 0
3 0 40.4
4 30.4 40.4
EOF
"""
TOUR = "TYPE : TOUR\nDIMENSION : 4\nTOUR_SECTION\n1\n2\n3\n4\n-1\nEOF\n"
WEIGHTS = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])


def explicit(form, weights, n=4):
    head = f"TYPE: TSP\nDIMENSION: {n}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {form}\n"
    return f"{head}EDGE_WEIGHT_SECTION\n{weights}\nEOF\n"


def planar(kind, points):
    nodes = "".join(f"{k} {x} {y}\n" for k, (x, y) in enumerate(points, 1))
    return f"DIMENSION: {len(points)}\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n{nodes}"


@pytest.fixture
def save(tmp_path):
    def write(text, name="box.tsp"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def solve(path, **options):
    return PROBLEM.solve_file(path, PROBLEM.setting(options), 0)


@pytest.mark.parametrize(
    ("kind", "length"), [("EUC_2D", 140), ("CEIL_2D", 144), ("MAN_2D", 140), ("ATT", 46)]
)
def test_lengths_are_rounded_as_tsplib_rounds_them(save, kind, length):
    assert solve(save(BOX.replace("EUC_2D", kind)))["objective"] == length


ROUNDED = {
    "EUC_2D": lambda legs: np.floor(np.sqrt((legs**2).sum(axis=2)) + 0.5),
    "CEIL_2D": lambda legs: np.ceil(np.sqrt((legs**2).sum(axis=2))),
    "MAN_2D": lambda legs: np.floor(np.abs(legs).sum(axis=2) + 0.5),
    "ATT": lambda legs: np.ceil(np.sqrt((legs**2).sum(axis=2) / 10)),
}


@pytest.mark.parametrize("rule", ["first", "best", "nearby"])
@pytest.mark.parametrize("kind", [*ROUNDED, "EXPLICIT"])
@pytest.mark.parametrize("decimals", [0, 3])
def test_the_tour_is_two_optimal_where_rounding_decides(save, kind, rule, decimals):
    """Edges are a few units long here, so the best tours in true and in rounded distances differ."""
    points = (np.random.default_rng(0).random((150, 2)) * 40).round(decimals)
    d = ROUNDED.get(kind, ROUNDED["ATT"])(points[:, None] - points)
    text = (
        planar(kind, points) if kind in ROUNDED else explicit("FULL_MATRIX", " ".join(map(str, d.flat)), 150)
    )
    result = solve(save(text), rule=rule)
    tour = np.array(result["answer"])
    after = np.roll(tour, -1)
    edges = d[tour, after]
    assert result["objective"] == edges.sum()
    assert np.triu(edges[:, None] + edges - d[tour][:, tour] - d[after][:, after], 2).max() == 0


@pytest.mark.parametrize(
    ("form", "weights"),
    [
        ("FULL_MATRIX", "9999 1 2 3\n1 9999 4 5\n2 4 9999 6\n3 5 6 9999"),
        ("UPPER_ROW", "1 2 3\n4 5\n6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0\n4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_every_matrix_format_gives_the_same_distances(save, form, weights):
    assert np.array_equal(tsplib.read_cities(save(explicit(form, weights))).data(), WEIGHTS)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + BOX.replace("\n", "\r\n"),
        BOX.replace("\n", "\r"),
        BOX.lower(),
        BOX.replace(" ", "\t"),
        BOX.replace(" : ", " "),
        BOX.replace("\n", "  \n\n  "),
        BOX.removesuffix("\nEOF\n"),
        "# exported\nBox of four cities\n" + BOX,
        BOX.replace("TSP", "TSP (Müller)\nCOMMENT : one\nCOMMENT : two: three"),
        BOX.replace("SECTION", "SECTION :"),
        BOX.replace("30.4", "3.04e+01").replace("\n1 ", "\n0001 "),
        BOX.replace("1 0 0\n2 30.4 0", "2 30.4 0\n1 0 0"),
        BOX.replace("\n1 ", "\n0 ").replace("\n2 ", "\n1 ").replace("\n3 ", "\n2 ").replace("\n4 ", "\n3 "),
    ],
)
@pytest.mark.parametrize("name", ["box.tsp", "box.txt"])
def test_a_file_saved_in_another_way_reads_the_same(save, text, name):
    assert solve(save(text, name)) == solve(save(BOX, "clean.tsp"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "line 1: the file ends with no EDGE_WEIGHT_TYPE"),
        (BOX.replace(": 4", ": 5"), "line 9: NODE_COORD_SECTION has 4 nodes, but DIMENSION is 5; is it cut"),
        (BOX.replace(": 4", ": 3"), "line 9: NODE_COORD_SECTION has 4 nodes, but DIMENSION is 3"),
        (BOX.replace(": 4", ": 1000000000"), "line 3: DIMENSION must be from 1 to 2,000,000"),
        (BOX.replace(": 4", ": four"), "line 3: DIMENSION must be"),
        (BOX.replace("DIMENSION : 4\n", ""), "no DIMENSION"),
        (BOX.replace("TYPE : TSP", "DIMENSION : 9"), "line 3: a second DIMENSION"),
        (BOX.replace(": TSP", ": ATSP"), "line 2: unknown TYPE 'ATSP'"),
        (BOX.replace("EUC_2D", "EUC_3D"), "line 4: unknown EDGE_WEIGHT_TYPE 'EUC_3D'"),
        (BOX[: BOX.index(" 40.4\nEOF")], "line 9: expected a node's number, x and y"),
        (BOX.replace("2 30.4", "2 30,4"), "line 7: '30,4' is not a number; TSPLIB has decimal points"),
        (BOX.replace("2 30.4", "2 nan"), "line 7: 'nan' is not a number"),
        (BOX.replace("2 30.4", "2 1e300"), "line 7: '1e300' is beyond"),
        (BOX.replace("2 30.4", "Ulm 30.4"), "line 7: 'Ulm' is not a number"),
        (BOX.replace("2 30.4", "1 30.4"), "line 7: node 1 comes a second time"),
        (BOX.replace("2 30.4", "7 30.4"), "line 7: node 7 is not one of 1 to 4"),
        (BOX.replace("NODE_COORD_SECTION\n", ""), "line 5: expected a keyword"),
        (BOX.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "line 10: FIXED_EDGES_SECTION is not supported"),
        (BOX + BOX, "line 11: the file goes on after EOF"),
        (TOUR, "this is a tour"),
        (explicit("UPPER_ROW", "1 2 3\n4 5"), "line 7: .* 5 numbers, but UPPER_ROW with DIMENSION 4 takes 6"),
        (explicit("UPPER_ROW", "1", 5001), "line 2: DIMENSION must be from 1 to 5,000"),
        (explicit("FULL_MATRIX", "0 1\n2 0", 2), "line 6: node 1 to 2 is 1 and back is 2"),
        (explicit("DIAGONAL", "1"), "line 4: unknown EDGE_WEIGHT_FORMAT"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(save, text, cause):
    with pytest.raises(InputError, match=rf"box\.tsp.*{cause}"):
        solve(save(text))


def test_a_tour_file_is_the_start(save):
    result = solve(save(BOX), tour=save(TOUR, "start.tour"), rule="first")
    assert (result["steps"], result["answer"]) == (1, [0, 1, 3, 2])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TOUR.replace(": 4", ": 5"), "line 2: DIMENSION is 5, but the instance has 4"),
        (TOUR.replace("\n3\n", "\n2\n"), "line 6: node 2 comes a second time"),
        (TOUR.replace("\n3\n", "\n"), "has 3 nodes, but the instance has 4"),
        (TOUR.replace("\n3\n", "\n-1\n3\n"), "line 7: a second tour"),
        (BOX, "no TOUR_SECTION"),
    ],
)
def test_a_bad_tour_file_is_refused(save, text, cause):
    with pytest.raises(InputError, match=rf"start\.tour.*{cause}"):
        solve(save(BOX), tour=save(text, "start.tour"))


@pytest.mark.parametrize(
    ("options", "cause"), [({"metric": "l1"}, "own metric"), ({"rule": "scripted"}, "rule")]
)
def test_options_that_do_not_fit_the_file_are_refused(save, options, cause):
    with pytest.raises(InputError, match=cause):
        solve(save(BOX), **options)


def test_a_table_is_solved_in_true_distances(save):
    path = save("city;X;Y\nUlm;0;0\nKöln;1,5;0\nHof;1,5;2\n", "towns.csv")
    assert (solve(path)["objective"], solve(path, metric="l2")["objective"]) == (7, 6)


def test_around_keeps_the_points_and_frames_them_in_a_square(save):
    instance = PROBLEM.read(save(planar("MAN_2D", [(-10, 5), (30, 5), (0, 25)])), PROBLEM.setting())
    assert (instance["points"].tolist(), instance["metric"]) == ([[-10, 5], [30, 5], [0, 25]], "l1")
    assert instance["frame"].tolist() == [[-10, 5], [30, 45]]
    with pytest.raises(InputError, match="coordinates up to"):
        PROBLEM.read(save("x,y\n0,0\n1e200,1\n", "far.csv"), PROBLEM.setting())
    with pytest.raises(InputError, match="no points to perturb"):
        PROBLEM.read(save(explicit("UPPER_ROW", "1", 2)), PROBLEM.setting())


def test_an_export_solves_as_its_instance_does(save):
    instance = PROBLEM.build("near-ties", 20, PROBLEM.setting(), np.random.default_rng(0))
    table, tour = (save(text, f"case{suffix}") for suffix, text in PROBLEM.export(instance).items())
    result = solve(table, tour=tour, rule="first", metric=instance["metric"])
    assert result["answer"] == PROBLEM.solvers["first"](instance, PROBLEM.setting()).answer.tolist()


@st.composite
def damaged(draw):
    text = draw(
        st.sampled_from([BOX, TOUR, BOX.replace("EUC_2D", "GEO"), explicit("UPPER_ROW", "1 2 3\n4 5 6")])
    )
    pieces = st.sampled_from([b"", b"\n", b"-1", b"0", b"1e9", b":", b"EOF", b"inf", b"TOUR_SECTION"])
    content = text.encode()
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        content = (
            content[:at] + draw(pieces | st.binary(max_size=4)) + content[at + draw(st.integers(0, 30)) :]
        )
    return content


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(content=damaged() | st.binary())
def test_any_bytes_give_a_result_or_a_clean_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.tsp"
    path.write_bytes(content)
    for read in lambda: solve(path)["answer"], lambda: tsplib.read_tour(path, 4):
        try:
            tour = read()
        except InputError as error:
            assert str(error).startswith(str(path)) and "\n" not in str(error)
        else:
            assert sorted(tour) == list(range(len(tour)))


@needs_data
def test_public_instances_come_within_a_fifth_of_their_optima_and_optimal_tours_stay():
    folder = DATA / "tsplib"
    rows = list(csv.DictReader((folder / "answers.csv").read_text().splitlines()))
    for quantity in "optimal_length", "tour_length":
        known = {row["file"]: int(row["value"]) for row in rows if row["quantity"] == quantity}
        assert known
        for name, length in known.items():
            if quantity == "tour_length":
                result = solve(folder / name.replace(".opt.tour", ".tsp"), tour=folder / name)
                assert (result["objective"], result["steps"]) == (length, 0), name
            else:
                assert length <= solve(folder / name)["objective"] <= 1.2 * length, name
