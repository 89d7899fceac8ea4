from fractions import Fraction

import numpy as np
import pytest
from matplotlib.figure import Figure

from benchmarks.corpus.lp import Dantzig
from smoothcheck.core.errors import Violation
from smoothcheck.problems.lp import PROBLEM, constructions

CORNER = ([[-1, 0], [0, -1], [2, 1], [1, 3]], [1, 1, 4, 7], [1, 1])
EMPTY, OPEN = ([[1], [-1]], [0, -1], [1]), ([[-1]], [0], [1])
SLIVER = ([[1, 1], [-1, -1 + 1e-9], [0, 1]], [0, -1, 0], [0, 1])


def instance_of(program):
    return {key: np.array(values, float) for key, values in zip("Abc", program, strict=True)}


def judge(program, answer, **setting):
    return PROBLEM.judge(instance_of(program), answer, PROBLEM.setting(**setting))


@pytest.mark.parametrize(
    ("program", "answer"),
    [
        (CORNER, [1, 2]),
        (CORNER, [[Fraction(1)], [Fraction(2)]]),
        (CORNER, [1 + 4e-6, 2]),
        (CORNER, [1 - 4e-6, 2]),
        (EMPTY, "infeasible"),
        (OPEN, "unbounded"),
        (([[1, 0]], [1], [1, 0]), [1, 1e300]),
        (([[1], [-1]], [1, -1 - 1e-7], [1]), [1]),
        (([[1], [-1]], [0.5, -0.5], [1]), "infeasible"),
        (([[-1]], [0], [1e-7]), [0]),
        (([[-1]], [0], [-1e-7]), "unbounded"),
        (SLIVER, "infeasible"),
    ],
)
def test_what_is_within_tolerance_passes(program, answer):
    assert 0 <= judge(program, answer) <= 1


@pytest.mark.parametrize(
    ("program", "answer", "check"),
    [
        (CORNER, [1 + 6e-6, 2], "infeasible-point"),
        (CORNER, [1e308, 1e308], "infeasible-point"),
        (CORNER, [1 - 5e-6, 2], "suboptimal"),
        (CORNER, "unbounded", "wrong-status"),
        (CORNER, "infeasible", "wrong-status"),
        (CORNER, "optimal", "malformed"),
        (CORNER, None, "malformed"),
        (CORNER, [1, np.nan], "malformed"),
        (EMPTY, "unbounded", "wrong-status"),
        (OPEN, [1e9], "wrong-status"),
        (([[1], [-1]], [1, -1], [1]), "infeasible", "wrong-status"),
        (([[1], [-1]], [0.5, -0.5001], [1]), "unbounded", "wrong-status"),
        (([[1], [-1]], [0.5, -0.4999], [1]), "infeasible", "wrong-status"),
        (([[1], [-1]], [0.5, 0.5], [0]), "unbounded", "wrong-status"),
        (([[-1]], [0], [1e-5]), [0], "wrong-status"),
        (([[1]], [1e12], [1]), "unbounded", "wrong-status"),
    ],
)
def test_what_is_not_is_a_violation(program, answer, check):
    with pytest.raises(Violation) as raised:
        judge(program, answer)
    assert raised.value.check == check
    if check != "malformed" and program is not EMPTY:
        assert judge(program, answer, skip=PROBLEM.checks) <= 1


def test_the_evidence_is_an_exact_certificate():
    with pytest.raises(Violation, match="3 below the optimum") as raised:
        judge(CORNER, [0, 0])
    expected = {"status": "optimal", "point": ["1", "2"], "multipliers": ["0", "0", "2/5", "1/5"]}
    assert raised.value.evidence == expected


@pytest.mark.parametrize("name", constructions.CYCLING)
@pytest.mark.parametrize("ties", ["first row", "lowest variable"])
def test_a_textbook_tableau_cycles_on_the_examples(name, ties):
    bases = []

    class Watched(Dantzig):
        max_pivots = 50

        def leaving(self, column):
            bases.append(frozenset(self.basis))
            rows = np.flatnonzero(column > 1e-9)
            ranks = rows if ties == "first row" else np.array(self.basis)[rows]
            return rows[np.lexsort((ranks, self.table[rows, -1] / column[rows]))[0]]

    Watched(**constructions.cycling(name)).solve()
    assert len(set(bases)) < len(bases) == 50


def test_breeding_cannot_grow_the_scale():
    rng, instance = np.random.default_rng(0), instance_of(CORNER)
    for _ in range(500):
        instance = PROBLEM.neighbour(instance, rng)
        assert max(np.abs(instance[key]).max() for key in "Abc") <= 7


@pytest.mark.parametrize(("model", "changed"), [("both", "Ab"), ("A", "A"), ("b", "b")])
def test_noise_goes_where_its_name_says(model, changed):
    centre = instance_of(([[1, 0, 0], [0, 1, 0], [0, 0, 0]], [1, 1, 1], [1, 1, 0]))
    noisy = PROBLEM.add_noise(centre, 0.1, np.random.default_rng(0), model)
    assert "".join(key for key in "Abc" if (noisy[key] != centre[key]).any()) == changed
    assert np.count_nonzero(noisy["A"]) == (4 if "A" in changed else 2)


@pytest.mark.parametrize(
    ("instance", "answer", "labels"),
    [
        (instance_of(CORNER), [0, 0], ["feasible", "shadow path", "optimum", "answer"]),
        (constructions.klee_minty_shadow(4), None, ["feasible", "shadow path", "optimum"]),
        (instance_of(OPEN), "infeasible", ["feasible", "shadow path"]),
        (instance_of(EMPTY), "unbounded", []),
    ],
)
def test_the_picture_shows_what_there_is(instance, answer, labels):
    axes = Figure().subplots()
    PROBLEM.draw(axes, instance, answer, {})
    assert axes.get_legend_handles_labels()[1] == labels
