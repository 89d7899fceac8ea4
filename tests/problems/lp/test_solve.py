import math
from fractions import Fraction

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems import lp
from smoothcheck.problems.lp.families import constructions
from smoothcheck.problems.lp.kernels import dual, primal, proof
from smoothcheck.problems.lp.solver import exact, methods
from smoothcheck.problems.lp.types import MAX_COLUMNS, PINNED, RULES
from tests.support import array_forms

SIMPLEX = ("dual", *RULES)
A, B, C = [[-1, 0], [0, -1], [2, 1], [1, 3]], [1, 1, 4, 7], [1, 1]
ULP = 2.0**-52


@pytest.mark.parametrize("solve", [lp.solve, lp.reference])
@pytest.mark.parametrize("method", SIMPLEX)
@pytest.mark.parametrize(
    ("rows", "sides", "costs", "expected"),
    [
        (A, B, C, 3),
        ([], [], [0, 0], 0),
        ([], [], [0, 1], "unbounded"),
        (np.empty((2, 0)), [0, 1], [], 0),
        (np.empty((1, 0)), [-1], [], "infeasible"),
        ([[0, 0]], [-1], [1, 0], "infeasible"),
        ([[1, 1], [2, 2]], [3, 2], [5, 5], 5),
        ([[1, 1], [-1, -1], [-1, 0]], [2, -2, -5], [0, 1], -3),
        ([[1, -1], [-1, 1]], [-1, -1], [1, 1], "infeasible"),
        ([[1], [-1]], [1, -1 - ULP], [1], "infeasible"),
        ([[1, 1]], [1], [1, 1 + ULP], "unbounded"),
        ([[1, -1], [-1, 1 + ULP]], [0, 1], [1, 0], 2**52),
        ([[1e-12, 0], [0, 1e12]], [1, 1], [1e-12, 1e12], 2),
    ],
)
def test_the_status_is_exactly_right(solve, method, rows, sides, costs, expected):
    found = solve(rows, sides, costs, method=method)
    if isinstance(expected, str):
        assert (found.status, found.answer, found.objective) == (expected, expected, None)
    else:
        assert (found.status, found.objective) == ("optimal", pytest.approx(expected))
    if solve is lp.reference:
        assert lp.flaw(rows, sides, costs, found, tol=0) is None


def test_floats_never_prove_a_wrong_status():
    """Noise near the last bit turns ties into differences that only exact arithmetic sees."""
    rng, proofs = np.random.default_rng(0), 0
    for family in ("degenerate", "equalities", "rank-deficient", "redundant", "slivers") * 80:
        instance = lp.PROBLEM.family[family].build(rng, 6)
        noise = 10 ** rng.uniform(-17, -11)
        data = [instance[key] + rng.normal(0, noise, instance[key].shape) for key in "Abc"]
        found, proved = methods.propose(*data, "steepest", 1000)
        truth = exact.finish(*data, np.full(len(data[2]), PINNED))
        assert lp.flaw(*data, truth, 0) is None
        assert found.status == truth.status or not proved
        assert lp.solve(*data).status == truth.status
        proofs += proved
    assert 20 < proofs < 400


@pytest.mark.parametrize("method", ["dual", "shadow"])
def test_floats_alone_settle_a_program_of_some_size(monkeypatch, method):
    monkeypatch.setattr(exact, "finish", lambda *_: pytest.fail("exact arithmetic was needed"))
    rng = np.random.default_rng(1)
    rows, costs = rng.normal(size=(700, 43)), rng.normal(size=43)
    sides = rows @ rng.normal(size=43) + 1
    found = lp.solve(rows, sides, costs, method=method)
    assert found.status == "optimal"
    assert lp.flaw(rows, sides, costs, found) is None


@pytest.mark.parametrize("method", ["dual", "shadow"])
@pytest.mark.parametrize("rows", [1e-150, 1, 1e150])
@pytest.mark.parametrize("sides", [1e-150, 1, 1e150])
@pytest.mark.parametrize("costs", [1e-150, 1])
def test_extreme_magnitudes(method, rows, sides, costs):
    found = lp.solve(np.multiply(A, rows), np.multiply(B, sides), np.multiply(C, costs), method=method)
    assert found.answer / (sides / rows) == pytest.approx([1, 2])


def test_an_optimum_beyond_float64_is_refused():
    with pytest.raises(InputError, match="beyond the range"):
        lp.solve([[1e-150]], [1e150], [1e150])


def test_a_tolerance_forgives_rounded_decimals_only():
    rows = [[1, 0], [0, 1], [-1, -1]]
    assert Fraction(0.1) + Fraction(0.7) < Fraction(0.8)
    assert lp.solve(rows, [0.1, 0.7, -0.8], [1, 1]).status == "infeasible"
    assert lp.solve(rows, [0.1, 0.7, -0.8], [1, 1], tol=1e-9).objective == pytest.approx(0.8)
    assert lp.solve(rows, [0.1, 0.7, -0.8 - 1e-10], [1, 1], tol=1e-9).status == "optimal"
    assert lp.solve(rows, [0.1, 0.7, -0.8 - 1e-7], [1, 1], tol=1e-9).status == "infeasible"


@pytest.mark.parametrize(
    ("rows", "sides", "costs", "status"),
    [
        (A, B, C, "optimal"),
        ([*A, [0, 0]], [*B, 0], [0, 0], "optimal"),
        ([[-1, 0], [0, -1]], [0, 0], C, "unbounded"),
        ([*A, [0, 0]], [*B, -1], C, "infeasible"),
        ([[1], [-1]], [0, 0], [1], "undecided"),
        ([[1], [-1]], [-1, -1], [1], "undecided"),
    ],
)
def test_the_perceptron_route(rows, sides, costs, status):
    found = lp.solve(
        rows, sides, costs, method="perceptron", max_pivots=2000 if status == "undecided" else 10**6
    )
    assert found.status == status
    assert (lp.flaw(rows, sides, costs, found) is None) == (status != "undecided")
    truth = lp.reference(rows, sides, costs, method="perceptron")
    assert lp.flaw(rows, sides, costs, truth, tol=0) is None
    assert status in (truth.status, "undecided")


@pytest.mark.parametrize("solve", [lp.solve, lp.reference])
def test_a_capped_run_is_undecided(solve):
    found = solve(**constructions.klee_minty_dantzig(6), method="dantzig", max_pivots=10)
    assert (found.status, found.steps, found.answer) == ("undecided", 10, None)


def test_exact_arithmetic_keeps_to_its_budget():
    cube = constructions.klee_minty_dantzig(6)
    assert exact.finish(*cube.values(), np.full(6, PINNED), work=3e5).status == "undecided"
    assert exact.finish(*cube.values(), np.zeros(6, np.int64)).objective == 5**6


@pytest.mark.parametrize("form", array_forms(B))
@pytest.mark.parametrize("method", ["dual", "shadow"])
def test_every_array_form_uses_one_compiled_signature(form, method):
    given = [array_forms(np.array(values, float))[form] for values in (A, B, C)]
    assert lp.solve(*given, method=method).answer.tolist() == [1, 2]
    assert [np.asarray(values).tolist() for values in given] == [A, B, C]
    assert max(len(kernel.signatures) for kernel in (dual.run, primal.walk, proof.prove)) == 1


@pytest.mark.parametrize("solve", [lp.solve, lp.reference])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"A": [1, 2]}, "A must be a matrix"),
        ({"b": [1, 2]}, "b has 2 entries"),
        ({"c": [1]}, "c has 1 entries"),
        ({"c": [1, math.nan]}, "finite"),
        ({"b": [1, 1, 1, math.inf]}, "finite"),
        ({"A": [["a", "b"]] * 4}, "real numbers"),
        ({"method": "shadows"}, "Did you mean 'shadow'"),
        ({"seed": -1}, "seed"),
        ({"max_pivots": 1.5}, "max_pivots"),
        ({"start": [1, 0]}, "no use"),
        ({"start": [1], "method": "shadow"}, "start has 1"),
        ({"c": np.zeros(MAX_COLUMNS + 1)}, "limit"),
    ],
)
def test_bad_input_is_named(solve, change, cause):
    with pytest.raises(InputError, match=cause):
        solve(**{"A": A, "b": B, "c": C} | change)


@pytest.mark.parametrize("tol", [0, 1e-9])
@pytest.mark.parametrize(
    ("status", "certificate", "reason"),
    [
        ("optimal", {"point": [2, 2], "multipliers": [0, 0, 0, 0]}, "breaks row 2"),
        ("optimal", {"point": [1, 2], "multipliers": [-1, -1, 0, 0]}, "negative"),
        ("optimal", {"point": [1, 2], "multipliers": [0, 0, 0.5, 0]}, "variable 1"),
        ("optimal", {"point": [1, 2], "multipliers": [1, 0, 1, 0]}, "differ"),
        ("infeasible", {"multipliers": [-2, -1, -1, 0]}, "negative"),
        ("infeasible", {"multipliers": [1, 0, 0, 0]}, "variable 0"),
        ("infeasible", {"multipliers": [2, 1, 1, 0]}, "not negative"),
        ("unbounded", {"point": [0, 0], "ray": [1, 0]}, "row 2"),
        ("unbounded", {"point": [0, 0], "ray": [0, 0]}, "doesn't raise"),
    ],
)
def test_false_certificates_are_rejected(status, certificate, reason, tol):
    assert reason in lp.flaw(A, B, C, lp.Solution(None, status, None, 0, **certificate), tol)
