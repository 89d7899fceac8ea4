import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from smoothcheck.core.errors import InputError
from smoothcheck.formats import mps
from smoothcheck.problems import ilp
from smoothcheck.problems.ilp import PROBLEM

EVERYTHING = """\
NAME plan
OBJSENSE
    MAX
ROWS
 N  profit
 L  budget
 G  spread
 E  balance
COLUMNS
    M1  'MARKER'  'INTORG'
    a  profit  3  budget  0.1
    a  spread  1
    b  profit  2  budget  0.2
    b  spread  -1  balance  1
    c  profit  -1  balance  1
    M2  'MARKER'  'INTEND'
RHS
    rhs  profit  -10  budget  0.3
    rhs  spread  -1  balance  -2
RANGES
    rng  spread  2
BOUNDS
 LO bnd  a  -2.5
 UP bnd  a  7
 PL bnd  b
 FR bnd  c
ENDATA
"""


def solved(folder, text, **options):
    (path := folder / "model.mps").write_text(text)
    return PROBLEM.solve_file(path, PROBLEM.setting(options), 0)


def lp_file(objective, rows, bounds=""):
    return f"{objective}\nSubject To\n {rows}\nBounds\n {bounds}\nGeneral\n x y\nEnd\n"


def test_inequalities_ranges_bounds_sense_and_constant(tmp_path):
    """a = b = 1 needs 0.1 + 0.2 <= 0.3, which holds in the file and not in floats."""
    result = solved(tmp_path, EVERYTHING)
    assert (result["status"], result["objective"], result["answer"]) == ("optimal", 18, [1, 1, -3])


@pytest.mark.parametrize(
    ("text", "objective"),
    [
        pytest.param(lp_file("Minimize\n 3 x + 5 y", "2 x + 5 y >= 11"), 13, id="covering"),
        pytest.param(
            lp_file("Maximize\n x + y", "2 x - y <= 4\n -x + 2 y <= 5"), 8, id="bounded by two rows"
        ),
        pytest.param(lp_file("Maximize\n x", "x <= 3", "y free"), 3, id="an idle free variable"),
        pytest.param(lp_file("Maximize\n x - y", "x - y <= 9", "x <= 4\n y <= 4"), 4, id="no row binds"),
        pytest.param(lp_file("Maximize\n x", "2 x + 2 y = 3"), None, id="parity"),
        pytest.param(lp_file("Maximize\n x", "x + y <= -1"), None, id="no room"),
        pytest.param(lp_file("Maximize\n x", "x + y <= 9", "0.2 <= x <= 0.8"), None, id="no whole value"),
    ],
)
def test_open_and_empty_models(tmp_path, text, objective):
    result = solved(tmp_path, text)
    assert (result["status"], result["objective"]) == (
        "infeasible" if objective is None else "optimal",
        objective,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lp_file("Maximize\n x + z", "x + y + z <= 3"), "variable 'z' is continuous"),
        (lp_file("Maximize\n y", "x - y <= 3", "x <= 5"), "variable 'y' is unbounded"),
        (lp_file("Maximize\n x", "0.12345678901234567 x + 1000 y <= 3000"), "fewer digits"),
        (EVERYTHING[:200], "truncated"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=f"model.mps.*{message}"):
        solved(tmp_path, text)


def test_the_state_limit_names_the_file(tmp_path):
    with pytest.raises(InputError, match=r"model\.mps: .*max_states=1 "):
        solved(tmp_path, EVERYTHING, max_states=1)


def random_model(rng):
    m, n = rng.integers(1, 5, 2)
    matrix, x = rng.integers(-4, 5, (m, n)) / 2, rng.integers(-3, 4, n)

    def around(centre, open_share):
        gaps = np.where(
            rng.random((2, len(centre))) < open_share, np.inf, rng.integers(0, 4, (2, len(centre)))
        )
        return centre - gaps[0], centre + gaps[1]

    (row_lower, row_upper), (lower, upper) = around(matrix @ x, 0.35), around(x, 0.3)
    return mps.Model(
        matrix=matrix, row_lower=row_lower, row_upper=row_upper, lower=lower, upper=upper,
        costs=rng.integers(-2, 3, n).astype(float), integer=np.ones(n, bool),
    )  # fmt: skip


def test_random_models_with_open_bounds_agree_with_highs(tmp_path):
    rng, answered = np.random.default_rng(0), 0
    for _ in range(120):
        model = random_model(rng)
        try:
            result = solved(tmp_path, mps.text(model))
        except InputError as error:
            assert "unbounded" in str(error)
            continue
        rows = LinearConstraint(model.matrix, model.row_lower, model.row_upper)
        box = Bounds(np.maximum(model.lower, -500), np.minimum(model.upper, 500))
        peer = milp(model.costs, integrality=1, bounds=box, constraints=rows, options={"presolve": False})
        assert result["objective"] == pytest.approx(peer.fun, abs=1e-5)
        answered += 1
    assert answered > 80


def test_an_export_reads_back(tmp_path):
    instance = PROBLEM.build("banded", 12, PROBLEM.setting(), np.random.default_rng(1))
    best = ilp.solve(**instance).objective
    assert solved(tmp_path, PROBLEM.export(instance)[".mps"])["objective"] == pytest.approx(best)
    assert ilp.solve(**PROBLEM.read(tmp_path / "model.mps", PROBLEM.setting())).status == "optimal"
