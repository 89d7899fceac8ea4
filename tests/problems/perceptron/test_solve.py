import random
from fractions import Fraction

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems import perceptron
from smoothcheck.problems.perceptron import solver
from smoothcheck.problems.perceptron.kernels import rules, signs
from smoothcheck.problems.perceptron.types import RULES
from tests.support import array_forms

both = pytest.mark.parametrize("solve", [perceptron.solve, perceptron.reference])
X, Y = [[1, 0], [1, -1], [-3, 1], [0, 1]], [1, -1, 1, 1]


@both
@pytest.mark.parametrize(
    ("rule", "updates"), [("cyclic", [0, 1, 2]), ("first", [0, 1, 0]), ("worst", [0, 2, 0])]
)
def test_each_rule_picks_its_own_rows(solve, rule, updates):
    """After rows 0 and 1, w = (0, 1) leaves rows 0 and 2 at zero. After row 0 alone, row 2 is the worst."""
    run = solve([[1, 0], [1, -1], [-3, 0]], [1, -1, 1], rule=rule, max_updates=3, trace=True)
    assert run.updates.tolist() == updates


@both
@pytest.mark.parametrize("rule", RULES)
def test_the_cap_ends_a_run_that_cannot_succeed(solve, rule):
    run = solve([[1.0], [1.0], [2.0]], [1, -1, -1], rule=rule, max_updates=1)
    assert (run.status, run.steps, run.objective, run.answer.tolist()) == ("undecided", 1, 2, [1.0])
    assert solve([[0.0, 0.0]], [1], rule=rule, max_updates=9).status == "undecided"


@both
@pytest.mark.parametrize("rule", RULES)
def test_the_last_allowed_update_may_separate(solve, rule):
    assert solve(np.eye(3), [1, 1, -1], rule=rule, max_updates=3).status == "separated"
    assert solve(np.eye(3), [1, 1, -1], rule=rule, max_updates=0).objective == 3


def test_the_default_cap_ends_xor():
    run = perceptron.solve([[1, 1], [-1, -1], [1, -1], [-1, 1]], [1, 1, -1, -1])
    assert (run.status, run.steps) == ("undecided", 10**7)


@both
@pytest.mark.parametrize(("tiny", "steps"), [(2.0**-80, 1), (0.0, 2), (-(2.0**-80), 2)])
def test_a_sign_that_floats_lose_is_decided_exactly(solve, tiny, steps):
    assert solve([[1, 1, 1], [1, tiny, -1]], [1, 1]).steps == steps


@pytest.mark.parametrize("scale", [2.0**-1070, 2.0**-500, 2.0**500, 2.0**900])
@pytest.mark.parametrize("rule", RULES)
def test_a_power_of_two_changes_no_update(scale, rule):
    plain, scaled = (perceptron.solve(np.multiply(X, s), Y, rule=rule, trace=True) for s in (1, scale))
    assert scaled.status == "separated"
    assert scaled.updates.tolist() == plain.updates.tolist()


def test_the_long_accumulator_agrees_with_fractions_at_any_magnitude():
    draw = random.Random(0)
    digits = np.zeros(signs.DIGITS + 1, dtype=np.int64)
    for _ in range(200):
        a, b, c, d = (draw.uniform(-1, 1) * 2.0 ** draw.randint(-1074, 1023) for _ in range(4))
        x, w = [a, c, -a, c], [b, d, b, draw.choice([-d, 0.0, -np.nextafter(d, 0)])]
        signs.add_activation(digits, np.array([x]), 0, 1.0, np.array(w))
        total = sum(Fraction(p) * Fraction(q) for p, q in zip(x, w, strict=True))
        assert signs.take_sign(digits) == (total > 0) - (total < 0)


@pytest.mark.parametrize("rule", ["cyclic", "first"])
def test_the_sketch_changes_no_update_and_still_checks_the_input(monkeypatch, rule):
    rng = np.random.default_rng(1)
    rows = rng.integers(-3, 4, (40, 5)) * 0.1 * rng.choice([1, 1, 1, 1e-160, 1e6], (40, 1))
    labels = np.where(rows @ rng.normal(size=5) > 0, 1, -1)
    plain = perceptron.solve(rows, labels, rule=rule, max_updates=500, trace=True)
    monkeypatch.setattr(solver, "_SKETCH_ENTRIES", 0)
    sketched = perceptron.solve(rows, labels, rule=rule, max_updates=500, trace=True)
    assert (sketched.updates.tolist(), sketched.objective) == (plain.updates.tolist(), plain.objective)
    rows[7, 2] = np.nan
    with pytest.raises(InputError, match=r"X\[7, 2\] is nan"):
        perceptron.solve(rows, labels, rule=rule)


def test_input_forms_agree_without_recompiling_or_changing_the_data():
    expected = perceptron.solve(X, Y).answer.tolist()
    compiled = len(rules.update_in_order.signatures)
    for (form, rows), labels in zip(array_forms(X).items(), array_forms(Y).values(), strict=True):
        assert perceptron.solve(rows, labels).answer.tolist() == expected, form
        assert (np.asarray(rows).tolist(), list(labels)) == (X, Y)
    assert len(rules.update_in_order.signatures) == compiled


@both
@pytest.mark.parametrize(
    ("rows", "labels", "options", "message"),
    [
        ([1, 2], [1, 1], {}, "X must be a matrix"),
        ([[1], [1, 2]], [1, 1], {}, "X must be a matrix"),
        ([["a"]], [1], {}, "X must be a matrix"),
        (np.empty((0, 2)), [], {}, "at least one row"),
        ([[1], [2]], [1], {}, "y has 1 entries"),
        ([[1], [2]], [1, 0], {}, r"y\[1\] is 0"),
        ([[1]], [np.nan], {}, r"y\[0\] is nan"),
        ([[1, np.inf]], [1], {}, r"X\[0, 1\] is inf"),
        ([[1e300]], [1], {}, "past the limit"),
        ([[1]], [1], {"rule": "cyclc"}, "Did you mean 'cyclic'"),
        ([[1]], [1], {"max_updates": -1}, "max_updates must be"),
    ],
)
def test_bad_input_is_refused(solve, rows, labels, options, message):
    with pytest.raises(InputError, match=message):
        solve(rows, labels, **options)
