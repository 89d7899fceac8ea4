from fractions import Fraction

import numpy as np
import pytest
from matplotlib.figure import Figure

from benchmarks.corpus.lp import Dantzig
from smoothcheck.core.errors import Violation
from smoothcheck.problems.lp import PROBLEM, Solution
from smoothcheck.problems.lp.contract import status
from smoothcheck.problems.lp.families import constructions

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
        (CORNER, [1 - 3.9e-6, 2]),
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


def test_mutation_cannot_grow_the_scale():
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


def verdict(program, answer):
    try:
        judge(program, answer)
    except Violation as violation:
        return violation.check
    return "passes"


def test_closeness_is_the_share_of_the_tolerance_that_is_used():
    """Row 2 may be off by tol (1 + 4 + 2 + 2), and the objective by tol (1 + 1 + 2)."""
    assert judge(CORNER, [1 + 4.41e-6, 2]) == pytest.approx(0.98, rel=1e-5)
    assert judge(CORNER, [1 - 3.9e-6, 2]) == pytest.approx(3.9 / 4, rel=1e-5)
    assert verdict(CORNER, [1 + 4.6e-6, 2]) == "infeasible-point"
    assert verdict(CORNER, [1 - 4.1e-6, 2]) == "suboptimal"
    assert judge(EMPTY, "infeasible") == 0


@pytest.mark.parametrize(
    ("program", "answer", "message"),
    [
        (CORNER, [3, 4], "x breaks row 2 by 6, where 1.2e-05 is allowed"),
        (EMPTY, "unbounded", "says 'unbounded', but the program is infeasible: rows 0, 1 combine to 0 <= -1"),
        ((np.eye(6), range(6), [1] * 6), "infeasible", "the optimum is 15, at (0, 1, 2, 3, 4, 5)"),
        ((np.eye(7), range(7), [1] * 7), "infeasible", "the optimum is 21, at (0, 1, 2, 3, 4, 5, ...)"),
    ],
)
def test_a_finding_says_what_is_off(program, answer, message):
    with pytest.raises(Violation) as raised:
        judge(program, answer)
    assert raised.value.message.endswith(message)


@pytest.mark.parametrize(
    ("entry", "rows", "expected"),
    [(100, 2, "wrong-status"), (101, 2, "passes"), (1, 12, "wrong-status"), (1, 13, "passes")],
)
def test_only_on_small_whole_data_must_a_single_feasible_point_be_found(entry, rows, expected):
    sides = [entry] * (rows - 1) + [-entry]
    assert verdict((np.transpose([sides]), sides, [1]), "infeasible") == expected


@pytest.mark.parametrize(("far", "expected"), [(1, "wrong-status"), (1e6, "passes")])
def test_a_strip_is_thin_in_proportion_to_how_far_out_its_vertex_lies(far, expected):
    assert verdict(([[1, -1], [-1, 1], [0, 1]], [1e-3, 0, far], [1, 0]), "infeasible") == expected


def test_badly_scaled_rows_do_not_hide_a_wrong_status():
    assert verdict(([[1e-4, 0], [0, 1e4]], [1, 1], [1, 1]), "infeasible") == "wrong-status"


@pytest.mark.parametrize(("short", "expected"), [(1e-3, "passes"), (3e-3, "suboptimal")])
def test_where_nearly_parallel_rows_meet_the_objective_is_allowed_their_rounding(short, expected):
    """Both multipliers are 1e9, so about 2e9 * 2^-40 = 1.8e-3 is allowed."""
    assert verdict(([[1, 1], [-1, -1 + 1e-9]], [0, 0], [0, 1]), [short, -short]) == expected


@pytest.mark.parametrize(("slope", "wrong"), [(1, True), (1e-7, False)])
def test_when_the_ray_found_is_too_flat_a_steeper_one_is_sought(slope, wrong):
    flat = Solution("unbounded", "unbounded", None, 0, ray=[1, 0], basis=np.arange(2))
    A, b, c = -np.eye(2), np.zeros(2), np.array([1e-7, slope])
    assert status.is_wrong(A, b, c, "optimal", flat, 1e-6) == wrong


@pytest.mark.parametrize(
    ("cost", "expected"), [(0.99e-6, "passes"), (1.3e-6, "passes"), (1.5e-6, "wrong-status")]
)
def test_unbounded_is_wrong_only_if_a_diamond_round_the_moved_objectives_is_bounded(cost, expected):
    """In the plane its corners lie sqrt(2) tol from c."""
    assert verdict((np.eye(2), [0, 0], [cost, cost]), "unbounded") == expected


def test_the_evidence_of_unboundedness_is_exact_too():
    with pytest.raises(Violation, match="returns a point, but the program is unbounded") as raised:
        judge(([[-3]], [-1], [1]), [1])
    assert raised.value.evidence["point"] == ["1/3"]


MIXED = ([[1, 0], [0, 1], [-1, 0], [0, -1]], [5e6, 1, 0, 0], [0.01, 5000])
LEVEL = ([[1, -1]], [1], [1, -1])


def grade(program, answer, **setting):
    """How the violation itself is graded, whatever the input."""
    try:
        judge(program, answer, **setting)
    except Violation as violation:
        slight = violation.limit or (violation.miss and violation.miss.grossness <= 1)
        return violation.check, "slight" if slight else "gross"
    return "passes"


@pytest.mark.parametrize(
    ("program", "answer", "expected"),
    [
        (MIXED, [5e6 + 4, 1], "passes"),
        (MIXED, [5e6, 4], ("infeasible-point", "gross")),
        (MIXED, [5e6, 1.001], ("infeasible-point", "slight")),
        (MIXED, [5e6, 0], ("suboptimal", "gross")),
        (MIXED, [0, 1], ("suboptimal", "gross")),
        (MIXED, [5e6, 0.999], ("suboptimal", "slight")),
        (MIXED, "unbounded", ("wrong-status", "gross")),
        (MIXED, "infeasible", ("wrong-status", "gross")),
        (([[1, 0], [0, 1]], [1e9, 1], [1, 1]), [1e9, 4], ("infeasible-point", "gross")),
        (([[1, 0]], [1], [1e7, 1]), [1, 0], ("wrong-status", "gross")),
    ],
)
def test_one_large_number_does_not_loosen_the_other_sums(program, answer, expected):
    assert grade(program, answer) == expected


def test_a_residual_that_is_small_beside_x_or_the_slacks_is_slight():
    """Clarabel's answers. It stops at residuals of 1e-8 times the norms of those vectors."""
    nearly_level = [[0.00049, 0.00047]], [8], [0.045, 0.043]
    assert grade(nearly_level, [8163.69, 8510.19]) == ("wrong-status", "slight")
    large_slack = [[6, 190], [0, 0.16], [160, 0]], [0, -13596, 0], [60, 30]
    assert grade(large_slack, [5.7e-5, -84975]) == ("infeasible-point", "slight")
    assert grade(large_slack, [5.7e-3, -84975]) == ("infeasible-point", "gross")


@pytest.mark.parametrize(
    ("program", "answer", "expected"),
    [
        (LEVEL, [1e12 + 1, 1e12], "passes"),
        (LEVEL, [1e12 + 2, 1e12], ("infeasible-point", "gross")),
        (LEVEL, [1e12, 1e12], ("suboptimal", "gross")),
        (LEVEL, [1e300, 1e300], ("suboptimal", "gross")),
        (([[1, 0]], [1], [1, 0]), [2, 1e12], ("infeasible-point", "gross")),
        (([[1, 0]], [1], [1, 0]), [0, 1e12], ("suboptimal", "gross")),
        (([[1, 1, -1]], [1], [0, 0, 0]), [1e20, 3, 1e20], ("infeasible-point", "gross")),
        (([[1, -1], [-1, 1]], [0, -1], [0, 0]), [1e12, 1e12], ("infeasible-point", "gross")),
    ],
)
def test_going_far_where_x_is_free_buys_no_tolerance(program, answer, expected):
    assert grade(program, answer) == expected


def test_every_optimal_vertex_may_be_rounded_however_far_it_lies():
    segment = ([[3, -1], [-3, 1], [0, 1], [0, -1]], [0, 0, 1e12, 0], [0, 0])
    assert grade(segment, [1e12 / 3 + 1, 1e12]) == grade(segment, [0, 0]) == "passes"


@pytest.mark.parametrize(
    ("program", "answer", "expected"),
    [
        (([[1], [-1]], [0, -5e-6], [1]), "unbounded", "slight"),
        (([[1], [-1]], [0, -1e-4], [1]), "unbounded", "gross"),
        (([[-1]], [0], [4e-6]), [0], "slight"),
        (([[-1]], [0], [1e-4]), [0], "gross"),
        (([[-1e4]], [0], [1e-4]), [0], "slight"),
        (([[1], [-1]], [1, -1], [1]), "infeasible", "gross"),
        (([[1, 1]], [1], [1, 1]), "unbounded", "gross"),
    ],
)
def test_a_status_that_a_solvers_tolerance_flips_is_only_a_limit(program, answer, expected):
    assert grade(program, answer) == ("wrong-status", expected)
    assert grade(program, answer, tol=1e-6) == ("wrong-status", "gross")


def test_each_confusion_of_statuses_is_a_kind_of_its_own():
    kinds = set()
    for program, answer in [(CORNER, "infeasible"), (CORNER, "unbounded"), (EMPTY, "unbounded"), (OPEN, [0])]:
        with pytest.raises(Violation) as raised:
            judge(program, answer)
        kinds.add(raised.value.evidence["kind"])
    assert len(kinds) == 4


def unusual(instance):
    return {scale.name for scale in PROBLEM.scales(instance, PROBLEM.setting()) if scale.excess}


@pytest.mark.parametrize(
    ("program", "name"),
    [
        (([[6e-11]], [1], [1]), "an entry"),
        (([[1e-3, 100]], [0], [0, 0]), "a ratio of entries in A"),
        (([[1e-3, 1]], [0], [1e-2, 1e3]), "a ratio in A times one in b or c"),
        (([[1e-3]], [1e6], [0]), "an intercept"),
        (([[1], [-8000]], [7500, 0], [1]), "a slack"),
        (([[1]], [1e5], [1e5]), "an intercept times a cost"),
        (([[1]], [1e5], [1e-3]), "a vertex entry over a cost"),
        (([[1, 1], [0, 1], [-2, -2 + 1e-8]], [1, 1, 1], [1, 2]), "an angle between rows"),
        (([[1, 0, 1], [0, 1, 1], [1, 1, 2 + 1e-8]], [0, 0, 0], [2, 2, 4 + 1e-8]), "a condition number"),
        (([[99, 98], [-100, -99]], [1e6, 1e6], [-1, -1]), "a vertex entry"),
        (([[1e-3]], [0], [1e4]), "a multiplier"),
    ],
)
def test_what_tolerances_decide_is_not_ordinary(program, name):
    assert name in unusual(instance_of(program))


@pytest.mark.parametrize(
    "family",
    ["small-integers", "degenerate", "equalities", "redundant", "rank-deficient", "infeasible-and-unbounded",
     "unbounded", "slivers"],
)  # fmt: skip
def test_small_whole_programs_are_ordinary_however_degenerate(family):
    rng = np.random.default_rng(0)
    assert not any(unusual(PROBLEM.build(family, 8, PROBLEM.setting(), rng)) for _ in range(30))


def test_an_optimum_past_a_big_m_of_a_million_is_ordinary():
    assert not unusual(instance_of(([[0.5]], [750000], [1])))


def test_a_program_of_zeros_is_ordinary():
    assert not unusual(instance_of(([[0]], [0], [0])))


def test_hardness_is_the_number_of_bases():
    assert PROBLEM.hardness(instance_of(CORNER)) == 1 + 4 * 2 + 6
