import itertools
from fractions import Fraction

import numpy as np
import pytest

from smoothcheck.core.errors import InputError
from smoothcheck.problems import knapsack
from smoothcheck.problems.knapsack.kernels import methods
from tests.support import array_forms

everywhere = pytest.mark.parametrize(
    ("run", "method"), list(itertools.product((knapsack.solve, knapsack.reference), knapsack.METHODS))
)


def total(values, x):
    return sum(Fraction(value) for value, taken in zip(values, x, strict=True) if taken)


@everywhere
@pytest.mark.parametrize(
    ("profits", "weights", "capacity", "expected"),
    [
        pytest.param([], [], 1, [], id="no items"),
        pytest.param([6, 10, 12], [1, 2, 3], 5, [0, 1, 1], id="greedy is wrong"),
        pytest.param([1, 2], [0, 1], 0, [1, 0], id="no room but a weightless item"),
        pytest.param([0, -1, 2], [0, 1, 1], 9, [0, 0, 1], id="nothing to gain"),
        pytest.param([1, 2], [1, 2], 1e300, [1, 1], id="everything fits"),
        pytest.param([1, 2], [1, 2], 10**400, [1, 1], id="a capacity past floats"),
        pytest.param([1, 2], [1, 2], 5e-324, [0, 0], id="nothing fits"),
        pytest.param([1, 2], [0.1, 0.2], 0.3, [0, 1], id="the floats 0.1 and 0.2 exceed 0.3"),
        pytest.param([1, 2], [1e-150, 1e150], 1e150, [0, 1], id="a float sum would lose a weight"),
        pytest.param([1e150, 1e150, 1e-150], [2, 1, 1], 2, [0, 1, 1], id="a float sum would lose a profit"),
        pytest.param([2**60, 2**60 + 1], [1, 1], 1, [0, 1], id="profits that floats confuse"),
        pytest.param([2, 1], [10**30 + 1, 10**30], 10**30, [0, 1], id="weights that floats confuse"),
    ],
)
def test_known_answers(run, method, profits, weights, capacity, expected):
    result = run(profits, weights, capacity, method=method)
    assert (result.status, result.answer.tolist()) == ("optimal", expected)
    assert result.objective == total(profits, expected) or 1e150 in profits


KINDS = (
    lambda rng, n: rng.random(n).tolist(),
    lambda rng, n: rng.integers(0, 5, n).tolist(),
    lambda rng, n: (rng.integers(0, 10, n) / 10).tolist(),
    lambda rng, n: (10.0 ** rng.uniform(-150, 150, n)).tolist(),
    lambda rng, n: (2**62 + rng.integers(0, 9, n)).tolist(),
    lambda rng, n: (1 + rng.integers(0, 9, n) * 2.0**-52).tolist(),
)


@pytest.mark.parametrize("method", knapsack.METHODS)
def test_exact_against_enumeration(method):
    rng = np.random.default_rng(0)
    for make_profits, make_weights, _ in itertools.product(KINDS, KINDS, range(3)):
        profits, weights = make_profits(rng, 6), make_weights(rng, 6)
        capacity = sum(weight for weight in weights if rng.random() < 0.5)
        fitting = (x for x in itertools.product((0, 1), repeat=6) if total(weights, x) <= capacity)
        x = knapsack.solve(profits, weights, capacity, method=method).answer
        assert total(weights, x) <= capacity
        assert total(profits, x) == max(total(profits, other) for other in fitting)


def test_core_is_exact_when_all_ratios_round_alike():
    """Over 32 items, so tracing the answer back also crosses archived tags."""
    rng = np.random.default_rng(1)
    for _ in range(20):
        profits, weights = ([base + int(k) for k in rng.integers(0, 9, 70)] for base in (10**40, 2**62))
        capacity = sum(weights[:30])
        core, pareto = (knapsack.solve(profits, weights, capacity, method=m) for m in ("core", "pareto"))
        assert core.objective == pareto.objective == total(profits, core.answer)
        assert total(weights, core.answer) <= capacity


@pytest.mark.parametrize("spare", [1, 299])
def test_core_is_quick_when_few_items_fit_or_few_are_left_out(spare):
    weights = 1 + np.random.default_rng(2).random(300) / 4
    result = knapsack.solve(weights, weights, np.sort(weights)[:spare].sum() + 0.1, max_states=10**7)
    assert (result.status, result.answer.sum()) == ("optimal", spare)


def test_rounding_certifies_with_few_bits_and_takes_all_on_a_tie():
    assert knapsack.solve([0.9, 0.3], [1, 1], 1, method="rounding").bits == 2
    assert knapsack.solve([0.1, 0.1], [1, 1], 1, method="rounding").bits is None


@pytest.mark.parametrize("form", array_forms([1, 2]))
def test_input_forms(form):
    profits, weights = array_forms([6.0, 10, 12])[form], array_forms([1.0, 2, 3])[form]
    assert knapsack.solve(profits, weights, np.int32(5)).objective == 22
    assert list(weights) == [1, 2, 3]
    assert len(methods.search.signatures) == 1


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1], [1, 2], 1), {}, "weights has 2 entries"),
        (([[1]], [1], 1), {}, "profits must be a vector"),
        ((["a"], [1], 1), {}, "real numbers"),
        (([np.nan], [1], 1), {}, r"profits\[0\] is nan"),
        (([1, 1], [1, np.inf], 1), {}, r"weights\[1\] is inf"),
        (([1], [-1], 1), {}, r"weights\[0\] is -1"),
        (([1e-200], [1], 1), {}, "from 1e-150"),
        (([1], [1], -1), {}, "capacity"),
        (([1], [1], np.nan), {}, "capacity"),
        (([1], [1], 1), {"method": "paretto"}, "Did you mean 'pareto'"),
        (([1], [1], 1), {"max_states": 0}, "max_states"),
    ],
)
def test_bad_input(arguments, options, message):
    for run in (knapsack.solve, knapsack.reference):
        with pytest.raises(InputError, match=message):
            run(*arguments, **options)


def test_2_to_the_60_pareto_points_end_undecided():
    weights = 2.0 ** np.arange(60)
    result = knapsack.solve(weights, weights, 2.0**59.5, method="pareto")
    assert result.status == "undecided"
    assert result.steps < 2**24


@everywhere
def test_an_undecided_answer_still_fits(run, method):
    weights = np.random.default_rng(3).random(60)
    result = run(weights, weights, 9.0, method=method, max_states=10_000)
    assert result.status == "undecided"
    assert total(weights, result.answer) <= 9
