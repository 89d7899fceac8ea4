import csv
import math

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.formats import mps
from tests.support import DATA, needs_data

MPS = """NAME small
OBJSENSE
    MAX
ROWS
 N  gain
 L  r1
 G  r2
COLUMNS
    x  gain  1.5  r1  2
    x  r2  1
    y  gain  1  r1  1
RHS
    rhs  r1  4  r2  1
    rhs  gain  -3
BOUNDS
 UP b  x  3
ENDATA
"""
LP = """Maximize
 gain: 1.5 x + y + 3
Subject To
 r1: 2 x + y <= 4
 r2: x >= 1
Bounds
 x <= 3
End
"""
NO_SENSE = MPS.replace("OBJSENSE\n    MAX\n", "")


def read(tmp_path, text, name="model"):
    (tmp_path / name).write_bytes(text.encode())
    return mps.read(tmp_path / name)


@pytest.mark.parametrize("name", ["model", "model.MPS", "model.lp"])
@pytest.mark.parametrize(
    "text",
    [
        MPS,
        LP,
        "\ufeff" + MPS.replace("\n", "\r\n"),
        "\ufeff" + LP.replace("\n", "\r\n"),
        MPS.replace("  ", "\t"),
        MPS.replace("OBJSENSE\n    MAX", "OBJSENSE MAXIMIZE"),
        "*SENSE:Maximize\n" + NO_SENSE,
        LP.replace("2 x + y", "x + y + x"),
    ],
)
def test_every_form_gives_the_same_model_and_prints_nothing(tmp_path, capfd, text, name):
    model = read(tmp_path, text, name)
    assert model.matrix.tolist() == [[2, 1], [1, 0]]
    assert (model.row_lower.tolist(), model.row_upper.tolist()) == ([-math.inf, 1], [4, math.inf])
    assert (model.lower.tolist(), model.upper.tolist()) == ([0, 0], [3, math.inf])
    assert (model.costs.tolist(), model.constant, model.maximise) == ([1.5, 1], 3, True)
    assert (model.column_names, model.row_names, model.integer.any()) == (["x", "y"], ["r1", "r2"], False)
    assert capfd.readouterr() == ("", "")


def test_the_default_sense_is_to_minimise(tmp_path):
    assert not read(tmp_path, NO_SENSE).maximise


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no End line"),
        (MPS[: MPS.index("BOUNDS")], "no ENDATA line"),
        (LP[: LP.index("Bounds")], "no End line"),
        (MPS.replace("1.5", "1,5"), "1,5"),
        (MPS.replace("r1  2", "r1  nan"), "nan"),
        (MPS.replace("r1  2", "r1"), "line 9: row 'r1' has no value"),
        (MPS.replace("r1  2", "r1  1e-13"), "1e-13"),
        (MPS.replace("x  r2", "x  r3"), "r3"),
        (MPS.replace("x  r2", "x  r1"), "duplicate"),
        (MPS.replace("b  x", "b  z"), "line 16: a bound on a column"),
        (MPS.replace("rhs  gain", "other  gain"), "second RHS set"),
        (MPS.replace("ROWS", "OBJNAME r1\nROWS"), "OBJNAME"),
        (MPS.replace("ENDATA", "QUADOBJ\n    x  x  2\nENDATA"), "quadratic"),
        (MPS.replace(" UP b", " SC b"), "'x' is semi-continuous"),
        (LP.replace("+ 3", "+ [ x^2 ] / 2"), "quadratic"),
        (LP.replace("1.5", "1,5"), "line 2"),
        (LP.replace("y <= 4", "y + 1 <= 4"), "line 4: a constant on the left"),
    ],
)
def test_what_would_be_misread_is_refused_in_one_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(tmp_path, text)
    assert "\n" not in str(raised.value)


def test_a_missing_or_huge_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="No such file"):
        mps.read(tmp_path / "absent.mps")
    monkeypatch.setattr(mps, "MAX_ENTRIES", 3)
    with pytest.raises(InputError, match="2 rows by 2 columns"):
        read(tmp_path, MPS)


def test_written_text_reads_back_to_the_bit(tmp_path):
    rng = np.random.default_rng(0)
    low = rng.normal(size=4)
    model = mps.Model(
        matrix=rng.normal(size=(4, 5)) * 10.0 ** rng.integers(-9, 12, (4, 5)),
        row_lower=np.array([low[0], -math.inf, low[2], low[3]]),
        row_upper=np.array([low[0], low[1], math.inf, low[3] + 0.1]),
        lower=np.array([-math.inf, -math.inf, 0, -1 / 3, 0]),
        upper=np.array([math.inf, -0.1, math.inf, 0.7, 9]),
        costs=rng.normal(size=5),
        constant=0.1,
        maximise=True,
        integer=np.array([False, False, True, False, True]),
    )
    back = read(tmp_path, mps.text(model))
    assert np.array_equal(back.matrix, model.matrix[[0, 1, 2, 3, 3]])
    assert back.row_lower.tolist() == [low[0], -math.inf, low[2], -math.inf, low[3]]
    assert back.row_upper.tolist() == [low[0], low[1], math.inf, low[3] + 0.1, math.inf]
    for field in ("lower", "upper", "costs", "constant", "maximise", "integer"):
        assert np.array_equal(getattr(back, field), getattr(model, field)), field


@needs_data
def test_netlib_files_have_their_published_shapes():
    with (DATA / "netlib" / "answers.csv").open() as file:
        shapes = [row for row in csv.DictReader(file) if row["quantity"] in ("rows", "columns")]
    assert shapes
    for row in shapes:
        matrix = mps.read(DATA / "netlib" / row["file"]).matrix
        assert matrix.shape[row["quantity"] == "columns"] == int(row["value"])
